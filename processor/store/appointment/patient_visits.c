#include "processor/store/appointment/patient_visits.h"

#include "processor/store/appointment/search.h"
#include "processor/store/database/lookup_key.h"

static GPtrArray *find_ids(Store *store, NamedVisit named, GError **error)
{
    Search search = {.tenant_id = named.tenant_id, .uuid = named.uuid, .hidden = named.hidden};
    g_autoptr(GPtrArray) shown = search_appointment_ids(store, &search, error);
    if (shown == NULL || shown->len == 0)
        return g_steal_pointer(&shown);
    search.hidden = NULL;
    search.whole_patient = true;
    return search_appointment_ids(store, &search, error);
}

Appointments *patient_visits_lock(Store *store, NamedVisit named, Appointment **visit,
                                  GError **error)
{
    g_autoptr(GPtrArray) ids =
        uuid_check("appointmentUuid", named.uuid, error) ? find_ids(store, named, error) : NULL;
    g_autoptr(Appointments) visits = ids != NULL ? appointments_lock(store, ids, error) : NULL;
    if (visits == NULL)
        return NULL;
    Id id = appointment_id_of(named.tenant_id, named.uuid);
    *visit = appointments_find(visits, &id);
    if (*visit != NULL)
        return g_steal_pointer(&visits);
    error_set(error, ERROR_MISSING, "the centre has no such appointment for this clinic");
    return NULL;
}

GPtrArray *patient_visits_by_keys(Store *store, const char *tenant_id, const GPtrArray *person_keys,
                                  const GPtrArray *ids, GError **error)
{
    return sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (by_patient, by_identifier)"
        " WHERE tenant_id = ? AND (patient_key IN (?) OR identifier_key IN (?))"
        " UNION SELECT id FROM appointment WHERE id IN (?)",
        VALUES(as_text(tenant_id), as_texts(person_keys), as_texts(person_keys), as_texts(ids)),
        error);
}

GPtrArray *patient_visits_of(Store *store, const Appointment *visit, GError **error)
{
    const char *phone = visit->contact.phone.text;
    const Search search = {.tenant_id = visit->tenant->id, .phone = phone};
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    lookup_keys_add_person(keys, store, visit);
    bool is_named = visit->facts.patient_uuid != NULL || visit->facts.patient_identifier != NULL;
    g_autoptr(GPtrArray) ids = is_named || phone[0] == '\0'
                                   ? g_ptr_array_new_with_free_func(g_free)
                                   : search_appointment_ids(store, &search, error);
    if (ids == NULL)
        return NULL;
    g_ptr_array_add(ids, g_strdup(visit->id.text));
    return patient_visits_by_keys(store, visit->tenant->id, keys, ids, error);
}
