/* The small parts that both programs lean on. */
#include "tests/unit/support.h"

#include "common/amqp/confirms.h"
#include "common/base/dependency.h"
#include "common/base/json.h"
#include "common/config/ini.h"

#include <unistd.h>

static void confirms_in_any_order_settle_only_what_has_no_gap(void **state)
{
    g_autofree Confirms *confirms = g_new0(Confirms, 1);
    for (int64_t mark = 10; mark <= 40; mark += 10)
        confirms_expect(confirms, mark, 100);
    confirms_receive(confirms, 2, false);
    confirms_receive(confirms, 4, false);
    assert_int_equal(confirms->settled_mark, 0);
    confirms_receive(confirms, 1, false);
    assert_int_equal(confirms->settled_mark, 20);
    confirms_receive(confirms, 3, true);
    assert_int_equal(confirms->settled_mark, 40);
}

static void backoff_doubles_to_its_cap_with_jitter(void **state)
{
    assert_int_equal(backoff_wait(SECOND, MINUTE, 3, 1), 4 * SECOND);
    assert_int_equal(backoff_wait(SECOND, MINUTE, 3, 0), 2 * SECOND);
    assert_int_equal(backoff_wait(SECOND, MINUTE, G_MAXINT, 1), MINUTE);
}

static void times_are_read_in_each_spelling(void **state)
{
    static const char *const SAME[] = {"2027-03-10T09:00:00+03:00", "2027-03-10T09:00:00.000+0300",
                                       "2027-03-10 06:00Z", "1804658400000"};
    for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++)
        assert_int_equal(at(SAME[i]), 1804658400 * SECOND);
    WrittenTime time;
    assert_false(written_time_parse("1804658400", &time, NULL));
    assert_false(written_time_parse("10/03/2027 09:00", &time, NULL));
}

static void weeks_are_read_and_written_as_days(void **state)
{
    Duration duration = 0;
    assert_true(duration_parse("1w 2d", &duration, NULL));
    assert_int_equal(duration, 9 * DAY);
    assert_string_equal(duration_format(7 * DAY).text, "7d");
    assert_string_equal(duration_format(DAY).text, "24h");
    assert_string_equal(duration_describe(21 * DAY).text, "21 days");
}

static void only_iana_names_are_zones(void **state)
{
    assert_string_equal(zone_name(zone_find("africa/nairobi", NULL)), "Africa/Nairobi");
    assert_null(zone_find("UTC+3", NULL));
    assert_null(zone_find("EAT", NULL));
    assert_null(zone_find("../../etc/passwd", NULL));
}

static void a_former_zone_name_needs_no_file_of_its_own(void **state)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *index = g_build_filename(folder, "tzdata.zi", NULL);
    g_autofree char *asia = g_build_filename(folder, "Asia", NULL);
    assert_true(g_file_set_contents(index, "L Asia/Kathmandu Asia/Bygone\n", -1, NULL));
    assert_int_equal(symlink("/usr/share/zoneinfo/Asia", asia), 0);
    g_setenv("TZDIR", folder, true);
    Zone *bygone = zone_find("Asia/Bygone", NULL);
    g_unsetenv("TZDIR");
    assert_int_equal(unlink(index) | unlink(asia) | rmdir(folder), 0);

    assert_non_null(bygone);
    Instant noon = at("2027-03-01T12:00");
    assert_int_equal(zone_to_wall(bygone, noon) - noon, 5 * HOUR + 45 * MINUTE);
    assert_int_equal(zone_to_wall(zone_find("Asia/Calcutta", NULL), noon) - noon, 330 * MINUTE);
}

static void any_value_survives_an_ini_file(void **state)
{
    g_autofree char *lengthy = g_strnfill(5000, 'x');
    const char *const values[] = {"a ; b # c", "\"quoted\"", "x = y", "[z]", lengthy};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        ini_append(text, "key", values[i]);
        g_autoptr(GPtrArray) entries = ini_read_text(text->str, false, NULL);
        assert_string_equal(((IniEntry *)entries->pdata[0])->value, values[i]);
    }
}

static void what_may_be_a_comment_is_refused_and_odd_spaces_are_plain(void **state)
{
    assert_null(ini_read_text("name = Gulu Clinic  # checked", false, NULL));
    g_autoptr(GPtrArray) entries = ini_read_text("name\u00a0= Room\u00a0#4", false, NULL);
    assert_string_equal(((IniEntry *)entries->pdata[0])->value, "Room #4");
}

/* From a buffer of exactly its size, so that the sanitizer sees a read past the end. */
static Json *parse_unterminated(const char *text)
{
    g_autofree char *bytes = g_memdup2(text, strlen(text));
    return json_parse(bytes, strlen(text), NULL);
}

static void json_holds_any_script(void **state)
{
    static const char *const NAMES[] = {"Wanjirũ", "St Mary’s", "አበበ ቢቂላ", "é\"é\\é\né", "😀"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *written = json_format_fields(FIELDS({NAMES[i], as_text(NAMES[i])}));
        g_autofree char *saved = g_strconcat("\xef\xbb\xbf", written, "\r\n", NULL);
        g_autoptr(Json) read = parse_unterminated(saved);
        assert_non_null(read);
        assert_string_equal(json_string(json_member(read, NAMES[i])), NAMES[i]);
    }
}

static void json_stays_strict_around_other_scripts(void **state)
{
    static const char *const BROKEN[] = {
        "{\"é\":1,}", "{\"é\":0712}", "{\"é\":1}é",       "{\"é\":1} x",      "{\"é\":1é}",
        "{é:1}",      "{\"é\":\"é",   "{\"é\":'é'}",      "{\"é\":/* é */1}", "{\"a\":\"\\é\"}",
        "\xef\xbb",   "\xef\xbb\xbf", "{\"a\":\"\xe9\"}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BROKEN); i++)
        assert_null(parse_unterminated(BROKEN[i]));
}

static void json_written_from_broken_text_reads_back(void **state)
{
    g_autofree char *written = json_format_fields(FIELDS({"name", as_text("Ren\xe9")}));
    g_autoptr(Json) read = parse_unterminated(written);
    assert_non_null(read);
    assert_string_equal(json_string(json_member(read, "name")), "Ren\ufffd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(confirms_in_any_order_settle_only_what_has_no_gap),
        cmocka_unit_test(backoff_doubles_to_its_cap_with_jitter),
        cmocka_unit_test(times_are_read_in_each_spelling),
        cmocka_unit_test(weeks_are_read_and_written_as_days),
        cmocka_unit_test(only_iana_names_are_zones),
        cmocka_unit_test(a_former_zone_name_needs_no_file_of_its_own),
        cmocka_unit_test(any_value_survives_an_ini_file),
        cmocka_unit_test(what_may_be_a_comment_is_refused_and_odd_spaces_are_plain),
        cmocka_unit_test(json_holds_any_script),
        cmocka_unit_test(json_stays_strict_around_other_scripts),
        cmocka_unit_test(json_written_from_broken_text_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
