#include "processor/views/patient/number_sharers.h"

#include "common/base/text.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/appointment/search.h"

NumberSharers *number_sharers_find(Store *store, const char *tenant_id, const Hidden *hidden,
                                   const char *phone, GError **error)
{
    const Search search = {.tenant_id = tenant_id,
                           .phone = phone,
                           .hidden = hidden,
                           .latest_first = true,
                           .limit = APPOINTMENT_BATCH};
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &search, error);
    Appointments *visits = ids != NULL ? appointments_read(store, ids, error) : NULL;
    if (visits == NULL)
        return NULL;
    NumberSharers *sharers = g_new(NumberSharers, 1);
    *sharers = (NumberSharers){visits, g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        Appointment *visit = appointments_find(visits, &id);
        if (visit != NULL && !noted_number_is_wrong(visit) &&
            g_hash_table_add(seen, appointment_patient_identity(visit)))
            g_ptr_array_add(sharers->patients, visit);
    }
    return sharers;
}

void number_sharers_free(NumberSharers *sharers)
{
    if (sharers == NULL)
        return;
    appointments_free(sharers->visits);
    g_ptr_array_unref(sharers->patients);
    g_free(sharers);
}

char *number_sharers_list(const NumberSharers *sharers, RowSink sink)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < sharers->patients->len; i++) {
        const Appointment *visit = sharers->patients->pdata[i];
        const Facts *facts = &visit->facts;
        SINK_ROW(sink, {"appointmentUuid", as_text(visit->uuid)},
                 {"patientName", as_text(facts->patient_name)},
                 {"patientIdentifier", as_text(facts->patient_identifier)});
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               facts->patient_name != NULL ? facts->patient_name : "no name");
        if (facts->patient_identifier != NULL)
            g_string_append_printf(names, " (%s)", facts->patient_identifier);
    }
    return g_string_free(names, FALSE);
}
