/* Changing tenants' settings: set, pause and resume. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/actions/tenant/closure_notes.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/rules/tenant/pauses.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/selection.h"

#include <stdio.h>

#define BULK_FLAGS GROUP_FLAGS, DRY_RUN_FLAG, YES_FLAG

static bool changes_texts(const Args *args)
{
    static const char *const KEYS[] = {"name",     "language",  "templates", "templates-file",
                                       "provider", "remind-at", "quiet"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (args_flag(args, KEYS[i]) != NULL)
            return true;
    return false;
}

/* What the operator should know of one tenant, once it is saved. */
static bool report_on(const Centre *centre, const char *id, GError **error)
{
    const Tenant *tenant = catalogue_tenant(centre->store, id, error);
    if (tenant == NULL)
        return false;
    const char *dates = settings_given(tenant->settings, "pause_dates");
    if (!selection_is_bulk(centre->args)) {
        printf("Saved, and applied to its stored appointments. %s is %s.\n", id,
               tenant_state(tenant, instant_now()));
        if (dates != NULL)
            printf("Nothing is sent on, or for appointments on: %s.\n", dates);
    }
    if (changes_texts(centre->args))
        text_notes_print(centre->store, tenant);
    if (args_flag(centre->args, "programmes") != NULL &&
        !programme_notes_print(centre->store, id, error))
        return false;
    bool closes_days =
        args_flag(centre->args, "to") != NULL || args_flag(centre->args, "pause_dates") != NULL;
    return !closes_days || closure_notes_print(centre->store, tenant, error);
}

static bool edit_one(const Centre *centre, const char *action, TenantEdit *edit, GError **error)
{
    const char *id = args_at(centre->args, 0);
    const Tenant *before = catalogue_set_aside(centre->store, id);
    bool lost_credentials = before != NULL && before->credentials.password == NULL;
    if (!tenant_edit(centre, action, edit, error))
        return false;
    if (lost_credentials)
        puts("It has new credentials. Run `init`, and send the site a file from `tenant config`.");
    return report_on(centre, id, error);
}

static bool edit_many(const Centre *centre, const GPtrArray *ids, const char *action,
                      TenantEdit *edit, GError **error)
{
    if (ids->len == 0)
        return fail(error, ERROR_MISSING, "no tenant can be changed; see `clinicwire tenant list`");
    if (!args_confirm(centre->args, "Make these changes?", error) ||
        !tenant_edit_each(centre, ids, action, edit, error))
        return false;
    puts("Saved, and applied to their stored appointments.");
    for (guint i = 0; i < ids->len; i++)
        if (!report_on(centre, ids->pdata[i], error))
            return false;
    return true;
}

static bool edit_and_report(const Args *args, const char *action, TenantEdit *edit, GError **error)
{
    const char *id = args_at(args, 0);
    if (id == NULL && !selection_is_bulk(args))
        return fail(error, ERROR_USAGE, "%s needs ID, --group NAME or --all", action);
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(Selection) selection = {0};
    if (centre == NULL || !selection_read(&selection, centre, id, error))
        return false;
    bool dry_run = args_switch(args, "dry-run");
    if (id != NULL && !dry_run)
        return edit_one(centre, action, edit, error);
    g_autoptr(GPtrArray) ids = tenant_edit_dry_run(centre, selection.ids, edit, error);
    return ids != NULL && (dry_run || edit_many(centre, ids, action, edit, error));
}

static bool apply_flags(Tenant *tenant, const Args *args, GError **error)
{
    return args_apply_flags(args, tenant->settings, error);
}

static bool set(const Args *args, GError **error)
{
    if (!args_gives_any(args, TENANT_SETTINGS))
        return fail(error, ERROR_USAGE, "give a setting to change, such as --remind 48h,2h");
    if (!edit_and_report(args, "tenant set", apply_flags, error))
        return false;
    if (!args_switch(args, "dry-run") &&
        (args_flag(args, "sealing") != NULL || args_flag(args, "clinical") != NULL))
        puts("If that turns something on or off, send the site a new file from `tenant config`.");
    return true;
}

static bool begin_pause(Tenant *tenant, const Args *args, GError **error)
{
    const char *from = args_flag(args, "from");
    const char *to = args_flag(args, "to");
    if (from == NULL && to == NULL)
        return settings_set(tenant->settings, "paused", "yes", error);
    if (to == NULL)
        return fail(error, ERROR_USAGE, "--from needs --to, the last day of the pause");
    g_autofree char *today = g_strndup(zone_format(tenant->zone, instant_now()).text, 10);
    return pauses_add(tenant, from != NULL ? from : today, to, instant_now(), error);
}

static bool end_pause(Tenant *tenant, const Args *args G_GNUC_UNUSED, GError **error)
{
    return pauses_resume(tenant, instant_now(), error);
}

static bool pause_tenant(const Args *args, GError **error)
{
    return edit_and_report(args, "tenant pause", begin_pause, error);
}

static bool resume_tenant(const Args *args, GError **error)
{
    return edit_and_report(args, "tenant resume", end_pause, error);
}

const Command COMMAND_TENANT_SET = {
    .name = "tenant set",
    .arguments = "[ID]",
    .most_arguments = 1,
    .summary = "Change a clinic's settings, for its stored appointments too.\n"
               "An empty value restores the default.",
    .example = "tenant set hospital-nairobi --remind 48h,2h --language sw",
    .flags = FLAGS(BULK_FLAGS),
    .setting_flags = TENANT_SETTINGS,
    .run = set,
};

const Command COMMAND_TENANT_PAUSE = {
    .name = "tenant pause",
    .arguments = "[ID]",
    .most_arguments = 1,
    .summary = "Send nothing for a clinic, until it is resumed or over some dates.\n"
               "With dates, appointments on those days are not reminded either.",
    .example = "tenant pause hospital-nairobi --from 2027-12-24 --to 2027-12-26",
    .flags = FLAGS({"from", "DATE", "The first day (default: today)"},
                   {"to", "DATE", "The last day"}, BULK_FLAGS),
    .run = pause_tenant,
};

const Command COMMAND_TENANT_RESUME = {
    .name = "tenant resume",
    .arguments = "[ID]",
    .most_arguments = 1,
    .summary = "End a clinic's current pause. What has gone stale meanwhile is not sent.",
    .example = "tenant resume hospital-nairobi",
    .flags = FLAGS(BULK_FLAGS),
    .run = resume_tenant,
};
