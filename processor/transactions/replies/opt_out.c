#include "processor/transactions/replies/opt_out.h"

#include "common/base/text.h"
#include "processor/store/appointment/search.h"
#include "processor/store/replies/opt_out_filings.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/plan/replan.h"
#include "processor/transactions/replies/opt_out_change.h"

/* One opt-out may stop several numbers, through WhatsApp's id or a merge. They go together. */
static bool lift(Store *store, const JournalEntry *entry, GError **error)
{
    const OptOutScope scope = {entry->tenant_id, entry->sender};
    g_autoptr(GPtrArray) others = opt_outs_stopped_with(store, entry->phone, scope, error);
    for (guint i = 0; others != NULL && i < others->len; i++) {
        JournalEntry other = *entry;
        other.phone = others->pdata[i];
        if (!opt_out_change_make(store, &other, error) || !replan_phone(store, other.phone, error))
            return false;
    }
    return others != NULL && opt_out_change_make(store, entry, error);
}

bool opt_out_by_patient(Store *store, const Consent *stop, GError **error)
{
    JournalEntry entry = {JOURNAL_OPT_OUT, .phone = stop->phone, .sender = stop->sender,
                          .alias_key = stop->alias_key, .word = stop->word};
    /* Each clinic that knows the number has a row too, which holds if it changes its sender. */
    g_autoptr(GPtrArray) tenants = search_tenants_of_phone(store, stop->phone, stop->sender, error);
    for (guint i = 0; tenants != NULL && i <= tenants->len; i++) {
        entry.tenant_id = i < tenants->len ? ((const Tenant *)tenants->pdata[i])->id : OPT_OUT_ANY;
        if (!opt_out_change_add(store, entry, NULL, error))
            return false;
    }
    return tenants != NULL && replan_phone(store, stop->phone, error);
}

bool opt_out_by_provider(Store *store, const char *provider, const Id *message_id, int64_t number,
                         int64_t alias_key, GError **error)
{
    const StoredProvider *stored = catalogue_provider(store, provider, NULL);
    Phone phone = {0};
    if (!attempts_recipient(store, message_id, number, &phone, error))
        return false;
    return stored == NULL || phone.text[0] == '\0' ||
           opt_out_by_patient(store, &(Consent){phone.text, stored->sender, .alias_key = alias_key},
                              error);
}

bool opt_out_by_staff(Store *store, const char *phone, const char *tenant_id, const Hidden *hidden,
                      GError **error)
{
    const JournalEntry entry = {JOURNAL_OPT_OUT, tenant_id != NULL ? tenant_id : OPT_OUT_ANY, phone,
                                .sender = OPT_OUT_ANY};
    return opt_out_change_add(store, entry, hidden, error) && replan_phone(store, phone, error);
}

bool opt_in_by_patient(Store *store, const Consent *start, GError **error)
{
    const JournalEntry entry = {JOURNAL_OPT_IN, .phone = start->phone, .sender = start->sender,
                                .word = start->word};
    return lift(store, &entry, error) && replan_phone(store, start->phone, error);
}

bool opt_out_as_journalled(Store *store, const JournalEntry *entry, GError **error)
{
    return opt_out_change_replay(store, entry, error) && replan_phone(store, entry->phone, error);
}

/* The services from which the reader may lift it. None means all: a visit that shows has it. */
static GPtrArray *services_to_lift(Store *store, const char *phone, const Hidden *hidden,
                                   GError **error)
{
    if (hidden == NULL)
        return g_ptr_array_new();
    const Search search = {.tenant_id = hidden->tenant_id.text,
                           .phone = phone,
                           .second_phone_too = true,
                           .hidden = hidden,
                           .limit = 1};
    g_autoptr(GPtrArray) shown = search_appointment_ids(store, &search, error);
    if (shown == NULL)
        return NULL;
    return shown->len > 0 ? g_ptr_array_new() : hidden_open_for_opt_outs(store, hidden, error);
}

/* Leaves in `scopes` those that the tenant has filed under one of the services. */
static bool keep_filed(Store *store, const char *phone, const char *tenant_id,
                       const GPtrArray *services, GArray *scopes, GError **error)
{
    for (guint i = scopes->len; i > 0; i--) {
        OptOutScope scope = g_array_index(scopes, OptOutScope, i - 1);
        bool is_operators =
            text_equal(scope.tenant_id, OPT_OUT_ANY) && text_equal(scope.sender, OPT_OUT_ANY);
        bool is_filed = false;
        if (!opt_out_filings_have(store, phone, (OptOutScope){tenant_id, scope.sender}, services,
                                  &is_filed, error))
            return false;
        if (!is_filed || is_operators)
            g_array_remove_index(scopes, i - 1);
    }
    return true;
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

bool opt_in_by_staff(Store *store, const char *phone, const char *tenant_id, const Hidden *hidden,
                     GError **error)
{
    g_autoptr(GArray) scopes = opt_outs_lock(store, phone, error);
    g_autoptr(GPtrArray) services =
        scopes != NULL ? services_to_lift(store, phone, hidden, error) : NULL;
    if (services == NULL ||
        (services->len > 0 && !keep_filed(store, phone, tenant_id, services, scopes, error)) ||
        (tenant_id != NULL && !keep_own(store, phone, tenant_id, scopes, error)))
        return false;
    if (scopes->len == 0)
        return fail(error, ERROR_MISSING, "that number has not opted out");
    for (guint i = 0; i < scopes->len; i++) {
        OptOutScope scope = g_array_index(scopes, OptOutScope, i);
        const JournalEntry entry = {JOURNAL_OPT_IN, scope.tenant_id, phone, .sender = scope.sender,
                                    .service_keys = services};
        if (!lift(store, &entry, error))
            return false;
    }
    return replan_phone(store, phone, error);
}
