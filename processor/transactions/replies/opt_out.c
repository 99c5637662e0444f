#include "processor/transactions/replies/opt_out.h"

#include "processor/store/appointment/search.h"
#include "processor/store/database/journal.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/plan/replan.h"

static bool add(Store *store, const char *phone, OptOutScope scope, int64_t alias_key,
                GError **error)
{
    const JournalEntry entry = {JOURNAL_OPT_OUT, scope.tenant_id, phone, .sender = scope.sender,
                                .alias_key = alias_key};
    return opt_outs_insert(store, phone, scope, alias_key, error) &&
           journal_add(store, &entry, error);
}

static bool lift_one(Store *store, const char *phone, OptOutScope scope, GError **error)
{
    const JournalEntry entry = {JOURNAL_OPT_IN, scope.tenant_id, phone, .sender = scope.sender};
    return opt_outs_delete(store, phone, scope, error) && journal_add(store, &entry, error);
}

/* A STOP from WhatsApp's id for a number stops both, so both are lifted together. */
static bool lift(Store *store, const char *phone, OptOutScope scope, GError **error)
{
    g_autoptr(GPtrArray) others = opt_outs_stopped_with(store, phone, error);
    for (guint i = 0; others != NULL && i < others->len; i++)
        if (!lift_one(store, others->pdata[i], scope, error) ||
            !replan_phone(store, others->pdata[i], error))
            return false;
    return others != NULL && lift_one(store, phone, scope, error);
}

bool opt_out_by_patient(Store *store, const char *phone, const char *sender, int64_t alias_key,
                        GError **error)
{
    /* Each clinic that knows the number has a row too, which holds if it changes its sender. */
    g_autoptr(GPtrArray) tenants = search_tenants_of_phone(store, phone, sender, error);
    for (guint i = 0; tenants != NULL && i < tenants->len; i++) {
        const Tenant *tenant = tenants->pdata[i];
        if (!add(store, phone, (OptOutScope){tenant->id, sender}, alias_key, error))
            return false;
    }
    return tenants != NULL &&
           add(store, phone, (OptOutScope){OPT_OUT_ANY, sender}, alias_key, error) &&
           replan_phone(store, phone, error);
}

bool opt_out_by_provider(Store *store, const char *provider, const Id *message_id, int64_t number,
                         int64_t alias_key, GError **error)
{
    const StoredProvider *stored = catalogue_provider(store, provider, NULL);
    Phone phone = {0};
    if (!attempts_recipient(store, message_id, number, &phone, error))
        return false;
    return stored == NULL || phone.text[0] == '\0' ||
           opt_out_by_patient(store, phone.text, stored->sender, alias_key, error);
}

bool opt_out_by_staff(Store *store, const char *phone, const char *tenant_id, GError **error)
{
    const OptOutScope scope = {tenant_id != NULL ? tenant_id : OPT_OUT_ANY, OPT_OUT_ANY};
    return add(store, phone, scope, 0, error) && replan_phone(store, phone, error);
}

bool opt_in_by_patient(Store *store, const char *phone, const char *sender, GError **error)
{
    return lift(store, phone, (OptOutScope){.sender = sender}, error) &&
           replan_phone(store, phone, error);
}

/* Leaves in `scopes` those that the tenant knows of. */
static bool keep_own(Store *store, const char *phone, const char *tenant_id, GArray *scopes,
                     GError **error)
{
    const Tenant *tenant = catalogue_tenant(store, tenant_id, error);
    PatientOf whose = PATIENT_OF_NONE;
    if (tenant == NULL || !opt_outs_whose_patient(store, tenant, phone, &whose, error))
        return false;
    for (guint i = scopes->len; i > 0; i--) {
        OptOutScope scope = g_array_index(scopes, OptOutScope, i - 1);
        g_autoptr(GPtrArray) users = catalogue_tenants_of_sender(store, scope.sender);
        Lifting lifting = opt_out_lifting(scope, users, tenant, whose);
        if (lifting == LIFT_REFUSED)
            return fail(error, ERROR_DENIED,
                        "other clinics share that opt-out; the patient can reply START, or the "
                        "centre's operator can lift it");
        if (lifting == LIFT_UNSEEN)
            g_array_remove_index(scopes, i - 1);
    }
    return true;
}

bool opt_in_by_staff(Store *store, const char *phone, const char *tenant_id, GError **error)
{
    g_autoptr(GArray) scopes = opt_outs_lock(store, phone, error);
    if (scopes == NULL || (tenant_id != NULL && !keep_own(store, phone, tenant_id, scopes, error)))
        return false;
    if (scopes->len == 0)
        return fail(error, ERROR_MISSING, NOT_OPTED_OUT);
    for (guint i = 0; i < scopes->len; i++)
        if (!lift(store, phone, g_array_index(scopes, OptOutScope, i), error))
            return false;
    return replan_phone(store, phone, error);
}
