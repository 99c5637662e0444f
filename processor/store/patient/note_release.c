#include "processor/store/patient/note_release.h"

bool note_release(Store *store, const GPtrArray *person_keys, Instant now, GError **error)
{
    if (person_keys->len == 0)
        return true;
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql,
        "SELECT id FROM note n FORCE INDEX (by_person) WHERE person_key IN (?) AND needed_until > ?"
        " AND NOT EXISTS (SELECT 1 FROM appointment a WHERE a.id = n.appointment_id"
        " AND a.keeping = 0) AND NOT EXISTS (SELECT 1 FROM appointment a FORCE INDEX (by_patient)"
        " WHERE a.patient_key = n.person_key AND a.start_at <= n.noted_at AND a.keeping = 0)",
        VALUES(as_texts(person_keys), as_time(now)), error);
    return ids != NULL &&
           (ids->len == 0 ||
            sql_run(store->sql,
                    "UPDATE note SET needed_until = ? WHERE id IN (?) AND needed_until IS NOT NULL",
                    VALUES(as_time(now), as_texts(ids)), error));
}
