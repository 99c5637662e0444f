/* Who came, who is followed up and when, and what a call does. */
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/attendance/missing.h"
#include "processor/rules/attendance/other_visits.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/text/compose.h"
#include "tests/unit/table.h"

#define START "2027-03-10T09:00"
#define LADDER "remind=1d follow_up=1d,7d,28d"
#define WATCHED "'visitsWatched': true"

static Instant local(const Appointment *appointment, const char *when)
{
    return zone_from_wall(appointment->tenant->zone, at(when));
}

static void hear(Appointment *appointment, const char *when, const char *start, const char *more)
{
    Instant now = local(appointment, when);
    g_autofree char *members =
        g_strdup_printf("'schemaVersion': 1, 'patientUuid': 'p', 'phoneNumber': '+254700000001', "
                        "'startDateTime': '%s', %s",
                        start, more);
    g_autoptr(Event) event = event_with(EVENT_UPDATED, now, members);
    Before before = plan_before_event(appointment);
    appointment_apply(appointment, event, now, now);
    plan_news(appointment, event, before, now);
    plan_messages(appointment, (Occasion){.now = now, .after_change = true});
}

static Appointment *booked(const Tenant *tenant, const char *uuid, const char *start,
                           const char *more)
{
    Appointment *appointment = appointment_new(tenant, uuid);
    hear(appointment, "2027-03-01T12:00", start, more);
    return appointment;
}

static void read_site_and_send(Appointment *appointment, const char *when)
{
    appointment->evidence.read_at = local(appointment, when);
    send_what_is_due(appointment, when);
}

static void ring(Appointment *appointment, const char *when, const char *outcome, const char *day)
{
    note_on(appointment, outcome, local(appointment, when))->day = day != NULL ? at(day) : NEVER;
}

static void no_evidence_is_not_absence(void **state)
{
    static const struct Case {
        const char *name;
        const char *facts;
        const char *now;
        const char *read_at;
        const char *expected;
        bool is_rebooked;
        bool day_is_thin;
    } CASES[] = {
        {"within missed_after", WATCHED, "2027-03-11T23:59", "2027-03-11T23:59",
         .expected = "pending"},
        {"after it", WATCHED, "2027-03-12T00:00", "2027-03-12T00:00", .expected = "missed"},
        {"not read since", WATCHED, "2027-03-20T00:00", "2027-03-11T23:59", .expected = "unknown"},
        {"a plugin", "'status': 'Scheduled'", "2027-03-20T00:00", "2027-03-20T00:00",
         .expected = "unknown"},
        {"a plugin's Missed", "'status': 'Missed'", "2027-03-20T00:00", .expected = "missed"},
        {"a plugin's arrival", "'status': 'CheckedIn'", "2027-03-10T08:00", .expected = "came"},
        {"a visit outranks Missed", "'status': 'Missed', 'cameOn': '2027-03-10'",
         "2027-03-20T00:00", .expected = "came"},
        {"early", "'cameOn': '2027-03-08'", "2027-03-10T09:00", .expected = "came"},
        {"late", "'cameOn': '2027-03-11'", "2027-03-11T09:00", .expected = "came_late",
         .is_rebooked = true},
        {"rebooked", WATCHED, "2027-03-20T00:00", "2027-03-20T00:00", "rebooked",
         .is_rebooked = true},
        {"a thin day", WATCHED ", 'status': 'Missed'", "2027-03-20T00:00", "2027-03-20T00:00",
         "unknown", .day_is_thin = true},
        {"only requested", WATCHED ", 'status': 'Requested'", "2027-03-20T00:00",
         "2027-03-20T00:00", .expected = "unknown"},
        {"cancelled", "'status': 'Cancelled'", "2027-03-02T00:00", .expected = "cancelled"},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, "a", START, c->facts);
        appointment->evidence =
            (Evidence){.read_at = c->read_at != NULL ? local(appointment, c->read_at) : NEVER,
                       .is_rebooked = c->is_rebooked,
                       .day_is_thin = c->day_is_thin};
        expect_text(c->name,
                    attendance_name(attendance_of(appointment, local(appointment, c->now))),
                    c->expected);
    }
    assert_true(evidence_day_is_thin(11, 1));
    assert_false(evidence_day_is_thin(10, 1) || evidence_day_is_thin(9, 0));
}

