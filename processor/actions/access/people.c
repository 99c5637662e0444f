#include "processor/actions/access/people.h"

#include "common/base/text.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/journal.h"
#include "processor/store/programme/programmes.h"
#include "processor/store/tenant/catalogue.h"

#define NO_SUCH_PERSON "nobody has that name; list the people again"

static bool may_manage(const Store *store, const Access *manager, const Access *person)
{
    return manager == NULL || access_manages(manager, person, store->tenants);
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

static bool audit_access(Store *store, const char *action, const Access *access, GError **error)
{
    g_autofree char *detail =
        g_strdup_printf("%s: %s; tenants: %s; groups: %s; programmes: %s", access->name,
                        role_name(access->role), access->tenants != NULL ? access->tenants : "none",
                        access->groups != NULL ? access->groups : "none",
                        access->programmes != NULL ? access->programmes : "none");
    return audit_add(store, action, NULL, detail, error);
}

static bool invite(Store *store, const Inviting *inviting, const Access *access, char **code,
                   GError **error)
{
    g_autoptr(Person) known = NULL;
    if (!may_manage(store, inviting->manager, access))
        return fail(error, ERROR_DENIED,
                    "a lead invites only desk staff, to the lead's own programmes and clinics, "
                    "named by their ids");
    if (!check_names(store, access, error) || !people_lock(store, access->name, &known, error))
        return false;
    /* It may be a namesake, whose device would gain this access. */
    if (known != NULL && !access_grants_same(known->access, access))
        return fail(error, ERROR_INVALID,
                    "that name is taken; use a longer one, such as \"Front desk, Kisumu\", or "
                    "change that person's access");
    if (known != NULL && known->devices > 0 && inviting->skips_signed_in)
        return true;
    *code = inviting->is_dry_run
                ? g_strdup("")
                : people_invite(store, access, instant_now() + inviting->lifetime, error);
    return *code != NULL &&
           (inviting->is_dry_run || audit_access(store, "people invite", access, error));
}

bool invite_people(Store *store, const Inviting *inviting, GPtrArray *codes, GError **error)
{
    g_ptr_array_set_size(codes, 0);
    for (guint i = 0; i < inviting->people->len; i++) {
        const Access *access = inviting->people->pdata[i];
        char *code = NULL;
        bool invited = invite(store, inviting, access, &code, error);
        g_ptr_array_add(codes, code);
        if (!invited)
            return fail_within(error, "nobody was invited, because of %s: ", access->name);
    }
    return true;
}

bool change_person(Store *store, TypedAccess typed, GError **error)
{
    g_autoptr(Person) person = NULL;
    if (!people_lock(store, typed.name, &person, error))
        return false;
    if (person == NULL)
        return fail(error, ERROR_MISSING, NO_SUCH_PERSON);
    const Access *was = person->access;
    const TypedAccess whole = {
        .name = was->name,
        .role = typed.role != NULL ? typed.role : role_name(was->role),
        .tenants = typed.tenants != NULL ? typed.tenants : was->tenants,
        .groups = typed.groups != NULL ? typed.groups : was->groups,
        .programmes = typed.programmes != NULL ? typed.programmes : was->programmes,
    };
    g_autoptr(Access) access = access_parse(whole, error);
    return access != NULL && check_names(store, access, error) &&
           people_save_access(store, access, error) &&
           audit_access(store, "people set", access, error);
}

bool remove_person(Store *store, const Access *manager, const char *name, GError **error)
{
    g_autoptr(Person) person = NULL;
    if (!people_lock(store, name, &person, error))
        return false;
    if (person == NULL || !may_manage(store, manager, person->access))
        return fail(error, ERROR_MISSING, NO_SUCH_PERSON);
    const JournalEntry entry = {.kind = JOURNAL_REMOVE_PERSON, .secret = person->id.text};
    return people_remove(store, person->id.text, error) && journal_add(store, &entry, error) &&
           audit_add(store, "people remove", NULL, person->access->name, error);
}

bool accept_invitation(Store *store, const char *code, char **secret, GError **error)
{
    g_autoptr(Person) person = NULL;
    if (!people_lock_invited(store, code, &person, error))
        return false;
    if (person == NULL)
        return fail(error, ERROR_DENIED,
                    "this link has been used, or has expired; ask for a new one");
    g_autofree char *actor = g_strconcat(PERSON_AS_ACTOR, person->access->name, NULL);
    g_free(*secret);
    *secret = people_sign_in(store, person, error);
    store->actor = actor;
    bool noted = *secret != NULL && audit_add(store, "sign in", NULL, NULL, error);
    store->actor = NULL;
    return noted;
}
