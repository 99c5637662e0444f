/* Who is paged for a critical result, when, and in what words: docs/clinical.md. */
#include "processor/rules/clinical/alert.h"
#include "processor/rules/clinical/roster.h"
#include "processor/rules/replies/reply_parser.h"
#include "tests/unit/table.h"

#include <string.h>

static void an_unanswered_page_escalates(void **state)
{
    static const struct Case {
        const char *name;
        AlertState state;
        PageState page;
        Duration age;
        PagingAction action;
        Escalation escalation;
    } CASES[] = {
        {"not yet paged", ALERT_OPEN, PAGE_NONE, 0, PAGING_KEEP, ESCALATION_NOT_YET},
        {"being paged", ALERT_OPEN, PAGE_SENDING, 0, PAGING_KEEP, ESCALATION_NOT_YET},
        {"the pager died", ALERT_OPEN, PAGE_SENDING, MINUTE, PAGING_KEEP, ESCALATION_BEGIN},
        {"in time", ALERT_OPEN, PAGE_SENT, 5 * MINUTE - 1, PAGING_KEEP, ESCALATION_NOT_YET},
        {"timed out", ALERT_OPEN, PAGE_SENT, 5 * MINUTE, PAGING_DEAD_LETTER, ESCALATION_BEGIN},
        {"not sent", ALERT_OPEN, PAGE_FAILED, 0, PAGING_FINISH, ESCALATION_BEGIN},
        {"perhaps not sent", ALERT_OPEN, PAGE_UNKNOWN, 0, PAGING_FINISH, ESCALATION_BEGIN},
        {"acknowledged", ALERT_ACKNOWLEDGED, PAGE_SENT, HOUR, PAGING_FINISH, ESCALATION_DONE},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        const Alert alert = {.state = c->state,
                             .page = c->page,
                             .attempt_ends_at = NOW + MINUTE,
                             .timeout_at = NOW + 5 * MINUTE};
        expect_equal(c->name, alert_paging_action(&alert, NOW + c->age), c->action);
        expect_equal(c->name, alert_escalation(&alert, NOW + c->age), c->escalation);
    }
}

static void the_backup_is_tried_for_a_day(void **state)
{
    static const struct Case {
        const char *name;
        Duration age;
        PageState page;
        Escalation escalation;
    } CASES[] = {
        {"being paged", 0, PAGE_SENDING, ESCALATION_NOT_YET},
        {"the pager died", MINUTE, PAGE_SENDING, ESCALATION_LOST},
        {"nobody comes after the backup", HOUR, PAGE_SENT, ESCALATION_DONE},
        {"an unknown is not repeated", HOUR, PAGE_UNKNOWN, ESCALATION_DONE},
        {"not sent", DAY - 1, PAGE_FAILED, ESCALATION_AGAIN},
        {"not sent for a day", DAY, PAGE_FAILED, ESCALATION_DONE},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        const Alert alert = {.state = ALERT_ESCALATED,
                             .backup_page = c->page,
                             .attempt_ends_at = NOW + MINUTE,
                             .escalated_at = NOW};
        Instant now = NOW + c->age;
        expect_equal(c->name, alert_escalation(&alert, now), c->escalation);
        expect_equal(c->name, alert_next_escalation(&alert, true, now) > now,
                     c->page == PAGE_FAILED);
    }
}

static void a_page_names_the_place_the_identifier_and_the_result(void **state)
{
    static const struct Case {
        const char *name;
        Duration age;
        const char *part;
        bool present;
    } CASES[] = {
        {"the location", 0, "ICU", true},
        {"the identifier", 0, "MRN-7", true},
        {"not the name", 0, "Amina", false},
        {"the result, on one line", 0, "K 7.1 mmol/L", true},
        {"how to answer", 0, "ACK", true},
        {"the link", 0, "https://127.0.0.1/a", true},
        {"no age at 15 minutes", 15 * MINUTE, " old", false},
        {"its age after that", 16 * MINUTE, " old", true},
    };
    g_autoptr(Tenant) tenant = tenant_with("");
    ClinicalEvent event = {.location = (char *)"ICU",
                           .patient_identifier = (char *)"MRN-7",
                           .patient_name = (char *)"Amina",
                           .result = (char *)"K 7.1\nmmol/L"};
    assert_true(written_time_parse(instant_format(NOW).text, &event.timestamp, NULL));
    const Alert alert = {.id = {"0123456789abcdef0123456789abcdef"}};
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autofree char *text =
            alert_text(tenant, &alert, &event, "https://127.0.0.1/a", NOW + c->age);
        expect_equal(c->name, strstr(text, c->part) != NULL, c->present);
        expect_equal(c->name, strstr(text, reply_code_of(&alert.id).text) != NULL, true);
    }
}

static void a_roster_must_cover_every_location(void **state)
{
    static const struct Case {
        const char *name;
        const char *roster;
        bool valid;
    } CASES[] = {
        {"unset", NULL, true},
        {"a number", "0711000001", true},
        {"an address", "a@example.org", true},
        {"the guide's", "0711000001, ICU = 0711000003 / icu@example.org", true},
        {"only a location", "ICU = 0711000003", false},
        {"two for any location", "0711000001, 0711000002", false},
        {"two numbers in one entry", "0711000001 / 0711000002", false},
        {"a name", "Dr Otieno", false},
        {"a location with nobody", "0711000001, ICU =", false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GError) error = NULL;
        expect_equal(c->name, roster_check(c->roster, "KE", &error), c->valid);
        expect_equal(c->name, error == NULL, c->valid);
    }
}

static void the_location_picks_the_contact(void **state)
{
    static const char ROSTER[] =
        "Lab = lab@example.org, 0711000001, ICU = 0711000003 / icu@example.org";
    static const struct Case {
        const char *name;
        const char *location;
        const char *phone;
        const char *email;
    } CASES[] = {
        {"its own entry", "ICU", "+254711000003", "icu@example.org"},
        {"in any letter case", "icu", "+254711000003", "icu@example.org"},
        {"listed before the general one", "Lab", NULL, "lab@example.org"},
        {"not listed", "Ward 2", "+254711000001", NULL},
        {"no location", NULL, "+254711000001", NULL},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        StaffContact staff = roster_find(ROSTER, c->location, "KE");
        Contact contact = roster_contact(&staff);
        expect_text(c->name, contact.phone.text, c->phone);
        expect_text(c->name, contact.email, c->email);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unanswered_page_escalates),
        cmocka_unit_test(the_backup_is_tried_for_a_day),
        cmocka_unit_test(a_page_names_the_place_the_identifier_and_the_result),
        cmocka_unit_test(a_roster_must_cover_every_location),
        cmocka_unit_test(the_location_picks_the_contact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
