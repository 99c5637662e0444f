/* Storing programmes: add, set and remove. */
#include "processor/actions/action.h"

#include "processor/actions/message/text_notes.h"
#include "processor/actions/programme/programme_notes.h"
#include "processor/rules/site/site_terms.h"
#include "processor/store/access/people.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/attendance/change_ladders.h"

static bool save(Act *act, Programme *programme, GError **error)
{
    Store *store = act->store;
    const Programme *stored = programmes_find(store, programme->name, NULL);
    if (!act_apply_settings(act, programme->settings, error) ||
        !settings_check_required(programme->settings, error)) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    g_autofree char *changes =
        settings_describe_changes(stored != NULL ? stored->settings : NULL, programme->settings);
    act_audit(act, programme->name, changes);
    g_autoptr(GPtrArray) users = programmes_users(store, programme->name);
    for (guint i = 0; i < users->len; i++)
        if (!site_terms_check(catalogue_any_tenant(store, users->pdata[i], NULL), store->programmes,
                              programme, error))
            return false;
    if (act_text(act, "follow_up") != NULL &&
        !change_ladders(store, users, &programme->rules.follow_up, error))
        return false;
    return catalogue_check_providers(store, &programme->rules, error) &&
           programmes_save(store, programme, error) && catalogue_want_replan(store, users, error);
}

static bool add(Act *act, GError **error)
{
    g_autofree char *name = g_ascii_strdown(act->subject, -1);
    if (programmes_find(act->store, name, NULL) != NULL)
        return fail(error, ERROR_INVALID, "the programme %s exists; change it with `programme set`",
                    name);
    g_autoptr(Programme) programme = programme_new(name);
    act_say(act, "Added. Use it with `clinicwire tenant set ID --programmes \"SERVICE = %s\"`.",
            name);
    return programme_name_check(name, error) && save(act, programme, error);
}

static bool set(Act *act, GError **error)
{
    if (!args_gives_any(act->args, PROGRAMME_SETTINGS))
        return fail(error, ERROR_USAGE, "give a setting to change, such as --remind 7d,1d");
    const Programme *stored = programmes_find(act->store, act->subject, error);
    if (stored == NULL)
        return false;
    g_autoptr(Programme) programme = programme_new(stored->name);
    settings_copy(programme->settings, stored->settings);
    return save(act, programme, error);
}

static bool report(Act *act, GError **error)
{
    const Programme *programme =
        act_replan(act, NULL, error) ? programmes_find(act->store, act->subject, error) : NULL;
    if (programme == NULL)
        return false;
    g_autoptr(GPtrArray) users = programmes_users(act->store, programme->name);
    act_say(act, "Saved, and applied to the stored appointments of %u tenant%s.", users->len,
            users->len == 1 ? "" : "s");
    for (guint i = 0; i < users->len; i++) {
        const Tenant *tenant = catalogue_tenant(act->store, users->pdata[i], NULL);
        if (tenant != NULL)
            text_notes_say_in(act, tenant, programme);
    }
    return programme_notes_say_access(act, programme, users, error);
}

static bool remove_if_unused(Act *act, GError **error)
{
    Store *store = act->store;
    const Programme *programme = programmes_find(store, act->subject, error);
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
    act_audit(act, programme->name, NULL);
    act_say(act, "Removed %s.", programme->name);
    return programmes_remove(store, programme->name, error) &&
           people_take_programme(store, programme->name, error);
}

/* clang-format off */
#define PROGRAMME PARAMETERS({"name", "NAME", SUBJECT | NEEDED, "The programme"})
/* clang-format on */

const Action PROGRAMME_ACTIONS[] = {
    {"programme add", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Store a set of message rules, for the services of any clinic.\n"
                "What it leaves out comes from the tenant.",
     .example = "programme add art --remind 7d,1d --templates-file neutral.ini --private yes",
     PROGRAMME, .settings = PROGRAMME_SETTINGS, .run = add},
    {"programme set", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Change a programme, for stored appointments too.\n"
                "An empty value leaves that rule to each tenant.",
     .example = "programme set art --remind 1w,2d", PROGRAMME, .settings = PROGRAMME_SETTINGS,
     .run = set, .finish = report},
    {"programme remove", ROLE_OPERATOR, SCOPE_ANY, CHANGES_CENTRE,
     .summary = "Remove a programme that no tenant uses.", .example = "programme remove art",
     PROGRAMME, .run = remove_if_unused},
    {0},
};
