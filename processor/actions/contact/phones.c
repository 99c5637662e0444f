/* How a patient is reached: "call, don't text", and numbers that many patients share. */
#include "processor/actions/action.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/contact/call_only.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/typed.h"

static bool set_call_only(Act *act, bool marked, GError **error)
{
    Store *store = act->store;
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(store, act_visit(act), &visit, error);
    if (visits == NULL)
        return false;
    if (!marked && visit->facts.call_only == ANSWER_YES)
        return fail(error, ERROR_INVALID, "that mark comes from OpenMRS; take it off there");
    const GPtrArray *all = appointments_all(visits);
    if (!call_only_set(store, visit, marked, error) || !call_only_mark(store, all, error))
        return false;
    for (guint i = 0; i < all->len; i++)
        plan_messages(all->pdata[i], (Occasion){.now = instant_now(), .after_change = true});
    return appointments_save(visits, error);
}

static bool mark(Act *act, GError **error)
{
    return set_call_only(act, true, error);
}

static bool unmark(Act *act, GError **error)
{
    return set_call_only(act, false, error);
}

static bool allow(Act *act, GError **error)
{
    bool allowed = !act_is(act, "undo");
    Phone phone;
    if (!typed_number(act->args, "phone", act_tenant(act, NULL), &phone, error))
        return false;
    act_audit(act, act->tenant_id, allowed ? NULL : "undone");
    act_say(act, "%s gets %s.", phone.text,
            allowed ? "the messages of all its patients" : "nothing while so many share it");
    return shared_phones_allow(act->store, act->tenant_id, phone.text, allowed, error) &&
           catalogue_want_replan(act->store, act->tenant_ids, error);
}

static bool replan(Act *act, GError **error)
{
    return act_replan(act, act->tenant_id, error);
}

const Action PHONE_ACTIONS[] = {
    {"call only", ROLE_DESK, SCOPE_ONE, .route = "call-only", .unless = "callOnly",
     .opposite = "call only undone", .summary = "Mark the visit's patient \"call, don't text\".",
     PARAMETERS(VISIT), .run = mark},
    {"call only undone", ROLE_DESK, SCOPE_ONE, .summary = "Take that mark off.", PARAMETERS(VISIT),
     .run = unmark},
    {"phones allow", ROLE_OPERATOR, SCOPE_ONE,
     .summary = "Let a shared number get its patients' messages, as a health worker's does.",
     .example = "phones allow --tenant hospital-nairobi --phone 0700000001",
     PARAMETERS(TENANT("The clinic"), {"phone", "NUMBER", NEEDED, "The number"},
                {"undo", NULL, OPTIONAL, "Take the allowance back"}),
     .run = allow, .finish = replan},
    {0},
};
