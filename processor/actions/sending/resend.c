/* Messages that did not reach their patients are sent again, or given up. */
#include "processor/actions/action.h"

#include "common/cli/listing.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/sending/due.h"
#include "processor/views/message/message_filter.h"

#include <inttypes.h>

#define MOST_LISTED 50

/* A message as the preview saw it. */
typedef struct {
    SendJob job;
    MessageState state;
    int64_t attempts;
} Chosen;

typedef struct {
    Act *act;
    bool lists_them;
    GPtrArray *chosen;
    int64_t unknown;
    Instant last_attempt_at;
} Choosing;

static void choose(const SendJob *job, const char *uuid, const Message *message, void *context)
{
    Choosing *choosing = context;
    const Chosen chosen = {*job, message->state, message->attempts};
    g_ptr_array_add(choosing->chosen, g_memdup2(&chosen, sizeof chosen));
    choosing->unknown += message->state == STATE_UNKNOWN;
    choosing->last_attempt_at = MAX(choosing->last_attempt_at, message->attempted_at);
    act_covers(choosing->act, "%s %" PRId64 " %d", message->id.text, message->attempts,
               message->state);
    if (choosing->lists_them && choosing->chosen->len <= MOST_LISTED)
        act_say(choosing->act, "%s  %s  %s  %s  %s (%s)", message->id.text, job->tenant_id, uuid,
                kind_name(message->kind), state_name(message->state), reason_name(message->reason));
}

static void say_choice(Act *act, const Choosing *choosing, const GPtrArray *states, bool asks)
{
    guint count = choosing->chosen->len;
    json_put(act->answer, "failed", as_int(count - choosing->unknown));
    json_put(act->answer, "unknown", as_int(choosing->unknown));
    json_put(act->answer, "lastAttemptAt", as_time(choosing->last_attempt_at));
    json_put(act->answer, "resent", as_int(0));
    g_autofree char *names = text_join(states, " or ");
    act_say(act, "%u %s messages match.", count, names);
    if (choosing->last_attempt_at != NEVER)
        act_say(act, "The last attempt was at %s.", instant_format(choosing->last_attempt_at).text);
    g_autofree char *question = g_strdup_printf(
        "%sSend these %u again?",
        choosing->unknown > 0 ? "An unknown one may have arrived already. " : "", count);
    act_ask(act, asks && count > 0 ? question : NULL);
    act->is_plan_binding = true;
}

/* A command that names one fails, so that no script takes it for sent. */
static bool say_left_out(Act *act, MessageFilter filter, GError **error)
{
    g_autoptr(GPtrArray) states = filter.states = text_split_list("unknown");
    int64_t count = 0;
    if (!search_count_messages(act->store, &filter, &count, error))
        return false;
    g_autofree char *words = g_strdup_printf(
        "%" PRId64 " unknown ones may have arrived, and are left out without --unknown-too", count);
    if (count > 0)
        act_say(act, "%s.", words);
    return count == 0 || act->subject == NULL || act->access != NULL ||
           fail(error, ERROR_INVALID, "nothing was sent: %s", words);
}

static bool preview(Act *act, bool dead_letters, GError **error)
{
    g_auto(MessageFilter) filter = {.tenant_id = act->tenant_id,
                                    .ids = act->subject != NULL ? act->subjects : NULL,
                                    .dead_letters = dead_letters};
    if (!message_filter_read(&filter, act->store, act->args, error))
        return false;
    bool names_states = filter.states != NULL;
    if (names_states && act_is(act, "unknown-too"))
        return fail(error, ERROR_USAGE, "give --state or --unknown-too, not both");
    if (!names_states)
        filter.states = text_split_list(act_is(act, "unknown-too") ? "failed,unknown" : "failed");
    for (guint i = 0; i < filter.states->len; i++)
        if (!text_list_has("failed,unknown", filter.states->pdata[i]))
            return fail(error, ERROR_USAGE, "only failed and unknown messages can be sent again");
    /* Naming the dead letters, or giving --all, says which are meant. */
    bool are_named = dead_letters && (act->subject != NULL || act_is(act, "all"));
    Choosing choosing = {act, dead_letters && !are_named,
                         .chosen = g_ptr_array_new_with_free_func(g_free)};
    act_plan(act, choosing.chosen, (GDestroyNotify)g_ptr_array_unref);
    if (!search_messages(act->store, &filter, choose, &choosing, error))
        return false;
    say_choice(act, &choosing, filter.states, !are_named);
    return names_states || act_is(act, "unknown-too") || say_left_out(act, filter, error);
}

static bool preview_resend(Act *act, GError **error)
{
    return preview(act, false, error);
}

static bool preview_replay(Act *act, GError **error)
{
    return broker_config_require(&act->store->config->internal, error) && preview(act, true, error);
}

static bool audit_count(Act *act, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *chosen = act->plan;
    g_autofree char *count = g_strdup_printf("%u messages", chosen->len);
    act->is_idle = chosen->len == 0;
    if (act->subject == NULL && !act->is_idle)
        act_audit(act, act->tenant_id, count);
    return true;
}

