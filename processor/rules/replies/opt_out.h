/* For whom an opt-out holds, and who may lift it. */
#pragma once

#include "processor/rules/tenant/tenant.h"

/* As a tenant's id, every tenant. As a sender, staff's own entry, which holds for any sender. */
#define OPT_OUT_ANY ""

typedef struct {
    const char *tenant_id;
    const char *sender;
} OptOutScope;

typedef enum {
    PATIENT_OF_NONE,
    PATIENT_OF_ANOTHER,
    PATIENT_OF_OWN,
} PatientOf;

typedef enum {
    LIFT_UNSEEN, /* the tenant is not to know of it */
    LIFT_REFUSED,
    LIFT_ALLOWED,
} Lifting;

bool opt_out_covers(OptOutScope scope, const Tenant *tenant);
/* `users` are the Tenants that use its sender. */
bool opt_out_is_shared(OptOutScope scope, const GPtrArray *users);
Lifting opt_out_lifting(OptOutScope scope, const GPtrArray *users, const Tenant *tenant,
                        PatientOf whose);
