#include "processor/store/appointment/surroundings.h"

#include "processor/rules/appointment/companions.h"
#include "processor/rules/attendance/other_visits.h"
#include "processor/store/appointment/appointment_rows.h"
#include "processor/store/appointment/patient_history.h"
#include "processor/store/appointment/predecessors.h"
#include "processor/store/attendance/evidence.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/message/announcements.h"
#include "processor/store/patient/notes.h"
#include "processor/store/programme/services.h"
#include "processor/store/replies/opt_outs.h"

static uint64_t hash_for_trial(const void *vault, const char *trial, const char *person)
{
    return (uint64_t)vault_key(vault, "trial", trial, person);
}

static bool place(Store *store, const GPtrArray *appointments, GError **error)
{
    if (!services_place(store, appointments, error))
        return false;
    for (guint i = 0; i < appointments->len; i++)
        appointment_assign(appointments->pdata[i], hash_for_trial, &store->vault);
    return true;
}

/* Appointments that are placed, and nothing more. `ids` is NULL after a failure. */
static GPtrArray *read_others(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(GPtrArray) rows = ids != NULL ? appointment_rows_read(store, ids, "", error) : NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)appointment_free);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        g_ptr_array_add(others,
                        g_steal_pointer(&((LoadedAppointment *)rows->pdata[i])->appointment));
    return rows != NULL && place(store, others, error) ? g_steal_pointer(&others) : NULL;
}

static bool read_companions(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) ids = patient_history_nearby(store, appointments, error);
    g_autoptr(GPtrArray) others = read_others(store, ids, error);
    if (others != NULL)
        companions_find(appointments, others);
    return others != NULL;
}

static bool read_evidence(Store *store, const GPtrArray *appointments, GError **error)
{
    Instant now = instant_now();
    for (guint i = 0; i < appointments->len; i++)
        ((Appointment *)appointments->pdata[i])->evidence = (Evidence){0};
    g_autoptr(GPtrArray) ids = patient_history_others(store, appointments, now, error);
    g_autoptr(GPtrArray) others = read_others(store, ids, error);
    if (others == NULL || !notes_attach(store, others, error))
        return false;
    g_autoptr(GPtrArray) together = g_ptr_array_copy((GPtrArray *)appointments, NULL, NULL);
    g_ptr_array_extend(together, others, NULL, NULL);
    if (!evidence_of_sites(store, together, now, error))
        return false;
    other_visits_weigh(together, now);
    return true;
}

bool surroundings_read(Store *store, const GPtrArray *appointments, GError **error)
{
    return place(store, appointments, error) && read_companions(store, appointments, error) &&
           predecessors_inherit(store, appointments, error) &&
           announcements_attach(store, appointments, error) &&
           opt_outs_mark(store, appointments, error) && notes_attach(store, appointments, error) &&
           shared_phones_mark(store, appointments, error) &&
           read_evidence(store, appointments, error);
}