/* One that has been tried since the preview, as by a colleague's resend, is left alone. */
static bool resend_batch(Store *store, const Act *act G_GNUC_UNUSED, const GPtrArray *batch,
                         BatchCounts *counts, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < batch->len; i++)
        g_ptr_array_add(ids, ((Chosen *)batch->pdata[i])->job.appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    for (guint i = 0; appointments != NULL && i < batch->len; i++) {
        const Chosen *chosen = batch->pdata[i];
        Appointment *visit = appointments_find(appointments, &chosen->job.appointment_id);
        Message *message =
            visit != NULL ? appointment_find_message(visit, &chosen->job.message_id) : NULL;
        if (message != NULL && message->state == chosen->state &&
            message->attempts == chosen->attempts)
            counts->done += plan_resend(visit, message, instant_now());
    }
    return appointments != NULL && appointments_save(appointments, error);
}

static bool resend(Act *act, GError **error)
{
    const GPtrArray *chosen = act->plan;
    BatchCounts resent = {0};
    if (!act_in_batches(act, chosen, APPOINTMENT_BATCH, resend_batch, &resent, error))
        return false;
    json_put(act->answer, "resent", as_int(resent.done));
    act_say(act,
            "%" PRId64 " will be sent again; %" PRId64
            " were skipped as out of date or as resent already.",
            resent.done, chosen->len - resent.done);
    return true;
}

/* The database is the record. This takes off the broker's queue what is no longer dead there. */
static bool tidy_dead_queue(Store *store, Broker *broker, GError **error)
{
    g_autoptr(GArray) dead = search_jobs(store, &(MessageFilter){.dead_letters = true}, error);
    if (dead == NULL)
        return false;
    g_autoptr(GHashTable) still_dead = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < dead->len; i++)
        g_hash_table_add(still_dead, g_array_index(dead, SendJob, i).message_id.text);
    for (int64_t count = 0;; count++) {
        g_autoptr(Delivery) delivery = NULL;
        SendJob job;
        progress_show("Tidying the queue", count, 0);
        if (!broker_fetch(broker, store->config->notification_dlq, &delivery, error))
            return false;
        if (delivery == NULL)
            break;
        bool stays = !send_job_parse(delivery->body, &job, NULL) ||
                     g_hash_table_contains(still_dead, job.message_id.text);
        if (!stays && !broker_ack(broker, delivery->tag, error))
            return false;
    }
    progress_end();
    return true;
}

static bool replay(Act *act, GError **error)
{
    g_autoptr(Broker) broker =
        resend(act, error)
            ? broker_connect(&act->store->config->internal.target, "clinicwire dlq", error)
            : NULL;
    return broker != NULL && tidy_dead_queue(act->store, broker, error);
}

static bool discard(Act *act, GError **error)
{
    const MessageFilter filter = {.tenant_id = act->tenant_id, .ids = act->subjects};
    g_autoptr(GArray) jobs = search_jobs(act->store, &filter, error);
    int64_t discarded = 0;
    if (jobs == NULL || !due_discard_dead_letters(act->store, jobs, &discarded, error))
        return false;
    act->is_idle = discarded == 0;
    json_put(act->answer, "discarded", as_int(discarded));
    return true;
}

/* clang-format off */
#define CHOICE                                                                                     \
    {"ids", "[ID...]", SUBJECT, "The messages"}, TENANT("Only this tenant's"),                     \
    {"limit", "N", COMMAND_ONLY, "At most so many"},                                               \
    {"unknown-too", NULL, OPTIONAL, "Also those that may have arrived already"}
/* clang-format on */

const Action RESEND_ACTIONS[] = {
    {"messages resend", ROLE_OPERATOR, SCOPE_ANY, .route = "unreached/resend",
     .summary = "Send failed messages again, if they still hold.",
     .example = "messages resend --state failed --provider sms --since 6h",
     PARAMETERS(
         CHOICE, {"state", "LIST...", COMMAND_ONLY, "failed, unknown or both"},
         {"provider", "NAME", COMMAND_ONLY, "Only those last tried through this provider"},
         {"since", "TIME", COMMAND_ONLY, "Only those due from this date, time or age (2h) on"},
         {"until", "TIME", COMMAND_ONLY, "Only those due before it"}),
     .preview = preview_resend, .run = audit_count, .finish = resend},
    {"dlq replay", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Give those messages, or all of them, new attempts if they still hold.\n"
                "With no ID, it lists them and asks first.",
     .example = "dlq replay --tenant hospital-nairobi",
     PARAMETERS(CHOICE, {"all", NULL, OPTIONAL, "All of them, without listing or asking"}),
     .preview = preview_replay, .run = audit_count, .finish = replay},
    {"dlq discard", ROLE_OPERATOR, SCOPE_ANY, .route = "dead-letters/discard",
     .summary = "Take messages off the dead letters. They stay failed.",
     PARAMETERS({"ids", "ID...", SUBJECT, "The messages"}), .run = discard},
    {0},
};
