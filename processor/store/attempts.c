#include "processor/store/attempts.h"

#include "common/base/text.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/catalogue.h"
#include "processor/store/lookup_key.h"
#include "processor/store/opt_outs.h"
#include "processor/store/send_limits.h"

#define OVERDUE_BATCH 200
#define MAY_HAVE_GONE "('sending', 'sent', 'delivered', 'unknown')"
#define ENDING_COLUMNS "ended_at, outcome, detail, reference, cost_millionths, currency"
#define KEY_COLUMNS "message_id, number, appointment_id, tenant_id, provider, started_at, segments"

static const Metric ATTEMPTS = {"clinicwire_attempts_total", "Calls to each provider, by outcome."};

SqlBatch *attempt_rows_new(Store *store)
{
    return sql_insert_new(store->sql, "attempt", KEY_COLUMNS ", sealed_content, phone_key, sender",
                          "");
}

void attempt_rows_add(SqlBatch *rows, const Store *store, const Appointment *appointment,
                      const Message *message, int segments, const char *to, const char *text)
{
    g_autoptr(GBytes) sealed =
        vault_seal_fields(&store->vault, "content", message->id.text,
                          FIELDS({"to", as_text(to)}, {"text", as_text(text)}));
    const StoredProvider *provider = catalogue_provider(store, message->provider, NULL);
    int64_t phone_key = provider->by_email ? 0 : lookup_key_of_phone(store, to);
    sql_batch_add(rows, VALUES(as_text(message->id.text), as_int(message->attempts),
                               as_text(appointment->id.text), as_text(appointment->tenant->id),
                               as_text(message->provider), as_time(message->attempted_at),
                               as_int(segments), as_bytes(sealed), as_int_or_null(phone_key),
                               as_text(provider->sender)));
}

