#include "processor/store/send_limits.h"

#include "processor/store/catalogue.h"

#define SELECT_GATES                                                                    \
    "SELECT name, paused, failures, opened_at, probe_at, closed_at, next_slot, problem" \
    " FROM provider"

typedef struct {
    Gate gate;
    Gate stored;
} HeldGate;

typedef struct {
    int64_t segments;
    int64_t stored;
} Usage;

struct Meters {
    Store *store;
    Instant now;
    GHashTable *gates; /* by provider */
    GHashTable *usage; /* by tenant */
};

static Meters *meters_new(Store *store, Instant now)
{
    Meters *meters = g_new0(Meters, 1);
    meters->store = store;
    meters->now = now;
    meters->gates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    meters->usage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return meters;
}

void meters_free(Meters *meters)
{
    if (meters == NULL)
        return;
    g_hash_table_unref(meters->gates);
    g_hash_table_unref(meters->usage);
    g_free(meters);
}

static bool read_gates(Meters *meters, const char *query, const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(meters->store->sql, query, values, error);
    while (rows != NULL && sql_next(rows)) {
        HeldGate *held = g_new0(HeldGate, 1);
        Gate *gate = &held->gate;
        g_hash_table_insert(meters->gates, g_strdup(sql_take_text(rows)), held);
        gate->paused = sql_take_bool(rows);
        gate->failures = sql_take_int(rows);
        gate->opened_at = sql_take_int(rows);
        gate->probe_at = sql_take_int(rows);
        gate->closed_at = sql_take_int(rows);
        gate->next_slot = sql_take_int(rows);
        g_strlcpy(gate->problem, sql_take_text(rows), sizeof gate->problem);
        held->stored = *gate;
    }
    return rows != NULL;
}

static int month_of(const Meters *meters, const char *tenant_id)
{
    return calendar_month(catalogue_tenant(meters->store, tenant_id, NULL)->zone, meters->now);
}

static bool read_usage(Meters *meters, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(meters->store->sql,
                  "SELECT tenant_id, month, segments FROM monthly_usage WHERE tenant_id IN (?)"
                  " AND month >= ?",
                  VALUES(as_texts(tenant_ids),
                         as_int(calendar_month(zone_find("UTC", NULL), meters->now - DAY))),
                  error);
    while (rows != NULL && sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        if (sql_take_int(rows) != month_of(meters, tenant_id))
            continue;
        Usage *usage = g_new(Usage, 1);
        usage->segments = sql_take_int(rows);
        usage->stored = usage->segments;
        g_hash_table_insert(meters->usage, g_strdup(tenant_id), usage);
    }
    return rows != NULL;
}

/* Writing each row, even unchanged, is what locks it, whether or not it was there. */
static bool lock_usage(Meters *meters, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SqlBatch) rows =
        sql_insert_new(meters->store->sql, "monthly_usage", "tenant_id, month, segments",
                       "ON DUPLICATE KEY UPDATE segments = segments");
    for (guint i = 0; i < tenant_ids->len; i++) {
        const char *tenant_id = tenant_ids->pdata[i];
        sql_batch_add(rows,
                      VALUES(as_text(tenant_id), as_int(month_of(meters, tenant_id)), as_int(0)));
    }
    return sql_batch_finish(rows, error) && read_usage(meters, tenant_ids, error);
}

Meters *meters_lock(Store *store, const Records *records, Instant now, GError **error)
{
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) providers = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *all = records_all(records);
    for (guint i = 0; i < all->len; i++) {
        const Tenant *tenant = ((const Record *)all->pdata[i])->tenant;
        g_hash_table_add(tenants, tenant->id);
        for (guint j = 0; j < tenant->providers->len; j++)
            g_hash_table_add(providers, tenant->providers->pdata[j]);
    }
    g_autoptr(GPtrArray) tenant_ids = catalogue_names(tenants);
    g_autoptr(GPtrArray) names = catalogue_names(providers);
    g_autoptr(Meters) meters = meters_new(store, now);
    if (!read_gates(meters, SELECT_GATES " WHERE name IN (?) FOR UPDATE", VALUES(as_texts(names)),
                    error) ||
        !lock_usage(meters, tenant_ids, error))
        return NULL;
    return g_steal_pointer(&meters);
}

