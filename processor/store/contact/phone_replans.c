#include "processor/store/contact/phone_replans.h"

#include "processor/store/tenant/catalogue.h"

GPtrArray *phone_replans_ids(Store *store, const PhoneReplan *replan, int64_t limit, GError **error)
{
    Value key = as_int(replan->phone_key);
    Value after = as_text(replan->after.text);
    return sql_query_texts(
        store->sql,
        "(SELECT id FROM appointment FORCE INDEX (by_phone_and_patient) WHERE phone_key = ? AND id "
        "> ?"
        " ORDER BY id LIMIT ?) UNION (SELECT id FROM appointment FORCE INDEX (by_second_phone)"
        " WHERE second_phone_key = ? AND id > ? ORDER BY id LIMIT ?) ORDER BY id LIMIT ?",
        VALUES(key, after, as_int(limit), key, after, as_int(limit), as_int(limit)), error);
}

bool phone_replans_request(Store *store, int64_t phone_key, GError **error)
{
    return sql_run(store->sql,
                   "INSERT INTO phone_replan (phone_key, request, replan_after) VALUES (?, ?, '')"
                   " ON DUPLICATE KEY UPDATE request = VALUES(request), replan_after = ''",
                   VALUES(as_int(phone_key), as_text(id_random().text)), error);
}

bool phone_replans_note_numbering(Store *store, const char *digest, GError **error)
{
    return sql_run(store->sql, "UPDATE numbering SET digest = ? WHERE digest <> ?",
                   VALUES(as_text(digest), as_text(digest)), error) &&
           (sql_matched(store->sql) == 0 || catalogue_want_replan(store, NULL, error));
}

bool phone_replans_pick(Store *store, PhoneReplan *replan, GError **error)
{
    *replan = (PhoneReplan){0};
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT phone_key, request, replan_after FROM phone_replan ORDER BY replan_after LIMIT 1",
        NULL, error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    replan->phone_key = sql_take_int(row);
    replan->request = id_from_text(sql_take_text(row));
    replan->after = id_from_text(sql_take_text(row));
    return true;
}

bool phone_replans_advance(Store *store, const PhoneReplan *replan, const char *after,
                           GError **error)
{
    Value key = as_int(replan->phone_key);
    Value request = as_text(replan->request.text);
    if (after == NULL)
        return sql_run(store->sql, "DELETE FROM phone_replan WHERE phone_key = ? AND request = ?",
                       VALUES(key, request), error);
    return sql_run(store->sql,
                   "UPDATE phone_replan SET replan_after = GREATEST(replan_after, ?)"
                   " WHERE phone_key = ? AND request = ?",
                   VALUES(as_text(after), key, request), error);
}
