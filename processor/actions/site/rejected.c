/* Events that were refused are taken in again, or given up. */
#include "processor/actions/action.h"

#include "processor/store/site/rejected.h"
#include "processor/transactions/site/replay_rejected.h"

#include <inttypes.h>

/* A request's answer has the counts, and a script looks at the exit status. */
static bool check_found(const Act *act, int64_t missing, GError **error)
{
    return missing == 0 || act->access != NULL ||
           fail(error, ERROR_MISSING, "%" PRId64 " were not found; see `clinicwire rejected list`",
                missing);
}

/* The Act is idle if none of its subjects is there. */
static bool count_named(Act *act, guint *count, GError **error)
{
    g_autoptr(GPtrArray) found = rejected_read(act->store, act->subjects, error);
    *count = found != NULL ? found->len : 0;
    act->is_idle = *count == 0;
    return found != NULL && (*count > 0 || check_found(act, act->subjects->len, error));
}

static bool preview_replay(Act *act, GError **error)
{
    const RejectedFilter all = {.tenant_id = act->tenant_id};
    GPtrArray *ids = act->subject != NULL ? g_ptr_array_ref(act->subjects)
                                          : rejected_ids(act->store, all, error);
    guint count = ids != NULL ? ids->len : 0;
    if (act_plan(act, ids, (GDestroyNotify)g_ptr_array_unref) == NULL ||
        (act->subject != NULL && !count_named(act, &count, error)))
        return false;
    json_put(act->answer, "accepted", as_int(0));
    json_put(act->answer, "refused", as_int(0));
    act_say(act, "Events to take in again: %u.", count);
    act->is_idle = count == 0;
    return true;
}

static bool audit_count(Act *act, GError **error G_GNUC_UNUSED)
{
    g_autofree char *count = g_strdup_printf("%u events", ((GPtrArray *)act->plan)->len);
    if (act->subject == NULL)
        act_audit(act, act->tenant_id, count);
    return true;
}

static bool replay_batch(Store *store, const Act *act G_GNUC_UNUSED, const GPtrArray *ids,
                         BatchCounts *counts, GError **error)
{
    Replayed replayed = {0};
    bool done = replay_rejected(store, ids, &replayed, error);
    *counts = (BatchCounts){replayed.found - replayed.refused, replayed.refused};
    return done;
}

static bool replay(Act *act, GError **error)
{
    const GPtrArray *ids = act->plan;
    BatchCounts total = {0};
    if (!act_in_batches(act, ids, REPLAY_BATCH, replay_batch, &total, error))
        return false;
    json_put(act->answer, "accepted", as_int(total.done));
    json_put(act->answer, "refused", as_int(total.refused));
    act_say(act, "%" PRId64 " accepted, %" PRId64 " refused again.", total.done, total.refused);
    return check_found(act, ids->len - total.done - total.refused, error);
}

static bool preview_discard(Act *act, GError **error)
{
    guint count = 0;
    if (!count_named(act, &count, error))
        return false;
    json_put(act->answer, "discarded", as_int(0));
    act_say(act, "Events to discard: %u.", count);
    act_ask(act, "They cannot be replayed afterwards. Discard them?");
    return true;
}

static bool discard(Act *act, GError **error)
{
    int64_t *discarded = act_plan(act, g_new0(int64_t, 1), g_free);
    if (!rejected_remove(act->store, act->subjects, error))
        return false;
    *discarded = sql_matched(act->store->sql);
    act->is_idle = *discarded == 0;
    return true;
}

static bool say_discarded(Act *act, GError **error)
{
    int64_t discarded = *(int64_t *)act->plan;
    json_put(act->answer, "discarded", as_int(discarded));
    act_say(act, "%" PRId64 " discarded.", discarded);
    return check_found(act, act->subjects->len - discarded, error);
}

const Action REJECTED_ACTIONS[] = {
    {"rejected replay", ROLE_OPERATOR, SCOPE_ANY, .route = "rejected/replay",
     .summary = "Take refused events in again, once the cause is put right.",
     .example = "rejected replay --tenant hospital-nairobi",
     PARAMETERS({"ids", "[ID...]", SUBJECT, "The events"}, TENANT("Only this tenant's"),
                {"all", NULL, COMMAND_ONLY, "All of them, as with no ID"}),
     .preview = preview_replay, .run = audit_count, .finish = replay},
    {"rejected discard", ROLE_OPERATOR, SCOPE_ANY, .route = "rejected/discard",
     .summary = "Drop refused events for good, such as those that the site has since corrected.",
     .example = "rejected discard 3fa85f6457174562",
     PARAMETERS({"ids", "ID...", SUBJECT, "The events"}), .preview = preview_discard,
     .run = discard, .finish = say_discarded},
    {0},
};
