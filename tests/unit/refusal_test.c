/* Whose fault a refusal is, the number's or the provider's: docs/providers.md. */
#include "processor/providers/provider.h"
#include "processor/rules/sending/circuit.h"
#include "processor/rules/sending/retry.h"
#include "tests/unit/table.h"

#include <string.h>

#define TWILIO(code) "twilio", 400, "{\"code\": " #code "}"
#define WHATSAPP(code) "whatsapp", 400, "{\"error\": {\"code\": " #code "}}"
#define AFRICAS_TALKING(code) \
    "africastalking", 201, "{\"SMSMessageData\": {\"Recipients\": [{\"statusCode\": " #code "}]}}"

static void an_answer_opens_the_circuit_at_once_in_a_run_or_never(void **state)
{
    static const struct Case {
        const char *type;
        long status;
        const char *body;
        int opens_at; /* of 33 recipients; 0 for never */
    } CASES[] = {
        {"webhook", 400, "", 5},   {"webhook", 401, "", 5},   {"webhook", 402, "", 5},
        {"webhook", 403, "", 5},   {"webhook", 404, "", 5},   {"smtp", 550, "", 5},
        {"smtp", 552, "", 5},      {"smtp", 554, "", 5},      {"kannel", 400, "", 5},
        {"android", 400, "", 5},   {"android", 401, "", 1},   {WHATSAPP(0), 1},
        {WHATSAPP(190), 1},        {WHATSAPP(250), 1},        {WHATSAPP(131042), 1},
        {WHATSAPP(131037), 1},     {WHATSAPP(131064), 1},     {WHATSAPP(131026), 0},
        {WHATSAPP(132001), 5},     {WHATSAPP(999999), 5},     {TWILIO(21408), 5},
        {TWILIO(21612), 5},        {TWILIO(21999), 5},        {TWILIO(21211), 0},
        {TWILIO(21610), 0},        {TWILIO(21614), 0},        {TWILIO(21267), 1},
        {TWILIO(21603), 1},        {TWILIO(21659), 1},        {TWILIO(21660), 1},
        {TWILIO(21661), 1},        {TWILIO(21701), 1},        {TWILIO(21703), 1},
        {TWILIO(21704), 1},        {TWILIO(21705), 1},        {TWILIO(21709), 1},
        {AFRICAS_TALKING(403), 0}, {AFRICAS_TALKING(405), 1}, {AFRICAS_TALKING(406), 5},
        {AFRICAS_TALKING(407), 5}, {AFRICAS_TALKING(409), 5}, {AFRICAS_TALKING(502), 5},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) body = g_string_new(c->body);
        g_autoptr(Provider) provider = provider_new("one", c->type, NULL);
        SendResult result = provider->type->interpret(
            &(HttpResponse){.status = c->status, .body = body, .about_recipient = true});
        Circuit circuit = {0};
        int opened_at = 0;
        for (uint16_t i = 1; i <= 33 && opened_at == 0; i++)
            if (circuit_report(&circuit, &result, (CircuitAttempt){NOW + i, i, NEVER}, NOW + i))
                opened_at = i;
        expect_equal(result.detail, opened_at, c->opens_at);
        expect_equal(result.detail, strstr(circuit.problem, result.detail) != NULL, opened_at > 0);
        expect_equal(result.detail, result.reason == REASON_OPTED_OUT,
                     strstr(c->body, "21610") != NULL);
    }
}

static void a_run_is_one_refusal_to_different_recipients(void **state)
{
    static const struct Case {
        const char *name;
        const char *calls; /* the recipient: a capital gets another refusal; + is accepted */
        const char *state;
    } CASES[] = {
        {"four", "abcd", "up"},
        {"five", "abcde", "down"},
        {"one number many times", "aaaaaaaa", "up"},
        {"a few numbers by turns", "abcabcabc", "up"},
        {"a success between", "abcd+efgh", "up"},
        {"different refusals", "aBcDeF", "up"},
        {"a refused probe", "abcdefG", "down"},
        {"an accepted probe", "abcde+", "up"},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {0};
        Instant now = NOW;
        for (const char *to = c->calls; *to != '\0'; to++, now += MINUTE) {
            SendResult result = *to == '+' ? send_result(OUTCOME_ACCEPTED, "accepted")
                                           : send_refusal(g_ascii_isupper(*to) ? 1 : 2, "refused");
            circuit_report(&circuit, &result, (CircuitAttempt){now, (uint16_t)*to, NEVER}, now);
        }
        expect_text(c->name, circuit_state_name(&circuit), c->state);
    }
}

