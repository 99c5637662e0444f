#include "plugin-agent/capture.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/pace.h"
#include "plugin-agent/state/excluded.h"
#include "plugin-agent/state/metadata.h"
#include "plugin-agent/state/outbox.h"
#include "plugin-agent/state/tracked.h"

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
    int64_t scope;
    GPtrArray *batch;
    GByteArray *seen; /* a bit for each tracked id */
    Metadata before;
    Counts known; /* rows that were tracked when the read began */
    Counts gone;
    bool looks_back;
    Duration look_back_took;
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

/* The groups of facts that a newer release or a wider grant can add to a row that has not changed.
 */
enum {
    WITHOUT_VISITS = 1,
    WITHOUT_EXIT = 2,
    WITHOUT_MERGES = 4,
    WITHOUT_ALL = 7
};

static int64_t fingerprint_without(Facts facts, int groups)
{
    if (groups & WITHOUT_VISITS) {
        facts.watched = false;
        facts.came_on = NEVER;
    }
    if (groups & WITHOUT_EXIT)
        facts.exited_on = NEVER;
    if (groups & WITHOUT_MERGES)
        facts.merged_uuids = NULL;
    return facts_fingerprint(&facts);
}

/*
 * Whether the row may differ only because the agent reads more of it than it did. So may any row at
 * the first read of a state folder that had no scope.
 */
static bool only_adds_facts(const Metadata *metadata, const SeenAppointment *seen, Tracked tracked)
{
    if (tracked.id == 0 || seen->voided)
        return false;
    for (int groups = 1; groups <= WITHOUT_ALL; groups++)
        if (fingerprint_without(seen->facts, groups) == tracked.fingerprint)
            return true;
    return metadata->has_synced && metadata->scope == 0;
}

static void publish(Capture *capture, Metadata *metadata, const SeenAppointment *seen,
                    Tracked tracked)
{
    Instant now = instant_now();
    Id event_id = id_random();
    metadata->sequence = MAX(metadata->sequence + 1, now);
    bool is_supplement = only_adds_facts(metadata, seen, tracked);
    bool is_coming = seen_appointment_matters_since(seen, capture->now);
    /* It was there all along, and only the agent's release or its settings kept it out. */
    bool is_history = tracked.id == 0 && !is_coming && metadata->scope != capture->scope;
    const Event event = {
        .type = event_type_for(seen, tracked),
        .appointment_uuid = seen->uuid,
        .timestamp = {.at = now},
        .facts = seen->facts,
        .schema_version = EVENT_SCHEMA_VERSION,
        .event_id = event_id.text,
        .agent_id = metadata->agent_id.text,
        .sequence = metadata->sequence,
        .redated = metadata->has_synced && tracked.id == 0 &&
                   seen->row_id <= capture->state->newest_rows[seen->module] && is_coming,
        .catch_up = !metadata->has_synced || is_supplement || is_history ||
                    (tracked.id != 0 && tracked.fingerprint == FINGERPRINT_UNKNOWN),
    };
    /* An event that still waits may be news, such as a booking, which this one would hide. */
    (is_supplement ? outbox_add_behind : outbox_add)(capture->state, &event);
    (*capture->found)++;
}

static void compare(Capture *capture, Metadata *metadata, const SeenAppointment *seen)
{
    State *state = capture->state;
    Tracked tracked = tracked_find(state, seen->uuid);
    if (tracked.id == 0 && !seen_appointment_matters_since(seen, capture->watched_since))
        return;
    int64_t fingerprint = facts_fingerprint(&seen->facts);
    bool changed = seen->voided || fingerprint != tracked.fingerprint;
    if (changed)
        publish(capture, metadata, seen, tracked);
    if (!seen_appointment_matters_since(seen, capture->watched_since)) {
        tracked_forget(state, seen->uuid);
        return;
    }
    if (changed)
        tracked.id =
            tracked_save(state, seen->uuid, fingerprint, seen->facts.start.at, metadata->sequence);
    mark_seen(capture, tracked.id);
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

static bool look_up(Capture *capture, const GPtrArray *uuids, void *unused G_GNUC_UNUSED,
                    GError **error)
{
    return snapshot_look_up(capture->snapshot, uuids, take_appointment, capture, error) &&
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
    for (guint i = 0; i < uuids->len; i++) {
        SeenAppointment *seen = g_new0(SeenAppointment, 1);
        seen->uuid = g_strdup(uuids->pdata[i]);
        seen->voided = true;
        g_ptr_array_add(capture->batch, seen);
    }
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
        find_gone(capture, NEVER, &capture->gone.all, error) &&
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
    };
    metadata->scope = capture->scope;
    metadata->entry_delay = capture->entry_delay;
}

