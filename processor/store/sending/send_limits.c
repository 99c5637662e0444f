#include "processor/store/sending/send_limits.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/rules/sending/budget.h"
#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/records.h"
#include "processor/store/tenant/catalogue.h"

#define GONE_QUIET                                                                                 \
    "it has gone quiet; check that the phone is on and online, sends its ping, and is the one in " \
    "device_id"

static const Column COLUMNS[] = {
    {"failures", MEMBER(Circuit, failures), COLUMN_NUMBER},
    {"opened_at", MEMBER(Circuit, opened_at), COLUMN_NUMBER_OR_NULL},
    {"probe_at", MEMBER(Circuit, probe_at), COLUMN_NUMBER_OR_NULL},
    {"closed_at", MEMBER(Circuit, closed_at), COLUMN_NUMBER_OR_NULL},
    {"next_slot", MEMBER(Circuit, next_slot), COLUMN_NUMBER_OR_NULL},
    {"problem", MEMBER(Circuit, problem), COLUMN_CHARS},
    {"refusing_since", MEMBER(Circuit, run.since), COLUMN_NUMBER_OR_NULL},
    {"refusal", MEMBER(Circuit, run.refusal), COLUMN_NUMBER},
    {"refused", MEMBER(Circuit, run.count), COLUMN_NUMBER},
    {"refused_marks", MEMBER(Circuit, run.marks), COLUMN_CHARS},
    {"round_began", MEMBER(Circuit, run.round_began), COLUMN_NUMBER_OR_NULL},
    {"cleared_at", MEMBER(Circuit, cleared_at), COLUMN_NUMBER_OR_NULL},
    {"revive_from", MEMBER(Circuit, revive_from), COLUMN_NUMBER_OR_NULL},
    {0},
};

#define FROM_PROVIDERS ", name, paused, call_due_at FROM provider"
#define LOCKING_PROVIDERS FROM_PROVIDERS " WHERE name IN (?) FOR UPDATE"

typedef struct {
    Circuit circuit;
    Circuit stored;
} LoadedCircuit;

typedef struct {
    int64_t segments;
    int64_t stored;
} Usage;

struct SendLimits {
    Store *store;
    Instant now;
    GHashTable *circuits; /* by provider */
    GHashTable *usage;    /* by tenant */
};

static SendLimits *send_limits_new(Store *store, Instant now)
{
    SendLimits *limits = g_new0(SendLimits, 1);
    limits->store = store;
    limits->now = now;
    limits->circuits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    limits->usage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return limits;
}

void send_limits_free(SendLimits *limits)
{
    if (limits == NULL)
        return;
    g_hash_table_unref(limits->circuits);
    g_hash_table_unref(limits->usage);
    g_free(limits);
}

static SendLimits *read_circuits(Store *store, Instant now, const char *rest, const Value *values,
                                 GError **error)
{
    g_autoptr(SendLimits) limits = send_limits_new(store, now);
    g_autoptr(SqlRows) rows = records_query(store->sql, COLUMNS, rest, values, error);
    while (rows != NULL && sql_next(rows)) {
        LoadedCircuit *loaded = g_new0(LoadedCircuit, 1);
        Circuit *circuit = &loaded->circuit;
        record_take(COLUMNS, circuit, rows);
        g_hash_table_insert(limits->circuits, g_strdup(sql_take_text(rows)), loaded);
        circuit->paused = sql_take_bool(rows);
        Instant callback_due = sql_take_int(rows);
        if (callback_due != NEVER && callback_due < limits->now) {
            circuit->silent_since = callback_due;
            g_strlcpy(circuit->problem, GONE_QUIET, sizeof circuit->problem);
        }
        loaded->stored = *circuit;
    }
    return rows != NULL ? g_steal_pointer(&limits) : NULL;
}

static int month_of(const SendLimits *limits, const char *tenant_id)
{
    return calendar_month(catalogue_tenant(limits->store, tenant_id, NULL)->zone, limits->now);
}

static bool read_usage(SendLimits *limits, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(limits->store->sql,
                  "SELECT tenant_id, month, segments FROM monthly_usage WHERE tenant_id IN (?)"
                  " AND month >= ?",
                  VALUES(as_texts(tenant_ids),
                         as_int(calendar_month(zone_find("UTC", NULL), limits->now - DAY))),
                  error);
    while (rows != NULL && sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        if (catalogue_tenant(limits->store, tenant_id, NULL) == NULL ||
            sql_take_int(rows) != month_of(limits, tenant_id))
            continue;
        Usage *usage = g_new(Usage, 1);
        usage->segments = sql_take_int(rows);
        usage->stored = usage->segments;
        g_hash_table_insert(limits->usage, g_strdup(tenant_id), usage);
    }
    return rows != NULL;
}

/* Writing each row, even unchanged, is what locks it, whether or not it was there. */
static bool lock_usage(SendLimits *limits, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SqlBatch) rows =
        sql_insert_new(limits->store->sql, "monthly_usage", "tenant_id, month, segments",
                       "ON DUPLICATE KEY UPDATE segments = segments");
    for (guint i = 0; i < tenant_ids->len; i++) {
        const char *tenant_id = tenant_ids->pdata[i];
        sql_batch_add(rows,
                      VALUES(as_text(tenant_id), as_int(month_of(limits, tenant_id)), as_int(0)));
    }
    return sql_batch_finish(rows, error) && read_usage(limits, tenant_ids, error);
}

