#include "processor/transactions/plan/replan.h"

#include "processor/rules/contact/numbering_changes.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/attendance/evidence.h"
#include "processor/store/contact/phone_replans.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/hold/holds.h"
#include "processor/store/programme/services.h"
#include "processor/store/tenant/catalogue.h"

/* Enough for a family. One transaction may have many numbers, so it is far below a batch. */
#define PLANNED_AT_ONCE 20

/* Appointments that an earlier release stored have services that no event has listed. */
static bool note_services(Store *store, Appointments *appointments, GError **error)
{
    const GPtrArray *all = appointments_all(appointments);
    g_autoptr(GArray) services = g_array_new(FALSE, FALSE, sizeof(SeenService));
    for (guint i = 0; i < all->len; i++) {
        const Appointment *appointment = all->pdata[i];
        const SeenService service = {appointment->tenant, &appointment->facts, false};
        g_array_append_val(services, service);
    }
    g_autoptr(GPtrArray) remapped = g_ptr_array_new();
    return services_note(store, services, remapped, error) &&
           (remapped->len == 0 || appointments_relate(appointments, error));
}

bool replan_if_phones_shared(Store *store, const GPtrArray *saved, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = shared_phones_find(store, saved, error);
    for (guint i = 0; tenant_ids != NULL && i < tenant_ids->len; i++)
        STORE_LOG(store, "warning", "phone.shared", {"tenant", as_text(tenant_ids->pdata[i])});
    return tenant_ids != NULL && catalogue_want_replan(store, tenant_ids, error);
}

bool replan_ids(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    g_auto(Doubts) doubts = {0};
    if (appointments == NULL || !note_services(store, appointments, error) ||
        !holds_read_doubts(store, &doubts, error))
        return false;
    const GPtrArray *all = appointments_all(appointments);
    /* A setting, and no event, may have given these their number. */
    g_autoptr(GPtrArray) of_guardians = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Appointment *appointment = all->pdata[i];
        if (appointment->contact.is_guardian)
            g_ptr_array_add(of_guardians, appointment);
        /* Its start and its phone are read through the tenant's zone and region. */
        appointment->changed = true;
        plan_messages(appointment,
                      (Occasion){.now = doubts_planning_time(&doubts), .after_change = true});
    }
    return appointments_save(appointments, error) &&
           replan_if_phones_shared(store, of_guardians, error) &&
           (all->len == ids->len || catalogue_replan_set_aside(store, error));
}

static bool replan_spelling(Store *store, const char *phone, GError **error)
{
    const PhoneReplan whole = {.phone_key = lookup_key_of_phone(store, phone)};
    g_autoptr(GPtrArray) ids = phone_replans_ids(store, &whole, PLANNED_AT_ONCE + 1, error);
    if (ids != NULL && ids->len > PLANNED_AT_ONCE)
        return phone_replans_request(store, whole.phone_key, error);
    return ids != NULL && replan_ids(store, ids, error);
}

bool replan_phone(Store *store, const char *phone, GError **error)
{
    g_autoptr(GPtrArray) spellings = numbering_changes_spellings(phone);
    for (guint i = 0; i < spellings->len; i++)
        if (!replan_spelling(store, spellings->pdata[i], error))
            return false;
    return true;
}

bool replan_phone_batch(Store *store, bool *more, GError **error)
{
    PhoneReplan replan;
    if (!phone_replans_pick(store, &replan, error))
        return false;
    *more = replan.phone_key != 0;
    if (!*more)
        return true;
    g_autoptr(GPtrArray) ids = phone_replans_ids(store, &replan, APPOINTMENT_BATCH, error);
    if (ids == NULL || !replan_ids(store, ids, error))
        return false;
    const char *after = ids->len == APPOINTMENT_BATCH ? ids->pdata[ids->len - 1] : NULL;
    return phone_replans_advance(store, &replan, after, error);
}

bool replan_batch(Store *store, const char *tenant_id, Progress *progress, GError **error)
{
    ReplanPlace place;
    if (!catalogue_lock_replan(store, tenant_id, &place, error))
        return false;
    *progress = (Progress){.more = place.tenant_id[0] != '\0'};
    if (!progress->more)
        return true;
    g_autoptr(GPtrArray) ids =
        search_ids_after(store, place.tenant_id, &place.after, APPOINTMENT_BATCH, error);
    if (ids == NULL)
        return false;
    /* The place is saved first, since planning may ask to begin again from the first. */
    const char *after = ids->len == APPOINTMENT_BATCH ? ids->pdata[ids->len - 1] : NULL;
    if (!catalogue_save_replan(store, place.tenant_id, after, error) ||
        !replan_ids(store, ids, error))
        return false;
    progress->count = ids->len;
    const Tenant *tenant = catalogue_tenant(store, place.tenant_id, NULL);
    return tenant == NULL || after != NULL || services_review(store, tenant, error);
}

bool replan_for_attendance(Store *store, bool *more, GError **error)
{
    g_auto(Doubts) doubts = {0};
    g_autoptr(GPtrArray) ids =
        holds_read_doubts(store, &doubts, error)
            ? evidence_lock_due(store, doubts_planning_time(&doubts), APPOINTMENT_BATCH, error)
            : NULL;
    *more = ids != NULL && ids->len == APPOINTMENT_BATCH;
    return ids != NULL && (ids->len == 0 || replan_ids(store, ids, error));
}
