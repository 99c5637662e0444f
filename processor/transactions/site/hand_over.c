#include "processor/transactions/site/hand_over.h"

#include "common/base/text.h"
#include "processor/rules/appointment/former_patient.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/database/erasure.h"

/* A visit as it was before the first event that named another patient. */
typedef struct {
    int64_t addressee;
    Appointment *kept; /* or NULL */
} Handover;

struct Handovers {
    GHashTable *by_visit;
    GHashTable *excluded; /* visits that have had another addressee */
};

static void handover_free(void *data)
{
    appointment_free(((Handover *)data)->kept);
    g_free(data);
}

Handovers *handovers_new(void)
{
    Handovers *handovers = g_new(Handovers, 1);
    *handovers = (Handovers){g_hash_table_new_full(NULL, NULL, NULL, handover_free),
                             g_hash_table_new(NULL, NULL)};
    return handovers;
}

void handovers_free(Handovers *handovers)
{
    if (handovers == NULL)
        return;
    g_hash_table_unref(handovers->by_visit);
    g_hash_table_unref(handovers->excluded);
    g_free(handovers);
}

void handovers_note(Handovers *handovers, const Appointment *visit, const Event *event, Instant now)
{
    if (visit->addressees.highest > 0 && event_is_exclusion(event->type, event->facts.status))
        g_hash_table_add(handovers->excluded, (void *)visit);
    if (!former_patient_is_at_stake(visit, event) ||
        g_hash_table_contains(handovers->by_visit, visit))
        return;
    Handover *handover = g_new(Handover, 1);
    *handover = (Handover){visit->addressees.current, former_patient_keeps(visit, now)};
    g_hash_table_insert(handovers->by_visit, (void *)visit, handover);
}

static bool save_kept(Store *store, const GPtrArray *kept, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < kept->len; i++)
        g_ptr_array_add(ids, ((Appointment *)kept->pdata[i])->id.text);
    g_autoptr(Appointments) stored = appointments_lock(store, ids, error);
    if (stored == NULL)
        return false;
    for (guint i = 0; i < kept->len; i++) {
        const Appointment *each = kept->pdata[i];
        Appointment *row = appointments_find(stored, &each->id);
        former_patient_copy(row != NULL ? row : appointments_add(stored, each->tenant, each->uuid),
                            each);
    }
    return appointments_relate(stored, error) && appointments_save(stored, error);
}

/* What a site keeps to itself, the centre holds nothing of. */
static bool add_kept_of_excluded(Store *store, const Handovers *handovers, GPtrArray *ids,
                                 GError **error)
{
    g_autoptr(GList) visits = g_hash_table_get_keys(handovers->excluded);
    for (const GList *each = visits; each != NULL; each = each->next) {
        const Appointment *visit = each->data;
        if (!appointment_is_excluded(visit))
            continue;
        g_autofree char *prefix = former_patient_prefix(visit);
        GPtrArray *found = search_ids_by_uuid_prefix(store, visit->tenant->id, prefix, error);
        if (found == NULL)
            return false;
        g_ptr_array_extend_and_steal(ids, found);
    }
    return true;
}

bool handovers_save(Store *store, const Handovers *handovers, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) needless = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) visits = g_hash_table_get_keys(handovers->by_visit);
    for (const GList *each = visits; each != NULL; each = each->next) {
        const Appointment *visit = each->data;
        const Handover *handover = g_hash_table_lookup(handovers->by_visit, visit);
        if (addressees_is_same_patient(&visit->addressees, handover->addressee))
            continue;
        if (handover->kept != NULL)
            g_ptr_array_add(kept, handover->kept);
        /* It may have been given back to a former patient. */
        g_ptr_array_add(needless, g_strdup(former_patient_id(visit).text));
    }
    return add_kept_of_excluded(store, handovers, needless, error) &&
           erasure_of_visits(store, needless, error) &&
           (kept->len == 0 || save_kept(store, kept, error));
}
