#include "processor/store/site/sites.h"

#include "common/base/text.h"
#include "common/protocol/event.h"

#define SAVED_COLUMNS                                                                          \
    "heartbeat, heard_at, in_touch_at, last_event_at, changed_at, changes, earlier_run_id,"    \
    " rival_at, two_agents_at, tainted, clock_error, usual_clock_error, witness, mismatches, " \
    "resync_wanted, resyncs, visits_read_at"
#define SELECT_SITES "SELECT tenant_id, " SAVED_COLUMNS ", resync_at FROM site"

static GHashTable *query_sites(Store *store, const char *query, const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, values, error);
    if (rows == NULL)
        return NULL;
    GHashTable *sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (sql_next(rows)) {
        Site *site = g_new0(Site, 1);
        g_hash_table_insert(sites, g_strdup(sql_take_text(rows)), site);
        g_autoptr(GBytes) heartbeat = sql_take_bytes(rows);
        if (heartbeat != NULL && !heartbeat_parse(heartbeat, &site->last, NULL))
            site->last = (Heartbeat){0};
        site->heard_at = sql_take_int(rows);
        site->in_touch_at = sql_take_int(rows);
        site->last_event_at = sql_take_int(rows);
        site->changes.last_at = sql_take_int(rows);
        site->changes.length = sql_take_int(rows);
        site->earlier_run_id = id_from_text(sql_take_text(rows));
        site->rival_at = sql_take_int(rows);
        site->two_agents_at = sql_take_int(rows);
        site->may_hold_copied_data = sql_take_bool(rows);
        site->clock_error = sql_take_int(rows);
        site->usual_clock_error = sql_take_int(rows);
        site->witness = (Witness)sql_take_int(rows);
        site->mismatches = sql_take_int(rows);
        site->resync_wanted = sql_take_bool(rows);
        site->resyncs = sql_take_int(rows);
        site->visits_read_at = sql_take_int(rows);
        site->resync_at = sql_take_int(rows);
    }
    return sites;
}

GHashTable *sites_read(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    if (tenant_ids == NULL)
        return query_sites(store, SELECT_SITES, NULL, error);
    return query_sites(store, SELECT_SITES " WHERE tenant_id IN (?)", VALUES(as_texts(tenant_ids)),
                       error);
}

const Site *sites_find(GHashTable *sites, const char *tenant_id)
{
    static const Site UNHEARD;
    const Site *site = g_hash_table_lookup(sites, tenant_id);
    return site != NULL ? site : &UNHEARD;
}

bool sites_read_one(Store *store, const char *tenant_id, Site *site, GError **error)
{
    g_autoptr(GHashTable) sites =
        query_sites(store, SELECT_SITES " WHERE tenant_id = ?", VALUES(as_text(tenant_id)), error);
    if (sites != NULL)
        *site = *sites_find(sites, tenant_id);
    return sites != NULL;
}

bool sites_want_resync(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql,
                   "INSERT INTO site (tenant_id, resync_wanted) SELECT id, 1 FROM tenant"
                   " WHERE id = COALESCE(?, id) ON DUPLICATE KEY UPDATE resync_wanted = 1",
                   VALUES(as_text(tenant_id)), error);
}

GHashTable *sites_lock(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    GHashTable *sites = query_sites(store, SELECT_SITES " WHERE tenant_id IN (?) FOR UPDATE",
                                    VALUES(as_texts(tenant_ids)), error);
    for (guint i = 0; sites != NULL && i < tenant_ids->len; i++)
        if (!g_hash_table_contains(sites, tenant_ids->pdata[i]))
            g_hash_table_insert(sites, g_strdup(tenant_ids->pdata[i]), g_new0(Site, 1));
    return sites;
}

bool sites_save(Store *store, GHashTable *sites, GError **error)
{
    g_autoptr(SqlBatch) rows = sql_upsert_new(store->sql, "site", "tenant_id", SAVED_COLUMNS);
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        const Site *site = sites_find(sites, ids->pdata[i]);
        g_autoptr(GBytes) heartbeat =
            site->heard_at != NEVER ? heartbeat_format(&site->last) : NULL;
        sql_batch_add(rows, VALUES(as_text(ids->pdata[i]), as_bytes(heartbeat),
                                   as_time(site->heard_at), as_time(site->in_touch_at),
                                   as_time(site->last_event_at), as_time(site->changes.last_at),
                                   as_int(site->changes.length), as_text(site->earlier_run_id.text),
                                   as_time(site->rival_at), as_time(site->two_agents_at),
                                   as_bool(site->may_hold_copied_data), as_int(site->clock_error),
                                   as_int(site->usual_clock_error), as_int(site->witness),
                                   as_int(site->mismatches), as_bool(site->resync_wanted),
                                   as_int(site->resyncs), as_time(site->visits_read_at)));
    }
    return sql_batch_finish(rows, error);
}

GPtrArray *sites_pick_for_resync(Store *store, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT tenant_id FROM site WHERE resync_wanted = 1 AND tenant_id IN"
                           " (SELECT id FROM tenant WHERE NOT removing) ORDER BY RAND() LIMIT 1",
                           NULL, error);
}

GPtrArray *sites_live_uuids(Store *store, const char *tenant_id, Instant since, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT uuid FROM appointment WHERE tenant_id = ?"
                           " AND (start_at IS NULL OR start_at >= ?) AND tally_term <> 0",
                           VALUES(as_text(tenant_id), as_int(since)), error);
}

bool sites_newest_version(Store *store, const char *tenant_id, int64_t *version, GError **error)
{
    int64_t precedence = 0;
    bool asked =
        sql_query_int(store->sql, "SELECT max(precedence) FROM appointment WHERE tenant_id = ?",
                      VALUES(as_text(tenant_id)), &precedence, error);
    *version = event_version_of_precedence(precedence);
    return asked;
}

bool sites_note_resync_sent(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE site SET resync_wanted = 0, resyncs = resyncs + 1, resync_at = ?"
                   " WHERE tenant_id = ?",
                   VALUES(as_time(instant_now()), as_text(tenant_id)), error);
}
