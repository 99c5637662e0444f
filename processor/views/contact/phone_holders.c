#include "processor/views/contact/phone_holders.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"

bool phone_holders_list(Store *store, const char *tenant_id, const Hidden *hidden, Phone phone,
                        RowSink sink, GError **error)
{
    const Search search = {.tenant_id = tenant_id,
                           .phone = phone.text,
                           .second_phone_too = true,
                           .hidden = hidden,
                           .latest_first = true,
                           .limit = APPOINTMENT_BATCH};
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &search, error);
    g_autoptr(Appointments) visits = ids != NULL ? appointments_read(store, ids, error) : NULL;
    if (visits == NULL)
        return false;
    const GPtrArray *all = appointments_all(visits);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->len; i++) {
        const Appointment *visit = all->pdata[i];
        if (g_hash_table_add(seen, appointment_patient_identity(visit)))
            SINK_ROW(sink, {"tenantId", as_text(visit->tenant->id)},
                     {"patientName", as_text(visit->facts.patient_name)},
                     {"patientIdentifier", as_text(visit->facts.patient_identifier)});
    }
    return all->len > 0 || phone.is_valid ||
           fail(error, ERROR_INVALID,
                "phone: is not a valid number, and no patient has it; check for a missing digit");
}
