#include "processor/store/store.h"

#include "common/base/stop.h"
#include "processor/store/database/resealing.h"
#include "processor/store/database/schema.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/store/tenant/revisions.h"

#define CONFLICT_TRIES 8
#define ROLE_PATIENCE (30 * SECOND)
#define COMMAND_PATIENCE HOUR
#define IDLE_CHECK SECOND

/* The timeouts free the locks of a process that froze or lost its network. */
static const char SESSION[] =
    "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,"
    " innodb_lock_wait_timeout = 5, idle_transaction_timeout = 30,"
    " in_predicate_conversion_threshold = 0, net_write_timeout = 3600";

static Sql *connect_to(const CentreConfig *config, bool without_database, Duration patience,
                       GError **error)
{
    bool plain_allowed = config->allow_plaintext || endpoint_is_local(config->database);
    const SqlTarget target = {
        .endpoint = config->database,
        .tls = config->database_tls || !plain_allowed,
        .ca_file = config->ca_file,
        .without_database = without_database,
        .patience = patience,
    };
    g_autoptr(Sql) sql = sql_connect(&target, error);
    if (sql == NULL) {
        error_advise(error, "check database_url%s", target.tls ? ", and the server's TLS" : "");
        return NULL;
    }
    if (!sql_run(sql, SESSION, NULL, error) ||
        !sql_run(sql, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL, error)) {
        error_advise(error, "the centre needs MariaDB 10.6 or later");
        return NULL;
    }
    return g_steal_pointer(&sql);
}

Sql *store_connect_to_create(const CentreConfig *config, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Sql *sql = connect_to(config, false, COMMAND_PATIENCE, &failure);
    if (sql != NULL || !error_is(failure, ERROR_MISSING)) {
        if (failure != NULL)
            g_propagate_error(error, g_steal_pointer(&failure));
        return sql;
    }
    g_autoptr(Sql) server = connect_to(config, true, COMMAND_PATIENCE, error);
    g_autofree char *name = sql_identifier(config->database->path);
    g_autofree char *create = g_strconcat("CREATE DATABASE IF NOT EXISTS ", name, NULL);
    if (server == NULL || !sql_run(server, create, NULL, error))
        return NULL;
    return connect_to(config, false, COMMAND_PATIENCE, error);
}

/* Sets *loaded if it read any tenants or providers. */
static bool refresh(const Transaction *transaction, bool *loaded, GError **error)
{
    Store *store = transaction->store;
    bool exclusive = transaction->kind == TRANSACTION_EXCLUSIVE;
    const char *lock = transaction->kind == TRANSACTION_READING ? "" : "LOCK IN SHARE MODE";
    g_autofree char *query =
        g_strconcat("SELECT schema_version, revision, " LATEST_REVISION
                    ", centre_id, restored_at, EXISTS (SELECT 1 FROM conversion)"
                    " FROM clinicwire ",
                    exclusive ? "FOR UPDATE" : lock, NULL);
    g_autoptr(SqlRows) row = sql_query(store->sql, query, NULL, error);
    if (row == NULL || !schema_check(sql_next(row) ? sql_take_int(row) : 0, error))
        return false;
    int64_t revision = sql_take_int(row);
    int64_t tenant_revision = sql_take_int(row);
    store->centre_id = id_from_text(sql_take_text(row));
    store->restored_at = sql_take_int(row);
    /* A backup may have been restored and migrated while this connection was idle. */
    if (sql_take_bool(row) && !store->is_for_init)
        return fail(error, ERROR_SETUP,
                    "the database's upgrade has not ended; run `clinicwire init`");
    if ((revision != store->revision || store->vault.lacks_newest) &&
        !vault_load(&store->vault, store->sql, store->config->key_file, error))
        return false;
    if (store->first_generation < 0 &&
        !sql_query_int(store->sql, "SELECT generation FROM journal_position", NULL,
                       &store->first_generation, error))
        return false;
    *loaded = revision != store->revision || tenant_revision != store->tenant_revision;
    /* A number that has gone back is that of a restored database. */
    if (revision != store->revision || tenant_revision < store->tenant_revision) {
        if (!catalogue_load(store, error))
            return false;
        store->revision = revision;
        store->tenant_revision = tenant_revision;
    }
    if (transaction->changed != NULL && !revisions_lock(store, transaction->changed, error))
        return false;
    /* A change may have waited for its lock, and then the revision that it read is out of date. */
    bool is_current =
        tenant_revision == store->tenant_revision && !exclusive && transaction->changed == NULL;
    return is_current || revisions_catch_up(store, error);
}

