/* Files of tenants, as people save them and as the centre writes them. */
#include "tests/unit/support.h"

#include "common/base/text.h"
#include "processor/rules/onboarding/sheet.h"
#include "processor/rules/onboarding/tenant_ini.h"
#include "processor/rules/onboarding/tenant_sheet.h"

#include <string.h>

static void take_all(Tenant *tenant, const GPtrArray *entries)
{
    assert_non_null(entries);
    for (guint i = 0; i < entries->len; i++) {
        const TenantEntry *entry = entries->pdata[i];
        assert_string_equal(entry->tenant_id, tenant->id);
        assert_true(entry->key == NULL ||
                    tenant_take_value(tenant, entry->key, entry->value, NULL));
    }
}

static void expect_same_settings(const Tenant *a, const Tenant *b)
{
    g_autofree char *first = settings_export(a->settings);
    g_autofree char *second = settings_export(b->settings);
    assert_string_equal(first, second);
}

static void a_sheet_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const SAME[] = {
        "id,remind_at,paused,groups\na,09:00,yes,\"x, y\"",
        "sep=;\r\nid;remind_at;paused;groups\r\na;9:00:00;TRUE;x, y\r\n",
        "Groups\tname\tRemind At\tPAUSED\tTenant ID\r\"x\ny\"\t\t9:00\tY\tA\r",
        ("Tenant\n\"Clinics; 2027\",,\n,,\n,id,--remind-at,paused,group,# x,#,,\n\n"
         ",a\u00a0,09:00:00 AM, yes ,\"x,\r\ny\",1,2,,\n,,,,,a note\n"),
        "\"id\";\"remindAt\";\"paused\";\"groups\";\"name\"\n\"a\";\"'09:00\";\"1\";\"x, y\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++) {
        g_autoptr(Tenant) tenant = tenant_new("a");
        g_autoptr(GPtrArray) entries = tenant_sheet_read(SAME[i], NULL);
        take_all(tenant, entries);
        assert_string_equal(settings_given(tenant->settings, "remind_at"), "09:00");
        assert_string_equal(settings_given(tenant->settings, "paused"), "yes");
        assert_string_equal(tenant->groups, "x, y");
        assert_null(tenant->name);
    }
}

static void a_twelve_hour_clock_keeps_its_half_of_the_day(void **state)
{
    static const char *const CASES[][2] = {{"2:30:00 PM", "14:30"},
                                           {"12:15 AM", "00:15"},
                                           {"12:00:00 pm", "12:00"},
                                           {"10:00:30", "10:00:30"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *time =
            tenant_value_respelled(tenant_setting_named("remind_at"), CASES[i][0]);
        assert_string_equal(time, CASES[i][1]);
    }
}

static void a_sheet_that_could_be_misread_is_refused_with_the_place(void **state)
{
    static const char *const CASES[][2] = {
        {"id,name,remnd\na", "row 1, column C: \"remnd\" is not a setting"},
        {"sep=,\nid,name,Name\na", "row 1, column C: \"Name\" repeats"},
        {"id,tenant\na,b", "row 1, column B: \"tenant\" repeats"},
        {"id,remind\r\n\r\na,24h,1h", "row 3, column C: \"1h\" has no heading"},
        {"id,name\na,\"two\nlines\"\n,Gulu",
         "row 3, column B: \"Gulu\" is in a row that has no id"},
        {"id,name\na,\"Gulu\nb,Lira\n", "row 2, column B: a \" is out of place"},
        {"name,region\nGulu,UG", "has no header"},
        {"", "has no header"},
        {"id,name\n,\n", "has no tenant"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(tenant_sheet_read(CASES[i][0], &error));
        g_autofree char *start = g_strndup(error->message, strlen(CASES[i][1]));
        assert_string_equal(start, CASES[i][1]);
    }
}

static void a_sheet_has_a_limit_that_empty_rows_do_not_count_towards(void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < SHEET_ROW_LIMIT; i++)
        g_string_append(text, "a\n,\n");
    g_autoptr(GError) error = NULL;
    g_ptr_array_unref(sheet_parse(text->str, ',', &error));
    assert_null(error);
    g_ptr_array_unref(sheet_parse(g_string_append(text, "b")->str, ',', &error));
    assert_non_null(error);
}

static void only_what_a_spreadsheet_would_change_gets_an_apostrophe(void **state)
{
    static const char *const CHANGED[] = {"=1+1",        "+254700000001", "-x",         "@a",
                                          "0700 000001", "1e5",           "2027-12-25", "8 March",
                                          "may-1",       "TRUE",          "'=x",        "''007"};
    static const char *const KEPT[] = {"Gulu", "'t Hoekje", "24h,1h", "21:00-07:00", "Mayo", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGED); i++) {
        g_autofree char *cell = sheet_protect(CHANGED[i]);
        assert_string_equal(cell + 1, CHANGED[i]);
        assert_string_equal(sheet_unprotect(cell), CHANGED[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KEPT); i++) {
        g_autofree char *cell = sheet_protect(KEPT[i]);
        assert_string_equal(cell, KEPT[i]);
        assert_string_equal(sheet_unprotect(cell), KEPT[i]);
    }
}

static void what_is_written_reads_back_unchanged(void **state)
{
    static const struct {
        const char *key;
        const char *value;
        bool is_respelled;
    } CASES[] = {
        {"name", "=SUM(A1;\"é\") # x", false},
        {"name", "\"Quoted\"", false},
        {"attending", "+254700000001", false},
        {"templates", "\n# it's\n[en]\n\treminder = \"a\\n\" ; {date}\\", false},
        {"templates", "[en]\r\nreminder = a\u00a0b\r\n", true},
        {"name", "two\nlines", true},
        {"remind_at", "9:00", true},
        {"paused", "TRUE", true},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_new("007");
        assert_true(settings_set(tenant->settings, CASES[i / 2].key, CASES[i / 2].value, NULL));
        g_autoptr(GPtrArray) tenants = g_ptr_array_new();
        g_ptr_array_add(tenants, tenant);
        g_autofree char *text =
            i % 2 ? tenant_sheet_write(tenants) : tenant_ini_write(tenants, NULL);
        g_autoptr(GPtrArray) entries =
            i % 2 ? tenant_sheet_read(text_skip_bom(text), NULL) : tenant_ini_read(text, NULL);
        g_autoptr(Tenant) again =
            CASES[i / 2].is_respelled ? tenant_copy(tenant) : tenant_new("007");
        take_all(again, entries);
        expect_same_settings(again, tenant);
    }
}

static void an_ini_file_is_not_written_if_it_would_be_misread(void **state)
{
    static const char *const CASES[][2] = {{"default", "Gulu"}, {"a", "\"St Mary's\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Tenant) tenant = tenant_new(CASES[i][0]);
        assert_true(settings_set(tenant->settings, "name", CASES[i][1], NULL));
        g_autoptr(GPtrArray) tenants = g_ptr_array_new();
        g_ptr_array_add(tenants, tenant);
        assert_null(tenant_ini_write(tenants, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sheet_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_twelve_hour_clock_keeps_its_half_of_the_day),
        cmocka_unit_test(a_sheet_that_could_be_misread_is_refused_with_the_place),
        cmocka_unit_test(a_sheet_has_a_limit_that_empty_rows_do_not_count_towards),
        cmocka_unit_test(only_what_a_spreadsheet_would_change_gets_an_apostrophe),
        cmocka_unit_test(what_is_written_reads_back_unchanged),
        cmocka_unit_test(an_ini_file_is_not_written_if_it_would_be_misread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
