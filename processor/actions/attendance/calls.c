/* A person has rung a patient about a visit. */
#include "processor/actions/action.h"

#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"

static bool read_call(const Act *act, const Appointment *visit, PhoneCall *call, GError **error)
{
    const char *on = act_text(act, "on");
    const char *note = act_text(act, "note");
    if (visit->retention_stage != RETAIN_ALL || visit->forgotten)
        return fail(error, ERROR_INVALID,
                    "that patient's details are erased, so no call can be kept");
    if (on != NULL && !calendar_parse_date(on, &call->day, error))
        return fail_within(error, "on: ");
    g_autofree char *one_line = note != NULL ? text_printable(note) : NULL;
    call->note = note != NULL ? text_trimmed(one_line) : NULL;
    call->start = appointment_start(visit);
    call->phone = g_strdup(text_or_null(visit->contact.phone.text));
    return call_outcome_parse(act_text(act, "outcome"), &call->outcome, error) &&
           phone_call_check(call, calendar_wall_midnight(visit->tenant->zone, call->at), error);
}

/*
 * A patient is sought once, for all that they have missed, and a death or a wrong number holds for
 * coming visits too. The note stays behind, since others may see those visits and not this one.
 */
static void pass_on(const PhoneCall *call, Appointment *other)
{
    Instant start = appointment_start(other);
    const PhoneCall *last = calls_last(other->calls);
    bool bears_on_texts =
        phone_call_traits(call->outcome)->bars_texts != REASON_NONE ||
        (last != NULL && phone_call_traits(last->outcome)->bars_texts != REASON_NONE);
    bool is_past = start <= call->at;
    PhoneCall copy = *call;
    copy.start = is_past ? start : NEVER;
    copy.by = NULL;
    copy.note = NULL;
    if (is_past || bears_on_texts)
        calls_add(other->calls, &copy);
}

static void plan_again(Appointment *visit)
{
    visit->changed = true;
    plan_messages(visit, (Occasion){.now = instant_now(), .after_change = true});
}

static void say_recorded(Act *act, const Appointment *visit)
{
    Instant until = follow_up_hidden_until(visit);
    json_put(act->answer, "settled", as_bool(until == INSTANT_MAX));
    json_put(act->answer, "hiddenUntil", as_time(until != INSTANT_MAX ? until : NEVER));
    if (until == INSTANT_MAX)
        act_say(act, "Recorded. The patient is off the overdue list. If that was a slip, record "
                     "the right outcome.");
    else if (until > instant_now())
        act_say(act, "Recorded. The patient is off the overdue list until %s.",
                zone_format(visit->tenant->zone, until).text);
    else
        act_say(act, "Recorded.");
}

static bool record(Act *act, GError **error)
{
    Appointment *named = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &named, error);
    g_autoptr(PhoneCall) call = g_new0(PhoneCall, 1);
    *call = (PhoneCall){.at = instant_now(), .by = audit_actor(act->store)};
    if (visits == NULL || !read_call(act, named, call, error))
        return false;
    act->is_idle = !calls_add(named->calls, call);
    say_recorded(act, named);
    const GPtrArray *all = appointments_all(visits);
    for (guint i = 0; !act->is_idle && i < all->len; i++) {
        if (all->pdata[i] != named)
            pass_on(call, all->pdata[i]);
        plan_again(all->pdata[i]);
    }
    return act->is_idle || appointments_save(visits, error);
}

static bool undo(Act *act, GError **error)
{
    Appointment *named = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(act->store, act_visit(act), &named, error);
    if (visits == NULL)
        return false;
    const PhoneCall *last = calls_last(named->calls);
    g_autofree char *actor = audit_actor(act->store);
    if (last == NULL || !text_equal(last->by, actor))
        return fail(error, ERROR_INVALID,
                    "the last call is not yours; record another, which overrules it");
    Instant at = last->at;
    const GPtrArray *all = appointments_all(visits);
    for (guint i = 0; i < all->len; i++) {
        Appointment *visit = all->pdata[i];
        const PhoneCall *copy = calls_last(visit->calls);
        if (copy != NULL && copy->at == at)
            g_ptr_array_remove_index(visit->calls, visit->calls->len - 1);
        plan_again(visit);
    }
    return appointments_save(visits, error);
}

const Action CALL_ACTIONS[] = {
    {"call", ROLE_DESK, SCOPE_ONE, .route = "calls",
     .summary = "Record what came of ringing a patient. The newest call overrules the others.\n"
                "Outcomes: will_come, no_answer, call_later, wrong_number, already_came,\n"
                "transferred, declined, died and told.",
     .example = "call 6f1d2c3a --tenant hospital-nairobi --outcome will_come --on 2027-03-15",
     PARAMETERS(VISIT, TENANT("The clinic"),
                {"outcome", "OUTCOME", NEEDED, "What the patient said"},
                {"on", "DATE", OPTIONAL, "When they will come, or when to call again"},
                {"note", "TEXT", OPTIONAL, "For colleagues"}),
     .run = record},
    {"call undone", ROLE_DESK, SCOPE_ONE, .route = "calls/undo",
     .summary = "Take back the visit's last call, if it is one's own.", PARAMETERS(VISIT),
     .run = undo},
    {0},
};
