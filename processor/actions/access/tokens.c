/* Tokens, with which programs use the API. */
#include "processor/actions/action.h"

#include "processor/store/access/tokens.h"
#include "processor/store/programme/programmes.h"

static bool give_programmes(Act *act, GError **error)
{
    g_autoptr(GPtrArray) names = text_split_list(act_text(act, "programmes"));
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        const Programme *programme = programmes_find(act->store, names->pdata[i], error);
        if (programme == NULL)
            return false;
        g_hash_table_add(known, programme->name);
    }
    g_autoptr(GPtrArray) sorted = text_sorted_keys(known);
    g_autofree char *list = text_join(sorted, ",");
    g_autofree char *detail =
        g_strdup_printf("%s: programmes: %s", act->subject, sorted->len > 0 ? list : "none");
    act_audit(act, act->tenant_id, detail);
    return tokens_give_programmes(act->store, act->subject, text_or_null(list), error);
}

static bool add(Act *act, GError **error)
{
    const char *expires = act_text(act, "expires");
    bool has_programmes = act_text(act, "programmes") != NULL;
    Duration lifetime = 0;
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@ -]{0,62}\\z", act->subject, 0, 0))
        return fail(error, ERROR_USAGE, "a token's name has up to 63 letters, digits and . _ @ -");
    if (has_programmes && act->tenant_id == NULL)
        return fail(error, ERROR_USAGE,
                    "--programmes needs --tenant; an operator's token sees them all");
    if (expires != NULL && (!duration_parse(expires, &lifetime, NULL) || lifetime == 0))
        return fail(error, ERROR_USAGE, "--expires takes a length of time, such as 90d");
    Instant expires_at = lifetime != 0 ? instant_now() + lifetime : NEVER;
    act_plan(act, tokens_add(act->store, act->subject, act->tenant_id, expires_at, error), g_free);
    return act->plan != NULL && (!has_programmes || give_programmes(act, error));
}

static bool give_token(Act *act, GError **error G_GNUC_UNUSED)
{
    act_say(act, "That token sees %s. It is shown only now.",
            act->tenant_id != NULL ? act->tenant_id : "every clinic");
    SINK_ROW(act->rows, {"name", as_text(act->subject)}, {"tenantId", as_text(act->tenant_id)},
             {"token", as_text(act->plan)});
    return true;
}

static bool set(Act *act, GError **error)
{
    act_say(act, "Saved. It holds from the token's next request.");
    return give_programmes(act, error);
}

static bool revoke_token(Act *act, GError **error)
{
    act_say(act, "Revoked. Its next request is refused.");
    return tokens_revoke(act->store, act->subject, error);
}

/* clang-format off */
#define TOKEN {"name", "NAME", SUBJECT | NEEDED, "The token's name"}
/* clang-format on */

const Action TOKEN_ACTIONS[] = {
    {"token add", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Make a token for the dashboard and the API, for one person or program.",
     .example = "token add front-desk --tenant hospital-nairobi --expires 365d",
     PARAMETERS(
         TOKEN, TENANT("For this clinic's staff; without it, for an operator"),
         {"expires", "TIME", OPTIONAL, "How long it lasts; without it, until it is revoked"},
         {"programmes", "A,B", OPTIONAL, "The private programmes whose patients it may see"}),
     .columns = "token", .run = add, .finish = give_token},
    {"token set", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Replace the list of private programmes that a staff token may see.",
     .example = "token set art-nurse --programmes art",
     PARAMETERS(TOKEN, {"programmes", "A,B", NEEDED, "The list, which may be empty"}), .run = set},
    {"token revoke", ROLE_OPERATOR, SCOPE_ANY, .summary = "End a token at once.",
     .example = "token revoke front-desk", PARAMETERS(TOKEN), .run = revoke_token},
    {0},
};
