/* Sign-in to the dashboard: token add, set, list and revoke. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/access/tokens.h"
#include "processor/store/programme/programmes.h"

#include <stdio.h>

/* clang-format off */
#define PROGRAMMES_FLAG {"programmes", "A,B", "The private programmes whose patients it may see"}
/* clang-format on */

static bool give_programmes(Store *store, const Args *args, GError **error)
{
    g_autoptr(GPtrArray) names = text_split_list(args_flag(args, "programmes"));
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        const Programme *programme = programmes_find(store, names->pdata[i], error);
        if (programme == NULL)
            return false;
        g_hash_table_add(known, programme->name);
    }
    g_autoptr(GPtrArray) sorted = text_sorted_keys(known);
    g_autofree char *list = text_join(sorted, ",");
    return tokens_give_programmes(store, args_at(args, 0), text_or_null(list), error);
}

static bool store_token(Store *store, const Centre *centre, Instant expires_at, char **token,
                        GError **error)
{
    g_free(*token);
    *token = tokens_add(store, args_at(centre->args, 0), centre->tenant_id, expires_at, error);
    return *token != NULL && (args_flag(centre->args, "programmes") == NULL ||
                              give_programmes(store, centre->args, error));
}

static bool add(const Args *args, GError **error)
{
    const char *name = args_at(args, 0);
    const char *expires = args_flag(args, "expires");
    Duration lifetime = 0;
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@ -]{0,62}\\z", name, 0, 0))
        return fail(error, ERROR_USAGE, "a token's name has up to 63 letters, digits and . _ @ -");
    if (args_flag(args, "programmes") != NULL && args_flag(args, "tenant") == NULL)
        return fail(error, ERROR_USAGE,
                    "--programmes needs --tenant; an operator's token sees them all");
    if (expires != NULL && (!duration_parse(expires, &lifetime, NULL) || lifetime == 0))
        return fail(error, ERROR_USAGE, "--expires takes a length of time, such as 90d");

    g_autoptr(Centre) centre = centre_open(args, error);
    Instant expires_at = lifetime != 0 ? instant_now() + lifetime : NEVER;
    g_autofree char *token = NULL;
    if (centre == NULL ||
        !STORE_TRANSACT(centre->store, error, store_token, centre, expires_at, &token))
        return false;
    if (args_switch(args, "json")) {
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

static bool set(const Args *args, GError **error)
{
    if (args_flag(args, "programmes") == NULL)
        return fail(error, ERROR_USAGE, "give --programmes, which may be empty");
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_TRANSACT(centre->store, error, give_programmes, args))
        return false;
    puts("Saved. It holds from the token's next request.");
    return true;
}

static bool give_tokens(const Centre *centre, RowSink sink, GError **error)
{
    return tokens_list(centre->store, centre->tenant_id, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_tokens, "name,role,tenantId,programmes,expiresAt,usedAt",
                       "No tokens. Add one with `clinicwire token add`.", error);
}

static bool revoke_token(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_TRANSACT(centre->store, error, tokens_revoke, args_at(args, 0)))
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
    .flags = FLAGS({"tenant", "ID", "For this clinic's staff; without it, for an operator"},
                   {"expires", "TIME", "How long it lasts; without it, until it is revoked"},
                   PROGRAMMES_FLAG, JSON_FLAG),
    .run = add,
};

const Command COMMAND_TOKEN_SET = {
    .name = "token set",
    ONE_ARGUMENT("NAME"),
    .summary = "Replace the list of private programmes that a staff token may see.",
    .example = "token set art-nurse --programmes art",
    .flags = FLAGS(PROGRAMMES_FLAG),
    .run = set,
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
