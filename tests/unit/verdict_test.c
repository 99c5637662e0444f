/* What makes up for a miss, what explains one, and how long a missing patient is kept. */
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/missing.h"
#include "processor/rules/attendance/other_visits.h"
#include "processor/rules/attendance/turnout.h"
#include "processor/rules/plan/plan.h"
#include "tests/unit/table.h"

#define START "2027-03-10T09:00"
#define LONG_AGO "2027-03-01T12:00"
#define LATER "2027-03-20T10:00"
#define LADDER "remind=1d follow_up=1d,7d"
#define ART "'serviceName': 'ART'"

static Instant local(const Appointment *visit, const char *when)
{
    return zone_from_wall(visit->tenant->zone, at(when));
}

static void hear(Appointment *visit, const char *when, const char *start, const char *more)
{
    Instant now = local(visit, when);
    g_autofree char *members =
        g_strdup_printf("'schemaVersion': 1, 'patientUuid': 'p', 'phoneNumber': '+254700000001', "
                        "'visitsWatched': true, 'startDateTime': '%s', %s",
                        start, more);
    g_autoptr(Event) event = event_with(EVENT_UPDATED, now, members);
    Before before = plan_before_event(visit);
    appointment_apply(visit, event, now, now);
    plan_news(visit, event, before, now);
    plan_messages(visit, (Occasion){.now = now, .after_change = true});
}

static Appointment *booked(const Tenant *tenant, const char *when, const char *start,
                           const char *more)
{
    Appointment *visit = appointment_new(tenant, start);
    hear(visit, when, start, more);
    return visit;
}

/* With the site read up to then. `other` may be NULL. */
static const char *judge(Appointment *visit, Appointment *other, const char *when)
{
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, visit);
    if (other != NULL)
        g_ptr_array_add(both, other);
    visit->evidence = (Evidence){.read_at = local(visit, when)};
    other_visits_weigh(both, local(visit, when));
    send_what_is_due(visit, when);
    return attendance_name(visit->verdict.attendance);
}

static void only_a_booking_made_for_the_miss_is_a_rebooking(void **state)
{
    static const struct Case {
        const char *name;
        const char *own_heard;
        const char *heard;
        const char *facts;
        const char *expected;
        const char *moved_at;
    } CASES[] = {
        {"a series", LONG_AGO, LONG_AGO, ART, .expected = "missed"},
        {"booked the day before", LONG_AGO, "2027-03-09T23:00", ART, .expected = "missed"},
        {"booked that morning", LONG_AGO, "2027-03-10T07:00", ART, .expected = "rebooked"},
        {"booked since", LONG_AGO, "2027-03-12T10:00", ART, .expected = "rebooked"},
        {"a series that was heard of late", LONG_AGO, "2027-03-12T10:00",
         ART ", 'bookedOn': '2027-03-01'", .expected = "missed"},
        {"a rebooking in a resync", LONG_AGO, "2027-03-12T10:00",
         ART ", 'catchUp': true, 'bookedOn': '2027-03-11'", .expected = "rebooked"},
        {"an older agent's resync", LONG_AGO, "2027-03-12T10:00", ART ", 'catchUp': true",
         .expected = "missed"},
        {"moved since", LONG_AGO, LONG_AGO, ART ", 'bookedOn': '2027-03-01'", "rebooked",
         "2027-03-11T10:00"},
        {"moved before", LONG_AGO, LONG_AGO, ART, "missed", "2027-03-08T10:00"},
        {"a series booked on the day", "2027-03-10T08:00", "2027-03-10T08:01", ART,
         .expected = "missed"},
        {"that series typed in at noon", "2027-03-10T12:00", "2027-03-10T12:05", ART,
         .expected = "missed"},
        {"booked, missed and rebooked in a day", "2027-03-10T08:00", "2027-03-10T15:00", ART,
         .expected = "rebooked"},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) own = booked(tenant, c->own_heard, START, ART);
        g_autoptr(Appointment) next = booked(tenant, c->heard, "2027-04-10T09:00", c->facts);
        if (c->moved_at != NULL)
            hear(next, c->moved_at, "2027-03-25T09:00", c->facts);
        expect_text(c->name, judge(own, next, LATER), c->expected);
    }
}

