#include "processor/store/aliases.h"

#include "processor/store/lookup_key.h"

#define ATTEMPTS_OF_ALIAS                                                          \
    " FROM attempt_alias l STRAIGHT_JOIN attempt t ON t.message_id = l.message_id" \
    " AND t.number = l.number WHERE l.alias_key = ? "

bool aliases_add(Store *store, const AttemptKey *attempt, int64_t alias_key, bool *is_news,
                 GError **error)
{
    Value id = as_text(attempt->message_id.text);
    Value number = as_int(attempt->number);
    int64_t phone_key = 0;
    int64_t known = 0;
    *is_news = false;
    if (!sql_query_int(store->sql,
                       "SELECT phone_key FROM attempt WHERE message_id = ? AND number = ?",
                       VALUES(id, number), &phone_key, error))
        return false;
    if (phone_key == 0 || phone_key == alias_key)
        return true;
    if (!sql_query_int(store->sql, "SELECT 1" ATTEMPTS_OF_ALIAS "AND t.phone_key = ? LIMIT 1",
                       VALUES(as_int(alias_key), as_int(phone_key)), &known, error))
        return false;
    *is_news = known == 0;
    return sql_run(
        store->sql,
        "INSERT IGNORE INTO attempt_alias (alias_key, message_id, number, appointment_id)"
        " VALUES (?, ?, ?, ?)",
        VALUES(as_int(alias_key), id, number, as_text(attempt->appointment_id.text)), error);
}

GArray *aliases_attempts(Store *store, const char *alias, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(
        store->sql, "SELECT l.message_id, l.number" ATTEMPTS_OF_ALIAS "ORDER BY t.started_at DESC",
        VALUES(as_int(lookup_key_of_phone(store, alias))), error);
    if (rows == NULL)
        return NULL;
    GArray *attempts = g_array_new(FALSE, FALSE, sizeof(AttemptKey));
    while (sql_next(rows)) {
        AttemptKey attempt = {.message_id = id_from_text(sql_take_text(rows))};
        attempt.number = sql_take_int(rows);
        g_array_append_val(attempts, attempt);
    }
    return attempts;
}
