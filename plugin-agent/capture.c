#include "plugin-agent/capture.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/findings.h"
#include "plugin-agent/openmrs/return_dates.h"
#include "plugin-agent/pace.h"
#include "plugin-agent/pins.h"
#include "plugin-agent/reading.h"
#include "plugin-agent/state/metadata.h"
#include "plugin-agent/state/outbox.h"
#include "plugin-agent/state/tracked.h"
#include "plugin-agent/supplement.h"

#include <inttypes.h>
#include <string.h>

#define BATCH_SIZE 250
#define LEAST_MASS_DISAPPEARANCE 20

typedef struct {
    int64_t coming; /* today's and the undated too */
    int64_t all;
} Counts;

typedef struct {
    State *state;
    Snapshot *snapshot;
    Instant now;
    Instant today; /* when it began */
    Instant watched_since;
    Instant missing_since; /* the same for a patient who has not come; it may be earlier */
    Instant sought_since;  /* tracked rows from here on must turn up in this read's look back */
    int64_t scope;
    int64_t return_scope;
    GPtrArray *batch;
    GByteArray *seen; /* a bit for each tracked id */
    Metadata before;
    Counts known; /* rows that were tracked when the read began */
    Counts gone;
    bool looks_back;
    Duration look_back_took;
    bool looks_far;
    Duration far_look_took;
    int64_t times_in_doubt;
    Duration entry_delay;
    _Atomic int64_t *found;
} Capture;

static bool was_seen(const Capture *capture, int64_t id)
{
    return id / 8 < capture->seen->len && (capture->seen->data[id / 8] >> (id % 8) & 1) != 0;
}

static void mark_seen(Capture *capture, int64_t id)
{
    const guint8 none = 0;
    while (id / 8 >= capture->seen->len)
        g_byte_array_append(capture->seen, &none, 1);
    capture->seen->data[id / 8] |= (guint8)(1 << (id % 8));
}

static EventType event_type_for(const SeenAppointment *seen, Tracked tracked)
{
    if (seen->voided)
        return EVENT_VOIDED;
    if (status_group_of(seen->facts.status) == STATUS_CANCELLED)
        return EVENT_CANCELLED;
    return tracked.id != 0 ? EVENT_UPDATED : EVENT_CREATED;
}

/* At the first read of a state folder that had no scope, any row may differ for that reason alone.
 */
static bool only_adds_facts(const Metadata *metadata, const SeenAppointment *seen, Tracked tracked)
{
    return tracked.id != 0 && !seen->voided &&
           (supplement_explains(&seen->facts, tracked.fingerprint) ||
            (metadata->has_synced && metadata->scope == 0));
}

/* It was there all along, and only the agent's release or its settings kept it out. */
static bool was_kept_out(const Capture *capture, const Metadata *metadata,
                         const SeenAppointment *seen)
{
    if (facts_kind_is(&seen->facts, RETURN_DATE) && metadata->return_scope != capture->return_scope)
        return true;
    return !seen_appointment_matters_since(seen, capture->now) && metadata->scope != capture->scope;
}

static void publish(Capture *capture, Metadata *metadata, const SeenAppointment *seen,
                    Tracked tracked)
{
    Instant now = instant_now();
    Id event_id = id_random();
    metadata->sequence = MAX(metadata->sequence + 1, now);
    bool is_supplement = only_adds_facts(metadata, seen, tracked);
    bool is_coming = seen_appointment_matters_since(seen, capture->now);
    bool is_history = tracked.id == 0 && was_kept_out(capture, metadata, seen);
    const Event event = {
        .type = event_type_for(seen, tracked),
        .appointment_uuid = seen->uuid,
        .timestamp = {.at = now},
        .facts = seen->facts,
        .schema_version = EVENT_SCHEMA_VERSION,
        .event_id = event_id.text,
        .agent_id = metadata->agent_id.text,
        .sequence = metadata->sequence,
        .redated = metadata->has_synced && tracked.id == 0 && seen->row_id != 0 &&
                   seen->row_id <= capture->state->newest_rows[seen->module] && is_coming,
        .catch_up = !metadata->has_synced || is_supplement || is_history ||
                    (tracked.id != 0 && tracked.fingerprint == FINGERPRINT_UNKNOWN),
    };
    /* An event that still waits may be news, such as a booking, which this one would hide. */
    (is_supplement ? outbox_add_behind : outbox_add)(capture->state, &event);
    (*capture->found)++;
}

/*
 * Beyond the watched days, only possible misses are kept. A patient who came on the day for other
 * care is one too, but is not worth sending unless the centre has the appointment already.
 */
