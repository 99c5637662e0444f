/* Who has access: people list and token list. */
#include "processor/cli/commands.h"

#include "processor/cli/centre.h"
#include "processor/store/access/tokens.h"
#include "processor/views/access/people_list.h"

static bool give_people(const Centre *centre, RowSink sink, GError **error)
{
    return people_list(centre->store, NULL, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_people, "name,role,tenants,groups,programmes,state,usedAt",
                       "Nobody. Add someone with `clinicwire people invite`.", error);
}

static bool give_tokens(const Centre *centre, RowSink sink, GError **error)
{
    return tokens_list(centre->store, centre->tenant_id, sink, error);
}

static bool list_tokens(const Args *args, GError **error)
{
    return centre_list(args, give_tokens, "name,role,tenantId,programmes,expiresAt,usedAt",
                       "No tokens. Add one with `clinicwire token add`.", error);
}

const Command COMMAND_PEOPLE_LIST = {
    .name = "people list",
    .summary = "List the people with access, and when each was last active.",
    .example = "people list",
    .flags = FLAGS(JSON_FLAG),
    .run = list,
};

const Command COMMAND_TOKEN_LIST = {
    .name = "token list",
    .summary = "List the tokens, and when each was last used.",
    .example = "token list",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    .run = list_tokens,
};
