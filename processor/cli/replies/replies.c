/* What patients have said: replies and optout list. */

#include "processor/store/replies/replies.h"
#include "processor/cli/centre.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/sending/refusals.h"

static bool give_replies(const Centre *centre, RowSink sink, GError **error)
{
    const ReplyFilter filter = {.tenant_id = centre->tenant_id,
                                .all = args_switch(centre->args, "all"),
                                .limit = centre->limit};
    return replies_list(centre->store, filter, sink, error);
}

static bool list_replies(const Args *args, GError **error)
{
    return centre_list(
        args,
        (ListCommand){.give = give_replies,
                      "id,tenantId,receivedAt,from,text,meaning",
                      args_switch(args, "all") ? "No replies." : "No reply needs a person."},
        error);
}

static bool give_opt_outs(const Centre *centre, RowSink sink, GError **error)
{
    return opt_outs_list(centre->store, centre->tenant_id, NULL, centre->limit, sink, error);
}

static bool give_doubtful(const Centre *centre, RowSink sink, GError **error)
{
    return refusals_list_doubtful_opt_outs(centre->store, centre->tenant_id, centre->limit, sink,
                                           error);
}

static bool list_opt_outs(const Args *args, GError **error)
{
    if (args_switch(args, "doubtful"))
        return centre_list(args,
                           (ListCommand){.give = give_doubtful,
                                         "phone,sender,cause,since",
                                         "No opt-out is in doubt."},
                           error);
    return centre_list(args,
                       (ListCommand){.give = give_opt_outs,
                                     "phone,tenantId,source,shared,since",
                                     "No number has opted out."},
                       error);
}

const Command COMMAND_REPLIES = {
    .name = "replies",
    .summary = "List the patients' replies that need a person, newest first.",
    .example = "replies --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, {"all", NULL, "The others too"}, LIMIT_FLAG, JSON_FLAG),
    .run = list_replies,
};

const Command COMMAND_OPTOUT_LIST = {
    .name = "optout list",
    .summary = "List the numbers that get no messages.",
    .example = "optout list --tenant hospital-nairobi",
    .flags =
        FLAGS(TENANT_FLAG,
              {"doubtful", NULL, "Only those that Africa's Talking's blacklist may have caused"},
              LIMIT_FLAG, JSON_FLAG),
    .run = list_opt_outs,
};
