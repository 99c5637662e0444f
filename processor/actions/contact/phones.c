/* How a patient is reached: "call, don't text", and numbers that several patients share. */
#include "processor/actions/action.h"
#include "processor/actions/contact/hidden_sharers.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/patient/take_note.h"
#include "processor/views/patient/number_sharers.h"
#include "processor/views/tenant/typed.h"

static bool set_call_only(Act *act, bool marked, GError **error)
{
    const NoteKind *mark = note_kind_named("call_only");
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &visit, error);
    if (visits == NULL)
        return false;
    if (!marked && visit->facts.call_only == ANSWER_YES)
        return fail(error, ERROR_INVALID, "that mark comes from OpenMRS; take it off there");
    g_autoptr(Note) note =
        take_note_begin(act->store, visit, marked ? mark : note_kind_named("correction"));
    note->corrects = marked ? NULL : mark;
    act->is_idle = noted_has_bar(visit, mark) == marked;
    return act->is_idle || take_note(act->store, visits, visit, note, error);
}

static bool mark(Act *act, GError **error)
{
    return set_call_only(act, true, error);
}

static bool unmark(Act *act, GError **error)
{
    return set_call_only(act, false, error);
}

static bool find_sharers(Store *store, Act *act, GError **error)
{
    Phone phone;
    if (!typed_number(act->args, "phone", act_tenant(act, NULL), &phone, error))
        return false;
    g_autoptr(NumberSharers) sharers =
        number_sharers_find(store, act->tenant_id, act->hidden, phone.text, error);
    if (sharers == NULL)
        return false;
    GPtrArray *uuids =
        act_plan(act, g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < sharers->patients->len; i++) {
        const Appointment *visit = sharers->patients->pdata[i];
        g_ptr_array_add(uuids, g_strdup(visit->uuid));
        act_covers(act, "%s", visit->uuid);
    }
    g_autofree char *names = number_sharers_list(sharers, json_put_rows(act->answer, "rows"));
    /* Somebody who is hidden may have the number, and the answer must be the same either way. */
    act->is_idle = uuids->len == 0 && act->hidden == NULL;
    if (uuids->len == 0)
        act_say(act, "No patient's texts go to %s.", phone.text);
    else
        act_say(act, "These patients' texts go to %s: %s.", phone.text, names);
    return true;
}

static bool preview_wrong(Act *act, GError **error)
{
    if (!STORE_READ(act->store, error, find_sharers, act))
        return false;
    act_ask(act, "Is the number wrong for all of them?");
    return true;
}

static bool note_wrong_on(Act *act, const char *uuid, const char *phone, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits =
        patient_visits_lock(act->store, (NamedVisit){act->tenant_id, uuid, NULL}, &visit, error);
    if (visits == NULL)
        return false;
    g_autoptr(Note) note = take_note_begin(act->store, visit, note_kind_named("wrong_number"));
    /* The visit's own number may have been corrected since it was found. */
    text_replace(&note->phone, phone);
    return take_note(act->store, visits, visit, note, error);
}

static bool note_wrong(Act *act, GError **error)
{
    const GPtrArray *uuids = act->plan;
    Phone phone;
    if (!typed_number(act->args, "phone", act_tenant(act, NULL), &phone, error))
        return false;
    for (guint i = 0; i < uuids->len; i++) {
        if (!note_wrong_on(act, uuids->pdata[i], phone.text, error))
            return false;
        act_audit(act, act->tenant_id, uuids->pdata[i]);
    }
    act_say(act, "Recorded. Their texts to that number are stopped.");
    return hidden_sharers_stop(act, phone.text, instant_now(), error);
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
    {"phones wrong", ROLE_DESK, SCOPE_ONE, .route = "phones/wrong",
     .summary = "Record that a number is wrong for every patient who has it.",
     .example = "phones wrong --tenant hospital-nairobi --phone 0700000001",
     PARAMETERS(TENANT("The clinic"), {"phone", "NUMBER", NEEDED, "The number"}),
     .preview = preview_wrong, .run = note_wrong},
    {"phones allow", ROLE_OPERATOR, SCOPE_ONE,
     .summary = "Let a shared number get its patients' messages, as a health worker's does.",
     .example = "phones allow --tenant hospital-nairobi --phone 0700000001",
     PARAMETERS(TENANT("The clinic"), {"phone", "NUMBER", NEEDED, "The number"},
                {"undo", NULL, OPTIONAL, "Take the allowance back"}),
     .run = allow, .finish = replan},
    {0},
};
