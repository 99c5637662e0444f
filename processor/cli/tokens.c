/* Sign-in to the dashboard: token add, list and revoke. */
#include "processor/cli/commands.h"

#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/tokens.h"

#include <stdio.h>

static bool add(const Invocation *call, GError **error)
{
    const char *name = call_argument(call, 0);
    const char *expires = call_flag(call, "expires");
    Duration lifetime = 0;
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@ -]{0,62}\\z", name, 0, 0))
        return fail(error, ERROR_USAGE, "a token's name has up to 63 letters, digits and . _ @ -");
    if (expires != NULL && (!duration_parse(expires, &lifetime, NULL) || lifetime == 0))
        return fail(error, ERROR_USAGE, "--expires takes a length of time, such as 90d");

    g_autoptr(Centre) centre = centre_open(call, error);
    Instant expires_at = lifetime != 0 ? instant_now() + lifetime : NEVER;
    g_autofree char *token =
        centre != NULL ? tokens_add(centre->store, name, centre->tenant_id, expires_at, error)
                       : NULL;
    if (token == NULL)
        return false;
    if (call_switch(call, "json")) {
        listing_print_one(true,
                          FIELDS({"name", as_text(name)}, {"tenantId", as_text(centre->tenant_id)},
                                 {"token", as_text(token)}));
        return true;
    }
    (void)fprintf(stderr, "This token sees %s. It is shown only now:\n",
                  centre->tenant_id != NULL ? centre->tenant_id : "every clinic");
    puts(token);
    return true;
}

static bool give_tokens(const Centre *centre, RowSink sink, GError **error)
{
    return tokens_list(centre->store, centre->tenant_id, sink, error);
}

static bool list(const Invocation *call, GError **error)
{
    return centre_list(call, give_tokens, "name,role,tenantId,expiresAt,usedAt",
                       "No tokens. Add one with `clinicwire token add`.", error);
}

static bool revoke_token(const Invocation *call, GError **error)
{
    g_autoptr(Centre) centre = centre_open(call, error);
    if (centre == NULL ||
        !STORE_TRANSACT(centre->store, error, tokens_revoke, call_argument(call, 0)))
        return false;
    centre_copy_journal(centre);
    puts("Revoked. Its next request is refused.");
    return true;
}

const Command COMMAND_TOKEN_ADD = {
    .name = "token add",
    ONE_ARGUMENT("NAME"),
    .summary = "Make a token for the dashboard and the API, for one person or program.",
    .example = "token add front-desk --tenant hospital-nairobi --expires 365d",
    .flags =
        FLAGS({"tenant", "ID", "For this clinic's staff; without it, for an operator"},
              {"expires", "TIME", "How long it lasts; without it, until it is revoked"}, JSON_FLAG),
    .run = add,
};

const Command COMMAND_TOKEN_LIST = {
    .name = "token list",
    .summary = "List the tokens, and when each was last used.",
    .example = "token list",
    .flags = FLAGS(TENANT_FLAG, JSON_FLAG),
    .run = list,
};

const Command COMMAND_TOKEN_REVOKE = {
    .name = "token revoke",
    ONE_ARGUMENT("NAME"),
    .summary = "End a token at once.",
    .example = "token revoke front-desk",
    .run = revoke_token,
};
