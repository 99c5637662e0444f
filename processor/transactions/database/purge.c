#include "processor/transactions/database/purge.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/hold/holds.h"
#include "processor/store/patient/note_release.h"

static bool erase_details(Store *store, Instant before, bool *more, GError **error)
{
    g_autoptr(GPtrArray) ids = erasure_lock_expired(store, RETAIN_ALL, before, error);
    g_autoptr(Appointments) appointments =
        ids != NULL ? appointments_lock(store, ids, error) : NULL;
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    g_autoptr(GPtrArray) erased = g_ptr_array_new();
    g_autoptr(GPtrArray) people = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        Appointment *appointment = all->pdata[i];
        if (appointment_last_needed(appointment) >= before)
            continue;
        if (appointment->notes->len > 0)
            lookup_keys_add_person(people, store, appointment);
        appointment_erase(appointment);
        g_ptr_array_add(erased, appointment->id.text);
    }
    if (erased->len > 0)
        STORE_LOG(store, "info", "details.erased", {"appointments", as_int(erased->len)});
    *more = *more || erased->len == ERASURE_BATCH;
    return appointments_save(appointments, error) && erasure_of_texts(store, erased, error) &&
           note_release(store, people, before + store->config->detail_retention, error);
}

static bool erase_send_records(Store *store, Instant before, bool *more, GError **error)
{
    g_autoptr(GPtrArray) ids = erasure_lock_expired(store, RETAIN_SEND_RECORDS, before, error);
    if (ids == NULL)
        return false;
    *more = *more || ids->len == ERASURE_BATCH;
    return erasure_of_send_records(store, ids, error);
}

bool purge(Store *store, bool *more, GError **error)
{
    const CentreConfig *config = store->config;
    g_auto(Doubts) doubts = {0};
    *more = false;
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    if (doubts_stop_erasing(&doubts))
        return true;
    Instant now = doubts.now;
    return erase_details(store, now - config->detail_retention, more, error) &&
           erase_send_records(store, now - config->record_retention, more, error) &&
           erasure_of_old_rows(store, now, more, error);
}
