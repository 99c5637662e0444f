/* A tenant's link to its site: config, rotate, resync and remove. */
#include "processor/actions/action.h"

#include "processor/actions/tenant/tenant_edit.h"
#include "processor/provisioning/agent_file.h"
#include "processor/provisioning/logins.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/tenant/remove_tenant.h"

#include <inttypes.h>

static const Tenant *named_tenant(const Act *act, GError **error)
{
    return catalogue_tenant(act->store, act->subject, error);
}

static bool audit_tenant(Act *act, GError **error)
{
    act_audit(act, act->subject, NULL);
    return named_tenant(act, error) != NULL;
}

static bool write_agent_file(Act *act, GError **error)
{
    const char *path = act_text(act, "agent-config");
    const Tenant *tenant = named_tenant(act, error);
    if (tenant == NULL || !agent_file_write(act->store->config, tenant, path, error))
        return false;
    act_say(act,
            "Wrote %s. Send it to the site by a private channel, for `clinicwire-agent setup`.",
            path);
    return true;
}

static bool check_installed(const Act *act, const Tenant *tenant, GError **error)
{
    g_autoptr(GHashTable) sites = sites_read(act->store, NULL, error);
    if (sites == NULL)
        return false;
    const Heartbeat *last = &sites_find(sites, tenant->id)->last;
    return text_equal(last->config_id.text, tenant->credentials.config_id.text) ||
           fail(error, ERROR_UNAVAILABLE,
                "the site's agent is not yet running with the new file; wait for that, or add "
                "--force to lock the old file out now");
}

/* A new password would leave open connections alone. Deleting the user closes them. */
static bool prepare_rotation(Act *act, GError **error)
{
    if (!act_is(act, "finish"))
        return args_required_flag(act->args, "agent-config", error) != NULL;
    const Tenant *tenant = named_tenant(act, error);
    if (tenant == NULL)
        return false;
    const char *password = tenant->credentials.next_password;
    if (password == NULL)
        return fail(error, ERROR_INVALID,
                    "no rotation is under way; begin one with --agent-config");
    if (!act_is(act, "force") && !check_installed(act, tenant, error))
        return false;
    g_autoptr(Logins) logins = logins_open(act->store, error);
    return (logins != NULL && logins_revoke(logins, tenant->id, error) &&
            logins_grant(logins, tenant->id, password, error)) ||
           fail_advising(error, "then run this again");
}

static bool step_rotation(Act *act, Tenant *tenant, GError **error G_GNUC_UNUSED)
{
    Credentials *credentials = &tenant->credentials;
    if (!act_is(act, "finish") && credentials->next_password == NULL)
        tenant_issue_credentials(tenant);
    if (act_is(act, "finish") && credentials->next_password != NULL) {
        text_replace(&credentials->password, credentials->next_password);
        text_replace(&credentials->next_password, NULL);
    }
    return true;
}

static bool rotate(Act *act, GError **error)
{
    g_autoptr(Tenant) tenant = tenant_edited(act, act->subject, step_rotation, error);
    act_audit(act, act->subject, act_is(act, "finish") ? "finished" : "begun");
    return tenant != NULL && catalogue_save_tenant(act->store, tenant, error);
}

static bool finish_rotation(Act *act, GError **error)
{
    if (act_is(act, "finish")) {
        act_say(act, "The old password no longer works.");
        return true;
    }
    if (!write_agent_file(act, error))
        return false;
    act_say(act, "The old file works until you run `clinicwire tenant rotate %s --finish`.",
            act->subject);
    return true;
}

static bool resync(Act *act, GError **error)
{
    act_say(act, "The scheduler will ask the site for its whole state. `clinicwire status` shows "
                 "the result.");
    return audit_tenant(act, error) && sites_want_resync(act->store, act->subject, error);
}

static bool preview_removal(Act *act, GError **error)
{
    const Tenant *tenant = named_tenant(act, error);
    if (tenant == NULL)
        return false;
    g_autofree char *question =
        g_strdup_printf("Erase %s and its patients' data for good?", tenant->id);
    act_say(act,
            "Removing %s (%s) ends its login and its tokens, and erases its settings and visits.",
            tenant->id, tenant_display_name(tenant));
    act_ask(act, question);
    return true;
}

static bool open_logins(Act *act, GError **error)
{
    return act_plan(act, logins_open(act->store, error), (GDestroyNotify)logins_free) != NULL;
}

static bool begin_removal(Act *act, GError **error)
{
    return audit_tenant(act, error) && remove_tenant_begin(act->store, act->subject, error);
}

static bool finish_removal(Act *act, GError **error)
{
    const char *id = act->subject;
    int64_t erased = 0;
    if (!logins_revoke(act->plan, id, error) || !logins_empty_commands(act->plan, id, error) ||
        !remove_tenant_finish(act->store, id, &erased, error))
        return fail_advising(error, "then run this again to finish");
    act_say(act, "Removed %s, its login and its %" PRId64 " appointments.", id, erased);
    return true;
}

/* clang-format off */
#define CLINIC {"id", "ID", SUBJECT | NEEDED, "The clinic"}
#define AGENT_CONFIG(traits) {"agent-config", "FILE", COMMAND_ONLY | (traits), "Where to write the file for the site"}
/* clang-format on */

const Action SITE_LINK_ACTIONS[] = {
    {"tenant config", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Write a clinic's agent config again.\n"
                "If the lost one may be in other hands, use `tenant rotate`.",
     .example = "tenant config hospital-nairobi --agent-config hospital-nairobi.ini",
     PARAMETERS(CLINIC, AGENT_CONFIG(NEEDED)), .run = audit_tenant, .finish = write_agent_file},
    {"tenant rotate", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary = "Replace a clinic's password and sealing key, in two steps.\n"
                "First write a new config. Once the site runs with it, give --finish.",
     .example = "tenant rotate hospital-nairobi --agent-config hospital-nairobi.ini",
     PARAMETERS(
         CLINIC, AGENT_CONFIG(OPTIONAL), {"finish", NULL, OPTIONAL, "End the old password"},
         {"force", NULL, OPTIONAL, "Finish although the site has not installed the new file"}),
     .prepare = prepare_rotation, .run = rotate, .finish = finish_rotation},
    {"tenant resync", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Ask a clinic's agent to send its whole state again. No reminder is repeated.",
     .example = "tenant resync hospital-nairobi", PARAMETERS(CLINIC), .run = resync},
    {"tenant remove", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary = "Close a clinic's connections, and erase it and its patients' data.",
     .example = "tenant remove hospital-nairobi", PARAMETERS(CLINIC), .preview = preview_removal,
     .prepare = open_logins, .run = begin_removal, .finish = finish_removal},
    {0},
};
