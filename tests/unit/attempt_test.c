/* Every way that an attempt can end, and its receipts: docs/providers.md and docs/replies.md. */
#include "processor/rules/sending/callback.h"
#include "processor/rules/sending/retry.h"
#include "tests/unit/table.h"

#include <string.h>

/* A letter for each call: ok, retry, failed, account, unknown, a worker's death or an opt-out. */
static SendResult result_of(char letter)
{
    static const char LETTERS[] = "orfau";
    if (letter == 'd')
        return (SendResult){.outcome = OUTCOME_UNKNOWN, .reason = REASON_WORKER_DIED};
    if (letter == 's')
        return (SendResult){.outcome = OUTCOME_FAILED, .reason = REASON_OPTED_OUT};
    return (SendResult){.outcome = (Outcome)(strchr(LETTERS, letter) - LETTERS)};
}

/* Three attempts at each provider, as by default. A dot is a call that is still in flight. */
static Message after_calls(const char *calls, RetryPolicy policy)
{
    Message message = {.expires_at = NOW + DAY};
    policy.attempts = 3;
    policy.first_wait = SECOND;
    for (const char *call = calls; *call != '\0'; call++) {
        policy.next_provider = message.route == NULL ? policy.next_provider : NULL;
        attempt_begin(&message, message.route != NULL ? message.route : "sms", NOW, NOW + MINUTE);
        message.claim = message.attempts;
        if (*call == '.')
            break;
        SendResult result = result_of(*call);
        assert_true(attempt_end(&message, &result));
        retry_decide(&message, &result, policy, NOW);
    }
    return message;
}

static void expect_message(const char *name, const Message *message, const char *expected)
{
    g_autoptr(GString) found = g_string_new(state_name(message->state));
    if (message->reason != REASON_NONE)
        g_string_append_printf(found, " %s", reason_name(message->reason));
    if (message_is_waiting(message))
        g_string_append_printf(found, " +%" PRId64 "s", (message->wake_at - NOW) / SECOND);
    if (message->route != NULL)
        g_string_append_printf(found, " via %s", message->route);
    if (message->dead_letter != DEAD_LETTER_NONE)
        g_string_append(found, ", dlq");
    expect_text(name, found->str, expected);
}

static void an_outcome_decides_what_follows(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls;
        const char *then;
        RetryPolicy policy;
    } CASES[] = {
        {"accepted", "o", "sent", {0}},
        {"a first retry", "r", "scheduled +1s", {0}},
        {"the wait doubles", "rr", "scheduled +2s", {0}},
        {"the last attempt works", "rro", "sent", {0}},
        {"attempts run out", "rrr", "failed attempts_exhausted, dlq", {0}},
        {"refused", "f", "failed refused", {0}},
        {"no answer", "u", "unknown no_answer", {0}},
        {"the worker died", "d", "unknown worker_died", {0}},
        {"an outage uses no attempts", "rrrr", "scheduled +1s", {.provider_is_down = true}},
        {"nor does lack of credit", "aaaa", "scheduled +1s", {.provider_is_down = true}},
        {"a retry stays", "r", "scheduled +1s", {.next_provider = "b"}},
        {"exhausted, it moves on", "rrr", "scheduled +0s via b", {.next_provider = "b"}},
        {"refused, it moves on", "f", "scheduled +0s via b", {.next_provider = "b"}},
        {"the next counts afresh", "rrrrr", "scheduled +2s via b", {.next_provider = "b"}},
        {"both refuse", "ff", "failed refused via b", {.next_provider = "b"}},
        {"an unknown never moves on", "u", "unknown no_answer", {.next_provider = "b"}},
        {"nor does an opt-out", "s", "failed opted_out", {.next_provider = "b"}},
        {"a safe repeat", "u", "scheduled +1s", {.idempotent = true}},
        {"a safe repeat after a death", "d", "scheduled +1s", {.idempotent = true}},
        {"a safe repeat works", "uo", "sent", {.idempotent = true}},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Message message = after_calls(c->calls, c->policy);
        expect_message(c->name, &message, c->then);
    }
}

static void no_wait_is_over_an_hour(void **state)
{
    Message message = {.expires_at = NOW + DAY, .tries = 15};
    SendResult result = result_of('r');
    retry_decide(&message, &result, (RetryPolicy){.attempts = 20, .first_wait = SECOND}, NOW);
    expect_message("the sixteenth", &message, "scheduled +3600s");
}

