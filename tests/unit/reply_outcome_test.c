/* What becomes of a reply once its words are read: docs/replies.md. */
#include "processor/rules/replies/cancellation.h"
#include "processor/rules/replies/opt_out.h"
#include "processor/rules/replies/reply_action.h"
#include "tests/unit/table.h"

#define PHONE "+254700000001"
#define START (NOW + DAY)

typedef enum {
    SAME,
    MOVED,
    NEW_PHONE,
    ASKED_TO_CANCEL,
    CANCELLED,
    VOIDED,
    ARRIVED,
} Change;

static void hear(Appointment *appointment, Change change, Instant when)
{
    g_autofree char *members =
        g_strdup_printf("'startDateTime': '%s', 'phoneNumber': '%s', 'status': '%s'",
                        instant_format(change == MOVED ? START + DAY : START).text,
                        change == NEW_PHONE ? "+254700000002" : PHONE,
                        change == ARRIVED ? "CheckedIn" : "Scheduled");
    EventType type = change == CANCELLED ? EVENT_CANCELLED : EVENT_UPDATED;
    g_autoptr(Event) event = event_with(change == VOIDED ? EVENT_VOIDED : type, when, members);
    appointment_apply(appointment, event, when, when);
}

static Appointment *reminded_and_then(const Tenant *tenant, const char *uuid, Change change)
{
    Appointment *appointment = appointment_new(tenant, uuid);
    hear(appointment, SAME, NOW - DAY);
    Message *message = g_new(Message, 1);
    *message = (Message){.state = STATE_SENT,
                         .start = START,
                         .wall = zone_to_wall(tenant->zone, START),
                         .attempted_at = NOW - HOUR};
    g_ptr_array_add(appointment->messages, message);
    hear(appointment, change, NOW - MINUTE);
    appointment->cancel_start = change == ASKED_TO_CANCEL ? START : NEVER;
    return appointment;
}

static void stop_and_start_come_before_all_else(void **state)
{
    static const struct Case {
        const char *name;
        CallbackKind kind;
        Intent intent;
        bool was_reminded;
        ReplyAction action;
    } CASES[] = {
        {"STOP", CALLBACK_REPLY, INTENT_STOP, true, ACTION_STOP},
        {"STOP before any reminder", CALLBACK_REPLY, INTENT_STOP, false, ACTION_STOP},
        {"the provider's opt-out", CALLBACK_OPT_OUT, INTENT_UNCLEAR, true, ACTION_STOP},
        {"CANCEL taken as STOP", CALLBACK_OPT_OUT, INTENT_CANCEL, true, ACTION_STOP},
        {"START", CALLBACK_REPLY, INTENT_START, false, ACTION_START},
        {"the provider's opt-in", CALLBACK_OPT_IN, INTENT_CONFIRM, true, ACTION_START},
        {"ACK from a patient", CALLBACK_REPLY, INTENT_ACKNOWLEDGE, true, ACTION_ACKNOWLEDGE},
        {"1 from staff", CALLBACK_REPLY, INTENT_CONFIRM, false, ACTION_ACKNOWLEDGE},
        {"1 from a patient", CALLBACK_REPLY, INTENT_CONFIRM, true, ACTION_ANSWER},
        {"2 from staff", CALLBACK_REPLY, INTENT_CANCEL, false, ACTION_ANSWER},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        expect_equal(c->name, reply_action(c->kind, c->intent, c->was_reminded), c->action);
    }
    assert_int_equal(reply_outcome_of_stop(INTENT_STOP), REPLY_OPTED_OUT);
    assert_int_equal(reply_outcome_of_stop(INTENT_CANCEL), REPLY_OPTED_OUT_BY_CANCEL);
    assert_false(reply_needs_staff(reply_outcome_without_phone(INTENT_UNCLEAR)));
}

