/* Days of the week on which a clinic is closed. 7 March 2027 is a Sunday. */
#include "tests/unit/support.h"

#include "processor/rules/tenant/pauses.h"

#define WEEKEND 0x60

static void names_are_read_as_people_type_them(void **state)
{
    static const char *const SAME[] = {"sat,sun",
                                       "Sat, Sun",
                                       "SAT SUN",
                                       "Saturday and Sunday",
                                       "saturdays & sundays",
                                       "Sat./Sun.",
                                       "sat-sun",
                                       "Sat – Sun",
                                       "sat to sun",
                                       "sa;su",
                                       "samedi et dimanche",
                                       "Sábado y domingo",
                                       "Jumamosi na Jumapili",
                                       "sun,sat,sun"};
    static const char *const REFUSED[] = {"weekend", "s",    "7",        "ma",
                                          "mon-sun", "sat-", "sat,none", "ቅዳሜ"};
    Weekdays days = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++) {
        assert_true(setting_weekdays(NULL, SAME[i], &days, NULL));
        assert_int_equal(days, WEEKEND);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSED); i++)
        assert_false(setting_weekdays(NULL, REFUSED[i], &days, NULL));
    assert_true(setting_weekdays(NULL, "sun-segunda-feira, thurs", &days, NULL));
    assert_int_equal(days, 0x49);
    assert_true(setting_weekdays(NULL, "None", &days, NULL));
    assert_int_equal(days, 0);
}

static void reminders_go_before_it_and_none_is_for_it(void **state)
{
    static const char *const CASES[][2] = {
        {"2027-03-08T09:00", "03-05 20:30, 03-08 08:00"},
        {"2027-03-07T09:00", "paused, paused"},
        {"2029-03-04T09:00", "paused, paused"},
    };
    g_autoptr(Tenant) tenant = tenant_with("closed_weekdays=sat,sun");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Appointment) visit = appointment_new(tenant, "a");
        hear_event(visit, "2027-03-01T12:00", EVENT_CREATED, CASES[i][0]);
        expect_messages(visit, CASES[i][1]);
    }
}

static void one_day_can_be_opened_and_resuming_opens_none(void **state)
{
    g_autoptr(Tenant) tenant = tenant_with("closed_weekdays=sat,sun paused=yes");
    tenant->provisioned = true;
    Instant now = at("2027-03-06T09:00Z");
    Instant sunday = at("2027-03-07T00:00");
    assert_string_equal(tenant_state(tenant, now), "paused");
    assert_true(pauses_resume(tenant, now, NULL));
    assert_false(tenant_is_paused(tenant, now));
    assert_int_equal(tenant_closed_until(tenant, now), at("2027-03-07T21:00Z"));

    assert_true(pauses_open_day(tenant, sunday, now, NULL) &&
                pauses_open_day(tenant, sunday, now, NULL));
    assert_string_equal(settings_given(tenant->settings, "open_dates"), "2027-03-07..2027-03-07");
    assert_string_equal(tenant_state(tenant, now), "closed_today");
    assert_string_equal(tenant_state(tenant, now + DAY), "active");
    assert_string_equal(tenant_state(tenant, now + 8 * DAY), "closed_today");
    g_autoptr(GPtrArray) coming = pauses_coming(tenant, now);
    assert_int_equal(coming->len, 7);

    assert_true(pauses_close_day(tenant, sunday, now, NULL));
    assert_null(settings_given(tenant->settings, "open_dates"));
    assert_null(settings_given(tenant->settings, "pause_dates"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_as_people_type_them),
        cmocka_unit_test(reminders_go_before_it_and_none_is_for_it),
        cmocka_unit_test(one_day_can_be_opened_and_resuming_opens_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
