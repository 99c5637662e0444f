/* A person takes it on themselves that what a hold doubts is right. */
#include "processor/actions/action.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/hold/changes.h"
#include "processor/store/hold/clock_readings.h"
#include "processor/store/hold/holds.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

#include <inttypes.h>

typedef struct {
    Hold hold;
    GPtrArray *visit_ids; /* of a mass change, as the preview found them */
    Instant heard_until;  /* the last news of any of them */
} Release;

static void release_free(void *data)
{
    Release *release = data;
    g_clear_pointer(&release->visit_ids, g_ptr_array_unref);
    g_free(release);
}

static bool find(Store *store, const char *id, Hold *hold, GError **error)
{
    g_autoptr(GArray) holds = holds_read(store, error);
    for (guint i = 0; holds != NULL && i < holds->len; i++) {
        *hold = g_array_index(holds, Hold, i);
        if (hold->released || !text_alike(hold->id.text, id))
            continue;
        return hold->cause != HOLD_RESTORE ||
               fail(error, ERROR_INVALID,
                    "releasing it would repeat what has gone since the backup; %s",
                    hold_way_out(hold->cause));
    }
    return holds != NULL && fail(error, ERROR_MISSING,
                                 "there is no such hold, or it has lifted; see `clinicwire holds`");
}

static bool preview_changes(Act *act, Release *release, GError **error)
{
    int64_t digest = 0;
    release->visit_ids =
        changes_held_ids(act->store, &release->hold, &digest, &release->heard_until, error);
    if (release->visit_ids == NULL ||
        !changes_count_held(act->store, &release->hold, &release->hold.visits, error))
        return false;
    act_covers(act, "%" PRId64, digest);
    act_say(act, "The changes to %" PRId64 " visits will be taken as meant.", release->hold.visits);
    return true;
}

static void say_messages(Act *act, const HeldMessages *held, Zone *zone)
{
    RowSink kinds = json_put_rows(act->answer, "kinds");
    Instant now = instant_now();
    json_put(act->answer, "toSend", as_int(held->total - held->expired));
    json_put(act->answer, "tooLate", as_int(held->expired));
    act_say(act, "%" PRId64 " messages will be sent, unless another hold keeps them.",
            held->total - held->expired);
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) {
        const HeldKind *each = &held->by_kind[kind];
        if (each->count == 0)
            continue;
        Instant first = each->first_at > now ? each->first_at : NEVER;
        Instant last = each->last_at > MAX(first, now) ? each->last_at : NEVER;
        SINK_ROW(kinds, {"kind", as_text(kind_name(kind))}, {"messages", as_int(each->count)},
                 {"firstAt", as_time(first)}, {"lastAt", as_time(last)});
        act_say(act, "  %s: %" PRId64 ", %s%s%s%s", kind_name(kind), each->count,
                first != NEVER ? "from " : "at once",
                first != NEVER ? zone_format(zone, first).text : "",
                last != NEVER ? ", and the last at " : "",
                last != NEVER ? zone_format(zone, last).text : "");
    }
    if (held->expired > 0)
        act_say(act, "%" PRId64 " more are too late, and will be skipped.", held->expired);
    act_say(act, "Later reminders go at their usual times.");
}

static bool preview(Act *act, GError **error)
{
    Release *release = act_plan(act, g_new0(Release, 1), release_free);
    const Hold *hold = &release->hold;
    HeldMessages held;
    if (!find(act->store, act->subject, &release->hold, error) ||
        !holds_count_coming(act->store, hold, &held, error))
        return false;
    act_say(act, "It holds %s, because %s.",
            hold_is_of_centre(hold) ? "the centre" : hold->tenant_id,
            reason_in_words(hold_reason(hold->cause)));
    if (hold->cause == HOLD_MASS_CHANGE && !preview_changes(act, release, error))
        return false;
    json_put(act->answer, "visits", as_int(hold->visits));
    /* In a whole centre, more fall due each moment, and nobody could agree to a number. */
    for (MessageKind kind = 0; !hold_is_of_centre(hold) && kind < KIND_COUNT; kind++)
        act_covers(act, "%" PRId64, held.by_kind[kind].count);
    /* The settings decide when they go. The times themselves would change as they pass. */
    const Tenant *tenant = catalogue_tenant(act->store, hold->tenant_id, NULL);
    g_autofree char *settings = tenant != NULL ? settings_export(tenant->settings) : g_strdup("");
    act_covers(act, "%s", settings);
    act_ask(act, "Release it?");
    if (hold->cause == HOLD_CLOCK)
        act_say(act, "The time will be taken to be %s, and what is old by then will be erased.",
                instant_format(instant_now()).text);
    say_messages(act, &held, tenant != NULL ? tenant->zone : zone_find("UTC", NULL));
    return true;
}

static bool release_hold(Act *act, GError **error)
{
    Store *store = act->store;
    Hold *hold = &((Release *)act->plan)->hold;
    act_audit(act, text_or_null(hold->tenant_id), hold_cause_name(hold->cause));
    hold->released = hold->cause != HOLD_MASS_CHANGE;
    if (hold->cause == HOLD_CLOCK)
        return clock_readings_note(store, instant_now(), CLOCK_CONFIRMED, error) &&
               clock_readings_dismiss_witnesses(store, error) && holds_lift(store, hold, error);
    return !hold->released || holds_save(store, hold, error);
}

/* The site's row is locked, as it is by whoever adds visits to the hold. */
static bool lift_if_empty(Store *store, const char *tenant_id, int64_t *left, GError **error)
{
    g_autoptr(GPtrArray) ids = text_split_list(tenant_id);
    g_autoptr(GHashTable) sites = sites_lock(store, ids, error);
    g_autoptr(GArray) holds = sites != NULL ? holds_read(store, error) : NULL;
    const Hold *hold = holds != NULL ? hold_find(holds, tenant_id, HOLD_MASS_CHANGE) : NULL;
    *left = 0;
    if (hold == NULL)
        return holds != NULL;
    return changes_count_held(store, hold, left, error) &&
           (*left > 0 || holds_lift(store, hold, error));
}

static bool accept_batch(Store *store, const Act *act, const GPtrArray *ids,
                         BatchCounts *counts G_GNUC_UNUSED, GError **error)
{
    return changes_accept(store, ids, ((Release *)act->plan)->heard_until, error);
}

static bool accept_changes(Act *act, GError **error)
{
    const Release *release = act->plan;
    int64_t left = 0;
    if (release->visit_ids != NULL &&
        (!act_in_batches(act, release->visit_ids, APPOINTMENT_BATCH, accept_batch,
                         &(BatchCounts){0}, error) ||
         !STORE_TRANSACT(act->store, error, lift_if_empty, release->hold.tenant_id, &left)))
        return false;
    json_put(act->answer, "stillHeld", as_int(left));
    act_say(act, "Released.");
    if (left > 0)
        act_say(act, "%" PRId64 " other visits changed meanwhile. See `clinicwire holds`.", left);
    return true;
}

const Action HOLD_ACTIONS[] = {
    {"holds release", ROLE_OPERATOR, SCOPE_ANY, .route = "holds/release",
     .summary = "Show what a hold keeps, and let it go although the doubt remains.",
     .example = "holds release 3fa85f64 --dry-run",
     PARAMETERS({"id", "ID", SUBJECT | NEEDED, "The hold"}), .preview = preview,
     .run = release_hold, .finish = accept_changes},
    {0},
};