static void a_closed_day_is_never_missed(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER " pause_dates=2027-03-10");
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    assert_true(settings_set(tenant->settings, "pause_dates", "", NULL));
    read_site_and_send(appointment, "2027-03-13T10:00");
    assert_int_equal(appointment->verdict.attendance, ATTENDANCE_CANCELLED);
    expect_messages(appointment, "paused");
}

static void an_early_visit_stops_no_reminder(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1h");
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, "'cameOn': '2027-03-08'");
    send_what_is_due(appointment, "2027-03-10T08:00");
    expect_messages(appointment, "sent");
}

static void steps_wait_for_the_verdict_and_for_paper(void **state)
{
    static const struct Case {
        const char *settings;
        Duration entry_delay;
        const char *now;
        const char *expected;
    } CASES[] = {
        {LADDER, 0, "2027-03-12T00:00",
         "started, missed:03-12 07:00, missed:03-17 09:00, missed:04-07 09:00"},
        {LADDER, 3 * DAY, "2027-03-12T00:00",
         "started, missed:03-14 07:00, missed:03-17 09:00, missed:04-07 09:00"},
        {LADDER, 9 * DAY, "2027-03-12T00:00",
         "started, missed:superseded, missed:03-20 07:00, missed:04-07 09:00"},
        {LADDER, 40 * DAY, "2027-03-12T00:00",
         "started, missed:not_watched, missed:not_watched, missed:not_watched"},
        {LADDER, 0, "2027-03-20T10:00",
         "started, missed:superseded, missed:sent, missed:04-07 09:00"},
        {LADDER " remind_at=10:00", 0, "2027-03-12T00:00",
         "started, missed:03-12 10:00, missed:03-17 10:00, missed:04-07 10:00"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with(c->settings);
        g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
        appointment->evidence.entry_delay = c->entry_delay;
        read_site_and_send(appointment, c->now);
        expect_messages(appointment, c->expected);
    }
}

static void a_step_waits_for_a_fresh_read_and_stops_at_a_visit(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    read_site_and_send(appointment, "2027-03-12T00:00");
    send_what_is_due(appointment, "2027-03-12T07:00");
    const Message *first = appointment->messages->pdata[1];
    assert_int_equal(first->waiting_for, REASON_SITE_NOT_READ);
    assert_int_equal(appointment->verdict.awaits_read, local(appointment, "2027-03-12T06:00"));
    read_site_and_send(appointment, "2027-03-12T07:01");
    assert_int_equal(appointment_last_needed(appointment), local(appointment, "2027-04-15T00:00"));

    hear(appointment, "2027-03-14T12:00", START, WATCHED ", 'cameOn': '2027-03-13'");
    expect_messages(appointment, "started, missed:sent, missed:came, missed:came");
    assert_int_equal(appointment->verdict.returned_after, PROMPT_TEXT);
    assert_int_equal(appointment_last_needed(appointment), local(appointment, "2027-03-14T12:00"));
    hear(appointment, "2027-03-14T13:00", START, WATCHED ", 'cameOn': '2027-03-11'");
    assert_int_equal(appointment->verdict.returned_after, PROMPT_NONE);
}

static void a_booking_typed_in_afterwards_waits_for_its_visit(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d follow_up=1d");
    g_autoptr(Appointment) appointment = appointment_new(tenant, "a");
    hear(appointment, "2027-03-15T10:00", START, WATCHED);
    appointment->evidence.read_at = local(appointment, "2027-03-15T09:59");
    assert_int_equal(attendance_of(appointment, local(appointment, "2027-03-15T10:00")),
                     ATTENDANCE_UNKNOWN);
    read_site_and_send(appointment, "2027-03-15T10:01");
    expect_messages(appointment, "started, missed:03-16 10:00");
}

static void a_silent_arm_hears_of_a_change_when_the_others_would(void **state)
{
    static const struct Case {
        const char *changed_at;
        const char *start;
        const char *status;
        const char *expected;
    } CASES[] = {
        {"2027-03-05T10:00", START, "'status': 'Cancelled'", "cancelled"},
        {"2027-03-09T10:00", START, "'status': 'Cancelled'", "silent_arm, cancelled:sent"},
        {"2027-03-09T10:00", "2027-03-10T08:00", "'status': 'Scheduled'",
         "silent_arm, changed:sent, silent_arm"},
    };
    g_autoptr(Tenant) tenant = tenant_with("remind=1d");
    tenant->rules.is_silent_arm = true;
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
        hear(appointment, c->changed_at, c->start, c->status);
        send_what_is_due(appointment, "2027-03-09T10:05");
        expect_messages(appointment, c->expected);
    }
}