bool attempts_add_for_staff(Store *store, const StaffAttempt *attempt, GError **error)
{
    const SendResult *result = attempt->result;
    g_autofree char *reference = text_printable(result->reference);
    Value id = as_text(attempt->id->text);
    Value outcome = as_text(outcome_name(result->outcome));
    metrics_add(store->counts, &ATTEMPTS,
                FIELDS({"provider", as_text(attempt->provider)}, {"outcome", outcome}), 1);
    return sql_run(store->sql,
                   "INSERT INTO attempt (" KEY_COLUMNS ", " ENDING_COLUMNS ")"
                   " SELECT ?, count(*) + 1, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM attempt WHERE "
                   "message_id = ?",
                   VALUES(id, as_text(attempt->tenant_id), as_text(attempt->provider),
                          as_time(attempt->started_at), as_int(attempt->segments),
                          as_time(instant_now()), outcome, as_text(result->detail),
                          as_text(text_or_null(reference)), as_int_or_null(result->cost),
                          as_text(text_or_null(result->currency)), id),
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

static void add_ending_row(SqlBatch *rows, const Appointment *appointment, const Message *message,
                           const Ending *ending)
{
    const SendResult *result = &ending->result;
    g_autofree char *reference = text_printable(result->reference);
    sql_batch_add(rows, VALUES(as_text(message->id.text), as_int(message->attempts),
                               as_text(appointment->id.text), as_text(appointment->tenant->id),
                               as_text(message->provider), as_time(message->attempted_at),
                               as_int(ending->segments), as_time(instant_now()),
                               as_text(outcome_name(result->outcome)), as_text(result->detail),
                               as_text(text_or_null(reference)), as_int_or_null(result->cost),
                               as_text(text_or_null(result->currency))));
}

static bool awaits_ending(const Message *message, const Ending *ending)
{
    return message->claim == ending->claim &&
           (message->state == STATE_SENDING || ending->result.reason != REASON_WORKER_DIED);
}

/* A slow worker's answer counts after its attempt was given up as overdue, but not after a receipt.
 */
static bool is_unsettled(const Message *message, const SendResult *result)
{
    return message->state == STATE_SENDING ||
           (message->state == STATE_UNKNOWN && message->reason == REASON_WORKER_DIED) ||
           (message->maybe_sent && message_is_waiting(message) &&
            result->outcome == OUTCOME_ACCEPTED);
}

static RetryPolicy policy_for(const Store *store, const Appointment *appointment,
                              const Message *message)
{
    const StoredProvider *provider = catalogue_provider(store, message->provider, NULL);

    g_autoptr(GPtrArray) route =
        catalogue_route(store, appointment->tenant, &appointment->contact, message->provider);
    guint next = route->len > 0 && route->pdata[0] == provider ? 1 : 0;
    return (RetryPolicy){
        .attempts = store->config->max_attempts,
        .first_wait = store->config->retry_wait,
        .idempotent = provider != NULL && provider->idempotent,
        .next_provider = next < route->len ? ((StoredProvider *)route->pdata[next])->name : NULL,
    };
}

static void end_attempt(Store *store, SendLimits *limits, Appointment *appointment,
                        Message *message, const Ending *ending)
{
    Instant now = instant_now();
    const SendResult *result = &ending->result;
    RetryPolicy policy = {0};
    if (result->outcome != OUTCOME_ACCEPTED)
        policy = policy_for(store, appointment, message);
    Circuit *circuit = send_limits_circuit(limits, message->provider);
    if (ending->was_called && circuit != NULL)
        policy.provider_is_down = circuit_report(circuit, result, message->attempted_at, now);
    else
        policy.provider_is_down = result->outcome == OUTCOME_RETRY;
    metrics_add(store->counts, &ATTEMPTS,
                FIELDS({"provider", as_text(message->provider)},
                       {"outcome", as_text(outcome_name(result->outcome))}),
                1);

    if (result->reason != REASON_WORKER_DIED)
        message->claim = 0;
    if (!is_unsettled(message, result))
        return;
    if (!outcome_may_have_sent(result->outcome))
        send_limits_spend(limits, appointment->tenant, -ending->segments);
    attempt_settle(message, result, policy, now);
    plan_messages(appointment, (Occasion){.now = now});
}

/* The provider's word that a number has opted out holds as if the patient had told us. */
static bool heed_opt_outs(Store *store, const GPtrArray *refused, GError **error)
{
    for (guint i = 0; i < refused->len; i++) {
        const Message *message = refused->pdata[i];
        if (!opt_outs_heed(store, message->provider, &message->id, message->attempts, error))
            return false;
    }
    return true;
}

bool attempts_end(Store *store, void *context, GError **error)
{
    const GArray *endings = context;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < endings->len; i++)
        g_ptr_array_add(ids, g_array_index(endings, Ending, i).job.appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    g_autoptr(SendLimits) limits =
        appointments != NULL ? send_limits_lock(store, appointments, instant_now(), error) : NULL;
    if (limits == NULL)
        return false;
    g_autoptr(GPtrArray) opted_out = g_ptr_array_new();
    g_autoptr(SqlBatch) rows = sql_upsert_new(store->sql, "attempt", KEY_COLUMNS, ENDING_COLUMNS);
    for (guint i = 0; i < endings->len; i++) {
        const Ending *ending = &g_array_index(endings, Ending, i);
        Appointment *appointment = appointments_find(appointments, &ending->job.appointment_id);
        Message *message = appointment != NULL
                               ? appointment_find_message(appointment, &ending->job.message_id)
                               : NULL;
        if (message == NULL || !awaits_ending(message, ending))
            continue;
        add_ending_row(rows, appointment, message, ending);
        end_attempt(store, limits, appointment, message, ending);
        if (ending->result.reason == REASON_OPTED_OUT)
            g_ptr_array_add(opted_out, message);
    }
    return appointments_save(appointments, error) && send_limits_save(limits, error) &&
           sql_batch_finish(rows, error) && heed_opt_outs(store, opted_out, error);
}

bool attempts_end_overdue(Store *store, void *context G_GNUC_UNUSED, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(store->sql,
                  "SELECT id, appointment_id, claim FROM message FORCE INDEX (by_wake)"
                  " WHERE state = 'sending' AND wake_at <= ? LIMIT ?",
                  VALUES(as_time(instant_now()), as_int(OVERDUE_BATCH)), error);
    if (rows == NULL)
        return false;
    g_autoptr(GArray) endings = g_array_new(FALSE, FALSE, sizeof(Ending));
    while (sql_next(rows)) {
        Ending ending = {.result = send_result(OUTCOME_UNKNOWN, "the worker never reported back")};
        ending.result.reason = REASON_WORKER_DIED;
        ending.job.message_id = id_from_text(sql_take_text(rows));
        ending.job.appointment_id = id_from_text(sql_take_text(rows));
        ending.claim = sql_take_int(rows);
        g_array_append_val(endings, ending);
    }
    return endings->len == 0 || attempts_end(store, endings, error);
}

bool attempts_group_state(Store *store, const Appointment *appointment, int64_t group,
                          GroupState *state, GError **error)
{
    int64_t found = 0;
    if (!sql_query_int(store->sql,
                       "SELECT max(IF(m.state = 'sending', ?, ?)) FROM message m"
                       " WHERE m.group_key = ? AND m.appointment_id <> ?"
                       " AND m.state IN " MAY_HAVE_GONE
                       /* What a later message has taken back tells the patient nothing now. */
                       " AND NOT EXISTS (SELECT 1 FROM appointment a JOIN message later"
                       " ON later.appointment_id = a.id WHERE a.patient_key = ?"
                       " AND later.attempted_at > m.attempted_at AND later.state IN " MAY_HAVE_GONE
                       " AND later.kind <> 'reply' AND IF(later.start_at = m.start_at,"
                       " (later.kind = 'cancelled') <> (m.kind = 'cancelled'),"
                       " later.kind = 'changed' AND a.id = m.appointment_id))",
                       VALUES(as_int(GROUP_SENDING), as_int(GROUP_TOLD), as_int(group),
                              as_text(appointment->id.text),
                              as_int(lookup_key_of_patient(store, appointment->tenant->id,
                                                           appointment->facts.patient_uuid))),
                       &found, error))
        return false;
    *state = (GroupState)found;
    return true;
}

bool attempts_day_still_on(Store *store, const Appointment *appointment, Instant midnight, bool *on,
                           GError **error)
{
    const Tenant *tenant = appointment->tenant;
    Instant next_day =
        zone_from_wall(tenant->zone, calendar_wall_midnight(tenant->zone, midnight) + DAY);
    int64_t count = 0;
    if (!sql_query_int(
            store->sql,
            "SELECT count(*) FROM appointment WHERE patient_key = ? AND id <> ? AND is_on"
            " AND start_at >= ? AND start_at < ?",
            VALUES(
                as_int(lookup_key_of_patient(store, tenant->id, appointment->facts.patient_uuid)),
                as_text(appointment->id.text), as_time(midnight), as_time(next_day)),
            &count, error))
        return false;
    *on = count > 0;
    return true;
}
