#include "processor/rules/sending/budget.h"

#define WARNING_PERCENT 80

bool budget_allows(const Tenant *tenant, int64_t used, int64_t segments)
{
    return segments == 0 || tenant->monthly_budget == 0 ||
           used + segments <= tenant->monthly_budget;
}

bool budget_is_low(const Tenant *tenant, int64_t used)
{
    return tenant->monthly_budget > 0 && used * 100 >= tenant->monthly_budget * WARNING_PERCENT;
}
