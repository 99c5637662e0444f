/* Times and phone numbers as a person types them for a tenant. `tenant` may be NULL. */
#pragma once

#include "common/cli/command.h"
#include "processor/rules/tenant/tenant.h"

/* A date, a time or an age. Without an offset it is in the tenant's zone, or else in UTC. */
MUST_USE bool typed_time(const Args *args, const char *flag, const Tenant *tenant, Instant *at,
                         GError **error);
/* It is empty if the flag was not given. */
MUST_USE bool typed_number(const Args *args, const char *flag, const Tenant *tenant, Phone *phone,
                           GError **error);
/* --limit, or 0. */
MUST_USE bool typed_limit(const Args *args, int64_t *limit, GError **error);