static void a_step_waits_for_the_next_of_a_series_which_ends_the_ladder(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) own = booked(tenant, LONG_AGO, START, ART);
    g_autoptr(Appointment) next = booked(tenant, LONG_AGO, "2027-03-17T09:00", ART);
    judge(own, next, "2027-03-12T10:00");
    expect_messages(own, "started, missed:sent, missed:03-19 07:00");
    assert_int_equal(own->evidence.next_day, at("2027-03-17T00:00"));
    hear(next, "2027-03-18T16:00", "2027-03-17T09:00", ART ", 'status': 'Completed'");
    assert_string_equal(judge(own, next, "2027-03-18T16:00"), "came_late");
    expect_messages(own, "started, missed:sent, missed:came");
}

static void a_programme_says_which_encounters_count(void **state)
{
    static const struct Case {
        const char *name;
        const char *came_for;
        const char *other;
        const char *expected;
    } CASES[] = {
        {"other care", "'none HIV Consultation', '2027-03-12 Diabetes'", ART, "missed"},
        {"the first of its own", "'2027-03-14 hiv consultation', '2027-03-10 Refill'", ART, "came"},
        {"one of its own", "'none HIV Consultation', '2027-03-14 Refill'", ART, "came_late"},
        {"the site has none of them", "'none Diabetes'", ART, "came"},
        {"an arrival for other care", "'none Refill'",
         "'serviceName': 'Diabetes', 'status': 'Completed'", "missed"},
        {"an arrival for its own", "'none Refill'", ART ", 'status': 'Completed'", "came_late"},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Programme) hiv = programme_new("hiv");
    assert_true(settings_set(hiv->settings, "encounters", "HIV Consultation, Refill", NULL));
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autofree char *facts =
            g_strdup_printf(ART ", 'cameOn': '2027-03-10', 'cameFor': [%s]", c->came_for);
        g_autoptr(Appointment) own = booked(tenant, LONG_AGO, START, facts);
        g_autoptr(Appointment) other = booked(tenant, LONG_AGO, "2027-03-12T09:00", c->other);
        own->placement.programme = hiv;
        expect_text(c->name, judge(own, other, LATER), c->expected);
    }
}

static void the_records_explain_an_absence(void **state)
{
    static const struct Case {
        const char *facts;
        const char *now;
        const char *expected;
        bool is_texted;
    } CASES[] = {
        {"'patientState': 'deceased'", "2027-03-09T10:00", "pending", false},
        {"'patientState': 'deceased', 'exitedOn': '2027-03-05'", LATER, "died", false},
        {"'patientState': 'deceased', 'cameOn': '2027-03-10'", LATER, "came", false},
        {"'exitedOn': '2027-03-05'", LATER, "transferred", false},
        {"'exitedOn': '2027-03-15', 'cameOn': '2027-03-12'", LATER, "came_late", false},
        {"'onWard': true", LATER, "came_elsewhere", false},
        {"'onWard': true, 'cameOn': '2027-03-10'", LATER, "came", false},
        {"'endDateTime': '2027-03-19T12:00'", LATER, "pending", false},
        {"'endDateTime': '2027-03-19T00:00'", LATER, "missed", true},
        {"'endDateTime': '2027-03-19T12:00', 'cameOn': '2027-03-19'", LATER, "came", false},
        {"'endDateTime': '2027-03-19T12:00', 'cameOn': '2027-03-20'", LATER, "came_late", false},
        {"'endDateTime': '2207-03-10T10:00'", LATER, "missed", true},
        {"'endDateTime': '2027-05-10T10:00'", "2027-05-20T10:00", "unknown", false},
        {"'timeInDoubt': true", LATER, "unknown", false},
        {"'timeInDoubt': true, 'status': 'Missed'", LATER, "unknown", false},
        {"'timeInDoubt': true, 'cameOn': '2027-03-10'", LATER, "came", false},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) visit = booked(tenant, LONG_AGO, START, c->facts);
        expect_text(c->facts, judge(visit, NULL, c->now), c->expected);
        expect_equal(c->facts, visit->messages->len > 1, c->is_texted);
        expect_equal(c->facts, missing_is_overdue(visit, local(visit, c->now)), c->is_texted);
        assert_true(appointment_last_needed(visit) < at("2028-01-01T00:00"));
    }
}