static void what_may_have_gone_never_fails_or_moves_on(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls;
    } CASES[] = {
        {"never answered", "uuu"},
        {"then surely not sent", "urr"},
        {"then refused", "uf"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Message message =
            after_calls(c->calls, (RetryPolicy){.idempotent = true, .next_provider = "b"});
        expect_text(c->name, state_name(message.state), "unknown");
        expect_text(c->name, message.route, NULL);
    }
}

static void a_late_answer_settles_only_what_is_in_doubt(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls;
        ReceiptStatus receipt;
        bool idempotent;
        char answer;
        bool counts;
    } CASES[] = {
        {"in time", ".", RECEIPT_NONE, false, 'o', true},
        {"after the deadline", "d", RECEIPT_NONE, false, 'o', true},
        {"a refusal after the deadline", "d", RECEIPT_NONE, false, 'f', true},
        {"before a safe repeat", "d", RECEIPT_NONE, true, 'o', true},
        {"after the repeat began", "d.", RECEIPT_NONE, true, 'r', false},
        {"after its receipt", ".", RECEIPT_DELIVERED, false, 'u', false},
        {"the deadline after the answer", "o", RECEIPT_NONE, false, 'd', false},
        {"the deadline twice", "d", RECEIPT_NONE, false, 'd', false},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Message message = after_calls(c->calls, (RetryPolicy){.idempotent = c->idempotent});
        if (c->receipt != RECEIPT_NONE)
            receipt_apply(&message, 1, c->receipt);
        SendResult result = result_of(c->answer);
        bool counts = attempt_awaits_result(&message, 1, &result) && attempt_end(&message, &result);
        expect_equal(c->name, counts, c->counts);
    }
}

static void receipts_settle_a_message(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls;
        int64_t attempt;
        const char *receipts;
        const char *then;
    } CASES[] = {
        {"delivered", "o", 1, "delivered", "delivered"},
        {"repeated", "o", 1, "delivered delivered", "delivered"},
        {"undelivered", "o", 1, "failed", "failed undelivered"},
        {"delivered outranks failed", "o", 1, "failed delivered", "delivered"},
        {"delivered is final", "o", 1, "delivered failed sent", "delivered"},
        {"before the answer", ".", 1, "delivered", "delivered"},
        {"an unknown was sent", "u", 1, "sent", "sent"},
        {"an unknown was delivered", "d", 1, "delivered", "delivered"},
        {"an unknown failed", "u", 1, "failed", "failed undelivered"},
        {"an earlier attempt failed", "ro", 1, "failed", "sent"},
        {"an earlier attempt arrived", "ru", 1, "delivered", "delivered"},
        {"no retry of what went", "r", 1, "sent", "sent"},
        {"a dead letter arrived", "rrr", 3, "delivered", "delivered"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Message message = after_calls(c->calls, (RetryPolicy){0});
        g_auto(GStrv) receipts = g_strsplit(c->receipts, " ", -1);
        for (char **receipt = receipts; *receipt != NULL; receipt++)
            receipt_apply(&message, c->attempt, receipt_from_name(*receipt));
        expect_message(c->name, &message, c->then);
    }
}

static void the_next_provider_is_one_that_reaches_the_patient(void **state)
{
    static StoredProvider providers[] = {
        {.name = (char *)"sms", .idempotent = true},
        {.name = (char *)"backup"},
        {.name = (char *)"mail", .channel = CHANNEL_EMAIL},
    };
    static const struct Case {
        const char *name;
        int tried;
        const char *email;
        const char *next;
    } CASES[] = {
        {"in the tenant's order", 0, "a@example.org", "backup"},
        {"email comes last", 1, "a@example.org", "mail"},
        {"no address", 1, NULL, NULL},
        {"never back to the first", 2, "a@example.org", NULL},
    };
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        g_ptr_array_add(listed, &providers[i]);
    const MessageRules rules = {.providers = listed};
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        const Appointment appointment = {
            .rules = &rules, .contact = {.phone.text = "+254700000001", .email = c->email}};
        const StoredProvider *tried = &providers[c->tried];
        RetryPolicy policy = {0};
        retry_consider_providers(&policy, &appointment, &(Message){.provider = tried->name}, tried);
        expect_text(c->name, policy.next_provider, c->next);
        expect_equal(c->name, policy.idempotent, tried->idempotent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outcome_decides_what_follows),
        cmocka_unit_test(no_wait_is_over_an_hour),
        cmocka_unit_test(what_may_have_gone_never_fails_or_moves_on),
        cmocka_unit_test(a_late_answer_settles_only_what_is_in_doubt),
        cmocka_unit_test(receipts_settle_a_message),
        cmocka_unit_test(the_next_provider_is_one_that_reaches_the_patient),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