static void an_answer_holds_only_for_what_the_patient_was_told(void **state)
{
    static const struct Case {
        const char *name;
        Change change;
        Instant now;
        const char *after_1;
        const char *after_2;
    } CASES[] = {
        {"as it was", SAME, NOW, "confirmed", "cancelling"},
        {"moved", MOVED, NOW, "changed", "changed"},
        {"another phone", NEW_PHONE, NOW, "changed", "changed"},
        {"about to be cancelled", ASKED_TO_CANCEL, NOW, "changed_mind", "repeated"},
        {"cancelled", CANCELLED, NOW, "changed_mind", "repeated"},
        {"checked in", ARRIVED, NOW, "confirmed", "begun"},
        {"at the start", SAME, START, "confirmed", "begun"},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = reminded_and_then(tenant, "a", c->change);
        g_autoptr(GPtrArray) reminded = g_ptr_array_new();
        g_ptr_array_add(reminded, appointment);
        Appointment *about = NULL;
        ReplyOutcome one =
            reply_decide((Meaning){.intent = INTENT_CONFIRM}, reminded, PHONE, c->now, &about);
        ReplyOutcome two =
            reply_decide((Meaning){.intent = INTENT_CANCEL}, reminded, PHONE, c->now, &about);
        expect_text(c->name, reply_outcome_name(one), c->after_1);
        expect_text(c->name, reply_outcome_name(two), c->after_2);
    }
}

static void only_the_code_picks_among_several(void **state)
{
    /* Appointments are numbered from 1, and the second is cancelled. 0 is none. */
    static const struct Case {
        const char *name;
        guint reminded;
        Intent intent;
        int code;
        int about;
        const char *outcome;
    } CASES[] = {
        {"never reminded", 0, INTENT_CANCEL, 0, 0, "no_appointment"},
        {"not understood", 2, INTENT_UNCLEAR, 0, 0, "unclear"},
        {"another's code", 1, INTENT_CANCEL, 2, 0, "unknown_code"},
        {"a second 2 does not go on to the next", 2, INTENT_CANCEL, 0, 0, "ambiguous"},
        {"the first's code", 2, INTENT_CANCEL, 1, 1, "cancelling"},
        {"the second's code", 2, INTENT_CANCEL, 2, 2, "repeated"},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) first = reminded_and_then(tenant, "a", SAME);
    g_autoptr(Appointment) second = reminded_and_then(tenant, "b", CANCELLED);
    Appointment *const all[] = {NULL, first, second};
    const ReplyCode codes[] = {{""}, reply_code_of(&first->id), reply_code_of(&second->id)};
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GPtrArray) reminded = g_ptr_array_new();
        g_ptr_array_add(reminded, first);
        g_ptr_array_add(reminded, second);
        g_ptr_array_set_size(reminded, (int)c->reminded);
        Appointment *about = NULL;
        ReplyOutcome outcome =
            reply_decide((Meaning){c->intent, codes[c->code]}, reminded, PHONE, NOW, &about);
        expect_text(c->name, reply_outcome_name(outcome), c->outcome);
        expect_equal(c->name, about == all[c->about], true);
    }
}

static void staff_see_what_needs_a_person(void **state)
{
    static const struct Case {
        const char *name;
        bool needs_staff;
        bool gets_help;
    } CASES[] = {
        {"confirmed", false, false},
        {"cancelling", false, false},
        {"cancelled", false, false},
        {"repeated", false, false},
        {"opted_out", false, false},
        {"opted_in", false, false},
        {"acknowledged", false, false},
        {"not_a_phone", false, false},
        {"overtaken", false, false},
        {"doubtful_time", true, false},
        {"stopped_by_desk", true, false},
        {"wrong_by_desk", true, false},
        {"unclear", true, true},
        {"ambiguous", true, true},
        {"unknown_code", true, true},
        {"no_appointment", true, false},
        {"changed", true, false},
        {"changed_mind", true, false},
        {"several_that_day", true, false},
        {"opted_out_by_cancel", true, false},
        {"still_opted_out", true, false},
        {"unmatched_ack", true, false},
        {"no_write_back", true, false},
        {"needs_new_date", true, false},
        {"refused", true, false},
        {"moved", true, false},
        {"begun", true, false},
    };
    assert_int_equal(G_N_ELEMENTS(CASES), REPLY_OUTCOME_COUNT);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        ReplyOutcome outcome = reply_outcome_from_name(c->name);
        expect_text(c->name, reply_outcome_name(outcome), c->name);
        expect_equal(c->name, reply_needs_staff(outcome), c->needs_staff);
        expect_equal(c->name, reply_deserves_help(outcome), c->gets_help);
    }
}

