#include "processor/store/sending/refusals.h"

#include "common/base/text.h"
#include "processor/store/message/message_rows.h"

/* Release 1 recorded status 406 in these words, and took it and its receipt for a STOP. */
#define WAS_BLACKLISTED                                                                        \
    "(EXISTS (SELECT 1 FROM attempt a WHERE a.phone_key = o.phone_key AND a.sender = o.sender" \
    " AND a.detail = 'status 406: the patient has opted out') OR o.phone_key IN"               \
    " (SELECT phone_key FROM receipt WHERE opted_out AND LOWER(detail) = 'userinblacklist'))"

GArray *refusals_to_revive(Store *store, const char *provider, Instant from, int64_t limit,
                           GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = text_sorted_keys(store->tenants);
    return message_rows_select(
        store->sql,
        "FORCE INDEX (by_attempt) WHERE m.tenant_id IN (?) AND m.attempted_at >= ?"
        " AND m.state = 'failed' AND m.reason = ? AND m.refused_at IS NOT NULL"
        " AND m.provider = ? LIMIT ?",
        VALUES(as_texts(tenant_ids), as_time(from), as_text(reason_name(REASON_REFUSED)),
               as_text(provider), as_int(limit)),
        error);
}

/* Send records are erased long before an opt-out is, so a missing one does not clear it. */
bool refusals_list_doubtful_opt_outs(Store *store, const char *tenant_id, int64_t limit,
                                     RowSink sink, GError **error)
{
    g_autoptr(GString) query =
        g_string_new("SELECT sender, created_at, sealed_phone, " WAS_BLACKLISTED " AS blacklisted"
                     " FROM opt_out o WHERE sender <> '' AND (" WAS_BLACKLISTED
                     " OR sender IN (SELECT sender FROM provider WHERE type = 'africastalking'))"
                     " AND NOT EXISTS (SELECT 1 FROM reply r WHERE r.phone_key = o.phone_key"
                     " AND r.outcome IN ('opted_out', 'opted_out_by_cancel'))");
    sql_append_given(store->sql, query, " AND tenant_id = ?",
                     as_text(tenant_id != NULL ? tenant_id : OPT_OUT_ANY));
    g_string_append(query, " ORDER BY blacklisted DESC, created_at DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));

    g_autoptr(SqlRows) rows = sql_stream(store->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        const char *sender = sql_take_text(rows);
        Instant since = sql_take_int(rows);
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GBytes) plain = vault_open(&store->vault, "phone", "opt_out", sealed, NULL);
        g_autofree char *phone = plain != NULL ? text_from_bytes(plain) : NULL;
        const char *cause = sql_take_bool(rows) ? "blacklist" : "unknown";
        SINK_ROW(sink, {"phone", as_text(phone)}, {"sender", as_text(sender)},
                 {"cause", as_text(cause)}, {"since", as_time(since)});
    }
    return rows != NULL && sql_rows_complete(rows, error);
}