static bool begin(Transaction *transaction, GError **error)
{
    Store *store = transaction->store;
    g_autoptr(GError) failure = NULL;
    if (store->sql == NULL) {
        Duration patience = store->in_role ? ROLE_PATIENCE : COMMAND_PATIENCE;
        store->sql = connect_to(store->config, false, patience, &failure);
        store->revision = 0; /* it may be a restored database, with the same count */
        store->first_generation = -1;
        store->is_compared = false;
    }
    bool loaded = false;
    bool began =
        store->sql != NULL && (!store->vault.lacks_newest || resealing_put_off(store, &failure)) &&
        sql_run(store->sql, "BEGIN", NULL, &failure) && refresh(transaction, &loaded, &failure);
    /* A reader has no lock, so what it loaded is consistent only if nothing changed meanwhile. */
    while (began && loaded && transaction->kind == TRANSACTION_READING)
        began = refresh(transaction, &loaded, &failure);
    if (began) {
        transaction->writes_before = sql_writes(store->sql);
        return true;
    }
    return error_is(failure, ERROR_MISSING) ? schema_check(0, error) : fail_with(error, &failure);
}

static bool settle(const Transaction *transaction, GError **error)
{
    Store *store = transaction->store;
    if (transaction->kind == TRANSACTION_EXCLUSIVE)
        return revisions_settle_centre(store, error);
    return transaction->kind == TRANSACTION_READING ||
           sql_writes(store->sql) == transaction->writes_before ||
           revisions_settle(store, transaction->changed, error);
}

static bool commit(const Transaction *transaction, GError **error)
{
    Store *store = transaction->store;
    if (!settle(transaction, error) || !sql_run(store->sql, "COMMIT", NULL, error))
        return false;
    if (store->in_role)
        log_flush(store->log);
    metrics_publish(store->counts);
    return true;
}

static void roll_back(Store *store, const GError *failure)
{
    /* A lock timeout undoes one statement only, so the rollback is always needed. */
    bool rolled_back = store->sql != NULL && sql_run(store->sql, "ROLLBACK", NULL, NULL);
    /* After a failover this may be a read-only server, and its address another's by now. */
    if (!rolled_back || (store->in_role && error_is(failure, ERROR_UNAVAILABLE)))
        g_clear_pointer(&store->sql, sql_free);
}

static bool deserves_try(const Transaction *transaction)
{
    if (transaction->tries > 0)
        return (error_is(transaction->failure, ERROR_CONFLICT) ||
                error_is(transaction->failure, ERROR_DUPLICATE)) &&
               transaction->tries < CONFLICT_TRIES;
    return transaction->kind != TRANSACTION_OF_ROLE ||
           dependency_wait(transaction->store->dependency) == 0;
}

bool transaction_begin(Transaction *transaction)
{
    Store *store = transaction->store;
    while (deserves_try(transaction)) {
        if (transaction->tries > 0)
            g_usleep((gulong)backoff_wait(2 * MILLISECOND, SECOND, transaction->tries,
                                          g_random_double()));
        transaction->tries++;
        g_clear_error(&transaction->failure);
        g_string_truncate(store->log, 0);
        metrics_clear(store->counts);
        g_hash_table_remove_all(store->looked_up);
        if (begin(transaction, &transaction->failure))
            return true;
        roll_back(store, transaction->failure);
    }
    return false;
}

