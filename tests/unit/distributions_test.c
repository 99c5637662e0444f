/* The file of distributions, as an operator extends it. */
#include "common/base/text.h"
#include "plugin-agent/openmrs/distributions.h"
#include "tests/unit/table.h"

#include <string.h>
#include <unistd.h>

static Distributions *extended_by(const char *text, GError **error)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(Distributions) distributions = distributions_built_in();
    bool taken = distributions_extend(distributions, path, error);
    unlink(path);
    return taken ? g_steal_pointer(&distributions) : NULL;
}

static bool holds(const Distributions *distributions, const char *site, Topic topic, Reference row)
{
    g_autoptr(GPtrArray) items = distributions_known(distributions, site, topic);
    for (guint i = 0; i < items->len; i++) {
        const Known *known = items->pdata[i];
        if (known->row.id == row.id && text_equal(known->row.word, row.word))
            return true;
    }
    return false;
}

static void only_an_id_is_tied_to_its_distribution(void **state)
{
    g_autoptr(Distributions) all = extended_by("[kenya emr]\r\nReturn-Dates = CIEL: 12, id:7\r\n"
                                               "exits = ciel:1=id:2\r\n[Lakeside]\r\n"
                                               "[Everywhere]\r\nnon_visits = id:9",
                                               NULL);
    Reference ciel = {.word = (char *)"12AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"};
    Reference exit = {.word = (char *)"1AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"};
    assert_true(holds(all, NULL, TOPIC_RETURN_DATES, ciel));
    assert_true(holds(all, "KenyaEMR", TOPIC_RETURN_DATES, (Reference){.id = 7}));
    assert_false(holds(all, "Bahmni", TOPIC_RETURN_DATES, (Reference){.id = 7}));
    assert_true(holds(all, "KenyaEMR", TOPIC_EXITS, exit));
    assert_false(holds(all, NULL, TOPIC_EXITS, exit));
    assert_true(holds(all, NULL, TOPIC_NON_VISITS, (Reference){.id = 9}));
    assert_string_equal(all->names->pdata[0], "Lakeside");
    assert_string_equal(all->names->pdata[1], "KenyaEMR");
}

static void a_mistake_is_refused_with_its_line(void **state)
{
    static const struct {
        const char *text;
        const char *words;
    } CASES[] = {
        {"phones = Simu", "line 1: put phones under a heading"},
        {"[A]\n\nphone = Simu", "line 3: there is no key phone"},
        {"[A]\nreturn_dates = 5096", "line 2: return_dates: \"5096\" is no concept"},
        {"[A]\nreturn_dates = Return date", "is no concept"},
        {"[A]\nreturn_dates = ciel:5096; ciel:1", "line 2"},
        {"[A]\nreturn_dates = id:0", "needs a number"},
        {"[A]\nexits = ciel:1=", "is no concept"},
        {"[A]\nnon_visits = 15", "give a name, a uuid or id:NUMBER"},
        {"[A]\nmade_up_times = 7am", "write it as 07:00"},
        {"[A]\nsms_properties = a.b c.d", "put a comma between"},
        {"[A]\nsign_concepts = id:5", "a sign is a uuid or a name"},
        {"[everywhere]\nsign_properties = a.started", "under one distribution's heading"},
        {"[A]\nphones = a\nphones = b", "line 3: phones has another value"},
        {"[]\nphones = a", "line 1: a heading"},
        {"[none]", "line 1: a heading"},
        {"[A name that is too long to be told to the centre]", "up to 39 bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(extended_by(CASES[i].text, &error));
        if (strstr(error->message, CASES[i].words) == NULL)
            assert_string_equal(error->message, CASES[i].words);
    }
    g_autofree char *large = g_strnfill(DISTRIBUTIONS_FILE_LIMIT + 1, '\n');
    g_autoptr(GError) error = NULL;
    assert_null(extended_by(large, &error));
    assert_non_null(strstr(error->message, "limit of 64 KiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_id_is_tied_to_its_distribution),
        cmocka_unit_test(a_mistake_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
