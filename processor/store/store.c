#include "processor/store/store.h"

#include "common/base/stop.h"
#include "processor/store/catalogue.h"
#include "processor/store/schema.h"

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

static bool refresh(Store *store, bool exclusive, GError **error)
{
    g_autofree char *query =
        g_strconcat("SELECT schema_version, revision, centre_id, restored_at FROM clinicwire ",
                    exclusive ? "FOR UPDATE" : "LOCK IN SHARE MODE", NULL);
    g_autoptr(SqlRows) row = sql_query(store->sql, query, NULL, error);
    if (row == NULL || !schema_check(sql_next(row) ? sql_take_int(row) : 0, error))
        return false;
    int64_t revision = sql_take_int(row);
    store->centre_id = id_from_text(sql_take_text(row));
    store->restored_at = sql_take_int(row);
    if (!store->has_vault && !vault_load(&store->vault, store->sql, store->config->key_file, error))
        return false;
    store->has_vault = true;
    if (revision != store->revision && !catalogue_load(store, error))
        return false;
    store->revision = revision;
    return true;
}

static bool begin(Store *store, bool exclusive, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (store->sql == NULL) {
        Duration patience = store->in_role ? ROLE_PATIENCE : COMMAND_PATIENCE;
        store->sql = connect_to(store->config, false, patience, &failure);
        store->revision = 0; /* it may be a restored database, with the same count */
    }
    if (store->sql != NULL && sql_run(store->sql, "BEGIN", NULL, &failure) &&
        refresh(store, exclusive, &failure))
        return true;
    return error_is(failure, ERROR_MISSING) ? schema_check(0, error) : fail_with(error, &failure);
}

static bool attempt(Store *store, bool exclusive, StoreWork *work, void *context, GError **error)
{
    g_string_truncate(store->log, 0);
    metrics_clear(store->counts);
    if (!begin(store, exclusive, error) || (work != NULL && !work(store, context, error)))
        return false;
    if (exclusive &&
        !sql_run(store->sql, "UPDATE clinicwire SET revision = revision + 1", NULL, error))
        return false;
    if (!sql_run(store->sql, "COMMIT", NULL, error))
        return false;
    if (store->in_role)
        log_flush(store->log);
    metrics_publish(store->counts);
    return true;
}

static bool transact(Store *store, bool exclusive, StoreWork *work, void *context, GError **error)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (attempt(store, exclusive, work, context, &failure))
            return true;
        /* A lock timeout undoes one statement only, so the rollback is always needed. */
        bool rolled_back = store->sql != NULL && sql_run(store->sql, "ROLLBACK", NULL, NULL);
        /* After a failover this may be a read-only server, and its address another's by now. */
        if (!rolled_back || (store->in_role && error_is(failure, ERROR_UNAVAILABLE)))
            g_clear_pointer(&store->sql, sql_free);
        if (!error_is(failure, ERROR_CONFLICT) || tries == CONFLICT_TRIES)
            return fail_with(error, &failure);
        g_usleep((gulong)backoff_wait(2 * MILLISECOND, SECOND, tries, g_random_double()));
    }
}

bool store_transact(Store *store, StoreWork *work, void *context, GError **error)
{
    return transact(store, false, work, context, error);
}

bool store_reconfigure(Store *store, StoreWork *work, void *context, GError **error)
{
    return transact(store, true, work, context, error) && store_transact(store, NULL, NULL, error);
}

bool store_try(Store *store, StoreWork *work, void *context)
{
    if (dependency_wait(store->dependency) > 0)
        return false;
    g_autoptr(GError) error = NULL;
    if (store_transact(store, work, context, &error)) {
        store->last_used = instant_monotonic();
        dependency_up(store->dependency);
        return true;
    }
    store->last_used = NEVER;
    if (error_is(error, ERROR_SETUP))
        stop_because(error);
    dependency_down(store->dependency, error->message);
    return false;
}

bool store_is_up(Store *store)
{
    bool used_lately =
        store->last_used != NEVER && instant_monotonic() - store->last_used < IDLE_CHECK;
    return used_lately || store_try(store, NULL, NULL);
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
    return store_transact(store, NULL, NULL, error) ? g_steal_pointer(&store) : NULL;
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
    g_hash_table_unref(store->tenants);
    g_hash_table_unref(store->providers);
    dependency_free(store->dependency);
    g_string_free(store->log, TRUE);
    metrics_free(store->counts);
    g_free(store);
}