void transaction_end(Transaction *transaction, bool worked)
{
    transaction->committed = worked && commit(transaction, &transaction->failure);
    if (!transaction->committed)
        roll_back(transaction->store, transaction->failure);
}

bool store_part_begin(Store *store, StorePart *part, GError **error)
{
    if (!sql_run(store->sql, "SAVEPOINT part", NULL, error))
        return false;
    *part = (StorePart){store->log->len, store->counts};
    store->counts = metrics_new();
    return true;
}

bool store_part_end(Store *store, const StorePart *part, const GError *failure, GError **error)
{
    g_autoptr(Metrics) own = store->counts;
    store->counts = part->counts_before;
    if (failure == NULL) {
        metrics_move(own, store->counts);
        return true;
    }
    g_string_truncate(store->log, part->logged_before);
    if (error_is(failure, ERROR_REFUSED) || error_is(failure, ERROR_DUPLICATE))
        return sql_run(store->sql, "ROLLBACK TO part", NULL, error);
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

static void note_health(Store *store, const GError *failure)
{
    store->last_used = failure == NULL ? instant_monotonic() : NEVER;
    if (failure == NULL) {
        dependency_up(store->dependency);
        return;
    }
    if (error_is(failure, ERROR_SETUP))
        stop_because(failure);
    dependency_down(store->dependency, failure->message);
}

static bool do_nothing(Store *store G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

/* Beginning a transaction is what reads the tenants and providers. */
static bool catch_up(Store *store, GError **error)
{
    Transaction transaction = {.store = store, .kind = TRANSACTION_READING};
    while (transaction_begin(&transaction))
        transaction_end(&transaction, true);
    return transaction.committed || fail_with(error, &transaction.failure);
}

bool transaction_outcome(Transaction *transaction, GError **error)
{
    if (transaction->tries == 0)
        return false;
    if (transaction->kind == TRANSACTION_OF_ROLE)
        note_health(transaction->store, transaction->failure);
    if (!transaction->committed)
        return fail_with(error, &transaction->failure);
    bool changed = transaction->kind == TRANSACTION_EXCLUSIVE || transaction->changed != NULL;
    return !changed || catch_up(transaction->store, error) ||
           fail_advising(error,
                         "the change is saved, but what follows it is not done; run this again");
}

bool store_answers(Store *store)
{
    return STORE_TRY(store, do_nothing);
}

bool store_is_up(Store *store)
{
    bool used_lately =
        store->last_used != NEVER && instant_monotonic() - store->last_used < IDLE_CHECK;
    return used_lately || store_answers(store);
}

static Store *store_new(const CentreConfig *config)
{
    Store *store = g_new0(Store, 1);
    store->config = config;
    store->log = g_string_new(NULL);
    store->counts = metrics_new();
    catalogue_init(store);
    return store;
}

Store *store_open(const CentreConfig *config, GError **error)
{
    g_autoptr(Store) store = store_new(config);
    return catch_up(store, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_open_for_init(const CentreConfig *config, GError **error)
{
    g_autoptr(Store) store = store_new(config);
    store->is_for_init = true;
    return catch_up(store, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_for_role(const CentreConfig *config, const char *role)
{
    Store *store = store_new(config);
    store->in_role = true;
    if (role != NULL)
        store->dependency = dependency_new("database", role, CENTRE_RECONNECT_LIMIT);
    return store;
}

void store_free(Store *store)
{
    if (store == NULL)
        return;
    sql_free(store->sql);
    g_hash_table_unref(store->looked_up);
    g_hash_table_unref(store->tenants);
    g_ptr_array_unref(store->set_aside_ids);
    g_hash_table_unref(store->set_aside);
    g_hash_table_unref(store->providers);
    g_hash_table_unref(store->programmes);
    dependency_free(store->dependency);
    g_string_free(store->log, TRUE);
    metrics_free(store->counts);
    g_free(store);
}

bool store_note_restore(Store *store, Instant restored_at, GError **error)
{
    return sql_run(store->sql, "UPDATE clinicwire SET restored_at = ?",
                   VALUES(as_time(restored_at)), error);
}