static void the_missed_status_sends_nothing_to_a_ward_or_a_running_booking(void **state)
{
    static const char *const CASES[][2] = {
        {"'status': 'Missed', 'onWard': true", "missed, missed:on_ward"},
        {"'status': 'Missed', 'endDateTime': '2027-03-19T12:00'", "missed, missed:still_running"},
        {"'status': 'Missed', 'timeInDoubt': true", "missed, missed:time_in_doubt"},
    };
    g_autoptr(Tenant) tenant = tenant_with("remind=1d follow_up_missed=yes");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Appointment) visit = booked(tenant, LONG_AGO, START, ART);
        hear(visit, "2027-03-10T17:00", START, CASES[i][0]);
        send_what_is_due(visit, "2027-03-10T17:30");
        expect_messages(visit, CASES[i][1]);
    }
}

static void a_call_about_a_newer_miss_leaves_already_came_standing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) visit = booked(tenant, LONG_AGO, START, ART);
    g_autoptr(Appointment) next = booked(tenant, LONG_AGO, "2027-03-17T09:00", ART);
    note_on(visit, "already_came", local(visit, "2027-03-13T10:00"));
    g_ptr_array_add(visit->notes,
                    note_ref(note_on(next, "no_answer", local(visit, "2027-03-19T10:00"))));
    assert_string_equal(judge(visit, next, LATER), "came_elsewhere");
    note_on(visit, "no_answer", local(visit, LATER));
    assert_string_equal(judge(visit, next, LATER), "missed");
}

static void a_walk_in_is_not_reminded(void **state)
{
    static const struct Case {
        const char *heard;
        const char *facts;
        const char *attendance;
        const char *messages;
    } CASES[] = {
        {"2027-03-10T08:35", "'appointmentKind': 'WalkIn'", "pending", "walk_in"},
        {"2027-03-10T08:35", "'appointmentKind': 'WalkIn', 'cameOn': '2027-03-10'", "came",
         "checked_in"},
        {"2027-03-10T08:35", "'cameOn': '2027-03-10'", "came", "checked_in"},
        {"2027-03-10T08:35", "'cameOn': '2027-03-10', 'bookedOn': '2027-03-01'", "pending", "sent"},
        {"2027-03-10T08:35", ART, "pending", "sent"},
        {LONG_AGO, "'appointmentKind': 'WalkIn'", "pending", "sent"},
    };
    g_autoptr(Tenant) tenant = tenant_with("remind=1d");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) visit = booked(tenant, c->heard, START, c->facts);
        expect_text(c->facts, judge(visit, NULL, "2027-03-10T08:36"), c->attendance);
        expect_messages(visit, c->messages);
        assert_false(reminder_status_of(visit, local(visit, "2027-03-10T08:36")).needs_call);
    }
}

static void a_replaced_return_date_tells_of_the_day_that_the_patient_came(void **state)
{
    static const char *const CASES[][2] = {
        {"2027-03-08", "missed"}, {"2027-03-10", "came"}, {"2027-03-12", "came_late"}};
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *facts = g_strdup_printf(
            "'appointmentKind': 'ReturnDate', 'status': 'Completed', 'cameOn': '%s'", CASES[i][0]);
        g_autoptr(Appointment) own = booked(tenant, LONG_AGO, START, ART);
        g_autoptr(Appointment) replaced = booked(tenant, LONG_AGO, "2027-03-18T00:00", facts);
        assert_string_equal(judge(replaced, NULL, "2027-03-13T10:00"), "came");
        expect_text(CASES[i][0], judge(own, replaced, LATER), CASES[i][1]);
    }
}

