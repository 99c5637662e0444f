#include "processor/rules/access/access.h"

#include "common/base/text.h"

static const char *const ROLES[ROLE_COUNT] = {"desk", "lead", "operator"};

const char *role_name(Role role)
{
    return ROLES[role];
}

bool role_parse(const char *text, Role *role, GError **error)
{
    g_autofree char *word = text_trimmed(text);
    int found = word != NULL ? text_index(ROLES, ROLE_COUNT, word) : ROLE_DESK;
    *role = (Role)MAX(found, ROLE_DESK);
    return found >= 0 || fail(error, ERROR_INVALID, "role: must be desk, lead or operator");
}

static char *tidy_name(const char *typed)
{
    g_autofree char *printable = text_printable(typed != NULL ? typed : "");
    g_autofree char *composed = g_utf8_normalize(printable, -1, G_NORMALIZE_NFKC);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", composed, 0, 0);
    g_autofree char *joined = g_strjoinv(" ", words);
    return text_trimmed(joined);
}

char *access_name_key(const char *name)
{
    g_autofree char *tidy = tidy_name(name);
    return g_utf8_casefold(tidy != NULL ? tidy : "", -1);
}

/* No id or group has a semicolon, so one can only be meant to part two. */
static bool read_list(const char *field, const char *typed, char **list, GError **error)
{
    g_autofree char *valid = text_printable(typed != NULL ? typed : "");
    g_autofree char *lower = g_strdelimit(g_utf8_strdown(valid, -1), ";", ',');
    g_autoptr(GPtrArray) items = text_split_list(lower);
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < items->len; i++)
        g_hash_table_add(distinct, items->pdata[i]);
    g_autoptr(GPtrArray) sorted = text_sorted_keys(distinct);
    *list = sorted->len > 0 ? text_join(sorted, ",") : NULL;
    return sorted->len <= ACCESS_LIST_LIMIT ||
           fail(error, ERROR_INVALID, "%s: list at most %d", field, ACCESS_LIST_LIMIT);
}

static bool check(const Access *access, GError **error)
{
    bool has_clinics = access->tenants != NULL || access->groups != NULL;
    if (access->name == NULL || g_utf8_strlen(access->name, -1) > PERSON_NAME_LIMIT)
        return fail(error, ERROR_INVALID, "name: has 1 to %d characters", PERSON_NAME_LIMIT);
    if (access->role != ROLE_OPERATOR)
        return has_clinics || fail(error, ERROR_INVALID, "tenants: name a clinic, or a group");
    return (!has_clinics && access->programmes == NULL) ||
           fail(error, ERROR_INVALID,
                "role: an operator sees everything, so takes no tenants, groups or programmes");
}

Access *access_parse(TypedAccess typed, GError **error)
{
    g_autoptr(Access) access = g_new0(Access, 1);
    access->name = tidy_name(typed.name);
    if (!role_parse(typed.role, &access->role, error) ||
        !read_list("tenants", typed.tenants, &access->tenants, error) ||
        !read_list("groups", typed.groups, &access->groups, error) ||
        !read_list("programmes", typed.programmes, &access->programmes, error) ||
        !check(access, error))
        return NULL;
    return g_steal_pointer(&access);
}

void access_free(Access *access)
{
    if (access == NULL)
        return;
    g_free(access->name);
    g_free(access->tenants);
    g_free(access->groups);
    g_free(access->programmes);
    g_free(access);
}

bool access_grants_same(const Access *one, const Access *other)
{
    return one->role == other->role && g_strcmp0(one->tenants, other->tenants) == 0 &&
           g_strcmp0(one->groups, other->groups) == 0 &&
           g_strcmp0(one->programmes, other->programmes) == 0;
}

bool access_covers(const Access *access, const Tenant *tenant)
{
    if (access->role == ROLE_OPERATOR || text_list_has(access->tenants, tenant->id))
        return true;
    g_autoptr(GPtrArray) groups = text_split_list(access->groups);
    for (guint i = 0; i < groups->len; i++)
        if (text_list_has(tenant->groups, groups->pdata[i]))
            return true;
    return false;
}

static bool has_all(const char *list, const char *wanted)
{
    g_autoptr(GPtrArray) items = text_split_list(wanted);
    for (guint i = 0; i < items->len; i++)
        if (!text_list_has(list, items->pdata[i]))
            return false;
    return true;
}

/* A group may grow, so covering all of its clinics today is not enough to give it. */
bool access_manages(const Access *manager, const Access *person, GHashTable *tenants)
{
    if (manager->role != ROLE_LEAD)
        return manager->role == ROLE_OPERATOR;
    g_autoptr(GPtrArray) ids = text_split_list(person->tenants);
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = g_hash_table_lookup(tenants, ids->pdata[i]);
        if (tenant == NULL || !access_covers(manager, tenant))
            return false;
    }
    return person->role == ROLE_DESK && (ids->len > 0 || person->groups != NULL) &&
           has_all(manager->groups, person->groups) &&
           has_all(manager->programmes, person->programmes);
}