static void new_steps_repeat_nothing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d follow_up=2d,7d");
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    read_site_and_send(appointment, "2027-03-12T09:00");
    assert_true(settings_set(tenant->settings, "follow_up", "3d,7d", NULL));
    read_site_and_send(appointment, "2027-03-13T09:00");
    expect_messages(appointment, "started, missed:sent, missed:03-17 09:00, missed:superseded");
}

static void only_what_falls_due_afterwards_has_a_ladder(void **state)
{
    static const struct Case {
        const char *name;
        const char *first; /* what was heard before it fell due */
        const char *then;
        const char *since;
        bool is_texted;
    } CASES[] = {
        {"a first sync", NULL, WATCHED ", 'catchUp': true", "2027-03-01T00:00", false},
        {"typed in later", NULL, WATCHED, "2027-03-01T00:00", true},
        {"turned on since", NULL, WATCHED, "2027-03-11T00:00", false},
        {"an agent's upgrade", "'status': 'Scheduled'", WATCHED ", 'catchUp': true",
         "2027-03-01T00:00", false},
        {"a resync of one that has a ladder", WATCHED, WATCHED ", 'catchUp': true",
         "2027-03-01T00:00", true},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment =
            c->first != NULL ? booked(tenant, "a", START, c->first) : appointment_new(tenant, "a");
        tenant->follow_up_since = at(c->since);
        hear(appointment, "2027-03-12T09:00", START, c->then);
        hear(appointment, "2027-03-12T09:30", START, WATCHED ", 'status': 'Missed'");
        read_site_and_send(appointment, "2027-03-12T10:00");
        expect_equal(c->name,
                     missing_is_overdue(appointment, local(appointment, "2027-03-12T10:00")), true);
        expect_equal(c->name, appointment->messages->len > 1, c->is_texted);
    }
}

