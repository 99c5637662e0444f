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
    bool is_new;         /* it came while the tenant had a silent or private programme */
    bool is_assumed;     /* it never came, and stands for a mapping from before an upgrade */
    bool is_return_date; /* it has come as the form or encounter type of one */
} Service;

Service *service_new(const char *uuid, const char *name, bool is_new);
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)
/* The same for every spelling. */
char *service_identity(const Service *service);

typedef struct {
    const Mapping *mapping;     /* that decides; or NULL */
    const Programme *programme; /* NULL for the tenant's own rules */
    bool awaits_mapping;        /* it may be a silent or private service under another name */
    const Trial *trial;         /* that takes the visit in; or NULL */
    int arm;
    bool trial_follows_up; /* in any of its arms */
} Placement;

/* `seen` has the tenant's Services, newest first. */
Placement service_place(const Service *service, const Tenant *tenant, const GPtrArray *seen);

typedef enum {
    MATCH_FOUND,
    MATCH_ABSENT,   /* somebody has said that the clinic has no such service */
    MATCH_HARMLESS, /* it matches nothing, and its programme is neither private nor silent */
    MATCH_ASSUMED,  /* it is private or silent, and has matched nothing since before an upgrade */
    MATCH_DOUBTFUL, /* it is private or silent and matches nothing, so unmapped services wait */
} MappingMatch;

MappingMatch service_match(const Mapping *mapping, const Tenant *tenant, const GPtrArray *seen);
/*
 * A private or silent programme of the tenant's that no service of return dates is mapped to, or
 * NULL. Any unmapped one may then be that programme's form.
 */
const Programme *service_programme_without_form(const Tenant *tenant, const GPtrArray *seen);
/* For one of those that were seen. */
bool service_waits(const Service *service, const Tenant *tenant, const GPtrArray *seen);
bool service_any_waits(const Tenant *tenant, const GPtrArray *seen);
/* Whether any of its services waits, or would but for an upgrade. */
bool service_needs_review(const Tenant *tenant, const GPtrArray *seen);
