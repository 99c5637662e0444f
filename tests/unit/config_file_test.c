/* Pinning an exclusion in a config that a person has edited. */
#include "plugin-agent/config_file.h"

#include "common/base/text.h"
#include "plugin-agent/pins.h"
#include "tests/unit/table.h"

#include <unistd.h>

static void stripping_pins_gives_the_list_as_it_was(void **state)
{
    static const char *const CASES[][2] = {
        {"ART = u-1 u-2 ,TB,  GBV =3f", "ART ,TB,  GBV"},
        {"U=U, A = B", "U=U, A = B"},
        {"A = B = u-1", "A = B"},
        {"Santé = u-1", "Santé"},
        {NULL, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *stripped = pins_strip(CASES[i][0]);
        assert_string_equal(stripped, CASES[i][1]);
    }
}

static void a_uuid_is_pinned_once_and_never_to_itself(void **state)
{
    g_autoptr(GPtrArray) uuids = text_split_list("u-1, u-2, has a space-1");
    g_autofree char *named = pins_add("ART = u-2", uuids);
    assert_string_equal(named, "ART = u-2 u-1");
    g_ptr_array_set_size(uuids, 1);
    g_autofree char *bare = pins_add("U-1", uuids);
    assert_string_equal(bare, "U-1");
}

static void only_the_keys_line_changes_and_the_digest_does_not(void **state)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(
        path, "# exclude_services = old\r\n\r\n  Exclude-Services='ART #a'\r\nlast = 1", -1, NULL));
    Id before = config_file_digest(path);
    assert_false(config_file_replace(path, EXCLUDE_SERVICES, "TB", "TB = u-1", NULL));
    assert_true(config_file_replace(path, EXCLUDE_SERVICES, "ART #a", "ART #a = u-1", NULL));
    assert_string_equal(config_file_digest(path).text, before.text);
    assert_true(config_file_replace(path, EXCLUDE_LOCATIONS, NULL, "Prison", NULL));
    assert_string_not_equal(config_file_digest(path).text, before.text);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    unlink(path);
    assert_string_equal(text, "# exclude_services = old\r\n\r\n"
                              "exclude_services = \"ART #a = u-1\"\r\nlast = 1\r\n"
                              "exclude_locations = Prison\r\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stripping_pins_gives_the_list_as_it_was),
        cmocka_unit_test(a_uuid_is_pinned_once_and_never_to_itself),
        cmocka_unit_test(only_the_keys_line_changes_and_the_digest_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
