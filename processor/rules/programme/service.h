/* The services that a site has sent, and which programme each is in. */
#pragma once

#include "processor/rules/tenant/tenant.h"

#define SERVICE_LIMIT 2000 /* for each tenant */

/* One uuid under one name. A rename in OpenMRS adds another, and the first stays. */
typedef struct {
    char *uuid; /* NULL from a source that gives only names */
    char *name;
    char *folded_uuid;
    char *folded_name;
    bool is_new; /* it came while the tenant had a silent or private programme */
} Service;

Service *service_new(const char *uuid, const char *name, bool is_new);
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)
/* The same for every spelling. */
char *service_identity(const Service *service);

typedef struct {
    const Mapping *mapping;     /* that decides; or NULL */
    const Programme *programme; /* NULL for the tenant's own rules */
    bool awaits_mapping;        /* it may be a silent or private service under a new name */
    const Trial *trial;         /* that takes the visit in; or NULL */
    int arm;
    bool trial_follows_up; /* in any of its arms */
} Placement;

/* `seen` has the tenant's Services, newest first. */
Placement service_place(const Service *service, const Tenant *tenant, const GPtrArray *seen);
bool service_is_named(const Service *service, const Mapping *mapping);
