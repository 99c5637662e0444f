/* programme add, set, list, show and remove. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/cli/tenant/tenant_edit.h"
#include "processor/store/access/audit.h"
#include "processor/store/access/people.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"

#include <stdio.h>

static bool save(Store *store, Programme *programme, const Args *args, const char *action,
                 GError **error)
{
    const Programme *stored = programmes_find(store, programme->name, NULL);
    if (!args_apply_flags(args, programme->settings, error) ||
        !settings_check_required(programme->settings, error)) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    g_autofree char *changes =
        settings_describe_changes(stored != NULL ? stored->settings : NULL, programme->settings);
    g_autoptr(GPtrArray) users = programmes_users(store, programme->name);
    if (args_flag(args, "follow_up") != NULL &&
        !change_ladders(store, users, &programme->rules.follow_up, error))
        return false;
    return catalogue_check_providers(store, &programme->rules, error) &&
           programmes_save(store, programme, error) && catalogue_want_replan(store, users, error) &&
           audit_add(store, action, programme->name, changes, error);
}

static bool save_new(Store *store, const Args *args, GError **error)
{
    g_autofree char *name = g_ascii_strdown(args_at(args, 0), -1);
    if (programmes_find(store, name, NULL) != NULL)
        return fail(error, ERROR_INVALID, "the programme %s exists; change it with `programme set`",
                    name);
    g_autoptr(Programme) programme = programme_new(name);
    return programme_name_check(name, error) &&
           save(store, programme, args, "programme add", error);
}

static bool save_changed(Store *store, const Args *args, GError **error)
{
    const Programme *stored = programmes_find(store, args_at(args, 0), error);
    if (stored == NULL)
        return false;
    g_autoptr(Programme) programme = programme_new(stored->name);
    settings_copy(programme->settings, stored->settings);
    return save(store, programme, args, "programme set", error);
}

static bool add(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_RECONFIGURE(centre->store, error, save_new, args))
        return false;
    listing_say("Added. Use it with `clinicwire tenant set ID --programmes \"SERVICE = %s\"`.",
                args_at(args, 0));
    return true;
}

static bool print_notes(Store *store, const Args *args, GError **error)
{
    const Programme *programme = programmes_find(store, args_at(args, 0), error);
    if (programme == NULL)
        return false;
    g_autoptr(GPtrArray) users = programmes_users(store, programme->name);
    printf("Saved, and applied to the stored appointments of %u tenant%s.\n", users->len,
           users->len == 1 ? "" : "s");
    for (guint i = 0; i < users->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, users->pdata[i], NULL);
        if (tenant != NULL)
            text_notes_print_in(store, tenant, programme);
    }
    return programme_notes_print_tokens(store, programme, users, error);
}

static bool set(const Args *args, GError **error)
{
    if (!args_gives_any(args, PROGRAMME_SETTINGS))
        return fail(error, ERROR_USAGE, "give a setting to change, such as --remind 7d,1d");
    g_autoptr(Centre) centre = centre_open(args, error);
    return centre != NULL && STORE_RECONFIGURE(centre->store, error, save_changed, args) &&
           tenant_finish_replanning(centre->store, NULL, error) &&
           print_notes(centre->store, args, error);
}

static bool give_programmes(const Centre *centre, RowSink sink, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(centre->store->programmes);
    for (guint i = 0; i < names->len; i++) {
        const Programme *programme = programmes_find(centre->store, names->pdata[i], NULL);
        g_autoptr(GPtrArray) users = programmes_users(centre->store, programme->name);
        SINK_ROW(sink, {"name", as_text(programme->name)},
                 {"remind", as_text(settings_given(programme->settings, "remind"))},
                 {"provider", as_text(settings_given(programme->settings, "provider"))},
                 {"private", as_bool(programme->is_private)}, {"tenants", as_int(users->len)},
                 {"problem", as_text(programme->problem)});
    }
    return true;
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, give_programmes, "name,remind,provider,private,tenants",
                       "No programmes. Add one with `clinicwire programme add`.", error);
}

static bool show(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    const Programme *programme =
        centre != NULL ? programmes_find(centre->store, args_at(args, 0), error) : NULL;
    if (programme == NULL)
        return false;
    bool json = args_switch(args, "json");
    g_autoptr(GPtrArray) users = programmes_users(centre->store, programme->name);
    listing_print_settings(json,
                           FIELDS({"name", as_text(programme->name)}, {"tenants", as_texts(users)}),
                           programme->settings);
    if (json)
        return true;
    puts("What it does not set comes from each tenant. `preview` shows the outcome.");
    return programme_notes_print_tokens(centre->store, programme, users, error);
}

static bool remove_if_unused(Store *store, const char *name, GError **error)
{
    const Programme *programme = programmes_find(store, name, error);
    if (programme == NULL)
        return false;
    const Trial *trial = trials_using(store, programme->name);
    if (trial != NULL)
        return fail(error, ERROR_INVALID, "%s is in the trial %s; end that with `trial stop`",
                    programme->name, trial->name);
    g_autoptr(GPtrArray) users = programmes_users(store, programme->name);
    if (users->len > 0)
        return fail(error, ERROR_INVALID,
                    "%s is in use by %u tenant%s, such as %s; map their services otherwise with "
                    "`tenant set --programmes`",
                    programme->name, users->len, users->len == 1 ? "" : "s",
                    (char *)users->pdata[0]);
    return programmes_remove(store, programme->name, error) &&
           people_take_programme(store, programme->name, error) &&
           audit_add(store, "programme remove", programme->name, NULL, error);
}

static bool remove_programme(const Args *args, GError **error)
{
    const char *name = args_at(args, 0);
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL || !STORE_RECONFIGURE(centre->store, error, remove_if_unused, name))
        return false;
    printf("Removed %s.\n", name);
    return true;
}

const Command COMMAND_PROGRAMME_ADD = {
    .name = "programme add",
    ONE_ARGUMENT("NAME"),
    .summary = "Store a set of message rules, for the services of any clinic.\n"
               "What it leaves out comes from the tenant.",
    .example = "programme add art --remind 7d,1d --templates-file neutral.ini --private yes",
    .setting_flags = PROGRAMME_SETTINGS,
    .run = add,
};

const Command COMMAND_PROGRAMME_SET = {
    .name = "programme set",
    ONE_ARGUMENT("NAME"),
    .summary = "Change a programme, for stored appointments too.\n"
               "An empty value leaves that rule to each tenant.",
    .example = "programme set art --remind 1w,2d",
    .setting_flags = PROGRAMME_SETTINGS,
    .run = set,
};

const Command COMMAND_PROGRAMME_LIST = {
    .name = "programme list",
    .summary = "List the programmes.",
    .example = "programme list",
    .flags = FLAGS(JSON_FLAG),
    .run = list,
};

const Command COMMAND_PROGRAMME_SHOW = {
    .name = "programme show",
    ONE_ARGUMENT("NAME"),
    .summary = "Show what a programme sets, and who uses it.",
    .example = "programme show art",
    .flags = FLAGS(JSON_FLAG),
    .run = show,
};

const Command COMMAND_PROGRAMME_REMOVE = {
    .name = "programme remove",
    ONE_ARGUMENT("NAME"),
    .summary = "Remove a programme that no tenant uses.",
    .example = "programme remove art",
    .run = remove_programme,
};
