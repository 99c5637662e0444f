#include "processor/rules/hold/hold.h"

#include "common/base/text.h"

/* clang-format off */
static const struct {
    Reason reason;
    const char *way_out;
} CAUSES[HOLD_CAUSE_COUNT] = {
    [HOLD_RESTORE] = {REASON_RESTORE, "run `clinicwire restored`"},
    [HOLD_CLOCK] = {REASON_CLOCK,
        "put the clock right; if it is right, wait for a site to confirm it, or release this"},
    [HOLD_TWO_AGENTS] = {REASON_TWO_AGENTS,
        "stop the agent on the copy, or lock it out with `clinicwire tenant rotate`, giving the "
        "new file to the real site alone; the centre then follows the agent that is left"},
    [HOLD_MASS_CHANGE] = {REASON_MASS_CHANGE,
        "ask the site; undoing the change lifts this, and if it was meant, release this"},
    [HOLD_SITE_CATCHING_UP] = {REASON_SITE_CATCHING_UP,
        "it lifts once the site's backlog has arrived"},
    [HOLD_UNREAD_EVENTS] = {REASON_UNREAD_EVENTS,
        "it lifts once `inbound` has caught up; check that it runs, and the external broker"},
};
/* clang-format on */

Reason hold_reason(HoldCause cause)
{
    return CAUSES[cause].reason;
}

const char *hold_cause_name(HoldCause cause)
{
    return reason_name(hold_reason(cause));
}

int hold_cause_from_name(const char *name)
{
    for (int cause = 0; cause < HOLD_CAUSE_COUNT; cause++)
        if (text_equal(hold_cause_name((HoldCause)cause), name))
            return cause;
    return -1;
}

const char *hold_way_out(HoldCause cause)
{
    return CAUSES[cause].way_out;
}

bool hold_is_of_centre(const Hold *hold)
{
    return text_equal(hold->tenant_id, HOLD_OF_CENTRE);
}

bool hold_concerns(const Hold *hold, const char *tenant_id, int shard)
{
    return hold_is_of_centre(hold) ? !shard_set_has(hold->exempt_shards, shard)
                                   : text_equal(hold->tenant_id, tenant_id);
}

const Hold *hold_find(const GArray *holds, const char *tenant_id, HoldCause cause)
{
    for (guint i = 0; i < holds->len; i++) {
        const Hold *hold = &g_array_index(holds, Hold, i);
        if (hold->cause == cause && text_equal(hold->tenant_id, tenant_id))
            return hold;
    }
    return NULL;
}
