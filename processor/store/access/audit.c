#include "processor/store/access/audit.h"

#include "common/base/text.h"

char *audit_actor(const Store *store)
{
    const char *user = g_getenv("SUDO_USER") != NULL ? g_getenv("SUDO_USER") : g_get_user_name();
    g_autofree char *raw = g_strdup_printf("%.60s@%.100s", user, g_get_host_name());
    return text_printable(store->actor != NULL ? store->actor : raw);
}

bool audit_add(Store *store, const char *action, const char *subject, const char *detail,
               GError **error)
{
    g_autofree char *actor = audit_actor(store);
    return sql_run(store->sql,
                   "INSERT INTO audit (at, actor, action, subject, detail) VALUES (?, ?, ?, ?, ?)",
                   VALUES(as_time(instant_now()), as_text(actor), as_text(action), as_text(subject),
                          as_text(detail)),
                   error);
}

bool audit_note_look(Store *store, const char *action, const char *subject, const char *detail,
                     GError **error)
{
    int64_t lately = 0;
    return sql_query_int(
               store->sql,
               "SELECT count(*) FROM audit FORCE INDEX (by_actor) WHERE actor = ? AND at > ?"
               " AND action = ? AND subject <=> ? AND detail <=> ?",
               VALUES(as_text(store->actor), as_time(instant_now() - 10 * MINUTE), as_text(action),
                      as_text(subject), as_text(detail)),
               &lately, error) &&
           (lately > 0 || audit_add(store, action, subject, detail, error));
}

bool audit_list(Store *store, const char *subject, int64_t limit, RowSink sink, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT at, actor, action, subject, detail FROM audit");
    sql_append_given(store->sql, query, " WHERE subject = ?", as_text(subject));
    g_string_append(query, " ORDER BY id DESC");
    sql_append_given(store->sql, query, " LIMIT ?", as_int_or_null(limit));
    return sql_list(store->sql, query->str,
                    FIELDS(TIME_COLUMN("at"), TEXT_COLUMN("actor"), TEXT_COLUMN("action"),
                           TEXT_COLUMN("subject"), TEXT_COLUMN("detail")),
                    sink, error);
}
