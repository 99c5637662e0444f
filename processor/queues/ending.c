#include "processor/queues/ending.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

GBytes *ending_format(const Ending *ending)
{
    const SendResult *result = &ending->result;
    g_autoptr(Json) object = json_from_fields(FIELDS(
        {"version", as_int(ENDING_VERSION)}, {"messageId", as_text(ending->job.message_id.text)},
        {"appointmentId", as_text(ending->job.appointment_id.text)},
        {"wasCalled", as_bool(ending->was_started)},
        {"outcome", as_text(outcome_name(result->outcome))},
        {"reason", as_text(reason_name(result->reason))}, {"detail", as_text(result->detail)},
        {"reference", as_text(result->reference)}, {"currency", as_text(result->currency)}));
    json_put_present(object, "alias", as_text(text_or_null(result->alias)));
    wire_put_decimal(object, "claim", ending->claim);
    wire_put_decimal(object, "segments", ending->segments);
    wire_put_decimal(object, "refusal", result->refusal);
    wire_put_decimal(object, "retryAfter", result->retry_after);
    wire_put_decimal(object, "cost", result->cost);
    return text_to_bytes(json_format(object));
}

static void read_text(const Json *object, const char *name, char *text, size_t size)
{
    const char *found = json_string(json_member(object, name));
    g_strlcpy(text, found != NULL ? found : "", size);
}

static int64_t read_number(const Json *object, const char *name)
{
    const char *digits = json_string(json_member(object, name));
    return digits != NULL ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

/* Only a worker can have sealed it, so its fields are taken on trust. */
bool ending_parse(GBytes *plain, Ending *ending, GError **error)
{
    g_autoptr(Json) object = wire_open(plain, "version", ENDING_VERSION, error);
    if (object == NULL)
        return false;
    *ending = (Ending){
        .claim = read_number(object, "claim"),
        .segments = read_number(object, "segments"),
        .result.outcome = outcome_from_name(json_string(json_member(object, "outcome"))),
        .result.reason = reason_from_name(json_string(json_member(object, "reason"))),
        .result.refusal = read_number(object, "refusal"),
        .result.retry_after = read_number(object, "retryAfter"),
        .result.cost = read_number(object, "cost"),
    };
    SendResult *result = &ending->result;
    read_text(object, "messageId", ending->job.message_id.text, sizeof(Id));
    read_text(object, "appointmentId", ending->job.appointment_id.text, sizeof(Id));
    read_text(object, "detail", result->detail, sizeof result->detail);
    read_text(object, "reference", result->reference, sizeof result->reference);
    read_text(object, "alias", result->alias, sizeof result->alias);
    read_text(object, "currency", result->currency, sizeof result->currency);
    return json_read_bool(object, "wasCalled", &ending->was_started, error);
}
