#include "processor/store/contact/aliases.h"

#include "processor/store/database/lookup_key.h"

bool aliases_add(Store *store, const AttemptKey *attempt, int64_t alias_key, bool *is_alias,
                 GError **error)
{
    Value id = as_text(attempt->message_id.text);
    Value number = as_int(attempt->number);
    int64_t phone_key = 0;
    if (!sql_query_int(store->sql,
                       "SELECT phone_key FROM attempt WHERE message_id = ? AND number = ?",
                       VALUES(id, number), &phone_key, error))
        return false;
    *is_alias = phone_key != 0 && phone_key != alias_key;
    return !*is_alias ||
           sql_run(
               store->sql,
               "INSERT IGNORE INTO attempt_alias (alias_key, message_id, number, appointment_id)"
               " VALUES (?, ?, ?, ?)",
               VALUES(as_int(alias_key), id, number, as_text(attempt->appointment_id.text)), error);
}

GArray *aliases_attempts(Store *store, const char *alias, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(store->sql,
                                        "SELECT message_id, number FROM attempt_alias "
                                        "STRAIGHT_JOIN attempt USING (message_id, number)"
                                        " WHERE alias_key = ? ORDER BY started_at DESC",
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
