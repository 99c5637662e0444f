#include "processor/store/message/announcements.h"

#include "common/base/text.h"
#include "processor/rules/programme/mapping.h"
#include "processor/store/database/journalled_rows.h"

#define COLUMNS "id, tenant_id, day, announced_at, withdrawn, sealed_content"

static Json *content_of(const Announcement *announcement, const char *service)
{
    Json *content =
        json_from_fields(FIELDS({"day", as_int(announcement->day)}, {"service", as_text(service)},
                                {"text", as_text(announcement->text)}));
    Json *translations = json_from_fields(NULL);
    g_autoptr(GPtrArray) codes = text_sorted_keys(announcement->translations);
    for (guint i = 0; i < codes->len; i++)
        json_put(translations, codes->pdata[i],
                 as_text(g_hash_table_lookup(announcement->translations, codes->pdata[i])));
    json_put_child(content, "translations", translations);
    return content;
}

Id announcements_id_of(const Store *store, const Announcement *announcement)
{
    g_autofree char *service = mapping_fold(announcement->service);
    g_autoptr(Json) content = content_of(announcement, service);
    g_autoptr(GBytes) bytes = text_to_bytes(json_format(content));
    return digest_id(vault_hash(&store->vault, "announcement", announcement->tenant_id, bytes));
}

bool announcements_save(Store *store, const Announcement *announcement, GError **error)
{
    const char *id = announcement->id.text;
    g_autoptr(Json) content = content_of(announcement, announcement->service);
    json_put(content, "dayWasClosed", as_bool(announcement->day_was_closed));
    json_put(content, "saysClosed", as_bool(announcement->says_closed));
    g_autoptr(GBytes) bytes = text_to_bytes(json_format(content));
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "announcement", id, bytes);
    return sql_run(
               store->sql,
               "INSERT INTO announcement (" COLUMNS ") VALUES (?, ?, ?, ?, 0, ?)"
               " ON DUPLICATE KEY UPDATE withdrawn = 0, sealed_content = VALUES(sealed_content)",
               VALUES(as_text(id), as_text(announcement->tenant_id), as_int(announcement->day),
                      as_time(announcement->announced_at), as_bytes(sealed)),
               error) &&
           journal_rows(store, "announcement", "id = ?", as_text(id), error);
}

bool announcements_mark_withdrawn(Store *store, const Id *id, GError **error)
{
    return sql_run(store->sql, "UPDATE announcement SET withdrawn = 1 WHERE id = ?",
                   VALUES(as_text(id->text)), error) &&
           journal_rows(store, "announcement", "id = ?", as_text(id->text), error);
}

/* NULL if it cannot be opened, which leaves its messages skipped and stops no other. */
static Announcement *take_announcement(const Store *store, SqlRows *rows)
{
    Id id = id_from_text(sql_take_text(rows));
    const char *tenant_id = sql_take_text(rows);
    g_autoptr(Announcement) announcement = announcement_new(tenant_id, sql_take_int(rows));
    announcement->id = id;
    announcement->announced_at = sql_take_int(rows);
    if (announcement->announced_at <= store->restored_at)
        announcement->restored_at = store->restored_at;
    announcement->withdrawn = sql_take_bool(rows);
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(Json) content = vault_open_json(&store->vault, "announcement", id.text, sealed, NULL);
    if (content == NULL) {
        LOG_WARNING("announcement.unreadable", {"id", as_text(id.text)});
        return NULL;
    }
    announcement->service = g_strdup(json_string(json_member(content, "service")));
    announcement->text = g_strdup(json_string(json_member(content, "text")));
    if (!json_read_bool(content, "dayWasClosed", &announcement->day_was_closed, NULL))
        return NULL;
    /* Up to 0.2.0, every announcement on a closed day was taken to say so. */
    announcement->says_closed = announcement->day_was_closed;
    if (json_member(content, "saysClosed") != NULL &&
        !json_read_bool(content, "saysClosed", &announcement->says_closed, NULL))
        return NULL;
    Json *translations = json_member(content, "translations");
    g_autoptr(GPtrArray) codes = json_member_names(translations);
    for (guint i = 0; i < codes->len; i++)
        g_hash_table_insert(announcement->translations, g_strdup(codes->pdata[i]),
                            g_strdup(json_string(json_member(translations, codes->pdata[i]))));
    return g_steal_pointer(&announcement);
}

