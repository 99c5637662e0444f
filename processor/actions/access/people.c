/* Giving people access to the dashboard, and taking it away. */
#include "processor/actions/action.h"

#include "common/base/file.h"
#include "common/config/ini.h"
#include "processor/rules/onboarding/people_sheet.h"
#include "processor/store/access/people.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/access/people_list.h"

#define USUAL_INVITATION_LIFETIME (3 * DAY)
#define LONGEST_INVITATION_LIFETIME (30 * DAY)
#define NO_SUCH_PERSON "nobody has that name; list the people again"

typedef struct {
    GPtrArray *people; /* an Access for each */
    GPtrArray *codes;  /* of each one's link: NULL if they are skipped, and "" in a preview */
    Duration lifetime;
    bool is_from_file; /* Then whoever is signed in is skipped, so that it can be run again. */
} Invitations;

static void invitations_free(void *data)
{
    Invitations *plan = data;
    g_clear_pointer(&plan->people, g_ptr_array_unref);
    g_ptr_array_unref(plan->codes);
    g_free(plan);
}

static bool may_manage(const Act *act, const Access *person)
{
    return act->access == NULL || access_manages(act->access, person, act->store->tenants);
}

static bool check_names(const Store *store, const Access *access, GError **error)
{
    g_autoptr(GPtrArray) tenants = text_split_list(access->tenants);
    for (guint i = 0; i < tenants->len; i++)
        if (catalogue_any_tenant(store, tenants->pdata[i], error) == NULL)
            return false;
    g_autoptr(GPtrArray) groups = text_split_list(access->groups);
    for (guint i = 0; i < groups->len; i++)
        if (!catalogue_check_group(store, groups->pdata[i], error))
            return false;
    g_autoptr(GPtrArray) programmes = text_split_list(access->programmes);
    for (guint i = 0; i < programmes->len; i++)
        if (programmes_find(store, programmes->pdata[i], error) == NULL)
            return false;
    return true;
}

static void audit_access(Act *act, const Access *access)
{
    g_autofree char *detail =
        g_strdup_printf("%s: %s; tenants: %s; groups: %s; programmes: %s", access->name,
                        role_name(access->role), access->tenants != NULL ? access->tenants : "none",
                        access->groups != NULL ? access->groups : "none",
                        access->programmes != NULL ? access->programmes : "none");
    act_audit(act, NULL, detail);
}

static TypedAccess typed_access(const Act *act)
{
    return (TypedAccess){act->subject, act_text(act, "role"), act_text(act, "tenants"),
                         act_text(act, "groups"), act_text(act, "programmes")};
}

static bool invite_one(Act *act, const Access *access, bool is_real, char **code, GError **error)
{
    const Invitations *plan = act->plan;
    Store *store = act->store;
    g_autoptr(Person) known = NULL;
    if (!may_manage(act, access))
        return fail(error, ERROR_DENIED,
                    "a lead invites only desk staff, to the lead's own programmes and clinics, "
                    "named by their ids");
    if (!check_names(store, access, error) || !people_lock(store, access->name, &known, error))
        return false;
    /* The known person may be a namesake, whose device would gain this access. */
    if (known != NULL && !access_grants_same(known->access, access))
        return fail(error, ERROR_INVALID,
                    "that name is taken; use a longer one, such as \"Front desk, Kisumu\", or "
                    "change that person's access");
    if (known != NULL && known->devices > 0 && plan->is_from_file)
        return true;
    act_covers(act, "%s", access->name);
    audit_access(act, access);
    *code = is_real ? people_invite(store, access, instant_now() + plan->lifetime, error)
                    : g_strdup("");
    return *code != NULL;
}

/* All of them, or none. One who is known, with the same access, gets a new link. */
static bool invite_all(Act *act, bool is_real, GError **error)
{
    const Invitations *plan = act->plan;
    g_ptr_array_set_size(plan->codes, 0);
    g_ptr_array_set_size(plan->codes, (int)plan->people->len);
    for (guint i = 0; i < plan->people->len; i++) {
        const Access *access = plan->people->pdata[i];
        if (!invite_one(act, access, is_real, (char **)&plan->codes->pdata[i], error))
            return fail_within(error, "nobody was invited, because of %s: ", access->name);
    }
    return true;
}

static bool list_links(Act *act, GError **error G_GNUC_UNUSED)
{
    const Invitations *plan = act->plan;
    people_list_invitations(act->store->config, plan->people, plan->codes, plan->lifetime,
                            act->rows);
    act_say(act, act->is_dry_run ? "Nobody was invited."
                                 : "Each link signs in one device, once, and is shown only now.");
    return true;
}

static bool read_one(const Act *act, Invitations *plan, GError **error)
{
    Access *access = act->subject != NULL ? access_parse(typed_access(act), error) : NULL;
    if (act->subject == NULL)
        return fail(error, ERROR_USAGE, "name: is missing");
    error_reclass(error, ERROR_USAGE);
    plan->people = g_ptr_array_new_with_free_func((GDestroyNotify)access_free);
    g_ptr_array_add(plan->people, access);
    return access != NULL;
}

/* `csv` is NULL for the one person whom the parameters describe. */
static bool read_people(Act *act, const char *csv, const char *source, GError **error)
{
    const char *expires = act_text(act, "expires");
    Invitations *plan = act_plan(act, g_new0(Invitations, 1), invitations_free);
    *plan = (Invitations){NULL, g_ptr_array_new_with_free_func(g_free), USUAL_INVITATION_LIFETIME,
                          csv != NULL};
    if (expires != NULL && (!duration_parse(expires, &plan->lifetime, NULL) ||
                            plan->lifetime <= 0 || plan->lifetime > LONGEST_INVITATION_LIFETIME))
        return fail(error, ERROR_USAGE, "--expires takes a length of time up to 30d, such as 12h");
    if (csv == NULL)
        return read_one(act, plan, error);
    plan->people = people_sheet_read(text_skip_bom(csv), act->tenant_id, error);
    return plan->people != NULL || fail_within(error, "%s ", source);
}