static void a_cancellation_is_followed_until_it_is_settled(void **state)
{
    static const struct Case {
        const char *name;
        Change change;
        ReplyOutcome before;
        ReplyOutcome after;
        bool write_back;
        bool settled;
    } CASES[] = {
        {"the site is asked", SAME, REPLY_CANCELLING, REPLY_CANCELLING, true, false},
        {"no write-back", SAME, REPLY_CANCELLING, REPLY_NO_WRITE_BACK, false, false},
        {"a refusal stands", SAME, REPLY_REFUSED, REPLY_REFUSED, true, false},
        {"OpenMRS cancelled", CANCELLED, REPLY_CANCELLING, REPLY_CANCELLED, true, true},
        {"staff cancelled", CANCELLED, REPLY_NO_WRITE_BACK, REPLY_CANCELLED, false, true},
        {"moved meanwhile", MOVED, REPLY_CANCELLING, REPLY_MOVED, true, true},
        {"replaced by an edit", VOIDED, REPLY_CANCELLING, REPLY_MOVED, true, false},
        {"came after all", ARRIVED, REPLY_CANCELLING, REPLY_BEGUN, true, false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = reminded_and_then(tenant, "a", c->change);
        appointment->cancel_start = START;
        Cancellation request = {.start = START, .outcome = c->before};
        const Site site = {.last.write_back = c->write_back};
        bool asks = cancellation_follow(&request, appointment, &site, MINUTE, NOW);
        expect_equal(c->name, request.outcome, c->after);
        expect_equal(c->name, asks, c->after == REPLY_CANCELLING);
        expect_equal(c->name, request.follow_at == NEVER, c->settled);
        expect_equal(c->name, appointment->cancel_start == NEVER, c->change == MOVED);
        /* The request waits out an outage in the site's queue, and is repeated only afterwards. */
        expect_equal(c->name, cancellation_follow(&request, appointment, &site, MINUTE, NOW + HOUR),
                     false);
        const Site back = {.last = site.last, .heard_at = NOW + HOUR};
        expect_equal(c->name, cancellation_follow(&request, appointment, &back, MINUTE, NOW + HOUR),
                     asks);
    }
}

static void a_tenant_lifts_only_its_own_opt_outs(void **state)
{
    /* The tenant and its sender are both called "clinic". */
    static const struct Case {
        const char *name;
        OptOutScope scope;
        int users;
        PatientOf whose;
        bool covers;
        Lifting lifting;
    } CASES[] = {
        {"its staff's entry", {"clinic", OPT_OUT_ANY}, 0, PATIENT_OF_NONE, true, LIFT_ALLOWED},
        {"other staff's", {"other", OPT_OUT_ANY}, 0, PATIENT_OF_OWN, false, LIFT_UNSEEN},
        {"the operator's", {OPT_OUT_ANY, OPT_OUT_ANY}, 0, PATIENT_OF_OWN, true, LIFT_REFUSED},
        {"its own sender", {OPT_OUT_ANY, "clinic"}, 1, PATIENT_OF_OWN, true, LIFT_ALLOWED},
        {"a shared sender", {OPT_OUT_ANY, "clinic"}, 2, PATIENT_OF_OWN, true, LIFT_REFUSED},
        {"another's patient", {OPT_OUT_ANY, "clinic"}, 2, PATIENT_OF_ANOTHER, true, LIFT_UNSEEN},
        {"nobody's patient", {OPT_OUT_ANY, "clinic"}, 2, PATIENT_OF_NONE, true, LIFT_UNSEEN},
        {"another sender", {OPT_OUT_ANY, "other"}, 0, PATIENT_OF_OWN, false, LIFT_UNSEEN},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Tenant) other = tenant_new("other");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GPtrArray) users = g_ptr_array_new();
        g_ptr_array_add(users, tenant);
        g_ptr_array_add(users, other);
        g_ptr_array_set_size(users, c->users);
        expect_equal(c->name, opt_out_covers(c->scope, tenant), c->covers);
        expect_equal(c->name, opt_out_lifting(c->scope, users, tenant, c->whose), c->lifting);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stop_and_start_come_before_all_else),
        cmocka_unit_test(an_answer_holds_only_for_what_the_patient_was_told),
        cmocka_unit_test(only_the_code_picks_among_several),
        cmocka_unit_test(staff_see_what_needs_a_person),
        cmocka_unit_test(a_cancellation_is_followed_until_it_is_settled),
        cmocka_unit_test(a_tenant_lifts_only_its_own_opt_outs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
