/* WhatsApp's templates, and who may be sent them: docs/whatsapp.md. */
#include "processor/rules/contact/channel.h"
#include "processor/rules/text/approved.h"
#include "tests/unit/table.h"

#include <string.h>

static void a_template_is_numbered_or_refused_with_its_cause(void **state)
{
    static const struct Case {
        const char *file;
        const char *expected;
    } CASES[] = {
        {"[en]\nreminder = a: At {site} on {date}[ at {time}].", "At {{1}} on {{2}}."},
        {"[EN]\r\n\r\n Reminder = A : Note: { Site }.\r\n", "Note: {{1}}."},
        {"[en]\nreminder = a: Please come.", "Please come."},
        {"[en]\nreminder = a: {site} waits.", "begins or ends"},
        {"[en]\nreminder = a: Come on {date}", "begins or ends"},
        {"[en]\nreminder = a:", "begins or ends"},
        {"[en]\nreminder = a: Come[ at {time}].", "straight after"},
        {"[en]\nreminder = a: Come on {{1}}.", "name each placeholder"},
        {"[en]\nreminder = a: Come on {day}.", "not a placeholder"},
        {"[en]\nreminder = a: Say {code}.", "need none"},
        {"[en]\nreminder = Come on {date}.", "the template's name"},
        {"[en]\nstaff = a: Hello.", "is not one of"},
        {"reminder = a: Hello.", "language's code"},
        {"[en]\n", "no template"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GPtrArray) texts = NULL;
        g_autoptr(GError) error = NULL;
        g_autofree char *got = setting_approved_texts(NULL, c->file, &texts, &error)
                                   ? approved_text_to_submit(texts->pdata[0])
                                   : g_strdup(error->message);
        expect_text(c->file, strstr(got, c->expected) != NULL ? c->expected : got, c->expected);
    }
}

static void only_a_plain_preference_opts_in(void **state)
{
    static const struct Case {
        const char *preferred;
        bool alone;
        bool if_covered;
    } CASES[] = {
        {"WhatsApp", true, true}, {"whats app", true, true},     {"WHATSAPP message", true, true},
        {"SMS", false, false},    {"No WhatsApp", false, false}, {"WhatsApp: no", false, false},
        {NULL, false, true},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        assert_int_equal(channel_allows_whatsapp(c->preferred, false), c->alone);
        assert_int_equal(channel_allows_whatsapp(c->preferred, true), c->if_covered);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_is_numbered_or_refused_with_its_cause),
        cmocka_unit_test(only_a_plain_preference_opts_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