static void the_missed_status_keeps_its_timing(void **state)
{
    static const struct Case {
        const char *settings;
        const char *facts;
        bool is_rebooked;
        const char *expected;
    } CASES[] = {
        {"", "'status': 'Missed'", false, "missed, missed:sent"},
        {"", "'status': 'Missed', 'cameOn': '2027-03-10'", false, "missed, missed:came"},
        {"", "'status': 'Missed', 'exitedOn': '2027-03-05'", false, "missed, missed:exited"},
        {"", "'status': 'Missed'", true, "missed, missed:rebooked"},
        {"follow_up=1d,7d", "'status': 'Missed'", false,
         "missed, missed:sent, missed:superseded, missed:03-17 09:00"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autofree char *settings =
            g_strconcat("remind=1d follow_up_missed=yes ", c->settings, NULL);
        g_autoptr(Tenant) tenant = tenant_with(settings);
        g_autoptr(Appointment) appointment = booked(tenant, "a", START, "'status': 'Scheduled'");
        appointment->evidence.is_rebooked = c->is_rebooked;
        hear(appointment, "2027-03-10T17:00", START, c->facts);
        send_what_is_due(appointment, "2027-03-10T17:01");
        send_what_is_due(appointment, "2027-03-12T10:00");
        expect_messages(appointment, c->expected);
    }
}

static void other_visits_tell_of_this_one(void **state)
{
    static const struct Case {
        const char *name;
        const char *start;
        const char *facts;
        const char *attendance;
        bool has_other_ladder;
    } CASES[] = {
        {"a booking since", "2027-04-01T09:00", "'serviceName': 'art ', 'bookedOn': '2027-03-11'",
         "rebooked", false},
        {"of another service", "2027-04-01T09:00",
         "'serviceName': 'Eyes', 'bookedOn': '2027-03-11'", "missed", false},
        {"a cancelled one", "2027-04-01T09:00",
         "'serviceName': 'ART', 'status': 'Cancelled', 'bookedOn': '2027-03-11'", "missed", false},
        {"an arrival that day", "2027-03-10T14:00", "'status': 'Arrived'", "came", false},
        {"an arrival since", "2027-03-12T14:00", "'status': 'Completed'", "came_late", false},
        {"an earlier miss", "2027-03-05T09:00", WATCHED, "missed", true},
        {"an earlier one that nobody knows of", "2027-03-05T09:00", "'status': 'Scheduled'",
         "missed", false},
        {"a later miss", "2027-03-10T14:00", WATCHED, "missed", false},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) own = booked(tenant, "a", START, WATCHED ", 'serviceName': 'ART'");
        g_autoptr(Appointment) other = booked(tenant, "b", c->start, c->facts);
        g_autoptr(GPtrArray) both = g_ptr_array_new();
        Instant now = local(own, "2027-03-13T10:00");
        own->evidence.read_at = now;
        other->evidence.read_at = now;
        g_ptr_array_add(both, own);
        g_ptr_array_add(both, other);
        other_visits_weigh(both, now);
        expect_text(c->name, attendance_name(attendance_of(own, now)), c->attendance);
        expect_equal(c->name, own->evidence.has_other_ladder, c->has_other_ladder);
    }
}

static void weigh_and_send(Appointment *one, Appointment *other, const char *when)
{
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, one);
    g_ptr_array_add(both, other);
    one->evidence = (Evidence){.read_at = local(one, when)};
    other->evidence = one->evidence;
    other_visits_weigh(both, local(one, when));
    send_what_is_due(one, when);
    send_what_is_due(other, when);
}

static void a_ladder_passes_to_the_next_visit_and_repeats_nothing(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d follow_up=1d,7d");
    g_autoptr(Appointment) first = booked(tenant, "a", START, WATCHED);
    g_autoptr(Appointment) second = booked(tenant, "b", "2027-03-10T14:00", WATCHED);
    weigh_and_send(first, second, "2027-03-12T10:00");
    expect_messages(first, "started, missed:sent, missed:03-17 09:00");
    expect_messages(second, "started, missed:one_ladder, missed:one_ladder");
    ring(first, "2027-03-12T11:00", "already_came", NULL);
    weigh_and_send(first, second, "2027-03-12T11:00");
    expect_messages(second, "started, missed:superseded, missed:03-17 14:00");
}

static void a_corrected_time_keeps_its_ladder(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    hear(appointment, "2027-03-11T10:00", "2027-03-10T10:00", WATCHED);
    assert_true(follow_up_has_ladder(appointment));
}

static void details_outlast_a_call_that_may_be_a_slip(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1d follow_up=34d");
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    read_site_and_send(appointment, "2027-03-12T10:00");
    ring(appointment, "2027-03-30T10:00", "died", NULL);
    read_site_and_send(appointment, "2027-03-30T10:00");
    read_site_and_send(appointment, "2027-03-31T10:00");
    assert_int_equal(appointment_last_needed(appointment), local(appointment, "2027-03-30T10:00"));
    assert_true(missing_is_overdue(appointment, local(appointment, "2027-03-31T10:00")));
    assert_int_equal(follow_up_hidden_until(appointment), INSTANT_MAX);
}

