/* Whom an announcement is for, when it goes, and in which words. */
#include "processor/rules/appointment/audience.h"
#include "processor/rules/hold/doubts.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/text/compose.h"
#include "tests/unit/table.h"

#define START "2027-03-10T15:00"
#define TEXT "Closed {date} [today] 100%s"

static Announcement *for_the_tenth(void)
{
    Announcement *announcement = announcement_new("clinic", at("2027-03-10T00:00"));
    announcement->id = id_random();
    assert_true(announcement_set_text(announcement, NULL, TEXT, NULL));
    return announcement;
}

static Appointment *booked(const Tenant *tenant, const char *start)
{
    Appointment *appointment = appointment_new(tenant, "a");
    hear_event(appointment, "2027-03-01T12:00", EVENT_CREATED, start);
    return appointment;
}

static Message *announce(Appointment *appointment, Announcement *announcement, const char *when)
{
    return plan_announce(appointment, announcement,
                         zone_from_wall(appointment->tenant->zone, at(when)));
}

static void it_is_for_a_local_day_and_a_service(void **state)
{
    static const struct Case {
        const char *name;
        const char *start;
        const char *named;
        const char *service;
        bool included;
    } CASES[] = {
        {"the day's first minute", "2027-03-10T00:00", NULL, "Dental", true},
        {"the next day's", "2027-03-11T00:00", NULL, NULL, false},
        {"case and spacing", START, "art  CLINIC", " ART\u00a0Clinic", true},
        {"another service", START, "ART", "ART Clinic", false},
        {"no service", START, "ART", NULL, false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, c->start);
        g_autoptr(Announcement) announcement = for_the_tenth();
        announcement->service = g_strdup(c->named);
        appointment->facts.service = g_strdup(c->service);
        expect_equal(c->name, audience_includes(announcement, appointment), c->included);
    }
}

static void it_goes_in_a_pause_but_heeds_the_rest(void **state)
{
    static const struct Case {
        const char *settings;
        const char *when;
        const char *expected;
    } CASES[] = {
        {"remind=1h pause_dates=2027-03-09..2027-03-10", "2027-03-09T12:00",
         "paused, announcement:sent"},
        {"remind=1h paused=yes", "2027-03-09T12:00", "03-10 14:00, announcement:sent"},
        {"remind=1h", "2027-03-09T22:00", "03-10 14:00, announcement:03-10 07:00"},
        {"remind=1h", "2027-03-10T22:00", "started, announcement:quiet_hours"},
        {"remind=1h require_consent=yes", "2027-03-09T12:00",
         "no_consent, announcement:no_consent"},
        /* It does not count as having told the time, so the late reminder goes too. */
        {"remind=1d", "2027-03-09T18:00", "sent, announcement:sent"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with(c->settings);
        g_autoptr(Appointment) appointment = booked(tenant, START);
        g_autoptr(Announcement) announcement = for_the_tenth();
        announce(appointment, announcement, c->when);
        send_what_is_due(appointment, c->when);
        expect_messages(appointment, c->expected);
    }
}

static void it_follows_the_visit_until_it_goes(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("");
    g_autoptr(Appointment) appointment = booked(tenant, START);
    g_autoptr(Announcement) announcement = for_the_tenth();
    const Message *message = announce(appointment, announcement, "2027-03-05T22:00");
    hear_event(appointment, "2027-03-05T22:10", EVENT_UPDATED, "2027-03-11T15:00");
    assert_int_equal(message->reason, REASON_NOT_ADDRESSED);
    hear_event(appointment, "2027-03-05T22:20", EVENT_CANCELLED, START);
    assert_int_equal(message->reason, REASON_CANCELLED);
    hear_event(appointment, "2027-03-05T22:30", EVENT_UPDATED, "2027-03-10T09:00");
    assert_true(message_is_waiting(message) && message->by_hand);
}

static void withdrawing_and_repeating_send_it_once(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("remind=1h");
    g_autoptr(Appointment) appointment = booked(tenant, START);
    g_autoptr(Announcement) announcement = for_the_tenth();
    announce(appointment, announcement, "2027-03-08T22:00");
    announcement->withdrawn = true;
    send_what_is_due(appointment, "2027-03-09T07:00");
    expect_messages(appointment, "03-10 14:00, announcement:withdrawn");
    announcement->withdrawn = false;
    send_what_is_due(appointment, "2027-03-09T08:00");
    g_autoptr(Announcement) wider = for_the_tenth();
    announce(appointment, wider, "2027-03-09T09:00");
    expect_messages(appointment, "03-10 14:00, announcement:sent");
}

static void only_a_restore_holds_it(void **state)
{
    static const struct Case {
        const char *name;
        HoldCause cause;
        Duration raised_after;
        bool held;
    } CASES[] = {
        {"unread events", HOLD_UNREAD_EVENTS, HOUR, false},
        {"it came back with a backup", HOLD_RESTORE, HOUR, true},
        {"it was made since the restore", HOLD_RESTORE, -HOUR, false},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Appointment) appointment = booked(tenant, START);
        g_autoptr(Announcement) announcement = for_the_tenth();
        Message *message = announce(appointment, announcement, "2027-03-09T12:00");
        const Hold hold = {.cause = c->cause, .since = message->ready_at + c->raised_after};
        g_auto(Doubts) doubts = {.now = message->ready_at + 2 * HOUR,
                                 .database_is_current = true,
                                 .holds = g_array_new(FALSE, FALSE, sizeof(Hold))};
        g_array_append_val(doubts.holds, hold);
        expect_equal(c->name, doubts_put_back(&doubts, appointment, NULL, message), c->held);
    }
}

static void it_goes_as_typed_in_the_patients_language(void **state)
{
    static const struct Case {
        const char *settings;
        const char *language;
        const char *expected;
    } CASES[] = {
        {"", NULL, TEXT},
        {"", "Kiswahili", "Imefungwa"},
        {"language=sw", NULL, "Imefungwa"},
        {"language=sw", "en", TEXT},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Tenant) tenant = tenant_with(c->settings);
        g_autoptr(Appointment) appointment = booked(tenant, START);
        g_autoptr(Announcement) announcement = for_the_tenth();
        assert_true(announcement_set_text(announcement, "SW", " Imefungwa\n", NULL));
        appointment->facts.language = g_strdup(c->language);
        const Message *message = announce(appointment, announcement, "2027-03-09T12:00");
        g_autofree char *text = compose_message(appointment, message, true, message->due_at);
        expect_text(c->settings, text, c->expected);
    }
}

static void a_text_that_cannot_go_is_refused(void **state)
{
    g_autoptr(Announcement) announcement = for_the_tenth();
    g_autofree char *too_long = g_strnfill(TEMPLATE_LIMIT + 1, 'a');
    const char *const texts[] = {" ", too_long, "caf\xe9", "a\033[2J"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(announcement_set_text(announcement, NULL, texts[i], NULL));
    assert_false(announcement_set_text(announcement, "xx", "Closed", NULL));
    assert_true(announcement_set_text(announcement, "fr", "Deux\nlignes", NULL));
    assert_false(announcement_set_text(announcement, "FR", "Encore", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_for_a_local_day_and_a_service),
        cmocka_unit_test(it_goes_in_a_pause_but_heeds_the_rest),
        cmocka_unit_test(it_follows_the_visit_until_it_goes),
        cmocka_unit_test(withdrawing_and_repeating_send_it_once),
        cmocka_unit_test(only_a_restore_holds_it),
        cmocka_unit_test(it_goes_as_typed_in_the_patients_language),
        cmocka_unit_test(a_text_that_cannot_go_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