static bool is_watched(const Capture *capture, const SeenAppointment *seen, Tracked tracked)
{
    return seen_appointment_matters_since(seen, capture->watched_since) ||
           (seen_appointment_matters_since(seen, capture->missing_since) &&
            (visits_may_be_missed(&seen->facts, capture->state->config) ||
             (tracked.id != 0 && facts_lack_a_kind_of_visit(&seen->facts))));
}

/* The centre may have erased such a visit's details before it was told to keep missing patients. */
static bool is_wanted_again(const Capture *capture, const Metadata *metadata,
                            const SeenAppointment *seen)
{
    return capture->missing_since < capture->watched_since && metadata->scope != capture->scope &&
           !seen_appointment_matters_since(seen, capture->today) &&
           visits_may_be_missed(&seen->facts, capture->state->config);
}

static void compare(Capture *capture, Metadata *metadata, const SeenAppointment *seen)
{
    State *state = capture->state;
    Tracked tracked = tracked_find(state, seen->uuid);
    if (tracked.id == 0 && !is_watched(capture, seen, tracked))
        return;
    int64_t fingerprint = facts_fingerprint(&seen->facts);
    if (fingerprint == tracked.fingerprint && is_wanted_again(capture, metadata, seen))
        tracked.fingerprint = FINGERPRINT_UNKNOWN;
    bool changed = seen->voided || fingerprint != tracked.fingerprint;
    if (changed)
        publish(capture, metadata, seen, tracked);
    if (!is_watched(capture, seen, tracked)) {
        tracked_forget(state, seen->uuid);
        return;
    }
    if (changed)
        tracked.id =
            tracked_save(state, seen->uuid, fingerprint, seen->facts.start.at, metadata->sequence);
    tracked_remember(state, tracked, seen->to_remember);
    mark_seen(capture, tracked.id);
    capture->times_in_doubt +=
        seen->facts.time_in_doubt && !status_group_is_closed(status_group_of(seen->facts.status));
}

/* A crash before the commit leaves the old copy, so the next read finds the same changes. */
static bool commit_batch(Capture *capture, GError **error)
{
    State *state = capture->state;
    if (!state_begin_adding(state, error))
        return false;
    Metadata metadata = metadata_read(state);
    for (guint i = 0; i < capture->batch->len; i++)
        compare(capture, &metadata, capture->batch->pdata[i]);
    metadata_write(state, &metadata);
    g_ptr_array_set_size(capture->batch, 0);
    return state_commit(state, error);
}

static bool take_appointment(SeenAppointment *seen, void *context, GError **error)
{
    Capture *capture = context;
    g_ptr_array_add(capture->batch, seen);
    if (stop_requested())
        return fail(error, ERROR_UNAVAILABLE, "the agent is stopping");
    return capture->batch->len < BATCH_SIZE || commit_batch(capture, error);
}

typedef bool UnseenVisitor(Capture *capture, const GPtrArray *uuids, void *context, GError **error);

/* Visits, a batch at a time, the tracked rows from `since` on that this read has not met. */
static bool visit_unseen(Capture *capture, Instant since, UnseenVisitor *visit, void *context,
                         GError **error)
{
    int64_t id = 0;
    for (;;) {
        g_autoptr(GPtrArray) uuids = g_ptr_array_new_with_free_func(g_free);
        state_begin(capture->state);
        SqliteRows *rows = tracked_list_after(capture->state, id, since);
        while (uuids->len < BATCH_SIZE && sqlite_next(rows)) {
            id = sqlite_take_int(rows);
            if (!was_seen(capture, id))
                g_ptr_array_add(uuids, g_strdup(sqlite_take_text(rows)));
        }
        sqlite_rows_free(rows);
        if (!state_commit(capture->state, error))
            return false;
        if (uuids->len == 0)
            return true;
        if (!visit(capture, uuids, context, error))
            return false;
    }
}

/*
 * Return dates that have been turned off are withdrawn like any excluded appointment. Those that
 * only wait for the centre's terms, as after a lost state folder, are left as they are.
 */
static bool pass_over_return_dates(Capture *capture, const GPtrArray *uuids, GError **error)
{
    ReturnDateUse use = capture->snapshot->return_dates_use;
    bool are_off =
        use == RETURN_DATES_OFF || text_alike(capture->state->config->return_date_concepts, "none");
    state_begin(capture->state);
    for (guint i = 0; i < uuids->len; i++) {
        if (!return_date_uuid_is(uuids->pdata[i]))
            continue;
        if (use == RETURN_DATES_AWAIT_CENTRE)
            mark_seen(capture, tracked_find(capture->state, uuids->pdata[i]).id);
        if (!are_off)
            continue;
        SeenAppointment *seen = seen_appointment_new_voided(uuids->pdata[i]);
        seen_appointment_exclude(seen, "return_date_concepts");
        g_ptr_array_add(capture->batch, seen);
    }
    return state_commit(capture->state, error);
}

