/* What a patient is told of a visit that has no time, is remote, or is their child's. */
#include "tests/unit/support.h"

#include "common/base/text.h"
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/rules/appointment/shown_news.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/replies/reply.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/segments.h"

#include <string.h>

#define RETURNS \
    "'startDateTime': '2027-03-10T00:00', 'allDay': true, 'appointmentKind': 'ReturnDate'"
#define ALL_DAY "'startDateTime': '2027-03-10T16:47', 'endDateTime': '2027-03-10T23:59:59'"
#define AT_TWO "'startDateTime': '2027-03-10T14:00'"
#define REMOTE AT_TWO ", 'appointmentKind': 'Virtual'"
#define REMINDER "C: a reminder of your appointment on Wednesday, 10 March"
#define CHANGED "C: your appointment has changed. It is now on Wednesday, 10 March"

static Instant local(const Appointment *visit, const char *when)
{
    return zone_from_wall(visit->tenant->zone, at(when));
}

static void hear(Appointment *visit, const char *when, const char *members)
{
    Instant now = local(visit, when);
    g_autofree char *all =
        g_strdup_printf("'phoneNumber': '+254700000001', 'patientUuid': 'p', 'schemaVersion': 1, "
                        "'sequence': %" G_GINT64_FORMAT ", %s",
                        now / SECOND, members);
    g_autoptr(Event) event = event_with(EVENT_UPDATED, now, all);
    Before before = plan_before_event(visit);
    appointment_apply(visit, event, now, now);
    plan_news(visit, event, before, now);
    plan_messages(visit, (Occasion){.now = now, .after_change = true});
}

static void expect_sent(Appointment *visit, const char *when, const char *expected)
{
    Instant now = local(visit, when);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    plan_messages(visit, (Occasion){.now = now});
    for (guint i = 0; i < visit->messages->len; i++) {
        const Message *message = visit->messages->pdata[i];
        if (message_is_waiting(message) && message->wake_at <= now)
            g_ptr_array_add(texts, compose_message(visit, message, false, now));
    }
    g_autofree char *sent = text_join(texts, " | ");
    assert_string_equal(sent, expected);
    send_what_is_due(visit, when);
}

static bool needs_call(const Appointment *visit, const char *when)
{
    return reminder_status_of(visit, local(visit, when)).needs_call;
}

static void a_day_only_visit_gets_one_reminder_the_day_before(void **state)
{
    static const char *const SHAPES[] = {
        RETURNS, ALL_DAY, "'startDateTime': '2027-03-10T00:00'",
        "'startDateTime': '2027-03-10T08:00', 'allDay': true",
        "'startDateTime': '2027-03-10T16:47', 'endDateTime': '2027-03-12T23:59:00'"};
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        g_autoptr(Appointment) visit = appointment_new(tenant, "a");
        hear(visit, "2027-03-01T12:00", SHAPES[i]);
        expect_messages(visit, "03-09 10:00");
        assert_string_equal(visit_time_format(visit, appointment_start(visit)).text, "2027-03-10");
        expect_sent(visit, "2027-03-09T10:00", REMINDER ".");
        hear(visit, "2027-03-09T11:00", "'startDateTime': '2027-03-10T11:05', 'allDay': true");
        expect_messages(visit, "sent");
        assert_false(needs_call(visit, "2027-03-10T09:00"));
    }
}

