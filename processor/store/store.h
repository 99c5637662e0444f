/*
 * One thread's way into MariaDB. Every transaction sees the tenants and providers as they are then,
 * and a change to those waits for the transactions under way, so none acts on stale settings.
 */
#pragma once

#include "common/base/dependency.h"
#include "common/base/log.h"
#include "common/base/metrics.h"
#include "processor/config/centre_config.h"
#include "processor/store/vault.h"

typedef struct {
    const CentreConfig *config;
    Sql *sql;
    Vault vault;
    bool has_vault;
    Id centre_id;
    Instant restored_at;

    /* Replaced when `revision` changes, so keep no pointer into these between transactions. */
    int64_t revision;
    int64_t loads; /* how often they have been */
    GHashTable *tenants;
    GHashTable *providers;

    bool in_role;
    Dependency *dependency; /* a role's own thread's only */
    const char *actor;      /* for the audit list; NULL for whoever runs the command */
    GString *log;           /* lines and figures that wait for the commit */
    Metrics *counts;
    Instant last_used;
} Store;

/* It may be run again after a deadlock, so it must reset whatever it reports through `context`. */
typedef bool StoreWork(Store *store, void *context, GError **error);

/* For a command: connects now. */
Store *store_open(const CentreConfig *config, GError **error);
/* For a role: connects when it is first used, and again whenever it must. With no
 * `role` it is for requests: it has no part in readiness, and is not for store_try(). */
Store *store_for_role(const CentreConfig *config, const char *role);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* A connection with no check of schema or key, for `init`. It creates a missing database. */
Sql *store_connect_to_create(const CentreConfig *config, GError **error);

/* A failure at the commit leaves it unknown whether the work was done. `work` may be NULL. */
MUST_USE bool store_transact(Store *store, StoreWork *work, void *context, GError **error);
/* The same for work that changes tenants or providers. */
MUST_USE bool store_reconfigure(Store *store, StoreWork *work, void *context, GError **error);

/* For a role: false at once while the database is down and no try is due. Failures are logged. */
MUST_USE bool store_try(Store *store, StoreWork *work, void *context);
/* For a role: whether the database is up, asking it if it has been idle for a while. */
bool store_is_up(Store *store);

/* In a role, logs the line once the transaction has committed. */
#define STORE_LOG(store, level, event, ...) \
    log_append((store)->log, level, event, FIELDS(__VA_ARGS__))
