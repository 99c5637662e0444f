/* An ending that has waited on the broker says what it said before. */
#include "common/base/text.h"
#include "processor/queues/ending.h"
#include "tests/unit/table.h"

static void check_it_comes_back(const Ending *ending)
{
    Ending back;
    g_autoptr(GBytes) body = ending_format(ending);
    assert_true(ending_parse(body, &back, NULL));
    assert_string_equal(back.job.message_id.text, ending->job.message_id.text);
    assert_string_equal(back.job.appointment_id.text, ending->job.appointment_id.text);
    assert_int_equal(back.claim, ending->claim);
    assert_int_equal(back.segments, ending->segments);
    assert_int_equal(back.was_started, ending->was_started);
    assert_int_equal(back.result.outcome, ending->result.outcome);
    assert_int_equal(back.result.reason, ending->result.reason);
    assert_int_equal(back.result.refusal, ending->result.refusal);
    assert_int_equal(back.result.retry_after, ending->result.retry_after);
    assert_int_equal(back.result.cost, ending->result.cost);
    assert_string_equal(back.result.detail, ending->result.detail);
    assert_string_equal(back.result.reference, ending->result.reference);
    assert_string_equal(back.result.alias, ending->result.alias);
    assert_string_equal(back.result.currency, ending->result.currency);
}

static void every_field_comes_back(void **state G_GNUC_UNUSED)
{
    Ending ending = {.job = {.message_id = id_random(), .appointment_id = id_random()}};
    check_it_comes_back(&ending);

    ending.claim = INT64_MAX;
    ending.segments = 3;
    ending.was_started = true;
    for (Outcome outcome = OUTCOME_ACCEPTED; outcome <= OUTCOME_UNKNOWN; outcome++) {
        ending.result = (SendResult){.outcome = outcome,
                                     .reason = REASON_OPTED_OUT,
                                     .refusal = -1,
                                     .retry_after = DAY,
                                     .detail = "HTTP 400; \"to\"",
                                     .reference = "réf 1",
                                     .alias = "+541155550104",
                                     .cost = 800000,
                                     .currency = "KES"};
        check_it_comes_back(&ending);
    }
}

static void a_newer_version_is_refused(void **state G_GNUC_UNUSED)
{
    Ending ending;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body = text_to_bytes(g_strdup("{\"version\": 2}"));
    assert_false(ending_parse(body, &ending, &error));
    assert_string_equal(error->message, "version: this release reads up to 1; upgrade it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_comes_back),
        cmocka_unit_test(a_newer_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
