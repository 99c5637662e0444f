#include "processor/transactions/site/ingest.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/plan/plan_restore.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/history.h"
#include "processor/store/attendance/evidence.h"
#include "processor/store/database/erasure.h"
#include "processor/store/hold/holds.h"
#include "processor/store/programme/services.h"
#include "processor/store/replies/cancellations.h"
#include "processor/store/site/rejected_rows.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/clinical/take_clinical_event.h"
#include "processor/transactions/contact/forget.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/replies/follow_cancellations.h"
#include "processor/transactions/replies/follow_merges.h"
#include "processor/transactions/site/hand_over.h"
#include "processor/transactions/site/hear_sites.h"
#include "processor/transactions/site/inspection.h"

#include <inttypes.h>

typedef struct {
    Appointment *appointment;
    const Event *event;
    Before before;
} News;

typedef struct {
    Store *store;
    const Doubts *doubts;
    Instant now; /* to plan by */
    Appointments *appointments;
    GHashTable *known_events; /* "appointment-id event-key" */
    GHashTable *touched;      /* Appointment to RestoreDoubt */
    GArray *changes;
    GPtrArray *excluded; /* ids */
    GArray *news;        /* which waits until each appointment has its programme's rules */
    Handovers *handovers;
    SqlBatch *history;
    int64_t applied;
    int64_t ignored;
} Batch;

static void count(Store *store, const char *result, int64_t events)
{
    static const Metric EVENTS = {"clinicwire_events_total",
                                  "Events from sites, by what came of them."};
    metrics_add(store->counts, &EVENTS, FIELDS({"result", as_text(result)}), (double)events);
}

/* By the site's own time, so that a week of changes that arrives at once is still a week's. */
static void note_change(Batch *batch, Appointment *appointment, const Event *event, Instant before)
{
    const Tenant *tenant = appointment->tenant;
    const Hold *hold = hold_find(batch->doubts->holds, tenant->id, HOLD_MASS_CHANGE);
    Instant at = CLAMP(zone_resolve(tenant->zone, event->timestamp), 1, batch->now);
    if (!mass_change_note(appointment, before, at, hold, batch->now))
        return;
    const VisitChange change = {tenant, appointment->changed_at};
    g_array_append_val(batch->changes, change);
}

static bool apply_event(Batch *batch, Appointment *appointment, const Event *event, int64_t version)
{
    const News news = {appointment, event, plan_before_event(appointment)};
    Instant start_before = mass_change_start_before(appointment, event);
    int doubt = (int)plan_restore_doubt(appointment, event, batch->store->restored_at);
    int earlier = GPOINTER_TO_INT(g_hash_table_lookup(batch->touched, appointment));
    g_hash_table_insert(batch->touched, appointment, GINT_TO_POINTER(MAX(doubt, earlier)));
    handovers_note(batch->handovers, appointment, event, batch->now);
    if (appointment_apply(appointment, event, version, batch->now) != EVENT_APPLIED)
        return false;
    if (appointment_is_excluded(appointment))
        g_ptr_array_add(batch->excluded, appointment->id.text);
    note_change(batch, appointment, event, start_before);
    g_array_append_val(batch->news, news);
    return true;
}

static void take_event(Batch *batch, const Tenant *tenant, const Event *event, Instant arrived)
{
    Id id = appointment_id_of(tenant->id, event->appointment_uuid);
    Appointment *appointment = appointments_find(batch->appointments, &id);
    if (appointment == NULL)
        appointment = appointments_add(batch->appointments, tenant, event->appointment_uuid);
    g_autoptr(GBytes) content = event_format(event, tenant->id);
    int64_t key = digest_number(vault_hash(&batch->store->vault, "event", tenant->id, content));
    int64_t version = event_version(event, tenant, arrived);
    bool is_first =
        g_hash_table_add(batch->known_events, g_strdup_printf("%s %" PRId64, id.text, key));
    bool applied = is_first && apply_event(batch, appointment, event, version);
    const PastEvent past = {
        .received_at = arrived,
        .type = event->type,
        .start = zone_resolve(tenant->zone, event->facts.start),
        .status = event->facts.status,
        .applied = applied,
    };
    history_rows_add(batch->history, &id, key, version, &past);

    batch->applied += applied;
    batch->ignored += !applied;
}

/* The time that these speak of may depend on an appointment in hand. */
static void note_companions(GHashTable *ids, const Appointments *appointments)
{
    const GPtrArray *all = appointments_all(appointments);
    for (guint i = 0; i < all->len; i++) {
        const GArray *companions = ((const Appointment *)all->pdata[i])->companions;
        for (guint j = 0; j < companions->len; j++) {
            const Id *id = &g_array_index(companions, Companion, j).id;
            if (appointments_find(appointments, id) == NULL)
                g_hash_table_add(ids, g_strdup(id->text));
        }
    }
}

static bool plan_companions(Store *store, GHashTable *companions, const Appointments *saved,
                            GError **error)
{
    note_companions(companions, saved);
    g_autoptr(GPtrArray) ids = text_sorted_keys(companions);
    return ids->len == 0 || replan_ids(store, ids, error);
}

static bool plan_touched(Batch *batch, GError **error)
{
    if (!appointments_relate(batch->appointments, error) ||
        !forget_again(batch->store, appointments_all(batch->appointments), error) ||
        !follow_merges(batch->store, appointments_all(batch->appointments), error))
        return false;
    for (guint i = 0; i < batch->news->len; i++) {
        const News *news = &g_array_index(batch->news, News, i);
        plan_news(news->appointment, news->event, news->before, batch->now);
    }
    const GPtrArray *appointments = appointments_all(batch->appointments);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        void *doubt = NULL;
        if (!g_hash_table_lookup_extended(batch->touched, appointment, NULL, &doubt))
            continue;
        plan_messages(appointment, (Occasion){.now = batch->now, .after_change = true});
        plan_after_restore(appointment, batch->store->restored_at,
                           (RestoreDoubt)GPOINTER_TO_INT(doubt));
    }
    return true;
}

