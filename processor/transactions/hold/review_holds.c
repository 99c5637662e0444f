#include "processor/transactions/hold/review_holds.h"

#include "processor/store/contact/shared_phones.h"
#include "processor/store/hold/changes.h"
#include "processor/store/hold/clock_readings.h"
#include "processor/store/hold/holds.h"
#include "processor/store/hold/inbound_progress.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"

/* So that a start, before the first marker has come, is no hold. */
#define UNREAD_GRACE (3 * SECOND)
/* Most holds are over by then, and their messages need no write. */
#define LABELLED_AFTER (3 * SECOND)

static Duration time_since(Instant *since, bool is_so)
{
    Instant now = instant_monotonic();
    if (!is_so || *since == NEVER)
        *since = is_so ? now : NEVER;
    return is_so ? now - *since : 0;
}

bool review_clock(Store *store, Watch *watch, bool *ran_ahead, GError **error)
{
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    Duration jump = centre_clock_jump(&doubts.clock, doubts.now);
    bool in_doubt = doubts_stop_erasing(&doubts);
    /* If another scheduler still believes its own clock, it is this machine's that has jumped. */
    bool is_outvoted = jump != 0 && watch->trusted_at != doubts.clock.trusted_at;
    /* That no site disagrees means nothing while none could be heard. */
    bool is_deaf = doubts_events_are_unread(&doubts, ALL_SHARDS) &&
                   doubts_waived(&doubts, ALL_SHARDS) == REASON_NONE;
    Duration doubted_for = time_since(&watch->doubted_since, in_doubt && !is_outvoted && !is_deaf);
    watch->trusted_at = doubts.clock.trusted_at;

    Witnesses witnesses = {0};
    if (in_doubt && !clock_readings_count_witnesses(store, &witnesses, error))
        return false;
    ClockVerdict verdict =
        in_doubt ? centre_clock_judge(jump, witnesses, doubted_for) : CLOCK_CONFIRMED;
    *ran_ahead = verdict != CLOCK_DOUBTED && centre_clock_ran_ahead(&doubts.clock, doubts.now);
    bool was_held = hold_find(doubts.holds, HOLD_OF_CENTRE, HOLD_CLOCK) != NULL;
    return clock_readings_note(store, doubts.now, verdict, error) &&
           holds_set(store, doubts.holds, HOLD_OF_CENTRE, HOLD_CLOCK, verdict != CLOCK_CONFIRMED,
                     error) &&
           (!was_held || verdict != CLOCK_CONFIRMED ||
            clock_readings_dismiss_witnesses(store, error));
}

bool review_unread_events(Store *store, Watch *watch, bool *keeps_up, GError **error)
{
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    ShardSet unread = doubts_shards_where(&doubts, doubts_events_are_unread);
    Reason waived = doubts_waived(&doubts, ALL_SHARDS);
    *keeps_up = unread == 0;
    bool gives_up = !*keeps_up && watch->broker_lost_for >= store->config->broker_patience;
    if (gives_up && waived == REASON_NONE)
        STORE_LOG(store, "warning", "broker.given_up",
                  {"for", as_text(duration_format(store->config->broker_patience).text)});
    if (gives_up && !inbound_progress_note_unreachable(store, unread, doubts.now, error))
        return false;
    /* A scheduler that has just started leaves alone what another has found. */
    if (!*keeps_up && !gives_up && time_since(&watch->unread_since, true) < UNREAD_GRACE)
        return true;
    time_since(&watch->unread_since, !*keeps_up);
    /* An outgrown release is lifted, and the next review raises a new hold. */
    bool wanted = !*keeps_up && !gives_up && waived != REASON_BROKER_UNREACHABLE &&
                  !doubts_outgrow_release(&doubts, unread);
    ShardSet exempt_shards = ~unread & ~shard_set_of(ALL_SHARDS);
    return holds_set(store, doubts.holds, HOLD_OF_CENTRE, HOLD_UNREAD_EVENTS, wanted, error) &&
           (!wanted || holds_exempt_shards(store, HOLD_UNREAD_EVENTS, exempt_shards, error));
}

static bool review_mass_change(Store *store, const Doubts *doubts, const Hold *stored,
                               const Site *site, GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, stored->tenant_id, NULL);
    int64_t left = 0;
    if (tenant == NULL || !changes_count_held(store, stored, &left, error))
        return tenant == NULL;
    /* Half way through an undo, the rest are still wrong. */
    bool is_over = change_run_ends_at(&site->changes) <= doubts_horizon(doubts, tenant->shard) &&
                   hold_find(doubts->holds, tenant->id, HOLD_SITE_CATCHING_UP) == NULL;
    if (is_over && mass_change_is_undone(tenant, stored, left) && !doubts_stop_erasing(doubts))
        return holds_lift(store, stored, error);
    Hold hold = *stored;
    hold.visits = left;
    return left <= stored->visits || holds_save(store, &hold, error);
}

static GPtrArray *held_tenants(const GArray *holds)
{
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < holds->len; i++) {
        Hold *hold = &g_array_index(holds, Hold, i);
        if (!hold_is_of_centre(hold))
            g_ptr_array_add(ids, hold->tenant_id);
    }
    return ids;
}

bool review_site_holds(Store *store, GError **error)
{
    g_autoptr(GArray) unlocked = holds_read(store, error);
    g_autoptr(GPtrArray) ids = unlocked != NULL ? held_tenants(unlocked) : NULL;
    if (ids == NULL || ids->len == 0)
        return ids != NULL;
    g_autoptr(GHashTable) sites = sites_lock(store, ids, error);
    g_auto(Doubts) doubts = {0};
    if (sites == NULL || !holds_read_doubts(store, &doubts, error))
        return false;
    for (guint i = 0; i < ids->len; i++) {
        const Site *site = sites_find(sites, ids->pdata[i]);
        const Hold *mass_change = hold_find(doubts.holds, ids->pdata[i], HOLD_MASS_CHANGE);
        Instant horizon = doubts_horizon(&doubts, catalogue_shard(store, ids->pdata[i]));
        if (!holds_follow_site(store, doubts.holds, ids->pdata[i], site, horizon, error) ||
            (mass_change != NULL && !review_mass_change(store, &doubts, mass_change, site, error)))
            return false;
    }
    return true;
}

bool review_held_messages(Store *store, GError **error)
{
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    /* By a clock that has jumped, everything could seem due. Nothing expires meanwhile. */
    for (guint i = 0; i < doubts.holds->len && doubts_planning_time(&doubts) == doubts.now; i++) {
        const Hold *hold = &g_array_index(doubts.holds, Hold, i);
        if (doubts_hold_stops_sending(&doubts, hold) &&
            doubts.now - hold->since >= LABELLED_AFTER && !holds_label_messages(store, hold, error))
            return false;
    }
    return true;
}

bool review_shared_phones(Store *store, GError **error)
{
    g_autoptr(GPtrArray) tenant_ids = shared_phones_drop_corrected(store, error);
    return tenant_ids != NULL && catalogue_want_replan(store, tenant_ids, error);
}
