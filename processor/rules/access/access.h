/* What one person, or one token, may see and do. */
#pragma once

#include "processor/rules/tenant/tenant.h"

#define PERSON_NAME_LIMIT 63
#define ACCESS_LIST_LIMIT 200

/* Each may do all that the one before may. */
typedef enum {
    ROLE_DESK,
    ROLE_LEAD,
    ROLE_OPERATOR,
    ROLE_COUNT,
} Role;

/* It owns its texts. A list is NULL, or sorted, in lower case and joined by commas. */
typedef struct {
    char *name;
    Role role;
    char *tenants;
    char *groups;
    char *programmes; /* the private ones that are open to them */
} Access;

/* As a person typed it. All but the name may be NULL. */
typedef struct {
    const char *name;
    const char *role;
    const char *tenants;
    const char *groups;
    const char *programmes;
} TypedAccess;

const char *role_name(Role role);
MUST_USE bool role_parse(const char *text, Role *role, GError **error);

Access *access_parse(TypedAccess typed, GError **error);
void access_free(Access *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Access, access_free)

/* The same for all the ways of typing one name. */
char *access_name_key(const char *name);
bool access_grants_same(const Access *one, const Access *other);
bool access_covers(const Access *access, const Tenant *tenant);
/* Whether `manager` may invite and remove them. `tenants` has the Tenants by id. */
bool access_manages(const Access *manager, const Access *person, GHashTable *tenants);
