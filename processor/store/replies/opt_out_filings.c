#include "processor/store/replies/opt_out_filings.h"

#include "processor/store/appointment/appointment_rows.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/programme/services.h"

bool opt_out_filings_add(Store *store, const char *phone, OptOutScope scope,
                         const GPtrArray *service_keys, const GPtrArray *person_keys, bool *is_new,
                         GError **error)
{
    Value phone_key = as_int(lookup_key_of_phone(store, phone));
    *is_new = false;
    for (guint i = 0; i < service_keys->len; i++) {
        if (!sql_run(store->sql,
                     "INSERT IGNORE INTO opt_out_service (phone_key, tenant_id, sender,"
                     " service_key, created_at) VALUES (?, ?, ?, ?, ?)",
                     VALUES(phone_key, as_text(scope.tenant_id), as_text(scope.sender),
                            as_text(service_keys->pdata[i]), as_time(instant_now())),
                     error))
            return false;
        *is_new = *is_new || sql_matched(store->sql) > 0;
    }
    g_autoptr(SqlBatch) people =
        sql_upsert_new(store->sql, "opt_out_person", "person_key, phone_key", "tenant_id");
    for (guint i = 0; i < person_keys->len; i++)
        sql_batch_add(people,
                      VALUES(as_text(person_keys->pdata[i]), phone_key, as_text(scope.tenant_id)));
    return sql_batch_finish(people, error);
}

bool opt_out_filings_have(Store *store, const char *phone, OptOutScope scope,
                          const GPtrArray *service_keys, bool *have, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return records_exist(store->sql,
                         "FROM opt_out_service WHERE phone_key IN (?) AND tenant_id = ?"
                         " AND sender = ? AND service_key IN (?)",
                         VALUES(as_texts(keys), as_text(scope.tenant_id), as_text(scope.sender),
                                as_texts(service_keys)),
                         have, error);
}

GPtrArray *opt_out_filings_note_merged(Store *store, const GPtrArray *person_keys,
                                       const GPtrArray *tenant_ids, GError **error)
{
    g_autoptr(GString) statement =
        g_string_new("INSERT IGNORE INTO merged_record (person_key, tenant_id) VALUES ");
    for (guint i = 0; i < person_keys->len; i++)
        sql_append(store->sql, statement, i > 0 ? ", (?, ?)" : "(?, ?)",
                   VALUES(as_text(person_keys->pdata[i]), as_text(tenant_ids->pdata[i])));
    g_string_append(statement, " RETURNING person_key");
    return sql_query_texts(store->sql, statement->str, NULL, error);
}

GPtrArray *opt_out_filings_numbers_of(Store *store, const char *patient_key, GError **error)
{
    g_autoptr(GPtrArray) ids =
        sql_query_texts(store->sql,
                        "SELECT id FROM appointment FORCE INDEX (by_patient) WHERE patient_key = ?"
                        " ORDER BY heard_at DESC, start_at DESC LIMIT 1",
                        VALUES(as_text(patient_key)), error);
    g_autoptr(GPtrArray) rows = ids != NULL ? appointment_rows_read(store, ids, "", error) : NULL;
    if (rows == NULL)
        return NULL;
    if (rows->len > 0) {
        Appointment *visit = ((LoadedAppointment *)rows->pdata[0])->appointment;
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, visit);
        /* Its programme says whether a guardian's number is the patient's. */
        return services_place(store, one, error) ? lookup_keys_of_contact(store, &visit->contact)
                                                 : NULL;
    }
    return sql_query_texts(store->sql, "SELECT phone_key FROM opt_out_person WHERE person_key = ?",
                           VALUES(as_text(patient_key)), error);
}