static bool preview_all(Act *act, GError **error)
{
    const Invitations *plan = act->plan;
    if (!invite_all(act, false, error))
        return false;
    g_autofree char *question = g_strdup_printf("Invite these %u?", plan->people->len);
    act_ask(act, plan->is_from_file ? question : NULL);
    for (guint i = 0;
         plan->is_from_file && act->ask != NULL && !act->is_dry_run && i < plan->people->len; i++) {
        const Access *access = plan->people->pdata[i];
        act_say(act, "%s, as %s%s", access->name, role_name(access->role),
                plan->codes->pdata[i] == NULL ? ", is signed in and will be skipped" : "");
    }
    return !act->is_dry_run || list_links(act, error);
}

static bool preview_invite(Act *act, GError **error)
{
    return read_people(act, act_text(act, "csv"), "the file", error) && preview_all(act, error);
}

static bool preview_import(Act *act, GError **error)
{
    if (act->plan != NULL)
        return preview_all(act, error);
    g_autofree char *csv = file_read_text(act->subject, INI_FILE_LIMIT, error);
    return csv != NULL && read_people(act, csv, act->subject, error) && preview_all(act, error);
}

static bool invite(Act *act, GError **error)
{
    return invite_all(act, true, error);
}

static Person *lock_person(Act *act, GError **error)
{
    g_autoptr(Person) person = NULL;
    if (!people_lock(act->store, act->subject, &person, error))
        return NULL;
    if (person != NULL && may_manage(act, person->access))
        return g_steal_pointer(&person);
    error_set(error, ERROR_MISSING, NO_SUCH_PERSON);
    return NULL;
}

static bool change(Act *act, GError **error)
{
    const TypedAccess typed = typed_access(act);
    g_autoptr(Person) person = lock_person(act, error);
    if (person == NULL)
        return false;
    const Access *was = person->access;
    const TypedAccess whole = {
        .name = was->name,
        .role = typed.role != NULL ? typed.role : role_name(was->role),
        .tenants = typed.tenants != NULL ? typed.tenants : was->tenants,
        .groups = typed.groups != NULL ? typed.groups : was->groups,
        .programmes = typed.programmes != NULL ? typed.programmes : was->programmes,
    };
    g_autoptr(Access) access = access_parse(whole, error);
    if (access == NULL || !check_names(act->store, access, error))
        return false;
    audit_access(act, access);
    act_say(act, "Saved. It holds from their next request.");
    return people_save_access(act->store, access, error);
}

static bool remove_person(Act *act, GError **error)
{
    g_autoptr(Person) person = lock_person(act, error);
    if (person == NULL)
        return false;
    act_audit(act, NULL, person->access->name);
    act_say(act, "Removed, and signed out of every device.");
    return people_remove(act->store, person->id.text, error);
}

/* clang-format off */
#define ACCESS                                                                                     \
    {"role", "desk|lead|operator", OPTIONAL, "Their role (default: desk)"},                        \
    {"tenants", "A,B", OPTIONAL, "The clinics that they work for"},                                \
    {"groups", "A,B", OPTIONAL, "Or groups, which cover whichever clinics are in them"},           \
    {"programmes", "A,B", OPTIONAL, "The private programmes whose patients they may see"}
#define EXPIRES {"expires", "TIME", COMMAND_ONLY, "How long a link lasts: 3d unless given, and at most 30d"}
#define LINKS "name,role,state,link,expiresAt"
/* clang-format on */

const Action PEOPLE_ACTIONS[] = {
    {"people invite", ROLE_LEAD, SCOPE_COVERED, .route = "people",
     .summary = "Make a link that signs one person in to the dashboard, on one device.\n"
                "Repeat it for another device, or if the link has expired.",
     .example = "people invite \"Front desk, mornings\" --tenants hospital-nairobi",
     PARAMETERS(
         {"name", "NAME", SUBJECT, "The person"}, ACCESS, EXPIRES,
         {"csv", "TEXT", API_ONLY | UNTRIMMED, "Or a file's text, as `people import` takes it"}),
     .columns = LINKS, .preview = preview_invite, .run = invite, .finish = list_links},
    {"people import", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Invite each person of a CSV file who is not signed in yet.\n"
                "Its columns are name, and any of role, tenants, groups and programmes.",
     .example = "people import staff.csv --yes --csv > links.csv",
     PARAMETERS({"file", "FILE", SUBJECT | COMMAND_ONLY, NULL},
                TENANT("The clinic of the rows that name none"), EXPIRES),
     .columns = LINKS, .preview = preview_import, .run = invite, .finish = list_links},
    {"people set", ROLE_OPERATOR, SCOPE_ANY,
     .summary = "Change a person's access. A list that is given replaces the one that they have.",
     .example = "people set \"Front desk, mornings\" --programmes art",
     PARAMETERS({"name", "NAME", SUBJECT | NEEDED, "The person"}, ACCESS), .run = change},
    {"people remove", ROLE_LEAD, SCOPE_COVERED, .route = "people/remove",
     .summary = "End a person's access at once, on every device.",
     .example = "people remove \"Front desk, mornings\"",
     PARAMETERS({"name", "NAME", SUBJECT | NEEDED, "The person"}), .run = remove_person},
    {0},
};