static void each_call_hides_for_its_own_time(void **state)
{
    static const struct Case {
        const char *outcome;
        const char *day;
        const char *until; /* NULL for good */
        const char *expected;
    } CASES[] = {
        {"will_come", "2027-03-18T00:00", "2027-03-20T00:00",
         "missed:settled_by_call, missed:04-07 09:00"},
        {"no_answer", NULL, "2027-03-14T00:00", "missed:03-17 09:00, missed:04-07 09:00"},
        {"call_later", NULL, "2027-03-20T00:00", "missed:03-17 09:00, missed:04-07 09:00"},
        {"wrong_number", NULL, NULL, "missed:wrong_number, missed:wrong_number"},
        {"transferred", NULL, NULL, "missed:settled_by_call, missed:settled_by_call"},
    };
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
        read_site_and_send(appointment, "2027-03-12T09:00");
        ring(appointment, "2027-03-13T11:00", c->outcome, c->day);
        read_site_and_send(appointment, "2027-03-13T11:00");
        g_autofree char *expected = g_strconcat("started, missed:sent, ", c->expected, NULL);
        expect_messages(appointment, expected);
        expect_equal(c->expected, follow_up_hidden_until(appointment),
                     c->until != NULL ? local(appointment, c->until) : INSTANT_MAX);
        g_strlcpy(appointment->contact.phone.text, "+254700000002",
                  sizeof appointment->contact.phone.text);
        expect_equal(c->expected, follow_up_hidden_until(appointment) == NEVER,
                     text_equal(c->outcome, "wrong_number"));
    }
}

static void a_step_never_trades_own_words_for_ours(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    assert_string_equal(compose_choose_step(appointment, 1)->name, "missed_2");
    assert_string_equal(compose_choose_step(appointment, 4)->name, "missed_3");
    assert_true(
        settings_set(tenant->settings, "templates", "[en]\nmissed = One\nmissed_3 = Three", NULL));
    assert_string_equal(compose_choose_step(appointment, 1)->text, "One");
    assert_string_equal(compose_choose_step(appointment, 2)->text, "Three");
}

static void erased_details_stay_erased(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with(LADDER);
    g_autoptr(Appointment) appointment = booked(tenant, "a", START, WATCHED);
    read_site_and_send(appointment, "2027-03-12T09:00");
    ring(appointment, "2027-03-13T11:00", "declined", NULL);
    appointment_erase(appointment);
    hear(appointment, "2027-04-01T09:00", START, WATCHED ", 'cameOn': '2027-04-01'");
    assert_true(appointment->facts.phone == NULL && appointment->facts.came_on == NEVER &&
                appointment->notes->len == 0);
    assert_int_equal(appointment->verdict.attendance, ATTENDANCE_MISSED);
    hear(appointment, "2027-04-01T10:00", "2027-04-09T09:00", WATCHED);
    assert_non_null(appointment->facts.phone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_evidence_is_not_absence),
        cmocka_unit_test(a_closed_day_is_never_missed),
        cmocka_unit_test(an_early_visit_stops_no_reminder),
        cmocka_unit_test(steps_wait_for_the_verdict_and_for_paper),
        cmocka_unit_test(a_step_waits_for_a_fresh_read_and_stops_at_a_visit),
        cmocka_unit_test(a_booking_typed_in_afterwards_waits_for_its_visit),
        cmocka_unit_test(a_silent_arm_hears_of_a_change_when_the_others_would),
        cmocka_unit_test(new_steps_repeat_nothing),
        cmocka_unit_test(only_what_falls_due_afterwards_has_a_ladder),
        cmocka_unit_test(the_missed_status_keeps_its_timing),
        cmocka_unit_test(other_visits_tell_of_this_one),
        cmocka_unit_test(a_ladder_passes_to_the_next_visit_and_repeats_nothing),
        cmocka_unit_test(a_corrected_time_keeps_its_ladder),
        cmocka_unit_test(details_outlast_a_call_that_may_be_a_slip),
        cmocka_unit_test(each_call_hides_for_its_own_time),
        cmocka_unit_test(a_step_never_trades_own_words_for_ours),
        cmocka_unit_test(erased_details_stay_erased),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
