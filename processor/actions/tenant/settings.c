/* Changing tenants' settings: set, pause and resume, and closing a day. */
#include "processor/actions/action.h"

#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/actions/tenant/closure_notes.h"
#include "processor/actions/tenant/tenant_edit.h"
#include "processor/rules/tenant/pauses.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/selection.h"

typedef struct {
    TenantEdit *edit;
    bool gets_credentials; /* The one tenant was set aside for the lack of them. */
} Editing;

/* A tenant that is set aside or half removed is changed only by its own id. */
static bool preview_one(Act *act, const char *id, guint *changed, GError **error)
{
    Editing *editing = act->plan;
    const Tenant *stored = catalogue_any_tenant(act->store, id, error);
    if (stored == NULL)
        return false;
    if (selection_is_bulk(act->args) && (stored->problem != NULL || stored->removing)) {
        act_say(act, "skip    %s (%s)", id, stored->problem != NULL ? "set aside" : "half removed");
        return true;
    }
    g_autoptr(Tenant) tenant = tenant_edited(act, id, editing->edit, error);
    if (tenant == NULL)
        return false;
    g_autofree char *changes = tenant_describe_changes(act->store, tenant);
    if (changes != NULL)
        act_say(act, "change  %s (%s)", id, changes);
    *changed += changes != NULL;
    editing->gets_credentials = stored->credentials.password == NULL;
    g_ptr_array_add(act->tenant_ids, g_strdup(id));
    return true;
}

static bool preview(Act *act, TenantEdit *edit, GError **error)
{
    const char *id = act->subject != NULL ? act->subject : act->tenant_id;
    bool is_bulk = selection_is_bulk(act->args);
    g_auto(Selection) selection = {0};
    guint changed = 0;
    if (id == NULL && act->access != NULL)
        return args_required_flag(act->args, "tenant", error) != NULL;
    if (id == NULL && !is_bulk)
        return fail(error, ERROR_USAGE, "%s needs ID, --group NAME or --all", act->action->name);
    if (!selection_read(&selection, act->store, act->args, id, error))
        return false;
    ((Editing *)act_plan(act, g_new0(Editing, 1), g_free))->edit = edit;
    act->tenant_ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < selection.ids->len; i++)
        if (!preview_one(act, selection.ids->pdata[i], &changed, error))
            return false;
    guint suited = act->tenant_ids->len;
    act_ask(act, is_bulk ? "Make these changes?" : NULL);
    if (is_bulk || act->is_dry_run)
        act_say(act, "%u to change, %u unchanged, and %u skipped.", changed, suited - changed,
                selection.ids->len - suited);
    return suited > 0 || act->is_dry_run ||
           fail(error, ERROR_MISSING, "no tenant can be changed; see `clinicwire tenant list`");
}

static bool save(Act *act, GError **error)
{
    return tenant_edit_each(act, ((Editing *)act->plan)->edit, error);
}

static bool gives_any(const Act *act, const char *flags)
{
    g_autoptr(GPtrArray) names = text_split_list(flags);
    for (guint i = 0; i < names->len; i++)
        if (act_text(act, names->pdata[i]) != NULL)
            return true;
    return false;
}

static void say_closed_weekdays(Act *act, const Tenant *tenant)
{
    if (tenant->pause_dates.weekly != 0)
        act_say(act, "It is closed every week on: %s. To open one such day, use --open-dates.",
                settings_given(tenant->settings, "closed_weekdays"));
}

/* What the operator should know of one tenant, once it is saved. */
static bool report_on(Act *act, const char *id, GError **error)
{
    const Tenant *tenant = catalogue_tenant(act->store, id, error);
    if (tenant == NULL)
        return false;
    const char *dates = settings_given(tenant->settings, "pause_dates");
    if (!selection_is_bulk(act->args)) {
        g_autofree char *state = g_strdup(tenant_state(tenant, instant_now()));
        act_say(act, "Saved, and applied to its stored appointments. %s is %s.", id,
                g_strdelimit(state, "_", ' '));
        if (dates != NULL)
            act_say(act, "Nothing is sent on, or for appointments on: %s.", dates);
        say_closed_weekdays(act, tenant);
    }
    if (gives_any(act, "name,phone,language,templates,templates-file,provider,remind-at,quiet"))
        text_notes_say(act, tenant);
    bool sets_weekdays = gives_any(act, "closed-weekdays,open-dates");
    bool sets_closures = sets_weekdays || gives_any(act, "to,pause-dates");
    return (!gives_any(act, "programmes") || programme_notes_say(act, id, error)) &&
           (!sets_closures || closure_notes_say(act, tenant, sets_weekdays, error));
}

static bool report(Act *act, GError **error)
{
    for (guint i = 0; i < act->tenant_ids->len; i++)
        if (!act_replan(act, act->tenant_ids->pdata[i], error))
            return false;
    if (selection_is_bulk(act->args))
        act_say(act, "Saved, and applied to their stored appointments.");
    if (((Editing *)act->plan)->gets_credentials)
        act_say(
            act,
            "It has new credentials. Run `init`, and send the site a file from `tenant config`.");
    for (guint i = 0; i < act->tenant_ids->len; i++)
        if (!report_on(act, act->tenant_ids->pdata[i], error))
            return false;
    if (gives_any(act, "sealing,clinical"))
        act_say(
            act,
            "If that turns something on or off, send the site a new file from `tenant config`.");
    return true;
}