static GPtrArray *read_where(Store *store, const char *rest, const Value *values, GError **error)
{
    g_autoptr(GString) query = g_string_new("SELECT " COLUMNS " FROM announcement WHERE ");
    g_string_append(query, rest);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, values, error);
    if (rows == NULL)
        return NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)announcement_unref);
    while (sql_next(rows)) {
        Announcement *announcement = take_announcement(store, rows);
        if (announcement != NULL)
            g_ptr_array_add(found, announcement);
    }
    return found;
}

Announcement *announcements_find(Store *store, const char *id, GError **error)
{
    g_autofree char *ascii = g_str_to_ascii(id, "C");
    g_autoptr(GPtrArray) found = read_where(store, "id = ?", VALUES(as_text(ascii)), error);
    if (found != NULL && found->len == 0)
        error_set(error, ERROR_MISSING, NO_SUCH_ANNOUNCEMENT);
    return found != NULL && found->len > 0 ? announcement_ref(found->pdata[0]) : NULL;
}

GPtrArray *announcements_read(Store *store, const char *tenant_id, int64_t limit, GError **error)
{
    return read_where(store,
                      "tenant_id = COALESCE(?, tenant_id) ORDER BY day DESC, announced_at DESC"
                      " LIMIT ?",
                      VALUES(as_text(tenant_id), as_int(limit > 0 ? limit : G_MAXINT)), error);
}

GPtrArray *announcements_read_since(Store *store, Instant day, GError **error)
{
    return read_where(store, "day >= ? ORDER BY announced_at", VALUES(as_int(day)), error);
}

bool announcements_attach(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < appointments->len; i++) {
        const Appointment *appointment = appointments->pdata[i];
        g_autoptr(GPtrArray) messages = appointment_all_messages(appointment);
        g_ptr_array_set_size(appointment->announcements, 0);
        for (guint j = 0; j < messages->len; j++) {
            Message *message = messages->pdata[j];
            if (message->kind == KIND_ANNOUNCEMENT)
                g_hash_table_add(wanted, message->announcement_id.text);
        }
    }
    g_autoptr(GPtrArray) ids = text_sorted_keys(wanted);
    if (ids->len == 0)
        return true;
    g_autoptr(GPtrArray) found = read_where(store, "id IN (?)", VALUES(as_texts(ids)), error);
    for (guint i = 0; found != NULL && i < appointments->len; i++) {
        const Appointment *appointment = appointments->pdata[i];
        for (guint j = 0; j < found->len; j++)
            g_ptr_array_add(appointment->announcements, announcement_ref(found->pdata[j]));
    }
    return found != NULL;
}

bool announcements_count(Store *store, const Id *id, const Hidden *hidden,
                         AnnouncementProgress *progress, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(store->sql, query,
               "SELECT sum(state IN ('scheduled', 'queued')),"
               " sum(state IN ('sending', 'sent', 'delivered', 'unknown')),"
               " sum(state IN ('failed', 'skipped') AND reason <> ?)"
               " FROM message m WHERE announcement_id = ?",
               VALUES(as_text(reason_name(REASON_COMBINED)), as_text(id->text)));
    hidden_filter_messages(store->sql, query, hidden);
    g_autoptr(SqlRows) row = sql_query(store->sql, query->str, NULL, error);
    if (row == NULL || !sql_next(row))
        return false;
    progress->waiting = sql_take_int(row);
    progress->sent = sql_take_int(row);
    progress->not_sent = sql_take_int(row);
    return true;
}

GPtrArray *announcements_appointment_ids(Store *store, const Id *id, GError **error)
{
    return sql_query_texts(store->sql,
                           "SELECT appointment_id FROM message WHERE announcement_id = ?",
                           VALUES(as_text(id->text)), error);
}
