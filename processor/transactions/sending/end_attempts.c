#include "processor/transactions/sending/end_attempts.h"

#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/retry.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/sending/send_limits.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/contact/learn_alias.h"
#include "processor/transactions/replies/opt_out.h"
#include "processor/transactions/sending/combined.h"

#define OVERDUE_BATCH 200

static CircuitAttempt attempt_of(const SendLimits *limits, const StoredProvider *provider,
                                 const Appointment *appointment, const Message *message)
{
    const char *to =
        provider != NULL ? channel_address(provider->channel, &appointment->contact) : NULL;
    return (CircuitAttempt){.began = message->attempted_at,
                            .mark = to != NULL ? send_limits_mark(limits, to) : 0,
                            .refused_at = message->refused_at};
}

static void end_attempt(Store *store, SendLimits *limits, Appointment *appointment,
                        Message *message, const Ending *ending)
{
    Instant now = instant_now();
    const SendResult *result = &ending->result;
    RetryPolicy policy = {.attempts = store->config->max_attempts,
                          .first_wait = store->config->retry_wait};
    const StoredProvider *provider = catalogue_provider(store, message->provider, NULL);
    retry_consider_providers(&policy, appointment, message, provider);
    Circuit *circuit = send_limits_circuit(limits, message->provider);
    if (ending->was_started && circuit != NULL)
        policy.provider_is_down = circuit_report(
            circuit, result, attempt_of(limits, provider, appointment, message), now);
    else
        policy.provider_is_down = result->outcome == OUTCOME_RETRY;

    if (!attempt_end(message, result))
        return;
    if (!outcome_may_have_sent(result->outcome))
        send_limits_spend(limits, appointment->tenant, -ending->segments);
    retry_decide(message, result, policy, now);
    plan_messages(appointment, (Occasion){.now = now});
}

/* The provider's word that a number has opted out holds as if the patient had told us. */
static bool heed_opt_outs(Store *store, const GPtrArray *refused, GError **error)
{
    /* A number that many patients share is refused many times over. */
    g_autoptr(GHashTable) heeded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < refused->len; i++) {
        const Message *message = refused->pdata[i];
        Phone phone = {0};
        if (!attempts_recipient(store, &message->id, message->attempts, &phone, error))
            return false;
        if (g_hash_table_add(heeded, g_strjoin(" ", message->provider, phone.text, NULL)) &&
            !opt_out_by_provider(store, message->provider, &message->id, message->attempts, 0,
                                 error))
            return false;
    }
    return true;
}

/* An attempt whose answer gave another number for its recipient. */
typedef struct {
    const char *provider;
    AttemptKey attempt;
    const char *alias;
} Aliased;

static bool learn_aliases(Store *store, const GArray *aliased, GError **error)
{
    for (guint i = 0; i < aliased->len; i++) {
        const Aliased *each = &g_array_index(aliased, Aliased, i);
        int64_t key = lookup_key_of_phone(store, phone_read_international(each->alias).text);
        if (!learn_alias(store, each->provider, &each->attempt, key, error))
            return false;
    }
    return true;
}

/* A notice of a series covers the others from when its attempt begins. */
static bool follow_with_series(Store *store, const GPtrArray *notices, GError **error)
{
    for (guint i = 0; i < notices->len; i++) {
        const Message *notice = notices->pdata[i];
        if ((!message_was_told(notice) && !combined_reopen(store, notice, error)) ||
            (notice->state == STATE_UNKNOWN && !combined_end_alike(store, notice, error)))
            return false;
    }
    return true;
}

static bool record(Store *store, const Ending *endings, guint count, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(ids, (char *)endings[i].job.appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    g_autoptr(SendLimits) limits =
        send_limits_lock(store, appointments_all(appointments), instant_now(), error);
    if (limits == NULL)
        return false;

    g_autoptr(GPtrArray) opted_out = g_ptr_array_new();
    g_autoptr(GPtrArray) notices = g_ptr_array_new();
    g_autoptr(GArray) aliased = g_array_new(FALSE, FALSE, sizeof(Aliased));
    g_autoptr(SqlBatch) rows = attempt_endings_new(store);
    for (guint i = 0; i < count; i++) {
        const Ending *ending = &endings[i];
        Appointment *appointment = appointments_find(appointments, &ending->job.appointment_id);
        Message *message = appointment != NULL
                               ? appointment_find_message(appointment, &ending->job.message_id)
                               : NULL;
        if (message == NULL || !attempt_awaits_result(message, ending->claim, &ending->result))
            continue;
        attempt_endings_add(rows, store, appointment, message, ending);
        end_attempt(store, limits, appointment, message, ending);
        if (kind_traits(message->kind)->says_more != NULL)
            g_ptr_array_add(notices, message);
        if (ending->result.reason == REASON_OPTED_OUT)
            g_ptr_array_add(opted_out, message);
        const Aliased answer = {message->provider,
                                {message->id, message->attempts, appointment->id},
                                ending->result.alias};
        if (*answer.alias != '\0')
            g_array_append_val(aliased, answer);
    }
    return appointments_save(appointments, error) && send_limits_save(limits, error) &&
           sql_batch_finish(rows, error) && follow_with_series(store, notices, error) &&
           heed_opt_outs(store, opted_out, error) && learn_aliases(store, aliased, error);
}

/* If the database will not have them, *refusal says why and nothing has changed. */
static bool offer(Store *store, const Ending *endings, guint count, GError **refusal,
                  GError **error)
{
    StorePart part;
    if (!store_part_begin(store, &part, error))
        return false;
    bool is_recorded = record(store, endings, count, refusal);
    return store_part_end(store, &part, is_recorded ? NULL : *refusal, error);
}

static bool record_one_by_one(Store *store, const GArray *endings, GError **error)
{
    for (guint i = 0; i < endings->len; i++) {
        const Ending *ending = &g_array_index(endings, Ending, i);
        g_autoptr(GError) refusal = NULL;
        if (!offer(store, ending, 1, &refusal, error))
            return false;
        if (refusal != NULL)
            STORE_LOG(store, "warning", "outcome.refused",
                      {"id", as_text(ending->job.message_id.text)},
                      {"problem", as_text(refusal->message)});
    }
    return true;
}

bool end_attempts(Store *store, const GArray *endings, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (!offer(store, &g_array_index(endings, Ending, 0), endings->len, &refusal, error))
        return false;
    return refusal == NULL || record_one_by_one(store, endings, error);
}

bool end_attempts_overdue(Store *store, GError **error)
{
    g_autoptr(GArray) endings = attempts_overdue(store, OVERDUE_BATCH, error);
    if (endings == NULL)
        return false;
    for (guint i = 0; i < endings->len; i++) {
        SendResult *result = &g_array_index(endings, Ending, i).result;
        *result = send_result(OUTCOME_UNKNOWN, "the worker never reported back");
        result->reason = REASON_WORKER_DIED;
    }
    return endings->len == 0 || end_attempts(store, endings, error);
}
