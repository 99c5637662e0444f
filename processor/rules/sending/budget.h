/* A tenant's monthly budget, in SMS segments. */
#pragma once

#include "processor/rules/tenant/tenant.h"

bool budget_allows(const Tenant *tenant, int64_t used, int64_t segments);
bool budget_is_low(const Tenant *tenant, int64_t used);