static bool is_wanted_event(const Inspection *inspection)
{
    return inspection->event != NULL && !inspection->tenant->removing;
}

/* From the events themselves, since a later one of the batch may replace a name. */
static bool note_services(Store *store, const GArray *inspections, GError **error)
{
    g_autoptr(GArray) services = g_array_new(FALSE, FALSE, sizeof(SeenService));
    for (guint i = 0; i < inspections->len; i++) {
        const Inspection *each = &g_array_index(inspections, Inspection, i);
        if (!is_wanted_event(each))
            continue;
        const SeenService service = {each->tenant, &each->event->facts, true};
        g_array_append_val(services, service);
    }
    /* A name that comes with its uuid may place appointments that have only one of the two. */
    g_autoptr(GPtrArray) remapped = g_ptr_array_new();
    return services_note(store, services, remapped, error) &&
           catalogue_want_replan(store, remapped, error);
}

static bool ingest_events(Store *store, const GPtrArray *arrivals, const GArray *inspections,
                          const Doubts *doubts, GArray *changes, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < inspections->len; i++) {
        const Inspection *each = &g_array_index(inspections, Inspection, i);
        if (is_wanted_event(each))
            g_ptr_array_add(
                ids,
                g_strdup(appointment_id_of(each->tenant->id, each->event->appointment_uuid).text));
    }
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    g_autoptr(GHashTable) known =
        appointments != NULL ? history_known_events(store, appointments_all(appointments), error)
                             : NULL;
    if (known == NULL)
        return false;
    g_autoptr(GHashTable) companions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    note_companions(companions, appointments);
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) excluded = g_ptr_array_new();
    g_autoptr(GArray) news = g_array_new(FALSE, FALSE, sizeof(News));

    g_autoptr(Handovers) handovers = handovers_new();
    g_autoptr(SqlBatch) history = history_rows_new(store);
    Batch batch = {
        .store = store,
        .doubts = doubts,
        .now = doubts_planning_time(doubts),
        .appointments = appointments,
        .known_events = known,
        .touched = touched,
        .changes = changes,
        .excluded = excluded,
        .news = news,
        .handovers = handovers,
        .history = history,
    };
    for (guint i = 0; i < inspections->len; i++) {
        const Inspection *each = &g_array_index(inspections, Inspection, i);
        const Arrival *arrival = arrivals->pdata[i];
        if (is_wanted_event(each))
            take_event(&batch, each->tenant, each->event, arrival->arrived);
    }
    count(store, "applied", batch.applied);
    count(store, "ignored", batch.ignored);

    /* Planning erases a visit whose new patient is forgotten, and with it who had it before. */
    return handovers_save(store, handovers, error) && plan_touched(&batch, error) &&
           appointments_save(appointments, error) && sql_batch_finish(history, error) &&
           erasure_of_excluded(store, excluded, error) &&
           cancellations_wake(store, appointments_all(appointments), error) &&
           plan_companions(store, companions, appointments, error) &&
           evidence_wake_others(store, appointments_all(appointments), error) &&
           replan_if_phones_shared(store, appointments_all(appointments), error);
}

static bool keep_refused(Store *store, const GPtrArray *arrivals, const GArray *inspections,
                         int64_t *refused, GError **error)
{
    g_autoptr(RejectedRows) rows = rejected_rows_new(store);
    *refused = 0;
    for (guint i = 0; i < inspections->len; i++) {
        const Inspection *each = &g_array_index(inspections, Inspection, i);
        if (each->refusal == NULL || (each->tenant != NULL && each->tenant->removing))
            continue;
        rejected_rows_add(rows, arrivals->pdata[i], &each->route, each->refusal->message);
        (*refused)++;
    }
    count(store, "rejected", *refused);
    return rejected_rows_finish(rows, error);
}

static bool hear_the_rest(Store *store, const GArray *inspections, GError **error)
{
    for (guint i = 0; i < inspections->len; i++) {
        const Inspection *each = &g_array_index(inspections, Inspection, i);
        if (each->clinical != NULL && !each->tenant->removing &&
            !take_clinical_event(store, each->tenant, each->clinical, error))
            return false;
        if (each->is_declining &&
            !follow_cancellations_declined(store, each->tenant->id, &each->declining, error))
            return false;
    }
    return true;
}

bool ingest(Store *store, const GPtrArray *arrivals, IngestMode mode, int64_t *refused,
            GError **error)
{
    g_autoptr(GArray) inspections = g_array_new(FALSE, TRUE, sizeof(Inspection));
    g_array_set_clear_func(inspections, (GDestroyNotify)inspection_clear);
    g_array_set_size(inspections, arrivals->len);
    for (guint i = 0; i < arrivals->len; i++)
        arrival_inspect(store, arrivals->pdata[i], &g_array_index(inspections, Inspection, i));
    g_auto(Doubts) doubts = {0};
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(VisitChange));
    const SiteNews news = {inspections, changes, &doubts, mode != INGEST_REPLAY,
                           mode == INGEST_CAUGHT_UP};
    return holds_read_doubts(store, &doubts, error) && note_services(store, inspections, error) &&
           ingest_events(store, arrivals, inspections, &doubts, changes, error) &&
           hear_the_rest(store, inspections, error) &&
           keep_refused(store, arrivals, inspections, refused, error) &&
           hear_sites(store, &news, error);
}
