#include "processor/store/sending/attempts.h"

#include "common/base/text.h"
#include "processor/rules/sending/callback.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"
#include "processor/store/sending/references.h"
#include "processor/store/tenant/catalogue.h"

#define ENDING_COLUMNS "ended_at, outcome, detail, reference, cost_millionths, currency"
#define KEY_COLUMNS "message_id, number, appointment_id, tenant_id, provider, started_at, segments"

static const Metric ATTEMPTS = {"clinicwire_attempts_total",
                                "Requests to each provider, by outcome."};

static void count(Store *store, const char *provider, Outcome outcome)
{
    metrics_add(
        store->counts, &ATTEMPTS,
        FIELDS({"provider", as_text(provider)}, {"outcome", as_text(outcome_name(outcome))}), 1);
}

SqlBatch *attempt_rows_new(Store *store)
{
    return sql_insert_new(
        store->sql, "attempt",
        KEY_COLUMNS ", sealed_content, phone_key, sender, cost_millionths, currency", "");
}

void attempt_rows_add(SqlBatch *rows, const Store *store, const Appointment *appointment,
                      const Message *message, int segments, const Price *price, const char *to,
                      const char *text)
{
    g_autoptr(GBytes) sealed =
        vault_seal_fields(&store->vault, "content", message->id.text,
                          FIELDS({"to", as_text(to)}, {"text", as_text(text)}));
    const StoredProvider *provider = catalogue_provider(store, message->provider, NULL);
    bool is_phone = channel_traits(provider->channel)->address == ADDRESS_PHONE;
    int64_t phone_key = is_phone ? lookup_key_of_phone(store, to) : 0;
    sql_batch_add(rows, VALUES(as_text(message->id.text), as_int(message->attempts),
                               as_text(appointment->id.text), as_text(appointment->tenant->id),
                               as_text(message->provider), as_time(message->attempted_at),
                               as_int(segments), as_bytes(sealed), as_int_or_null(phone_key),
                               as_text(provider->sender), as_int_or_null(price_of(price, segments)),
                               as_text(text_or_null(price->currency))));
}

bool attempts_add_for_staff(Store *store, const StaffAttempt *attempt, GError **error)
{
    const SendResult *result = attempt->result;
    g_autofree char *reference = reference_as_stored(store, attempt->provider, result->reference);
    Value id = as_text(attempt->id->text);
    Value outcome = as_text(outcome_name(result->outcome));
    bool states_cost = result->currency[0] != '\0';
    int64_t cost = states_cost ? result->cost : price_of(attempt->price, attempt->segments);
    const char *currency = states_cost ? result->currency : attempt->price->currency;
    count(store, attempt->provider, result->outcome);
    return sql_run(store->sql,
                   "INSERT INTO attempt (" KEY_COLUMNS ", " ENDING_COLUMNS ", is_test)"
                   " SELECT ?, count(*) + 1, NULL, COALESCE(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
                   " FROM attempt WHERE message_id = ?",
                   VALUES(id, as_text(attempt->tenant_id), as_text(attempt->provider),
                          as_time(attempt->started_at), as_int(attempt->segments),
                          as_time(instant_now()), outcome, as_text(result->detail),
                          as_text(reference), as_int_or_null(cost), as_text(text_or_null(currency)),
                          as_bool(attempt->is_test), id),
                   error);
}

bool attempts_recipient(Store *store, const Id *message_id, int64_t number, Phone *phone,
                        GError **error)
{
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT sealed_content FROM attempt WHERE message_id = ? AND number = ? AND phone_key > 0",
        VALUES(as_text(message_id->text), as_int(number)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    g_autoptr(GBytes) sealed = sql_take_bytes(row);
    g_autoptr(Json) content =
        vault_open_json(&store->vault, "content", message_id->text, sealed, NULL);
    const char *to = json_string(json_member(content, "to"));
    g_strlcpy(phone->text, to != NULL ? to : "", sizeof phone->text);
    return true;
}

bool attempts_found_absent(Store *store, const char *provider, const char *phone, Instant since,
                           bool *is_absent, GError **error)
{
    g_autoptr(GPtrArray) keys = lookup_keys_of_phone(store, phone);
    return records_exist(
        store->sql,
        "FROM attempt WHERE phone_key IN (?) AND provider = ? AND cause = ? AND started_at > ?",
        VALUES(as_texts(keys), as_text(provider), as_int(CAUSE_NOT_ON_CHANNEL), as_int(since)),
        is_absent, error);
}

bool attempts_last_undelivered(Store *store, const Id *message_id, int64_t *number, GError **error)
{
    return sql_query_int(store->sql,
                         "SELECT max(number) FROM attempt WHERE message_id = ? AND receipt = ?",
                         VALUES(as_text(message_id->text), as_int(RECEIPT_FAILED)), number, error);
}

SqlBatch *attempt_endings_new(Store *store)
{
    return sql_insert_new(
        store->sql, "attempt", KEY_COLUMNS ", " ENDING_COLUMNS ", cause",
        "ON DUPLICATE KEY UPDATE cause = GREATEST(cause, VALUES(cause)),"
        " ended_at = VALUES(ended_at), outcome = VALUES(outcome),"
        " detail = VALUES(detail), reference = COALESCE(VALUES(reference), reference),"
        " cost_millionths = COALESCE(VALUES(cost_millionths), cost_millionths),"
        " currency = COALESCE(VALUES(currency), currency)");
}

void attempt_endings_add(SqlBatch *rows, Store *store, const Appointment *appointment,
                         const Message *message, const Ending *ending)
{
    const SendResult *result = &ending->result;
    g_autofree char *reference = reference_as_stored(store, message->provider, result->reference);
    FailureCause cause =
        result->reason == REASON_NOT_ON_WHATSAPP ? CAUSE_NOT_ON_CHANNEL : CAUSE_UNSTATED;
    count(store, message->provider, result->outcome);
    sql_batch_add(rows, VALUES(as_text(message->id.text), as_int(message->attempts),
                               as_text(appointment->id.text), as_text(appointment->tenant->id),
                               as_text(message->provider), as_time(message->attempted_at),
                               as_int(ending->segments), as_time(instant_now()),
                               as_text(outcome_name(result->outcome)), as_text(result->detail),
                               as_text(reference), as_int_or_null(result->cost),
                               as_text(text_or_null(result->currency)), as_int(cause)));
}

GArray *attempts_overdue(Store *store, int64_t limit, GError **error)
{
    static const Column COLUMNS[] = {
        {"id", MEMBER(Ending, job.message_id), COLUMN_ID},
        {"appointment_id", MEMBER(Ending, job.appointment_id), COLUMN_ID},
        {"claim", MEMBER(Ending, claim), COLUMN_NUMBER},
        {0},
    };
    return records_read(
        store->sql, COLUMNS, sizeof(Ending),
        "FROM message FORCE INDEX (by_wake)"
        " WHERE state = 'sending' AND wake_at <= ? AND" NOT_SET_ASIDE "LIMIT ?",
        VALUES(as_time(instant_now()), catalogue_set_aside_ids(store), as_int(limit)), error);
}
