/* The tables of kinds and channels. A row that is added there needs one here. */
#include "processor/rules/contact/channel.h"
#include "processor/rules/message/kind.h"
#include "tests/unit/table.h"

static void each_kind_has_its_documented_name_and_traits(void **state)
{
    static const struct Case {
        const char *name;
        Tells tells;
        bool is_answer;
    } CASES[] = {
        {"reminder", TELLS_TIME, false},        {"changed", TELLS_TIME, false},
        {"cancelled", TELLS_IT_IS_OFF, false},  {"confirmation", TELLS_TIME, false},
        {"missed", TELLS_NOTHING, false},       {"reply", TELLS_NOTHING, true},
        {"announcement", TELLS_NOTHING, false}, {"staff", TELLS_NOTHING, true},
    };
    assert_int_equal(G_N_ELEMENTS(CASES), KIND_COUNT);
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        int kind = kind_from_name(c->name);
        expect_equal(c->name, kind >= 0, true);
        expect_text(c->name, kind_name((MessageKind)kind), c->name);
        expect_equal(c->name, kind_traits((MessageKind)kind)->tells, c->tells);
        expect_equal(c->name, kind_traits((MessageKind)kind)->is_answer, c->is_answer);
    }
    assert_int_equal(kind_from_name("subject"), -1);
}

static void each_channel_has_its_address_and_cost(void **state)
{
    static const struct Case {
        const char *name;
        Channel channel;
        const char *address;
        bool has_subject;
        int segments;
    } CASES[] = {
        {"sms", CHANNEL_SMS, "+254700000001", false, 2},
        {"email", CHANNEL_EMAIL, "a@example.org", true, 0},
        {"whatsapp, not opted in", CHANNEL_WHATSAPP, NULL, false, 0},
    };
    assert_int_equal(G_N_ELEMENTS(CASES), CHANNEL_COUNT);
    const Contact contact = {.phone.text = "+254700000001", .email = "a@example.org"};
    g_autofree char *text = g_strnfill(161, 'a');
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        expect_text(c->name, channel_address(c->channel, &contact), c->address);
        expect_equal(c->name, channel_address(c->channel, &(Contact){0}) == NULL, true);
        expect_equal(c->name, channel_traits(c->channel)->has_subject, c->has_subject);
        expect_equal(c->name, channel_segments(c->channel, text), c->segments);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_has_its_documented_name_and_traits),
        cmocka_unit_test(each_channel_has_its_address_and_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
