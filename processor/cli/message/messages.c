/* Listing messages and sending them again: messages, messages resend, dlq list and dlq replay. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/sending/resend.h"
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"

#include <inttypes.h>
#include <stdio.h>

/* clang-format off */
#define FILTER_FLAGS                                                                               \
    TENANT_FLAG,                                                                                   \
    {"state", "LIST...", "Only these states, such as failed,unknown"},                             \
    {"provider", "NAME", "Only those last tried through this provider"},                           \
    {"since", "TIME", "Only those due from this date, time or age (2h) on"},                       \
    {"until", "TIME", "Only those due before it"},                                                 \
    LIMIT_FLAG
/* clang-format on */

static void filter_clear(MessageFilter *filter)
{
    g_clear_pointer(&filter->states, g_ptr_array_unref);
    g_clear_pointer(&filter->ids, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MessageFilter, filter_clear)

static bool read_states(const Args *args, MessageFilter *filter, GError **error)
{
    g_autofree char *given = g_strjoinv(",", (char **)args_flag_values(args, "state"));
    g_autofree char *lower = g_ascii_strdown(given, -1);
    g_autoptr(GPtrArray) states = text_split_list(lower);
    for (guint i = 0; i < states->len; i++)
        if (state_from_name(states->pdata[i]) < 0)
            return fail(error, ERROR_USAGE,
                        "--state takes scheduled, queued, sending, sent, delivered, failed, "
                        "unknown or skipped");
    if (states->len > 0)
        filter->states = g_steal_pointer(&states);
    return true;
}

static bool read_filter(const Centre *centre, MessageFilter *filter, GError **error)
{
    filter->tenant_id = centre->tenant_id;
    filter->provider = args_flag(centre->args, "provider");
    filter->ids = centre_arguments(centre);
    filter->limit = centre->limit;
    return read_states(centre->args, filter, error) &&
           centre_read_time(centre, "since", &filter->since, error) &&
           centre_read_time(centre, "until", &filter->until, error);
}

static bool print_messages(const Centre *centre, const MessageFilter *filter, GError **error)
{
    g_autoptr(Listing) listing =
        listing_new(args_switch(centre->args, "json"),
                    "id,tenantId,appointmentUuid,kind,state,reason,dueAt", "No messages.");
    if (!search_list_messages(centre->store, filter, listing_sink(listing), error))
        return false;
    listing_finish(listing);
    return true;
}

static bool list(const Args *args, bool dead_letters, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(MessageFilter) filter = {.dead_letters = dead_letters};
    return centre != NULL && read_filter(centre, &filter, error) &&
           print_messages(centre, &filter, error);
}

static bool list_charges(const Args *args, GError **error)
{
    if (args_switch(args, "json"))
        return fail(error, ERROR_USAGE, "give --json or --csv, not both");
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(MessageFilter) filter = {0};
    if (centre == NULL || !read_filter(centre, &filter, error))
        return false;
    g_autoptr(Listing) listing =
        listing_new_csv("id,tenantId,appointmentUuid,kind,state,reason,dueAt,attemptedAt,provider,"
                        "providerMessageId,segments,cost,currency");
    return search_list_charges(centre->store, &filter, listing_sink(listing), error);
}

static bool list_messages(const Args *args, GError **error)
{
    return args_switch(args, "csv") ? list_charges(args, error) : list(args, false, error);
}

static bool list_dead_letters(const Args *args, GError **error)
{
    return list(args, true, error);
}

static bool send_again(const Centre *centre, const GArray *jobs, ResendScope scope,
                       const char *action, GError **error)
{
    int64_t resent = 0;
    for (guint start = 0; start < jobs->len; start += APPOINTMENT_BATCH) {
        guint count = MIN(jobs->len - start, APPOINTMENT_BATCH);
        int64_t held = 0;
        progress_show("Messages", start, jobs->len);
        if (!STORE_TRANSACT(centre->store, error, resend_messages,
                            &g_array_index(jobs, SendJob, start), count, scope, &held))
            return false;
        resent += held;
    }
    progress_end();
    g_autofree char *outcome =
        g_strdup_printf("%" PRId64 " will be sent again; %" PRId64 " were skipped as out of date",
                        resent, jobs->len - resent);
    printf("%s.\n", outcome);
    return audit_add(centre->store, action, centre->tenant_id, outcome, error);
}

static bool resend(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(MessageFilter) filter = {0};
    if (centre == NULL || !read_filter(centre, &filter, error))
        return false;
    if (filter.states == NULL)
        filter.states = text_split_list("failed,unknown");
    for (guint i = 0; i < filter.states->len; i++)
        if (!text_list_has("failed,unknown", filter.states->pdata[i]))
            return fail(error, ERROR_USAGE, "only failed and unknown messages can be sent again");
    g_autoptr(GArray) jobs = search_jobs(centre->store, &filter, error);
    if (jobs == NULL)
        return false;
    g_autofree char *states = text_join(filter.states, " or ");
    printf("%u %s messages match.\n", jobs->len, states);
    ResendScope scope =
        g_ptr_array_find_with_equal_func(filter.states, "unknown", g_str_equal, NULL)
            ? RESEND_UNKNOWN_TOO
            : RESEND_FAILED;
    const char *question = scope == RESEND_FAILED
                               ? "Send them again?"
                               : "An unknown one may have arrived already. Send them again?";
    return jobs->len == 0 || (args_confirm(args, question, error) &&
                              send_again(centre, jobs, scope, "messages resend", error));
}

/* The database is the record. This takes off the broker's queue what is no longer dead there. */
static bool tidy_dead_queue(const Centre *centre, Broker *broker, GError **error)
{
    g_autoptr(GArray) dead =
        search_jobs(centre->store, &(MessageFilter){.dead_letters = true}, error);
    if (dead == NULL)
        return false;
    g_autoptr(GHashTable) still_dead = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < dead->len; i++)
        g_hash_table_add(still_dead, g_array_index(dead, SendJob, i).message_id.text);
    for (int64_t count = 0;; count++) {
        g_autoptr(Delivery) delivery = NULL;
        SendJob job;
        progress_show("Tidying the queue", count, 0);
        if (!broker_fetch(broker, centre->config->notification_dlq, &delivery, error))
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

/* Naming the messages, or giving --all, says which are meant. */
static bool confirm_replay(const Centre *centre, const MessageFilter *filter, guint count,
                           GError **error)
{
    if (filter->ids != NULL || count == 0 || args_switch(centre->args, "all"))
        return true;
    g_autofree char *question = g_strdup_printf("Send these %u again?", count);
    return print_messages(centre, filter, error) && args_confirm(centre->args, question, error);
}

static bool replay(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(MessageFilter) filter = {.dead_letters = true};
    if (centre == NULL || !read_filter(centre, &filter, error) ||
        !broker_config_require(&centre->config->internal, error))
        return false;
    g_autoptr(GArray) jobs = search_jobs(centre->store, &filter, error);
    if (jobs == NULL || !confirm_replay(centre, &filter, jobs->len, error) ||
        !send_again(centre, jobs, RESEND_DEAD_LETTERS, "dlq replay", error))
        return false;
    g_autoptr(Broker) broker =
        broker_connect(&centre->config->internal.target, "clinicwire dlq", error);
    return broker != NULL && tidy_dead_queue(centre, broker, error);
}

const Command COMMAND_MESSAGES = {
    .name = "messages",
    .summary = "List messages, of one tenant or all, in the order that they are due.",
    .example = "messages --state failed,unknown --since 24h",
    .flags = FLAGS(FILTER_FLAGS, JSON_FLAG,
                   {"csv", NULL, "Print CSV, with the provider's id, segments and cost"}),
    .run = list_messages,
};

const Command COMMAND_MESSAGES_RESEND = {
    .name = "messages resend",
    .arguments = "[ID...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Send failed or unknown messages again, if they still hold.",
    .example = "messages resend --state failed --provider sms --since 6h",
    .flags = FLAGS(FILTER_FLAGS, YES_FLAG),
    .run = resend,
};

const Command COMMAND_DLQ_LIST = {
    .name = "dlq list",
    .summary = "List the messages whose attempts ran out.",
    .example = "dlq list",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = list_dead_letters,
};

const Command COMMAND_DLQ_REPLAY = {
    .name = "dlq replay",
    .arguments = "[ID...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Give those messages, or all of them, new attempts if they still hold.\n"
               "With no ID, it lists them and asks first.",
    .example = "dlq replay --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, {"all", NULL, "All of them, without listing or asking"},
                   YES_FLAG),
    .run = replay,
};
