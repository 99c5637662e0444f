/* A person acknowledges an alert by its id, or takes that back. */
#include "processor/actions/action.h"

#include "processor/store/access/audit.h"
#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/clinical_tasks.h"

static bool find(Act *act, ClinicalTask *task, GError **error)
{
    g_autoptr(GArray) found =
        alerts_find_by_subject(act->store, act->subject, act->tenant_id, error);
    if (found == NULL)
        return false;
    if (found->len == 0)
        return fail(error, ERROR_MISSING, "there is no such alert; list them again");
    *task = g_array_index(found, ClinicalTask, 0);
    act_audit(act, task->tenant_id, task->subject);
    return found->len == 1 ||
           fail(error, ERROR_USAGE, "several clinics have an alert with that id; name the tenant");
}

static bool acknowledge(Act *act, GError **error)
{
    ClinicalTask task;
    g_autofree char *actor = audit_actor(act->store);
    act_say(act, "Acknowledged. Nobody else will be paged.");
    return find(act, &task, error) && alerts_mark_acknowledged(act->store, &task, actor, error);
}

static bool reopen(Act *act, GError **error)
{
    ClinicalTask task;
    Alert alert;
    g_autofree char *actor = audit_actor(act->store);
    if (!find(act, &task, error) || !alerts_mark_reopened(act->store, &task, actor, error) ||
        !alerts_lock(act->store, &task, &alert, NULL, error))
        return false;
    /* Its tasks may have come up, and ended, while it was acknowledged. */
    task.kind = alert.page == PAGE_NONE ? TASK_PAGE : TASK_ESCALATE;
    return clinical_tasks_schedule(act->store, &task, MAX(instant_now(), alert.timeout_at), error);
}

const Action ALERT_ACTIONS[] = {
    {"alerts ack", ROLE_DESK, SCOPE_ANY, .route = "alerts/acknowledge",
     .summary = "Acknowledge an alert, for someone who is dealing with it.",
     .example = "alerts ack 7c9e6679-7425-40de-944b-e07fc1f90ae7",
     PARAMETERS({"alert-id", "ALERT_ID", SUBJECT | NEEDED, "The alert"},
                TENANT("Only this tenant's")),
     .run = acknowledge},
    {"alerts reopen", ROLE_DESK, SCOPE_ANY, .route = "alerts/reopen",
     .summary = "Take back one's own acknowledgement, so that paging goes on.",
     PARAMETERS({"alert-id", "ALERT_ID", SUBJECT | NEEDED, "The alert"}), .run = reopen},
    {0},
};