static void it_goes_at_a_civil_hour_while_that_is_of_use(void **state)
{
    static const char *const CASES[][3] = {
        {"remind_at=08:30", "2027-03-01T12:00", "03-09 08:30"},
        {"remind=7d,2h", "2027-03-01T12:00", "03-03 10:00, 03-09 10:00"},
        {"quiet=20:00-11:00", "2027-03-01T12:00", "03-09 11:00"},
        {"closed_weekdays=mon,tue", "2027-03-01T12:00", "03-07 10:00"},
        {"", "2027-03-09T22:00", "03-10 07:00"},
        {"", "2027-03-10T09:00", "03-09 10:00"},
        {"", "2027-03-10T15:00", "started"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_with(CASES[i][0]);
        g_autoptr(Appointment) visit = appointment_new(tenant, "a");
        hear(visit, CASES[i][1], RETURNS);
        expect_messages(visit, CASES[i][2]);
    }
}

static void an_upgrade_repeats_nothing(void **state)
{
    static const char *const REMINDED_AT[] = {"2027-03-09T16:47", "2027-03-10T15:47"};
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    for (size_t i = 0; i < G_N_ELEMENTS(REMINDED_AT); i++) {
        /* The last release planned it as this one plans a visit with no end. */
        g_autoptr(Appointment) visit = appointment_new(tenant, "a");
        hear(visit, REMINDED_AT[i], "'startDateTime': '2027-03-10T16:47'");
        expect_sent(visit, REMINDED_AT[i], REMINDER " at 16:47.");
        visit->facts.end = (WrittenTime){at("2027-03-10T23:59:59"), true};
        expect_sent(visit, REMINDED_AT[i], "");
        for (guint j = 0; j < visit->messages->len; j++)
            assert_false(message_is_waiting(visit->messages->pdata[j]));
        assert_false(needs_call(visit, REMINDED_AT[i]));
    }
}

static void its_day_has_not_begun_at_midnight(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    g_autoptr(GPtrArray) reminded = g_ptr_array_new();
    g_ptr_array_add(reminded, visit);
    hear(visit, "2027-03-10T08:00", RETURNS);
    expect_sent(visit, "2027-03-10T08:00", REMINDER ".");
    Appointment *about = NULL;
    assert_int_equal(reply_decide((Meaning){.intent = INTENT_CANCEL}, reminded, "+254700000001",
                                  local(visit, "2027-03-10T09:00"), &about),
                     REPLY_NEEDS_NEW_DATE);
    hear(visit, "2027-03-10T16:00", RETURNS ", 'status': 'Cancelled'");
    assert_true(needs_call(visit, "2027-03-10T16:00"));
    expect_sent(visit, "2027-03-10T16:01",
                "C: your appointment on Wednesday, 10 March is cancelled.");
}

static void a_booking_in_its_place_tells_only_the_time(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    g_autoptr(Appointment) date = appointment_new(tenant, "date");
    hear(date, "2027-03-09T10:00", RETURNS);
    expect_sent(date, "2027-03-09T10:00", REMINDER ".");

    g_autoptr(Appointment) booking = appointment_new(tenant, "a");
    appointment_inherit(booking, *(Message *)date->messages->pdata[0]);
    hear(booking, "2027-03-09T11:00", AT_TWO ", 'replacesUuid': 'date'");
    assert_false(needs_call(booking, "2027-03-09T11:00"));
    expect_sent(booking, "2027-03-09T11:01", CHANGED " at 14:00.");
    expect_sent(booking, "2027-03-09T14:00", "");
    expect_sent(booking, "2027-03-10T13:00", REMINDER " at 14:00.");

    /* A clerk books it once the patient is there. */
    g_autoptr(Appointment) late = appointment_new(tenant, "a");
    appointment_inherit(late, *(Message *)date->messages->pdata[0]);
    hear(late, "2027-03-10T14:05", AT_TWO ", 'replacesUuid': 'date'");
    expect_sent(late, "2027-03-10T14:10", "");

    hear(date, "2027-03-09T12:00", RETURNS ", 'status': 'Completed', 'cameOn': '2027-03-09'");
    expect_sent(date, "2027-03-09T12:05", "");
    assert_false(needs_call(date, "2027-03-09T12:05"));
}

static void a_timed_visit_keeps_its_time_beside_others(void **state)
{
    static const char *const OTHERS[] = {
        "'startDateTime': '2027-03-10T13:30', 'allDay': true",
        "'startDateTime': '2027-03-10T13:30', 'appointmentKind': 'Virtual'"};
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
        g_autoptr(Appointment) timed = appointment_new(tenant, "a");
        g_autoptr(Appointment) other = appointment_new(tenant, "b");
        hear(timed, "2027-03-01T12:00", AT_TWO);
        hear(other, "2027-03-01T12:00", OTHERS[i]);
        g_autoptr(GPtrArray) both = g_ptr_array_new();
        g_autoptr(GPtrArray) none = g_ptr_array_new();
        g_ptr_array_add(both, timed);
        g_ptr_array_add(both, other);
        companions_find(both, none);
        expect_sent(timed, "2027-03-09T14:00", REMINDER " at 14:00.");
    }
}

static void a_change_between_remote_and_in_person_is_told(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    g_autoptr(Appointment) visit = appointment_new(tenant, "a");
    hear(visit, "2027-03-09T14:00", AT_TWO);
    expect_sent(visit, "2027-03-09T14:00", REMINDER " at 14:00.");
    hear(visit, "2027-03-09T14:30", REMOTE);
    hear(visit, "2027-03-09T14:30:30", AT_TWO);
    expect_sent(visit, "2027-03-09T14:35", "");
    hear(visit, "2027-03-09T15:00", REMOTE);
    assert_true(needs_call(visit, "2027-03-09T15:00"));
    expect_sent(visit, "2027-03-09T15:01", CHANGED " at 14:00. It is remote, so do not travel.");
    assert_false(needs_call(visit, "2027-03-09T15:02"));

    g_autofree char *shown = shown_news_of(visit);
    hear(visit, "2027-03-09T16:00", AT_TWO);
    expect_sent(visit, "2027-03-09T16:01", CHANGED " at 14:00. It is in person, so please come.");

    /* A nurse rings from a list that still showed it as remote. */
    Note *call = note_on(visit, "told", local(visit, "2027-03-09T17:00"));
    assert_true(shown_news_read(visit, shown, call, NULL));
    assert_true(needs_call(visit, "2027-03-09T17:00"));
}