Meters *meters_read_gates(Store *store, GError **error)
{
    g_autoptr(Meters) meters = meters_new(store, instant_now());
    return read_gates(meters, SELECT_GATES, NULL, error) ? g_steal_pointer(&meters) : NULL;
}

Meters *meters_read(Store *store, GError **error)
{
    g_autoptr(Meters) meters = meters_read_gates(store, error);
    g_autoptr(GPtrArray) tenant_ids = catalogue_names(store->tenants);
    return meters != NULL && read_usage(meters, tenant_ids, error) ? g_steal_pointer(&meters)
                                                                   : NULL;
}

Gate *meters_gate(const Meters *meters, const char *provider)
{
    HeldGate *held = g_hash_table_lookup(meters->gates, provider);
    return held != NULL ? &held->gate : NULL;
}

int64_t meters_segments_used(const Meters *meters, const Tenant *tenant)
{
    const Usage *usage = g_hash_table_lookup(meters->usage, tenant->id);
    return usage != NULL ? usage->segments : 0;
}

void meters_spend(Meters *meters, const Tenant *tenant, int64_t segments)
{
    Usage *usage = g_hash_table_lookup(meters->usage, tenant->id);
    int64_t warning = tenant->monthly_budget * BUDGET_WARNING_PERCENT / 100;
    if (usage->segments < warning && usage->segments + segments >= warning)
        STORE_LOG(meters->store, "warning", "budget.low", {"tenant", as_text(tenant->id)},
                  {"used", as_int(usage->segments + segments)},
                  {"budget", as_int(tenant->monthly_budget)});
    usage->segments = MAX(usage->segments + segments, 0);
}

static bool save_gate(Store *store, const char *name, const HeldGate *held, GError **error)
{
    const Gate *gate = &held->gate;
    const Gate *stored = &held->stored;
    if (gate->failures == stored->failures && gate->probe_at == stored->probe_at &&
        gate->opened_at == stored->opened_at && gate->next_slot == stored->next_slot)
        return true;
    if (gate_is_open_circuit(gate) && !gate_is_open_circuit(stored))
        STORE_LOG(store, "warning", "provider.down", {"name", as_text(name)},
                  {"problem", as_text(gate->problem)});
    if (!gate_is_open_circuit(gate) && gate_is_open_circuit(stored))
        STORE_LOG(store, "info", "provider.up", {"name", as_text(name)});
    return sql_run(store->sql,
                   "UPDATE provider SET failures = ?, opened_at = ?, probe_at = ?, closed_at = ?,"
                   " next_slot = ?, problem = ? WHERE name = ?",
                   VALUES(as_int(gate->failures), as_time(gate->opened_at), as_time(gate->probe_at),
                          as_time(gate->closed_at), as_time(gate->next_slot),
                          as_text(gate->problem), as_text(name)),
                   error);
}

bool meters_save(Meters *meters, GError **error)
{
    GHashTableIter each;
    void *name = NULL;
    void *value = NULL;
    g_hash_table_iter_init(&each, meters->gates);
    while (g_hash_table_iter_next(&each, &name, &value))
        if (!save_gate(meters->store, name, value, error))
            return false;
    g_autoptr(SqlBatch) rows =
        sql_upsert_new(meters->store->sql, "monthly_usage", "tenant_id, month", "segments");
    g_hash_table_iter_init(&each, meters->usage);
    while (g_hash_table_iter_next(&each, &name, &value)) {
        const Usage *usage = value;
        if (usage->segments != usage->stored)
            sql_batch_add(rows, VALUES(as_text(name), as_int(month_of(meters, name)),
                                       as_int(usage->segments)));
    }
    return sql_batch_finish(rows, error);
}

bool meters_pause_provider(Store *store, const char *name, bool paused, GError **error)
{
    /* Resuming paces the backlog as the end of an outage does. */
    return sql_run(store->sql,
                   "UPDATE provider SET closed_at = IF(paused, ?, closed_at), paused = ?,"
                   " probe_at = NULL WHERE name = ?",
                   VALUES(as_time(instant_now()), as_bool(paused), as_text(name)), error);
}
