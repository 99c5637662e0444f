/* Events that were refused are taken in again, or given up. */
#include "processor/actions/action.h"

#include "common/cli/listing.h"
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

static bool preview_replay(Act *act, GError **error)
{
    const RejectedFilter all = {.tenant_id = act->tenant_id};
    GPtrArray *ids = act->subject != NULL ? g_ptr_array_ref(act->subjects)
                                          : rejected_ids(act->store, all, error);
    if (act_plan(act, ids, (GDestroyNotify)g_ptr_array_unref) == NULL)
        return false;
    json_put(act->answer, "accepted", as_int(0));
    json_put(act->answer, "refused", as_int(0));
    act_say(act, "Events to take in again: %u.", ids->len);
    act->is_idle = ids->len == 0;
    return true;
}

static bool replay(Act *act, GError **error)
{
    const GPtrArray *ids = act->plan;
    Replayed total = {0};
    for (guint start = 0; start < ids->len; start += REPLAY_BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, REPLAY_BATCH);
        Replayed replayed = {0};
        progress_show("Events", start, ids->len);
        if (!STORE_TRANSACT(act->store, error, replay_rejected, slice, &replayed))
            return false;
        total = (Replayed){total.found + replayed.found, total.refused + replayed.refused};
    }
    progress_end();
    json_put(act->answer, "accepted", as_int(total.found - total.refused));
    json_put(act->answer, "refused", as_int(total.refused));
    act_say(act, "%" PRId64 " accepted, %" PRId64 " refused again.", total.found - total.refused,
            total.refused);
    return check_found(act, ids->len - total.found, error);
}

static bool preview_discard(Act *act, GError **error)
{
    g_autoptr(GPtrArray) found = rejected_read(act->store, act->subjects, error);
    if (found == NULL)
        return false;
    json_put(act->answer, "discarded", as_int(0));
    act_say(act, "Events to discard: %u.", found->len);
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
     .preview = preview_replay, .finish = replay},
    {"rejected discard", ROLE_OPERATOR, SCOPE_ANY, .route = "rejected/discard",
     .summary = "Drop refused events for good, such as those that the site has since corrected.",
     .example = "rejected discard 3fa85f6457174562",
     PARAMETERS({"ids", "ID...", SUBJECT, "The events"}), .preview = preview_discard,
     .run = discard, .finish = say_discarded},
    {0},
};