static void quick_refusals_in_a_good_batch_leave_it_up(void **state)
{
    Circuit circuit = {0};
    const SendResult refused = send_refusal(400, "refused");
    for (uint16_t i = 0; i < 6; i++)
        circuit_report(&circuit, &refused, (CircuitAttempt){NOW, i, NEVER}, NOW + MILLISECOND);
    assert_int_equal(circuit.revive_from, NOW);
    circuit_report(&circuit, &(SendResult){0}, (CircuitAttempt){.began = NOW}, NOW + SECOND);
    assert_false(circuit_is_open(&circuit));
}

static void try_message(Circuit *circuit, Message *message, uint16_t mark, bool refused,
                        Instant now)
{
    Instant again = now;
    if (!message_is_waiting(message) || message->wake_at > now)
        return;
    if (circuit_saves_probe(circuit, message->refused_at, now) ||
        circuit_ask(circuit, 0, MINUTE, now, &again) != CIRCUIT_GO) {
        message_park(message, "sms", message->expires_at);
        return;
    }
    SendResult result = refused ? send_refusal(401, "refused") : (SendResult){0};
    RetryPolicy policy = {.attempts = 3, .first_wait = SECOND};
    attempt_begin(message, "sms", now, now + MINUTE);
    policy.provider_is_down =
        circuit_report(circuit, &result, (CircuitAttempt){now, mark, message->refused_at}, now);
    retry_decide(message, &result, policy, now);
}

/* As the scheduler does. */
static void unpark(const Circuit *circuit, Message *messages, int count, Instant now)
{
    CircuitRoom room = circuit_room(circuit, now);
    Message *probe = NULL;
    for (Message *message = messages; message < messages + count; message++) {
        if (message->parked_on != NULL && room == ROOM_FOR_ALL)
            message_hold(message, message->waiting_for, now);
        if (message->parked_on != NULL &&
            (probe == NULL || message->attempted_at < probe->attempted_at))
            probe = message;
    }
    if (probe != NULL && room == ROOM_FOR_PROBE)
        message_hold(probe, probe->waiting_for, now);
}

/* The bad numbers always ask first, and the one good number last. */
static void bad_numbers_fail_and_never_keep_a_good_one_waiting(void **state)
{
    static const struct Case {
        const char *name;
        uint16_t bad;
        Duration outage;
        Duration good_is_due;
        Duration sent_by;
    } CASES[] = {
        {"a few bad numbers", 4, 0, MINUTE, MINUTE},
        {"a run of bad numbers", 8, 0, HOUR, HOUR + MINUTE},
        {"a short outage", 6, MINUTE, 0, 10 * MINUTE},
        {"a long outage", 12, 2 * HOUR, 0, 3 * HOUR},
    };
    for (const struct Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        Circuit circuit = {0};
        g_autofree Message *messages = g_new0(Message, 16);
        for (uint16_t i = 0; i <= c->bad; i++)
            messages[i] = (Message){.expires_at = NOW + DAY};
        Message *good = &messages[c->bad];
        good->wake_at = NOW + c->good_is_due;
        for (Instant now = NOW; now < NOW + 4 * HOUR; now += SECOND / 2) {
            unpark(&circuit, messages, c->bad + 1, now);
            for (uint16_t i = 0; i <= c->bad; i++)
                try_message(&circuit, &messages[i], i, i < c->bad || now < NOW + c->outage, now);
        }
        expect_text(c->name, state_name(good->state), "sent");
        expect_equal(c->name, good->attempted_at <= NOW + c->sent_by, true);
        expect_text(c->name, circuit_state_name(&circuit), "up");
        for (uint16_t i = 0; i < c->bad; i++)
            expect_text(c->name, state_name(messages[i].state), "failed");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_opens_the_circuit_at_once_in_a_run_or_never),
        cmocka_unit_test(a_run_is_one_refusal_to_different_recipients),
        cmocka_unit_test(quick_refusals_in_a_good_batch_leave_it_up),
        cmocka_unit_test(bad_numbers_fail_and_never_keep_a_good_one_waiting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