SendLimits *send_limits_lock(Store *store, const GPtrArray *appointments, Instant now,
                             GError **error)
{
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) providers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < appointments->len; i++) {
        const Appointment *appointment = appointments->pdata[i];
        g_hash_table_add(tenants, appointment->tenant->id);
        for (guint j = 0; j < appointment->rules->provider_names->len; j++)
            g_hash_table_add(providers, appointment->rules->provider_names->pdata[j]);
    }
    g_autoptr(GPtrArray) tenant_ids = text_sorted_keys(tenants);
    g_autoptr(GPtrArray) names = text_sorted_keys(providers);
    g_autoptr(SendLimits) limits =
        read_circuits(store, now, LOCKING_PROVIDERS, VALUES(as_texts(names)), error);
    return limits != NULL && lock_usage(limits, tenant_ids, error) ? g_steal_pointer(&limits)
                                                                   : NULL;
}

SendLimits *send_limits_lock_circuits(Store *store, const GPtrArray *names, GError **error)
{
    return read_circuits(store, instant_now(), LOCKING_PROVIDERS, VALUES(as_texts(names)), error);
}

SendLimits *send_limits_read_circuits(Store *store, GError **error)
{
    return read_circuits(store, instant_now(), FROM_PROVIDERS, NULL, error);
}

SendLimits *send_limits_read(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(SendLimits) limits = send_limits_read_circuits(store, error);
    return limits != NULL && read_usage(limits, tenant_ids, error) ? g_steal_pointer(&limits)
                                                                   : NULL;
}

Circuit *send_limits_circuit(const SendLimits *limits, const char *provider)
{
    LoadedCircuit *loaded = g_hash_table_lookup(limits->circuits, provider);
    return loaded != NULL ? &loaded->circuit : NULL;
}

uint16_t send_limits_mark(const SendLimits *limits, const char *recipient)
{
    return (uint16_t)vault_key(&limits->store->vault, "refusal", "", recipient);
}

int64_t send_limits_segments_used(const SendLimits *limits, const Tenant *tenant)
{
    const Usage *usage = g_hash_table_lookup(limits->usage, tenant->id);
    return usage != NULL ? usage->segments : 0;
}

void send_limits_spend(SendLimits *limits, const Tenant *tenant, int64_t segments)
{
    Usage *usage = g_hash_table_lookup(limits->usage, tenant->id);
    if (!budget_is_low(tenant, usage->segments) &&
        budget_is_low(tenant, usage->segments + segments))
        STORE_LOG(limits->store, "warning", "budget.low", {"tenant", as_text(tenant->id)},
                  {"used", as_int(usage->segments + segments)},
                  {"budget", as_int(tenant->monthly_budget)});
    usage->segments = MAX(usage->segments + segments, 0);
}

static bool save_circuit(Store *store, const char *name, const LoadedCircuit *loaded,
                         GError **error)
{
    const Circuit *circuit = &loaded->circuit;
    const Circuit *stored = &loaded->stored;
    if (records_equal(COLUMNS, circuit, stored))
        return true;
    if (circuit_is_open(circuit) && !circuit_is_open(stored))
        STORE_LOG(store, "warning", "provider.down", {"name", as_text(name)},
                  {"problem", as_text(circuit->problem)});
    if (!circuit_is_open(circuit) && circuit_is_open(stored))
        STORE_LOG(store, "info", "provider.up", {"name", as_text(name)});
    return record_update(store->sql, "provider", (Field){"name", as_text(name)}, COLUMNS, circuit,
                         error);
}

bool send_limits_save(SendLimits *limits, GError **error)
{
    GHashTableIter each;
    void *name = NULL;
    void *value = NULL;
    g_hash_table_iter_init(&each, limits->circuits);
    while (g_hash_table_iter_next(&each, &name, &value))
        if (!save_circuit(limits->store, name, value, error))
            return false;
    g_autoptr(SqlBatch) rows =
        sql_upsert_new(limits->store->sql, "monthly_usage", "tenant_id, month", "segments");
    g_hash_table_iter_init(&each, limits->usage);
    while (g_hash_table_iter_next(&each, &name, &value)) {
        const Usage *usage = value;
        if (usage->segments != usage->stored)
            sql_batch_add(rows, VALUES(as_text(name), as_int(month_of(limits, name)),
                                       as_int(usage->segments)));
    }
    return sql_batch_finish(rows, error);
}

bool send_limits_pause_provider(Store *store, const char *name, bool paused, GError **error)
{
    /* Resuming paces the backlog as the end of an outage does. */
    return sql_run(store->sql,
                   "UPDATE provider SET closed_at = IF(paused, ?, closed_at), paused = ?,"
                   " probe_at = NULL WHERE name = ?",
                   VALUES(as_time(instant_now()), as_bool(paused), as_text(name)), error) &&
           journal_rows(store, "provider", "name = ?", as_text(name), error);
}

bool send_limits_expect_callback(Store *store, const char *name, Instant by, GError **error)
{
    return sql_run(store->sql, "UPDATE provider SET call_due_at = ? WHERE name = ?",
                   VALUES(as_time(by), as_text(name)), error);
}