static bool look_up(Capture *capture, const GPtrArray *uuids, void *unused G_GNUC_UNUSED,
                    GError **error)
{
    return pass_over_return_dates(capture, uuids, error) &&
           snapshot_look_up(capture->snapshot, uuids, take_appointment, capture, error) &&
           commit_batch(capture, error);
}

static bool count_gone(Capture *capture G_GNUC_UNUSED, const GPtrArray *uuids, void *count,
                       GError **error G_GNUC_UNUSED)
{
    *(int64_t *)count += uuids->len;
    return true;
}

static bool void_gone(Capture *capture, const GPtrArray *uuids, void *unused G_GNUC_UNUSED,
                      GError **error)
{
    for (guint i = 0; i < uuids->len; i++)
        g_ptr_array_add(capture->batch, seen_appointment_new_voided(uuids->pdata[i]));
    return commit_batch(capture, error);
}

/* A row counts as gone only after a whole read, and a look-up by its key, have missed it. */
static bool find_gone(Capture *capture, Instant since, int64_t *gone, GError **error)
{
    return commit_batch(capture, error) && visit_unseen(capture, since, look_up, NULL, error) &&
           visit_unseen(capture, since, count_gone, gone, error);
}

static bool read_coming(Capture *capture, GError **error)
{
    return snapshot_read_since(capture->snapshot, capture->today, take_appointment, capture,
                               error) &&
           find_gone(capture, capture->today, &capture->gone.coming, error);
}

/* The days before the watched ones are many and seldom change, so they are seldom read. */
static bool look_far(Capture *capture, GError **error)
{
    if (!capture->looks_far || capture->missing_since == capture->watched_since)
        return true;
    Instant began = instant_monotonic();
    bool whole = snapshot_read_between(capture->snapshot, capture->missing_since,
                                       capture->watched_since, take_appointment, capture, error);
    capture->far_look_took += instant_monotonic() - began;
    return whole;
}

/* The look-up by key is also the last look at a row that has left the watched days. */
static bool look_back(Capture *capture, GError **error)
{
    /* Whether many have vanished is judged on all of them. */
    capture->looks_back =
        capture->looks_back || capture->gone.coming > 0 || capture->before.held_back > 0;
    if (!capture->looks_back)
        return true;
    Snapshot *snapshot = capture->snapshot;
    Instant began = instant_monotonic();
    bool whole =
        snapshot_read_between(snapshot, capture->watched_since, capture->today, take_appointment,
                              capture, error) &&
        find_gone(capture, capture->sought_since, &capture->gone.all, error) &&
        (snapshot->visits == NULL ||
         visits_measure_entry_delay(snapshot->visits, snapshot->sql, &capture->entry_delay, error));
    capture->look_back_took = instant_monotonic() - began;
    return whole;
}

/*
 * A wrong database looks like this, and so does an old backup, which still has the past days. New
 * bookings must not end the hold.
 */
static bool must_hold_back(const Capture *capture)
{
    Counts gone = capture->gone;
    if (capture->before.released || gone.all < LEAST_MASS_DISAPPEARANCE)
        return false;
    return capture->before.held_back > 0 || 2 * gone.all > capture->known.all ||
           2 * gone.coming > capture->known.coming;
}

/* Within a turn, once all that the read found is in the outbox. */
static void note_look_back(const Capture *capture, Metadata *metadata)
{
    State *state = capture->state;
    /* A file that was started afresh meanwhile has lost some of the findings. */
    if (!capture->looks_back || !text_equal(metadata->agent_id.text, capture->before.agent_id.text))
        return;
    bool vouches = capture->snapshot->visits != NULL && metadata->held_back == 0 &&
                   !state->awaits_rest_of_resync;
    state->look_back = (LookBack){
        .visits_read_at = vouches ? capture->now : NEVER,
        .next_at =
            instant_monotonic() + pace_after_look_back(state->config, capture->look_back_took),
        .took = capture->look_back_took,
        .next_far_at =
            capture->looks_far
                ? instant_monotonic() + pace_after_far_look(state->config, capture->far_look_took)
                : state->look_back.next_far_at,
    };
    /* Return dates that only wait for terms have not been turned off. */
    if (capture->snapshot->return_dates_use != RETURN_DATES_AWAIT_CENTRE)
        metadata->return_scope = capture->return_scope;
    metadata->scope = capture->scope;
    metadata->entry_delay = capture->entry_delay;
}

