#include "processor/store/contact/call_only.h"

#include "processor/store/database/lookup_key.h"

bool call_only_mark(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        appointment->marked_call_only = false;
        lookup_keys_add_person(keys, store, appointment);
        while (owners->len < keys->len)
            g_ptr_array_add(owners, appointment);
    }
    if (keys->len == 0)
        return true;
    g_autoptr(GPtrArray) found =
        sql_query_texts(store->sql, "SELECT person_key FROM call_only WHERE person_key IN (?)",
                        VALUES(as_texts(keys)), error);
    for (guint i = 0; found != NULL && found->len > 0 && i < keys->len; i++)
        if (g_ptr_array_find_with_equal_func(found, keys->pdata[i], g_str_equal, NULL))
            ((Appointment *)owners->pdata[i])->marked_call_only = true;
    return found != NULL;
}

bool call_only_set(Store *store, const Appointment *appointment, bool marked, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    lookup_keys_add_person(keys, store, appointment);
    if (keys->len == 0)
        return fail(error, ERROR_INVALID,
                    "the centre has no identifier or phone by which to know this patient");
    if (!marked)
        return sql_run(store->sql, "DELETE FROM call_only WHERE person_key IN (?)",
                       VALUES(as_texts(keys)), error);
    /* The first is the surest: two patients may have been given one identifier. */
    return sql_run(store->sql, "INSERT IGNORE INTO call_only (person_key, tenant_id) VALUES (?, ?)",
                   VALUES(as_text(keys->pdata[0]), as_text(appointment->tenant->id)), error);
}
