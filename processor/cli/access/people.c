/* Who has access: people list and token list. */

#include "processor/cli/centre.h"
#include "processor/store/access/tokens.h"
#include "processor/views/access/people_list.h"

static bool give_people(const Centre *centre, RowSink sink, GError **error)
{
    return people_list(centre->store, NULL, sink, error);
}

static bool give_tokens(const Centre *centre, RowSink sink, GError **error)
{
    return tokens_list(centre->store, centre->tenant_id, sink, error);
}

const Command COMMAND_PEOPLE_LIST = {
    .name = "people list",
    .summary = "List the people with access, and when each was last active.",
    .example = "people list",
    .flags = FLAGS(JSON_FLAG),
    LISTS(give_people, "name,role,tenants,groups,programmes,state,usedAt",
          "Nobody. Add someone with `clinicwire people invite`."),
};

const Command COMMAND_TOKEN_LIST = {
    .name = "token list",
    .summary = "List the tokens, and when each was last used.",
    .example = "token list",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    LISTS(give_tokens, "name,role,tenantId,programmes,expiresAt,usedAt",
          "No tokens. Add one with `clinicwire token add`."),
};
