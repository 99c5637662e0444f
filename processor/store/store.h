/*
 * One thread's way into MariaDB. Every transaction sees the tenants and providers as they are then.
 * One that writes is run again if a tenant that it looked up changes before it commits, and a
 * change to providers or programmes waits for it, so none acts on stale settings.
 */
#pragma once

#include "common/base/dependency.h"
#include "common/base/log.h"
#include "common/base/metrics.h"
#include "processor/config/centre_config.h"
#include "processor/store/database/vault.h"

typedef struct {
    const CentreConfig *config;
    Sql *sql;
    Vault vault;
    Id centre_id;
    Instant restored_at;
    int64_t first_generation; /* the journal's, when this connection was made */
    bool is_compared;         /* with the broker's mark, since then */

    /* Replaced when they change, so keep no pointer into these between transactions. */
    int64_t revision;        /* of the whole centre */
    int64_t tenant_revision; /* of the last change to tenants that was read */
    int64_t loads;           /* how often the providers and programmes have been read */
    GHashTable *looked_up;   /* the ids of the tenants that this transaction has asked for */
    GHashTable *tenants;
    GHashTable *set_aside; /* Tenants that cannot be read here, which are not among `tenants` */
    GPtrArray *set_aside_ids;
    GHashTable *providers;
    GHashTable *programmes;
    int shards; /* how many there are */

    bool in_role;
    bool is_for_init;
    GAsyncQueue *pool;      /* to go back to, if it is from one */
    Dependency *dependency; /* a role's own thread's only */
    const char *actor;      /* for the audit list; NULL for whoever runs the command */
    GString *log;           /* lines and figures that wait for the commit */
    Metrics *counts;
    Instant last_used;
} Store;

/* For a command: connects now. */
Store *store_open(const CentreConfig *config, GError **error);
/* The same, even if an upgrade has conversions left. */
Store *store_open_for_init(const CentreConfig *config, GError **error);
/* For a role: connects when it is first used, and again whenever it must. With no
 * `role` it is for requests: it has no part in readiness, and is not for STORE_TRY(). */
Store *store_for_role(const CentreConfig *config, const char *role);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* A connection with no check of schema or key, for `init`. It creates a missing database. */
Sql *store_connect_to_create(const CentreConfig *config, GError **error);

/*
 * Each of these calls work(store, ..., &error) in a transaction, and is true if that was committed.
 * The work is run again after a conflict, even once it has returned true, so it must reset whatever
 * it reports. A failure at the commit leaves it unknown whether the work was done.
 */
#define STORE_TRANSACT(store, error, ...) STORE_RUN(TRANSACTION_SHARED, store, error, __VA_ARGS__)
/* For work that shows rows, and may be long. It takes no lock, so it must store nothing that it
 * decides by tenants or providers. */
#define STORE_READ(store, error, ...) STORE_RUN(TRANSACTION_READING, store, error, __VA_ARGS__)
/* For work that changes providers, programmes or trials. Every other transaction waits for it. */
#define STORE_RECONFIGURE(store, error, ...) \
    STORE_RUN(TRANSACTION_EXCLUSIVE, store, error, __VA_ARGS__)
/* For work that changes only the tenants with these ids, or adds them. The ids must not be borrowed
 * from the store's tenants. */
#define STORE_RECONFIGURE_TENANTS(store, ids, error, ...) \
    STORE_RUN_FOR(TRANSACTION_SHARED, ids, store, error, __VA_ARGS__)
/* For a role: false at once while the database is down and no try is due. Failures are logged. */
#define STORE_TRY(store, ...) STORE_RUN(TRANSACTION_OF_ROLE, store, NULL, __VA_ARGS__)

typedef enum {
    TRANSACTION_SHARED,
    TRANSACTION_READING,
    TRANSACTION_EXCLUSIVE,
    TRANSACTION_OF_ROLE,
} TransactionKind;

typedef struct {
    Store *store;
    TransactionKind kind;
    const GPtrArray *changed; /* the ids of the tenants that it changes, or NULL */
    int64_t writes_before;
    int tries;
    bool committed;
    GError *failure;
} Transaction;

#define STORE_RUN(kind, ...) STORE_RUN_FOR(kind, NULL, __VA_ARGS__)
/* A macro, so that the compiler checks the work's arguments. */
#define STORE_RUN_FOR(its_kind, ids, its_store, error, work, ...)                        \
    ({                                                                                   \
        Transaction run_ = {.store = (its_store), .kind = (its_kind), .changed = (ids)}; \
        while (transaction_begin(&run_))                                                 \
            transaction_end(&run_, (work)(run_.store, ##__VA_ARGS__, &run_.failure));    \
        transaction_outcome(&run_, error);                                               \
    })

/* The steps of that macro. The first is true if the work is to be run now. */
bool transaction_begin(Transaction *transaction);
void transaction_end(Transaction *transaction, bool worked);
MUST_USE bool transaction_outcome(Transaction *transaction, GError **error);

/* Some of a transaction's work, which can fail without the rest. Parts do not nest. */
typedef struct {
    gsize logged_before;
    Metrics *counts_before;
} StorePart;

MUST_USE bool store_part_begin(Store *store, StorePart *part, GError **error);
/* Keeps the part's work, or undoes it if the database refused it. Any other failure is passed on.
 */
MUST_USE bool store_part_end(Store *store, const StorePart *part, const GError *failure,
                             GError **error);

/* For a role: whether the database is up, asking it if it has been idle for a while. */
bool store_is_up(Store *store);
/* The same, but it always asks. */
bool store_answers(Store *store);

/* In a role, logs the line once the transaction has committed. */
#define STORE_LOG(store, level, event, ...) \
    log_append((store)->log, level, event, FIELDS(__VA_ARGS__))

/* Within STORE_RECONFIGURE(). */
MUST_USE bool store_note_restore(Store *store, Instant restored_at, GError **error);