static bool settle(Capture *capture, GError **error)
{
    int64_t gone = capture->gone.all;
    int64_t held_back = must_hold_back(capture) ? gone : 0;
    if (gone > held_back && !visit_unseen(capture, capture->sought_since, void_gone, NULL, error))
        return false;
    if (held_back != capture->before.held_back)
        LOG_WARNING(held_back > 0 ? "capture.holding_back" : "capture.hold_ended",
                    {"vanished", as_int(gone)});
    state_begin(capture->state);
    Metadata metadata = metadata_read(capture->state);
    metadata.has_synced = true;
    metadata.held_back = held_back;
    metadata.released = metadata.released && held_back > 0;
    findings_note(capture->snapshot, capture->times_in_doubt, &metadata);
    note_look_back(capture, &metadata);
    metadata_write(capture->state, &metadata);
    return state_commit(capture->state, error);
}

static int64_t scope_of(const Snapshot *snapshot)
{
    const AgentConfig *config = snapshot->config;
    g_autofree char *services = pins_strip(config->exclude_services);
    g_autofree char *locations = pins_strip(config->exclude_locations);
    g_autofree char *settings =
        g_strdup_printf("%" PRId64 "\n%s\n%s", MAX(config->watch_days, snapshot->missing_days),
                        services, locations);
    return digest_of_text(settings);
}

static bool begin(Capture *capture, GError **error)
{
    State *state = capture->state;
    capture->now = instant_now();
    capture->today = agent_config_midnight(state->config, capture->now, 0);
    capture->watched_since = agent_config_watched_since(state->config, capture->now);
    if (!state_begin_adding(state, error))
        return false;
    capture->before = metadata_read(state);
    capture->looks_back = instant_monotonic() >= state->look_back.next_at;
    capture->looks_far = capture->looks_back && instant_monotonic() >= state->look_back.next_far_at;
    return state_commit(state, error);
}

static Snapshot *open_snapshot(Capture *capture, GError **error)
{
    State *state = capture->state;
    Instant began = instant_monotonic();
    if (capture->looks_far)
        return_leads_expire(state->leads);
    Snapshot *snapshot = reading_open(state->config, state, capture->now, error);
    if (capture->looks_far)
        capture->far_look_took = instant_monotonic() - began;
    return snapshot;
}

static bool set_scope(Capture *capture, GError **error)
{
    State *state = capture->state;
    Snapshot *snapshot = capture->snapshot;
    snapshot->reads_return_dates = snapshot->return_dates_use == RETURN_DATES_READ;
    if (snapshot->reads_return_dates)
        capture->return_scope = digest_of_text(snapshot->layout->return_date_ids->str);
    capture->scope = scope_of(snapshot);
    capture->missing_since = reading_earliest_start(snapshot, capture->now);
    bool leaves_far_rows = capture->missing_since < capture->watched_since && !capture->looks_far &&
                           capture->before.held_back == 0;
    capture->sought_since = leaves_far_rows ? capture->watched_since : NEVER;
    state_begin(state);
    capture->known =
        (Counts){tracked_count(state, capture->today), tracked_count(state, capture->sought_since)};
    return state_commit(state, error);
}

bool capture_changes(State *state, _Atomic int64_t *found, Duration *paced_apart, GError **error)
{
    g_autoptr(GPtrArray) batch =
        g_ptr_array_new_with_free_func((GDestroyNotify)seen_appointment_free);
    g_autoptr(GByteArray) seen = g_byte_array_new();
    Capture capture = {.state = state, .batch = batch, .seen = seen};
    capture.found = found;
    if (!begin(&capture, error))
        return false;

    bool look_back_is_due = capture.looks_back;
    g_autoptr(Snapshot) snapshot = open_snapshot(&capture, error);
    capture.snapshot = snapshot;
    bool whole = snapshot != NULL &&
                 findings_follow_exclusions(state, snapshot, capture.before.has_synced, error) &&
                 set_scope(&capture, error) && read_coming(&capture, error) &&
                 look_far(&capture, error) && look_back(&capture, error) && settle(&capture, error);
    if (whole)
        memcpy(state->newest_rows, snapshot->newest_rows, sizeof state->newest_rows);
    if (whole && look_back_is_due)
        *paced_apart = capture.look_back_took + capture.far_look_took;
    if (*found > 0)
        LOG_INFO("capture.changes", {"events", as_int(*found)});
    return whole;
}
