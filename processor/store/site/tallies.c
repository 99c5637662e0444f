#include "processor/store/site/tallies.h"

#include "common/base/text.h"
#include "processor/store/database/records.h"

static const Column COLUMNS[] = {
    {"cutoff", MEMBER(RunningTally, cutoff), COLUMN_NUMBER},
    {"visits", MEMBER(RunningTally, tally.count), COLUMN_NUMBER},
    {"digest", MEMBER(RunningTally, tally.digest), COLUMN_NUMBER},
    {"counted_at", MEMBER(RunningTally, counted_at), COLUMN_NUMBER},
    {0},
};

/* Tenants' ids to the RunningTallies that are stored. */
static GHashTable *lock_tallies(Store *store, GHashTable *tenants, GError **error)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(tenants);
    g_autoptr(SqlRows) rows = records_query(
        store->sql, COLUMNS,
        ", tenant_id FROM tally FORCE INDEX (PRIMARY) WHERE tenant_id IN (?) FOR UPDATE",
        VALUES(as_texts(ids)), error);
    if (rows == NULL)
        return NULL;
    GHashTable *tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (sql_next(rows)) {
        RunningTally *running = g_new(RunningTally, 1);
        record_take(COLUMNS, running, rows);
        g_hash_table_insert(tallies, g_strdup(sql_take_text(rows)), running);
    }
    return tallies;
}

/* Those whose tenants' ids are keys of `changed`. */
static bool save(Store *store, GHashTable *tallies, GHashTable *changed, GError **error)
{
    g_auto(RecordBatch) rows = {store->sql, "tally", .columns = COLUMNS};
    g_autoptr(GPtrArray) ids = text_sorted_keys(changed);
    for (guint i = 0; i < ids->len; i++)
        record_batch_add(&rows, FIELDS({"tenant_id", as_text(ids->pdata[i])}), NULL,
                         g_hash_table_lookup(tallies, ids->pdata[i]));
    return record_batch_finish(&rows, error);
}

bool tallies_follow(Store *store, const GArray *changes, GError **error)
{
    if (changes->len == 0)
        return true;
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < changes->len; i++)
        g_hash_table_add(tenants, (char *)g_array_index(changes, TallyChange, i).tenant_id);
    g_autoptr(GHashTable) tallies = lock_tallies(store, tenants, error);
    for (guint i = 0; tallies != NULL && i < changes->len; i++) {
        const TallyChange *change = &g_array_index(changes, TallyChange, i);
        RunningTally *running = g_hash_table_lookup(tallies, change->tenant_id);
        if (running != NULL)
            running_tally_replace(running, change->before, change->after);
    }
    return tallies != NULL && save(store, tallies, tallies, error);
}

static bool count_rows(Store *store, const char *tenant_id, RunningTally *running, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT count(*), BIT_XOR(tally_term) FROM appointment FORCE INDEX (by_start)"
        " WHERE tenant_id = ? AND (start_at IS NULL OR start_at >= ?) AND tally_term <> 0",
        VALUES(as_text(tenant_id), as_int(running->cutoff)), error);
    if (row == NULL || !sql_next(row))
        return false;
    running->tally.count = sql_take_int(row);
    running->tally.digest = sql_take_int(row);
    return true;
}

static bool count_the_stale(Store *store, GHashTable *requests, GHashTable *tallies,
                            GHashTable *changed, GError **error)
{
    Instant now = instant_now();
    g_autoptr(GPtrArray) ids = text_sorted_keys(requests);
    for (guint i = 0; i < ids->len; i++) {
        const RunningTally *stored = g_hash_table_lookup(tallies, ids->pdata[i]);
        if (stored != NULL && !running_tally_is_stale(stored, now))
            continue;
        const TallyRequest *request = g_hash_table_lookup(requests, ids->pdata[i]);
        RunningTally *running = g_new(RunningTally, 1);
        *running = (RunningTally){.cutoff = request->cutoff, .counted_at = now};
        g_hash_table_insert(tallies, g_strdup(ids->pdata[i]), running);
        g_hash_table_add(changed, g_strdup(ids->pdata[i]));
        if (!count_rows(store, ids->pdata[i], running, error))
            return false;
    }
    return true;
}

/* One with no visit between the two cut-offs is right for both, and needs no write. */
static bool pass_visits(Store *store, GHashTable *requests, GHashTable *tallies,
                        GHashTable *changed, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT tenant_id, tally_term FROM appointment"
                                            " FORCE INDEX (by_start) WHERE tally_term <> 0 AND (0");
    g_autoptr(GPtrArray) ids = text_sorted_keys(requests);
    for (guint i = 0; i < ids->len; i++) {
        Instant stored = ((RunningTally *)g_hash_table_lookup(tallies, ids->pdata[i]))->cutoff;
        Instant wanted = ((TallyRequest *)g_hash_table_lookup(requests, ids->pdata[i]))->cutoff;
        if (stored != wanted)
            sql_append(store->sql, query, " OR tenant_id = ? AND start_at >= ? AND start_at < ?",
                       VALUES(as_text(ids->pdata[i]), as_int(MIN(stored, wanted)),
                              as_int(MAX(stored, wanted))));
    }
    g_string_append_c(query, ')');
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        const char *tenant_id = sql_take_text(rows);
        const TallyRequest *request = g_hash_table_lookup(requests, tenant_id);
        running_tally_pass(g_hash_table_lookup(tallies, tenant_id), request->cutoff,
                           sql_take_int(rows));
        g_hash_table_add(changed, g_strdup(tenant_id));
    }
    for (guint i = 0; i < ids->len; i++) {
        RunningTally *running = g_hash_table_lookup(tallies, ids->pdata[i]);
        TallyRequest *request = g_hash_table_lookup(requests, ids->pdata[i]);
        running->cutoff = request->cutoff;
        request->tally = running->tally;
    }
    return rows != NULL;
}

bool tallies_read(Store *store, GHashTable *requests, GError **error)
{
    if (g_hash_table_size(requests) == 0)
        return true;
    g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tallies = lock_tallies(store, requests, error);
    return tallies != NULL && count_the_stale(store, requests, tallies, changed, error) &&
           pass_visits(store, requests, tallies, changed, error) &&
           save(store, tallies, changed, error);
}

bool tallies_drop(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "DELETE FROM tally WHERE tenant_id = ?", VALUES(as_text(tenant_id)),
                   error);
}