static bool settle(Capture *capture, GError **error)
{
    int64_t gone = capture->gone.all;
    int64_t held_back = must_hold_back(capture) ? gone : 0;
    if (gone > held_back && !visit_unseen(capture, NEVER, void_gone, NULL, error))
        return false;
    if (held_back != capture->before.held_back)
        LOG_WARNING(held_back > 0 ? "capture.holding_back" : "capture.hold_ended",
                    {"vanished", as_int(gone)});
    const char *problem = capture->snapshot->visit_sources->problem;
    if (problem != NULL && capture->before.visits_problem[0] == '\0')
        LOG_WARNING("visits.unwatched", {"problem", as_text(problem)});
    state_begin(capture->state);
    Metadata metadata = metadata_read(capture->state);
    metadata.has_synced = true;
    metadata.held_back = held_back;
    metadata.released = metadata.released && held_back > 0;
    g_strlcpy(metadata.visits_problem, problem != NULL ? problem : "",
              sizeof metadata.visits_problem);
    note_look_back(capture, &metadata);
    metadata_write(capture->state, &metadata);
    return state_commit(capture->state, error);
}

/* What is matched is on disk before any appointment is read, so no rename comes between. */
static bool follow_exclusions(Capture *capture, GError **error)
{
    State *state = capture->state;
    Snapshot *snapshot = capture->snapshot;
    state_begin(state);
    excluded_recall(state, snapshot->exclusions);
    g_autoptr(GPtrArray) before = excluded_list_unmatched(state);
    if (!state_commit(state, error) ||
        !exclusions_match(snapshot->exclusions, snapshot->sql, snapshot->layout, error))
        return false;
    state_begin(state);
    excluded_save(state, snapshot->exclusions);
    g_autoptr(GPtrArray) unmatched = excluded_list_unmatched(state);
    if (!state_commit(state, error))
        return false;

    for (guint i = 0; i < unmatched->len; i++)
        if (!state->has_warned_of_exclusions ||
            !g_ptr_array_find_with_equal_func(before, unmatched->pdata[i], g_str_equal, NULL))
            LOG_WARNING("exclusion.unmatched", {"setting", as_text(unmatched->pdata[i])},
                        {"problem", as_text("OpenMRS has no such name or uuid, so nothing is left "
                                            "out; correct it and restart the agent")});
    state->has_warned_of_exclusions = true;
    return true;
}

static int64_t scope_of(const AgentConfig *config)
{
    g_autofree char *settings =
        g_strdup_printf("%" PRId64 "\n%s\n%s", config->watch_days,
                        config->exclude_services != NULL ? config->exclude_services : "",
                        config->exclude_locations != NULL ? config->exclude_locations : "");
    return digest_number(crypto_hash(settings, strlen(settings)));
}

static bool begin(Capture *capture, GError **error)
{
    State *state = capture->state;
    capture->now = instant_now();
    capture->today = agent_config_midnight(state->config, capture->now, 0);
    capture->watched_since = agent_config_watched_since(state->config, capture->now);
    capture->scope = scope_of(state->config);
    if (!state_begin_adding(state, error))
        return false;
    capture->before = metadata_read(state);
    capture->known = (Counts){tracked_count(state, capture->today), tracked_count(state, NEVER)};
    capture->looks_back = instant_monotonic() >= state->look_back.next_at;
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
    g_autoptr(Snapshot) snapshot = snapshot_open(state->config, error);
    capture.snapshot = snapshot;
    bool whole = snapshot != NULL && follow_exclusions(&capture, error) &&
                 snapshot_watch_visits(snapshot, capture.now, error) &&
                 read_coming(&capture, error) && look_back(&capture, error) &&
                 settle(&capture, error);
    if (whole)
        memcpy(state->newest_rows, snapshot->newest_rows, sizeof state->newest_rows);
    if (whole && look_back_is_due)
        *paced_apart = capture.look_back_took;
    if (*found > 0)
        LOG_INFO("capture.changes", {"events", as_int(*found)});
    return whole;
}
