/* Listing messages: messages and dlq list. */

#include "processor/cli/centre.h"
#include "processor/views/message/message_filter.h"

static bool give(const Centre *centre, bool dead_letters, RowSink sink, GError **error)
{
    g_auto(MessageFilter) filter = {.tenant_id = centre->tenant_id, .dead_letters = dead_letters};
    return message_filter_read(&filter, centre->store, centre->args, error) &&
           (args_switch(centre->args, "csv") ? search_list_charges : search_list_messages)(
               centre->store, &filter, sink, error);
}

static bool give_messages(const Centre *centre, RowSink sink, GError **error)
{
    return give(centre, false, sink, error);
}

static bool give_dead_letters(const Centre *centre, RowSink sink, GError **error)
{
    return give(centre, true, sink, error);
}

#define COLUMNS "id,tenantId,appointmentUuid,kind,state,reason,dueAt"
#define CHARGES COLUMNS ",attemptedAt,provider,providerMessageId,segments,cost,currency"

static bool list_messages(const Args *args, GError **error)
{
    return centre_list(args,
                       (ListCommand){.give = give_messages,
                                     args_switch(args, "csv") ? CHARGES : COLUMNS,
                                     "No messages."},
                       error);
}

const Command COMMAND_MESSAGES = {
    .name = "messages",
    .summary = "List messages, of one tenant or all, in the order that they are due.",
    .example = "messages --state failed,unknown --since 24h",
    .flags = FLAGS(TENANT_FLAG, {"state", "LIST...", "Only these states, such as failed,unknown"},
                   {"provider", "NAME", "Only those last tried through this provider"},
                   {"since", "TIME", "Only those due from this date, time or age (2h) on"},
                   {"until", "TIME", "Only those due before it"}, LIMIT_FLAG, JSON_FLAG,
                   {"csv", NULL, "Print CSV, with the provider's id, segments and cost"}),
    .run = list_messages,
};

const Command COMMAND_DLQ_LIST = {
    .name = "dlq list",
    .summary = "List the messages whose attempts ran out.",
    .example = "dlq list",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_dead_letters, COLUMNS, "No messages."),
};