static bool apply_flags(Act *act, Tenant *tenant, GError **error)
{
    return act_apply_settings(act, tenant->settings, error);
}

static bool begin_pause(Act *act, Tenant *tenant, GError **error)
{
    const char *from = act_text(act, "from");
    const char *to = act_text(act, "to");
    if (from == NULL && to == NULL)
        return settings_set(tenant->settings, "paused", "yes", error);
    if (to == NULL)
        return fail(error, ERROR_USAGE, "--from needs --to, the last day of the pause");
    g_autofree char *today = g_strndup(zone_format(tenant->zone, instant_now()).text, 10);
    return pauses_add(tenant, from != NULL ? from : today, to, instant_now(), error);
}

static bool end_pause(Act *act G_GNUC_UNUSED, Tenant *tenant, GError **error)
{
    return pauses_resume(tenant, instant_now(), error);
}

static bool open_day(Act *act, Tenant *tenant, GError **error)
{
    Instant day = NEVER;
    return tenant_read_day(act, tenant, &day, error) &&
           pauses_open_day(tenant, day, instant_now(), error);
}

static bool preview_set(Act *act, GError **error)
{
    if (!args_gives_any(act->args, TENANT_SETTINGS))
        return fail(error, ERROR_USAGE, "give a setting to change, such as --remind 48h,2h");
    return preview(act, apply_flags, error);
}

static bool preview_pause(Act *act, GError **error)
{
    return preview(act, begin_pause, error);
}

static bool is_closed_by_weekday_alone(const Tenant *tenant, Instant now)
{
    return !tenant_is_paused(tenant, now) && tenant_closed_until(tenant, now) != NEVER;
}

static bool preview_resume(Act *act, GError **error)
{
    const Tenant *tenant = act->tenant_id != NULL ? act_tenant(act, NULL) : NULL;
    Instant now = instant_now();
    /* A command prints the state that results, but a page would say that it has resumed. */
    if (tenant != NULL && act->access != NULL && is_closed_by_weekday_alone(tenant, now))
        return fail(error, ERROR_INVALID,
                    "this clinic is closed on this day of every week; to open it today, use Open "
                    "again on its Closures page");
    if (tenant != NULL)
        json_put(act->answer, "closedUntil",
                 as_time(tenant_is_in_dated_pause(tenant, now) ? tenant_closed_until(tenant, now)
                                                               : NEVER));
    return preview(act, end_pause, error);
}

static bool save_closed_day(Act *act, GError **error)
{
    return tenant_edit_each(act, tenant_close_day, error);
}

static bool save_open_day(Act *act, GError **error)
{
    return tenant_edit_each(act, open_day, error);
}

/* clang-format off */
#define TENANTS                                                                                    \
    {"id", "[ID]", SUBJECT | COMMAND_ONLY, NULL},                                                  \
    {"group", "NAME...", COMMAND_ONLY, "The tenants in this group"},                               \
    {"all", NULL, COMMAND_ONLY, "Every tenant"}
/* clang-format on */

const Action TENANT_ACTIONS[] = {
    {"tenant set", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary = "Change a clinic's settings, for its stored appointments too.\n"
                "An empty value restores the default.",
     .example = "tenant set hospital-nairobi --remind 48h,2h --language sw", PARAMETERS(TENANTS),
     .settings = TENANT_SETTINGS, .preview = preview_set, .run = save, .finish = report},
    {"tenant pause", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS, .route = "sites/pause",
     .unless = "paused", .opposite = "tenant resume",
     .summary = "Send nothing for a clinic, until it is resumed or over some dates.\n"
                "With dates, appointments on those days are not reminded either.",
     .example = "tenant pause hospital-nairobi --from 2027-12-24 --to 2027-12-26",
     PARAMETERS(TENANTS, {"from", "DATE", COMMAND_ONLY, "The first day (default: today)"},
                {"to", "DATE", COMMAND_ONLY, "The last day"}),
     .preview = preview_pause, .run = save, .finish = report},
    {"tenant resume", ROLE_OPERATOR, SCOPE_ANY, CHANGES_TENANTS,
     .summary =
         "End a clinic's current pause. What has gone stale meanwhile is not sent.\n"
         "That includes a dated pause that has begun. Later ones stay, as do closed weekdays.",
     .example = "tenant resume hospital-nairobi", PARAMETERS(TENANTS), .preview = preview_resume,
     .run = save, .finish = report},
    {"day close", ROLE_LEAD, SCOPE_ONE, CHANGES_TENANTS, .route = "closed-days", .unless = "closed",
     .opposite = "day open", .summary = "Close one day.",
     PARAMETERS({"on", "DATE", NEEDED, "The day"}), .run = save_closed_day},
    {"day open", ROLE_LEAD, SCOPE_ONE, CHANGES_TENANTS, .summary = "Open it again.",
     PARAMETERS({"on", "DATE", NEEDED, "The day"}), .run = save_open_day},
    {0},
};
