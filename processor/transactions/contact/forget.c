#include "processor/transactions/contact/forget.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/patient_visits.h"
#include "processor/store/appointment/search.h"
#include "processor/store/database/erasure.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/patient/notes.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/site/rejected_mentions.h"

#include <string.h>

/* Keeps an entry within what a broker delivers whole. The keys find the rest. */
#define JOURNALLED_IDS 1000

static void forget_appointment(Appointment *appointment)
{
    appointment->forgotten = true;
    appointment_erase(appointment);
}

bool forget_again(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        lookup_keys_add_person(keys, store, appointments->pdata[i]);
        while (owners->len < keys->len)
            g_ptr_array_add(owners, appointments->pdata[i]);
    }
    if (keys->len == 0)
        return true;
    g_autoptr(GPtrArray) found = erasure_find_forgotten(store, keys, error);
    for (guint i = 0; found != NULL && found->len > 0 && i < keys->len; i++)
        if (g_ptr_array_find_with_equal_func(found, keys->pdata[i], g_str_equal, NULL))
            forget_appointment(owners->pdata[i]);
    return found != NULL;
}

static bool is_same_patient(const Facts *one, const Facts *other)
{
    if (one->patient_uuid == NULL && other->patient_uuid == NULL)
        return text_equal(one->patient_name, other->patient_name);
    return facts_have_record(one, other->patient_uuid);
}

/* Old visits keep the uuid of a record that was merged away, which only newer ones tell of. */
static bool is_one_patient(const GPtrArray *appointments)
{
    if (appointments->len == 0)
        return true;
    const Facts *kept = &((const Appointment *)appointments->pdata[0])->facts;
    for (guint i = 1; i < appointments->len; i++) {
        const Facts *facts = &((const Appointment *)appointments->pdata[i])->facts;
        if (facts->merged_uuids != NULL && is_same_patient(facts, kept))
            kept = facts;
    }
    for (guint i = 0; i < appointments->len; i++)
        if (!is_same_patient(kept, &((const Appointment *)appointments->pdata[i])->facts))
            return false;
    return true;
}

GPtrArray *forget_find_appointments(Store *store, const Forgetting *forgetting, GError **error)
{
    const Search search = {.tenant_id = forgetting->tenant_id,
                           .patient = forgetting->identifier,
                           .phone = forgetting->phone,
                           .whole_patient = true};
    return search_appointment_ids(store, &search, error);
}

/* Adds to `keys` the others by which these appointments know the patient. */
static bool erase_patient(Store *store, Forgetting *forgetting, const GPtrArray *ids,
                          GPtrArray *keys, GError **error)
{
    const char *tenant_id = forgetting->tenant_id;
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    if (forgetting->phone != NULL && !is_one_patient(all))
        return fail(error, ERROR_INVALID,
                    "several patients share that number; name one with --patient");
    g_autoptr(GPtrArray) rejected =
        rejected_mentions_find(store, tenant_id, forgetting->identifier, all, error);
    if (rejected == NULL || !erasure_of_phones(store, tenant_id, all, error) ||
        !erasure_of_given_away(store, all, error))
        return false;

    for (guint i = 0; i < all->len; i++) {
        Appointment *appointment = all->pdata[i];
        lookup_keys_add_person(keys, store, appointment);
        /* A note stays with its visit even if the key by which its patient is known has changed. */
        for (guint j = 0; j < appointment->notes->len; j++)
            lookup_keys_add(keys, ((const Note *)appointment->notes->pdata[j])->person_key);
        forget_appointment(appointment);
        plan_messages(appointment, (Occasion){.now = instant_now(), .after_change = true});
    }
    forgetting->appointments = all->len;
    forgetting->rejected = rejected->len;
    return appointments_save(appointments, error) && erasure_of_texts(store, ids, error) &&
           erasure_note_forgotten(store, tenant_id, keys, error) &&
           erasure_of_person(store, tenant_id, keys, error) &&
           (rejected->len == 0 || rejected_remove(store, rejected, error));
}

static GPtrArray *distinct(const GPtrArray *texts)
{
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < texts->len; i++)
        g_hash_table_add(set, texts->pdata[i]);
    return text_sorted_keys(set);
}

bool forget_patient(Store *store, Forgetting *forgetting, GError **error)
{
    const char *tenant_id = forgetting->tenant_id;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    /* With nothing stored today, the request still holds for what comes later. */
    if (!notes_add_keys_of_named(store, tenant_id, forgetting->identifier, keys, error))
        return false;
    g_autoptr(GPtrArray) ids = forget_find_appointments(store, forgetting, error);
    if (ids == NULL || !erase_patient(store, forgetting, ids, keys, error))
        return false;
    g_autoptr(GPtrArray) person_keys = distinct(keys);
    g_autoptr(GPtrArray) some_ids = text_slice(ids, 0, JOURNALLED_IDS);
    const JournalEntry entry = {JOURNAL_FORGET, tenant_id, .person_keys = person_keys,
                                .appointment_ids = some_ids};
    return journal_add(store, &entry, error);
}

bool forget_as_journalled(Store *store, const JournalEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry->person_keys->len; i++)
        g_ptr_array_add(keys, g_strdup(entry->person_keys->pdata[i]));
    Forgetting forgetting = {.tenant_id = entry->tenant_id};
    g_autoptr(GPtrArray) ids =
        patient_visits_by_keys(store, entry->tenant_id, keys, entry->appointment_ids, error);
    return ids != NULL && erase_patient(store, &forgetting, ids, keys, error);
}