static void a_return_date_is_still_due_after_a_closure_or_a_2(void **state)
{
    static const char FACTS[] = "'appointmentKind': 'ReturnDate', 'allDay': true";
    g_autoptr(Tenant) closed = tenant_with(LADDER " pause_dates=2027-03-10");
    g_autoptr(Appointment) on_closed_day = booked(closed, LONG_AGO, "2027-03-10T00:00", FACTS);
    assert_string_equal(judge(on_closed_day, NULL, LATER), "missed");

    g_autoptr(Tenant) open = tenant_with(LADDER);
    g_autoptr(Appointment) declined = booked(open, LONG_AGO, "2027-03-10T00:00", FACTS);
    declined->cancel_start = appointment_start(declined);
    assert_string_equal(judge(declined, NULL, "2027-03-12T00:00"), "missed");
    expect_messages(declined, "cancel_requested, missed:03-12 10:00, missed:03-17 10:00");
}

static void closing_a_weekday_leaves_its_past_misses_alone(void **state)
{
    g_autoptr(Tenant) before = tenant_with(LADDER);
    g_autoptr(Tenant) after = tenant_with(LADDER " closed_weekdays=wed");
    g_autoptr(Appointment) past = booked(before, LONG_AGO, START, ART);
    g_autoptr(Appointment) coming = booked(after, LONG_AGO, START, ART);
    past->tenant = after;
    assert_string_equal(judge(past, NULL, LATER), "missed");
    assert_string_equal(judge(coming, NULL, LATER), "cancelled");
}

static void keep_missing_keeps_only_the_missing(void **state)
{
    static const struct Case {
        const char *settings;
        const char *facts;
        const char *call;
        const char *needed_until;
        bool is_taken_back;
    } CASES[] = {
        {"", ART, NULL, START, false},
        {"keep_missing=40d", ART, NULL, "2027-04-20T00:00", false},
        {"keep_missing=100d", ART, NULL, "2027-06-19T00:00", true},
        {"keep_missing=100d", ART, "no_answer", "2027-06-19T00:00", true},
        {"keep_missing=100d", ART, "declined", LATER, false},
        {"keep_missing=100d", ART, "died", LATER, false},
        {"keep_missing=100d", "'cameOn': '2027-03-19'", NULL, START, false},
        {"keep_missing=100d", "'exitedOn': '2027-03-19'", NULL, START, false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with(c->settings);
        g_autoptr(Appointment) visit = booked(tenant, LONG_AGO, START, c->facts);
        if (c->call != NULL)
            note_on(visit, c->call, local(visit, LATER));
        judge(visit, NULL, LATER);
        expect_equal(c->settings, appointment_last_needed(visit), local(visit, c->needed_until));
        appointment_erase(visit);
        hear(visit, "2027-05-01T10:00", START, c->facts);
        expect_equal(c->settings, visit->facts.phone != NULL, c->is_taken_back);
    }
}

static void a_few_deaths_are_withheld_like_any_small_cell(void **state)
{
    Turnout turnout = {0};
    for (Attendance each = ATTENDANCE_CAME; each < ATTENDANCE_COUNT; each++)
        turnout_add(&turnout, each, PROMPT_NONE, each == ATTENDANCE_DIED ? 2 : 30 - (int)each);
    turnout_withhold_small(&turnout);
    assert_int_equal(turnout.visits[ATTENDANCE_DIED], WITHHELD);
    assert_int_equal(turnout.visits[ATTENDANCE_TRANSFERRED], WITHHELD);
    assert_int_equal(turnout.visits[ATTENDANCE_CAME_ELSEWHERE], 22);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_booking_made_for_the_miss_is_a_rebooking),
        cmocka_unit_test(a_step_waits_for_the_next_of_a_series_which_ends_the_ladder),
        cmocka_unit_test(a_programme_says_which_encounters_count),
        cmocka_unit_test(the_records_explain_an_absence),
        cmocka_unit_test(the_missed_status_sends_nothing_to_a_ward_or_a_running_booking),
        cmocka_unit_test(a_call_about_a_newer_miss_leaves_already_came_standing),
        cmocka_unit_test(a_walk_in_is_not_reminded),
        cmocka_unit_test(a_replaced_return_date_tells_of_the_day_that_the_patient_came),
        cmocka_unit_test(a_return_date_is_still_due_after_a_closure_or_a_2),
        cmocka_unit_test(closing_a_weekday_leaves_its_past_misses_alone),
        cmocka_unit_test(keep_missing_keeps_only_the_missing),
        cmocka_unit_test(a_few_deaths_are_withheld_like_any_small_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
