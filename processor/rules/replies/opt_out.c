#include "processor/rules/replies/opt_out.h"

#include "common/base/text.h"

bool opt_out_covers(OptOutScope scope, const Tenant *tenant)
{
    if (!text_equal(scope.tenant_id, OPT_OUT_ANY))
        return text_equal(scope.tenant_id, tenant->id);
    return text_equal(scope.sender, OPT_OUT_ANY) || tenant_uses_sender(tenant, scope.sender);
}

bool opt_out_is_shared(OptOutScope scope, const GPtrArray *users)
{
    bool is_for_all = text_equal(scope.tenant_id, OPT_OUT_ANY);
    if (text_equal(scope.sender, OPT_OUT_ANY))
        return is_for_all;
    if (users->len != 1)
        return users->len > 1;
    return !is_for_all && !text_equal(scope.tenant_id, ((const Tenant *)users->pdata[0])->id);
}

/* Of another clinic's patient, a clinic must not learn even that they have opted out. */
static bool is_hidden(OptOutScope scope, const GPtrArray *users, PatientOf whose)
{
    if (!text_equal(scope.tenant_id, OPT_OUT_ANY) || whose == PATIENT_OF_OWN)
        return false;
    return whose == PATIENT_OF_ANOTHER || opt_out_is_shared(scope, users);
}

Lifting opt_out_lifting(OptOutScope scope, const GPtrArray *users, const Tenant *tenant,
                        PatientOf whose)
{
    if (!opt_out_covers(scope, tenant) || is_hidden(scope, users, whose))
        return LIFT_UNSEEN;
    return opt_out_is_shared(scope, users) ? LIFT_REFUSED : LIFT_ALLOWED;
}
