#include "processor/actions/contact/phones.h"

#include "processor/rules/plan/plan.h"
#include "processor/store/access/audit.h"
#include "processor/store/contact/call_only.h"

bool mark_call_only(Store *store, NamedVisit named, bool marked, GError **error)
{
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits = patient_visits_lock(store, named, &visit, error);
    if (visits == NULL)
        return false;
    if (!marked && visit->facts.call_only == ANSWER_YES)
        return fail(error, ERROR_INVALID, "that mark comes from OpenMRS; take it off there");
    const GPtrArray *all = appointments_all(visits);
    if (!call_only_set(store, visit, marked, error) || !call_only_mark(store, all, error))
        return false;
    for (guint i = 0; i < all->len; i++)
        plan_messages(all->pdata[i], (Occasion){.now = instant_now(), .after_change = true});
    return appointments_save(visits, error) &&
           audit_add(store, marked ? "call only" : "call only undone", named.tenant_id, named.uuid,
                     error);
}