static char *text_of(const Tenant *tenant, Facts facts, bool is_guardian, MessageKind kind)
{
    const Appointment visit = {.tenant = tenant,
                               .rules = &tenant->rules,
                               .facts = facts,
                               .contact.is_guardian = is_guardian};
    const Message message = {.kind = kind, .start = at("2027-03-10T11:00Z")};
    return compose_message(&visit, &message, false, message.start);
}

static void only_a_plain_link_is_sent(void **state)
{
    g_autofree char *padding = g_strnfill(290, 'a');
    g_autofree char *too_long = g_strconcat("https://x.example/", padding, NULL);
    const char *const links[] = {"https://meet.example/a_b?c=1#d",
                                 "meet.example/a",
                                 "ftp://x.example",
                                 "https://x.example/a b",
                                 "https://me@x.example/",
                                 "https://x.example/\n",
                                 "https://",
                                 too_long};
    g_autoptr(Tenant) tenant = tenant_with("");
    assert_true(settings_set(tenant->settings, "templates",
                             "[en]\nreminder = See you[ in {location}].[ {link}]", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        const Facts facts = {
            .kind = (char *)VIRTUAL, .video_link = (char *)links[i], .location = (char *)"Room 1"};
        g_autofree char *text = text_of(tenant, facts, false, KIND_REMINDER);
        assert_string_equal(
            text, i == 0 ? "See you. https://meet.example/a_b?c=1#d It is remote, so do not travel."
                         : "See you. It is remote, so do not travel.");
    }
    assert_true(template_tells_why("[{link}]"));
}

static void every_language_says_remote_and_whose(void **state)
{
    static const char *const LANGUAGES[] = {"en", "fr", "es", "pt", "sw", "nl", "am", "ne"};
    g_autoptr(Tenant) tenant = tenant_with("name=C");
    for (size_t i = 0; i < G_N_ELEMENTS(LANGUAGES); i++) {
        for (MessageKind kind = KIND_REMINDER; kind <= KIND_MISSED; kind++) {
            const Facts facts = {.language = (char *)LANGUAGES[i],
                                 .kind = (char *)VIRTUAL,
                                 .patient_name = (char *)"Amani Otieno"};
            g_autofree char *text = text_of(tenant, facts, true, kind);
            const char *name = kind_traits(kind)->tells == TELLS_TIME ? "remote" : "was_remote";
            assert_non_null(strstr(text, templates_find(NULL, LANGUAGES[i], name)->text));
            assert_non_null(strstr(text, "Amani"));
            assert_null(strstr(text, "Otieno"));
        }
    }
    assert_true(
        settings_set(tenant->settings, "templates", "[lg]\nreminder = Jjangu {date}.", NULL));
    const Facts unnamed = {.language = (char *)"lg", .patient_name = (char *)"UNKNOWN Otieno"};
    g_autofree char *text = text_of(tenant, unnamed, true, KIND_REMINDER);
    assert_true(g_str_has_prefix(text, "Jjangu") &&
                g_str_has_suffix(text, ". This is for your child."));
}

static void the_clinics_number_fits_one_segment(void **state)
{
    g_autoptr(Tenant) tenant =
        tenant_with("name=Kisumu_County_Teaching_Hospital_Annex phone=0700-000009");
    g_autofree char *missed = text_of(tenant, (Facts){0}, false, KIND_MISSED);
    assert_non_null(strstr(missed, "Please contact us on +254700000009 for a new date."));
    const GPtrArray *templates = templates_built_in();
    for (guint i = 0; i < templates->len; i++) {
        const Template *template = templates->pdata[i];
        const Appointment example = {
            .tenant = tenant, .rules = &tenant->rules, .facts.language = template->language};
        for (Instant start = at("2027-01-01T12:00Z");
             start < at("2028-01-01T12:00Z") && !text_list_has("am, ne", template->language);
             start += 4 * DAY) {
            g_autofree char *text = compose_text(&example, template->name, start, start);
            assert_int_equal(segments_count(text), 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_only_visit_gets_one_reminder_the_day_before),
        cmocka_unit_test(it_goes_at_a_civil_hour_while_that_is_of_use),
        cmocka_unit_test(an_upgrade_repeats_nothing),
        cmocka_unit_test(its_day_has_not_begun_at_midnight),
        cmocka_unit_test(a_booking_in_its_place_tells_only_the_time),
        cmocka_unit_test(a_timed_visit_keeps_its_time_beside_others),
        cmocka_unit_test(a_change_between_remote_and_in_person_is_told),
        cmocka_unit_test(only_a_plain_link_is_sent),
        cmocka_unit_test(every_language_says_remote_and_whose),
        cmocka_unit_test(the_clinics_number_fits_one_segment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
