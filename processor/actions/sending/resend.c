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
    bool unknown_too;
    bool lists_them;
    GArray *chosen;
    int64_t unknown; /* whether chosen or not */
    Instant last_attempt_at;
} Choosing;

static void choose(const SendJob *job, const char *uuid, const Message *message, void *context)
{
    Choosing *choosing = context;
    bool is_unknown = message->state == STATE_UNKNOWN;
    choosing->unknown += is_unknown;
    if (is_unknown && !choosing->unknown_too)
        return;
    const Chosen chosen = {*job, message->state, message->attempts};
    g_array_append_val(choosing->chosen, chosen);
    choosing->last_attempt_at = MAX(choosing->last_attempt_at, message->attempted_at);
    act_covers(choosing->act, "%s %" PRId64 " %d", message->id.text, message->attempts, is_unknown);
    if (choosing->lists_them && choosing->chosen->len <= MOST_LISTED)
        act_say(choosing->act, "%s  %s  %s  %s  %s (%s)", message->id.text, job->tenant_id, uuid,
                kind_name(message->kind), state_name(message->state), reason_name(message->reason));
}

static void say_choice(Act *act, const Choosing *choosing, bool asks)
{
    guint count = choosing->chosen->len;
    int64_t unknown = choosing->unknown_too ? choosing->unknown : 0;
    json_put(act->answer, "failed", as_int(count - unknown));
    json_put(act->answer, "unknown", as_int(unknown));
    json_put(act->answer, "lastAttemptAt", as_time(choosing->last_attempt_at));
    json_put(act->answer, "resent", as_int(0));
    act_say(act, "%u failed%s messages match.", count, choosing->unknown_too ? " or unknown" : "");
    if (choosing->last_attempt_at != NEVER)
        act_say(act, "The last attempt was at %s.", instant_format(choosing->last_attempt_at).text);
    g_autofree char *question =
        g_strdup_printf("%sSend these %u again?",
                        unknown > 0 ? "An unknown one may have arrived already. " : "", count);
    act_ask(act, asks && count > 0 ? question : NULL);
    if (choosing->unknown > unknown)
        act_say(act,
                "%" PRId64
                " unknown ones may have arrived, and are left out without --unknown-too.",
                choosing->unknown);
}

static bool preview(Act *act, bool dead_letters, GError **error)
{
    g_auto(MessageFilter) filter = {.tenant_id = act->tenant_id,
                                    .ids = act->subject != NULL ? act->subjects : NULL,
                                    .dead_letters = dead_letters};
    if (!message_filter_read(&filter, act->store, act->args, error))
        return false;
    /* Naming the dead letters, or giving --all, says which are meant. */
    bool are_named = dead_letters && (act->subject != NULL || act_is(act, "all"));
    Choosing choosing = {act, act_is(act, "unknown-too"), dead_letters && !are_named,
                         .chosen = g_array_new(FALSE, FALSE, sizeof(Chosen))};
    act_plan(act, choosing.chosen, (GDestroyNotify)g_array_unref);
    for (guint i = 0; filter.states != NULL && i < filter.states->len; i++) {
        if (!text_list_has("failed,unknown", filter.states->pdata[i]))
            return fail(error, ERROR_USAGE, "only failed and unknown messages can be sent again");
        choosing.unknown_too |= text_equal(filter.states->pdata[i], "unknown");
    }
    if (filter.states == NULL)
        filter.states = text_split_list("failed,unknown");
    if (!search_messages(act->store, &filter, choose, &choosing, error))
        return false;
    say_choice(act, &choosing, !are_named);
    return true;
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
    g_autofree char *count = g_strdup_printf("%u messages", ((GArray *)act->plan)->len);
    act->is_idle = ((GArray *)act->plan)->len == 0;
    if (act->subject == NULL && !act->is_idle)
        act_audit(act, act->tenant_id, count);
    return true;
}

/* One that has been tried since the preview, as by a colleague's resend, is left alone. */
static bool resend_batch(Store *store, const Chosen *chosen, guint count, int64_t *resent,
                         GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(ids, (char *)chosen[i].job.appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    *resent = 0;
    for (const Chosen *each = chosen; appointments != NULL && each < chosen + count; each++) {
        Appointment *visit = appointments_find(appointments, &each->job.appointment_id);
        Message *message =
            visit != NULL ? appointment_find_message(visit, &each->job.message_id) : NULL;
        if (message != NULL && message->state == each->state && message->attempts == each->attempts)
            *resent += plan_resend(visit, message, instant_now());
    }
    return appointments != NULL && appointments_save(appointments, error);
}

static bool resend(Act *act, GError **error)
{
    const GArray *chosen = act->plan;
    int64_t resent = 0;
    for (guint start = 0; start < chosen->len; start += APPOINTMENT_BATCH) {
        int64_t in_batch = 0;
        progress_show("Messages", start, chosen->len);
        if (!STORE_TRANSACT(act->store, error, resend_batch, &g_array_index(chosen, Chosen, start),
                            MIN(chosen->len - start, APPOINTMENT_BATCH), &in_batch))
            return false;
        resent += in_batch;
    }
    progress_end();
    json_put(act->answer, "resent", as_int(resent));
    act_say(act, "%" PRId64 " will be sent again; %" PRId64 " were skipped as out of date.", resent,
            chosen->len - resent);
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
