#include "processor/store/site/sites.h"

#include "common/base/text.h"
#include "common/protocol/event.h"
#include "processor/store/database/records.h"
#include "processor/store/tenant/catalogue.h"

static const Column COLUMNS[] = {
    {"heard_at", MEMBER(Site, heard_at), COLUMN_NUMBER_OR_NULL},
    {"in_touch_at", MEMBER(Site, in_touch_at), COLUMN_NUMBER_OR_NULL},
    {"last_event_at", MEMBER(Site, last_event_at), COLUMN_NUMBER_OR_NULL},
    {"changed_at", MEMBER(Site, changes.last_at), COLUMN_NUMBER_OR_NULL},
    {"changes", MEMBER(Site, changes.length), COLUMN_NUMBER},
    {"earlier_run_id", MEMBER(Site, earlier_run_id.text), COLUMN_CHARS},
    {"rival_at", MEMBER(Site, rival_at), COLUMN_NUMBER_OR_NULL},
    {"two_agents_at", MEMBER(Site, two_agents_at), COLUMN_NUMBER_OR_NULL},
    {"tainted", MEMBER(Site, may_hold_copied_data), COLUMN_BOOL},
    {"clock_error", MEMBER(Site, clock_error), COLUMN_NUMBER},
    {"usual_clock_error", MEMBER(Site, usual_clock_error), COLUMN_NUMBER},
    {"witness", MEMBER(Site, witness), COLUMN_ENUM},
    {"mismatches", MEMBER(Site, mismatches), COLUMN_NUMBER},
    {"resync_wanted", MEMBER(Site, resync_wanted), COLUMN_BOOL},
    {"resyncs", MEMBER(Site, resyncs), COLUMN_NUMBER},
    {"visits_read_at", MEMBER(Site, visits_read_at), COLUMN_NUMBER_OR_NULL},
    {"ran_older_release", MEMBER(Site, ran_older_release), COLUMN_BOOL},
    {"terms_wanted", MEMBER(Site, terms_wanted), COLUMN_BOOL},
    {"offered_terms_id", MEMBER(Site, offered_terms_id.text), COLUMN_CHARS},
    {"terms_sends", MEMBER(Site, terms_sends), COLUMN_NUMBER},
    {"terms_sent_at", MEMBER(Site, terms_sent_at), COLUMN_NUMBER_OR_NULL},
    {0},
};

#define FROM_SITES ", tenant_id, heartbeat, resync_at FROM site"

static GHashTable *query_sites(Store *store, const char *rest, const Value *values, GError **error)
{
    g_autoptr(SqlRows) rows = records_query(store->sql, COLUMNS, rest, values, error);
    if (rows == NULL)
        return NULL;
    GHashTable *sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    while (sql_next(rows)) {
        Site *site = g_new0(Site, 1);
        record_take(COLUMNS, site, rows);
        g_hash_table_insert(sites, g_strdup(sql_take_text(rows)), site);
        g_autoptr(GBytes) heartbeat = sql_take_bytes(rows);
        if (heartbeat != NULL && !heartbeat_parse(heartbeat, &site->last, NULL))
            site->last = (Heartbeat){0};
        site->resync_at = sql_take_int(rows);
    }
    return sites;
}

GHashTable *sites_read(Store *store, const GPtrArray *tenant_ids, GError **error)
{
    if (tenant_ids == NULL)
        return query_sites(store, FROM_SITES, NULL, error);
    return query_sites(store, FROM_SITES " WHERE tenant_id IN (?)", VALUES(as_texts(tenant_ids)),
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
        query_sites(store, FROM_SITES " WHERE tenant_id = ?", VALUES(as_text(tenant_id)), error);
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
    GHashTable *sites = query_sites(store, FROM_SITES " WHERE tenant_id IN (?) FOR UPDATE",
                                    VALUES(as_texts(tenant_ids)), error);
    for (guint i = 0; sites != NULL && i < tenant_ids->len; i++)
        if (!g_hash_table_contains(sites, tenant_ids->pdata[i]))
            g_hash_table_insert(sites, g_strdup(tenant_ids->pdata[i]), g_new0(Site, 1));
    return sites;
}

bool sites_save(Store *store, GHashTable *sites, GError **error)
{
    g_auto(RecordBatch) rows = {store->sql, "site", .columns = COLUMNS};
    g_autoptr(GPtrArray) ids = text_sorted_keys(sites);
    for (guint i = 0; i < ids->len; i++) {
        const Site *site = sites_find(sites, ids->pdata[i]);
        g_autoptr(GBytes) heartbeat =
            site->heard_at != NEVER ? heartbeat_format(&site->last) : NULL;
        record_batch_add(&rows, FIELDS({"tenant_id", as_text(ids->pdata[i])}),
                         FIELDS({"heartbeat", as_bytes(heartbeat)}), site);
    }
    return record_batch_finish(&rows, error);
}

GPtrArray *sites_pick_owed(Store *store, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT tenant_id FROM (SELECT tenant_id FROM site WHERE resync_wanted = 1"
        " UNION SELECT tenant_id FROM site WHERE terms_wanted = 1 AND" NOT_SET_ASIDE ") owed"
        " STRAIGHT_JOIN tenant ON id = tenant_id WHERE NOT removing ORDER BY RAND() LIMIT 1",
        VALUES(catalogue_set_aside_ids(store)), error);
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

bool sites_note_terms_sent(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql,
                   "UPDATE site SET terms_wanted = 0, terms_sends = terms_sends + 1,"
                   " terms_sent_at = ? WHERE tenant_id = ?",
                   VALUES(as_time(instant_now()), as_text(tenant_id)), error);
}

bool sites_put_off_terms(Store *store, const char *tenant_id, GError **error)
{
    return sql_run(store->sql, "UPDATE site SET terms_wanted = 0 WHERE tenant_id = ?",
                   VALUES(as_text(tenant_id)), error);
}
