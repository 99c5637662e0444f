/* Who covers which clinic, whom a lead manages, and files of people. */
#include "processor/rules/onboarding/people_sheet.h"
#include "tests/unit/table.h"

#include <string.h>

static void a_lead_manages_only_desk_staff_within_their_own_access(void **state)
{
    static const struct Case {
        const char *name;
        TypedAccess person;
        bool is_managed;
    } CASES[] = {
        {"a clinic of their group", {"a", .tenants = "clinic"}, true},
        {"their group", {"a", .groups = " WEST "}, true},
        {"their programme", {"a", .tenants = "clinic", .programmes = "art"}, true},
        {"another group of the same clinic", {"a", .groups = "partner"}, false},
        {"another clinic as well", {"a", .tenants = "clinic; far"}, false},
        {"another programme", {"a", .tenants = "clinic", .programmes = "art,gbv"}, false},
        {"another lead", {"a", "lead", .tenants = "clinic"}, false},
        {"an operator", {"a", .role = "operator"}, false},
    };
    g_autoptr(Tenant) tenant = tenant_with("groups=West,partner");
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(tenants, tenant->id, tenant);
    g_autoptr(Access) lead =
        access_parse((TypedAccess){"l", "lead", .groups = "west", .programmes = "art"}, NULL);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(Access) person = access_parse(c->person, NULL);
        expect_equal(c->name, access_manages(lead, person, tenants), c->is_managed);
        expect_equal(c->name, access_manages(person, person, tenants),
                     person->role == ROLE_OPERATOR);
    }
}

static void a_file_as_it_is_saved_gives_the_same_people_or_names_its_fault(void **state)
{
    static const struct Case {
        const char *name;
        const char *text;
        const char *fault;
    } CASES[] = {
        {"clean", "name,role,tenants\nDesk One,desk,clinic\n", NULL},
        {"names alone", "Name\r\n\r\n Desk  One \r\n", NULL},
        {"in French", "Personnel\nNom;Rôle;Cliniques;#note\nDesk One;DESK;Clinic;new\n", NULL},
        {"twice", "name\nDesk One\ndesk one\n", "row 3: desk one is there twice"},
        {"a comma", "name\nOne, Desk\n", "row 2, column B"},
        {"a role", "name,role\nDesk One,boss\n", "row 2: role: must be"},
        {"a column", "name,phone\nDesk One,1\n", "\"phone\" is not name"},
        {"no header", "Desk One\n", "has no header"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) people = people_sheet_read(c->text, "clinic", &error);
        if (c->fault != NULL) {
            expect_equal(c->name, error != NULL && strstr(error->message, c->fault) != NULL, true);
            continue;
        }
        expect_equal(c->name, people != NULL ? people->len : 0, 1);
        const Access *person = people != NULL ? people->pdata[0] : &(Access){0};
        expect_text(c->name, person->name, "Desk One");
        expect_text(c->name, person->tenants, "clinic");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lead_manages_only_desk_staff_within_their_own_access),
        cmocka_unit_test(a_file_as_it_is_saved_gives_the_same_people_or_names_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
