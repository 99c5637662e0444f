#include "processor/store/site/rejected_rows.h"

#include "common/base/text.h"
#include "processor/store/database/records.h"
#include "processor/store/tenant/catalogue.h"

#define ID_LENGTH 16
#define COLUMN_LENGTH 255
#define REASON_LENGTH 500
#define UNKNOWN_TENANTS ""

typedef struct {
    Id id;
    const Arrival *arrival;
    const char *tenant_id; /* or NULL */
    const char *reason;
} Refused;

struct RejectedRows {
    Store *store;
    GHashTable *by_quota; /* a tenant's id, or UNKNOWN_TENANTS, to an array of Refused */
};

RejectedRows *rejected_rows_new(Store *store)
{
    RejectedRows *rows = g_new(RejectedRows, 1);
    rows->store = store;
    rows->by_quota =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    return rows;
}

void rejected_rows_free(RejectedRows *rows)
{
    if (rows == NULL)
        return;
    g_hash_table_unref(rows->by_quota);
    g_free(rows);
}

void rejected_rows_add(RejectedRows *rows, const Arrival *arrival, const Route *route,
                       const char *reason)
{
    /* A site with the wrong key would otherwise add a row with every heartbeat. */
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    GBytes *content = arrival->identity != NULL ? arrival->identity : arrival->body;
    GBytes *identity = text_alike(route->event, ROUTING_HEARTBEAT) ? nothing : content;
    Refused refused = {
        .id =
            digest_id(vault_hash(&rows->store->vault, "rejected", arrival->routing_key, identity)),
        .arrival = arrival,
        .tenant_id = text_or_null(route->tenant),
        .reason = reason,
    };
    refused.id.text[ID_LENGTH] = '\0';
    bool is_known = catalogue_any_tenant(rows->store, route->tenant, NULL) != NULL;
    const char *quota = is_known ? route->tenant : UNKNOWN_TENANTS;
    if (!g_hash_table_contains(rows->by_quota, quota))
        g_hash_table_insert(rows->by_quota, (char *)quota,
                            g_array_new(FALSE, FALSE, sizeof(Refused)));
    g_array_append_vals(g_hash_table_lookup(rows->by_quota, quota), &refused, 1);
}

static void add_row(SqlBatch *batch, Store *store, const Refused *refused, bool awaits_tenant)
{
    const Arrival *arrival = refused->arrival;
    const char *id = refused->id.text;
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "body", id, arrival->body);
    /* This is the last resort for an event, so nothing in the row may be refused. */
    g_autofree char *valid_key = g_utf8_make_valid(arrival->routing_key, -1);
    g_autofree char *routing_key = text_shortened(valid_key, COLUMN_LENGTH);
    g_autofree char *valid_reason = g_utf8_make_valid(refused->reason, -1);
    g_autofree char *reason = text_shortened(valid_reason, REASON_LENGTH);
    sql_batch_add(batch, VALUES(as_text(id), as_text(refused->tenant_id), as_text(routing_key),
                                as_time(arrival->arrived), as_bytes(sealed), as_text(reason),
                                as_bool(awaits_tenant)));
    STORE_LOG(store, "warning", "event.rejected", {"id", as_text(id)},
              {"tenant", as_text(refused->tenant_id)}, {"reason", as_text(reason)});
}

static bool count_kept(Store *store, const char *quota, int64_t *kept, GError **error)
{
    if (text_equal(quota, UNKNOWN_TENANTS))
        return sql_query_int(store->sql,
                             "SELECT count(*) FROM rejected r LEFT JOIN tenant t"
                             " ON t.id = r.tenant_id WHERE t.id IS NULL",
                             NULL, kept, error);
    return sql_query_int(store->sql,
                         "SELECT count(*) FROM rejected WHERE awaits_tenant = 0 AND tenant_id = ?",
                         VALUES(as_text(quota)), kept, error);
}

static GPtrArray *find_stored(Store *store, const GArray *all, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(ids, g_array_index(all, Refused, i).id.text);
    return sql_query_texts(store->sql, "SELECT id FROM rejected WHERE id IN (?)",
                           VALUES(as_texts(ids)), error);
}

static bool note_overflow(Store *store, const char *quota, int64_t events, GError **error)
{
    STORE_LOG(store, "warning", "rejected.over_quota", {"tenant", as_text(text_or_null(quota))},
              {"not_kept", as_int(events)}, {"quota", as_int(store->config->rejected_quota)});
    return sql_run(store->sql,
                   "INSERT INTO rejected_overflow (tenant_id, events, last_at) VALUES (?, ?, ?)"
                   " ON DUPLICATE KEY UPDATE events = events + VALUES(events),"
                   " last_at = VALUES(last_at)",
                   VALUES(as_text(quota), as_int(events), as_time(instant_now())), error);
}

/* The events of a tenant that is set aside are not at fault, and a replay must lose nothing. */
static bool keep_within(Store *store, const char *quota, const GArray *all, GError **error)
{
    bool awaits_tenant = catalogue_set_aside(store, quota) != NULL;
    int64_t kept = 0;
    int64_t over = 0;
    g_autoptr(GPtrArray) stored = find_stored(store, all, error);
    if (stored == NULL || !count_kept(store, quota, &kept, error))
        return false;
    g_autoptr(SqlBatch) batch = sql_upsert_new(
        store->sql, "rejected", "id, tenant_id, routing_key, received_at, sealed_body",
        "reason, awaits_tenant");
    for (guint i = 0; i < all->len; i++) {
        const Refused *refused = &g_array_index(all, Refused, i);
        bool is_new =
            !g_ptr_array_find_with_equal_func(stored, refused->id.text, g_str_equal, NULL);
        if (is_new && kept >= store->config->rejected_quota && !awaits_tenant &&
            !refused->arrival->was_kept) {
            over++;
            continue;
        }
        add_row(batch, store, refused, awaits_tenant);
        g_ptr_array_add(stored, g_strdup(refused->id.text));
        kept += is_new;
    }
    return sql_batch_finish(batch, error) &&
           (over == 0 || note_overflow(store, quota, over, error));
}

bool rejected_rows_finish(RejectedRows *rows, GError **error)
{
    g_autoptr(GPtrArray) quotas = text_sorted_keys(rows->by_quota);
    for (guint i = 0; i < quotas->len; i++)
        if (!keep_within(rows->store, quotas->pdata[i],
                         g_hash_table_lookup(rows->by_quota, quotas->pdata[i]), error))
            return false;
    return true;
}

GArray *rejected_rows_overflows(Store *store, GError **error)
{
    static const Column COLUMNS[] = {
        {"tenant_id", MEMBER(Overflow, tenant_id), COLUMN_CHARS},
        {"events", MEMBER(Overflow, events), COLUMN_NUMBER},
        {"last_at", MEMBER(Overflow, last_at), COLUMN_NUMBER_OR_NULL},
        {0},
    };
    return records_read(store->sql, COLUMNS, sizeof(Overflow),
                        "FROM rejected_overflow ORDER BY tenant_id", NULL, error);
}
