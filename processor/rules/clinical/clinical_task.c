#include "processor/rules/clinical/clinical_task.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

#include <string.h>

static const struct {
    const char *routing_key;
    const char *id_field;
} KINDS[TASK_KIND_COUNT] = {
    [TASK_PAGE] = {"alerts.paging", "alertId"},
    [TASK_ESCALATE] = {"alerts.escalation", "alertId"},
    [TASK_DISCHARGE] = {"notifications.discharge", "encounterId"},
    [TASK_FINDING] = {"notifications.reconciliation", "findingId"},
    [TASK_SYNC] = {"sync.batch_received", "batchId"},
};

ClinicalTask clinical_task_make(TaskKind kind, const char *tenant_id, const char *subject)
{
    ClinicalTask task = {.kind = kind};
    g_strlcpy(task.tenant_id, tenant_id, sizeof task.tenant_id);
    g_strlcpy(task.subject, subject, sizeof task.subject);
    return task;
}

Id clinical_task_row_id(const ClinicalTask *task)
{
    g_autofree char *identity =
        g_strjoin(" ", KINDS[task->kind].id_field, task->tenant_id, task->subject, NULL);
    return digest_id(crypto_hash(identity, strlen(identity)));
}

const char *clinical_task_routing_key(TaskKind kind)
{
    return KINDS[kind].routing_key;
}

GBytes *clinical_task_format(const ClinicalTask *task)
{
    return text_to_bytes(json_format_fields(
        FIELDS({"version", as_int(TASK_VERSION)}, {"tenantId", as_text(task->tenant_id)},
               {KINDS[task->kind].id_field, as_text(task->subject)})));
}

bool clinical_task_parse(GBytes *body, TaskKind kind, ClinicalTask *task, GError **error)
{
    g_autoptr(Json) object = wire_open(body, "version", TASK_VERSION, error);
    if (object == NULL)
        return false;
    const char *tenant_id = json_string(json_member(object, "tenantId"));
    const char *subject = json_string(json_member(object, KINDS[kind].id_field));
    if (!tenant_id_check(tenant_id != NULL ? tenant_id : "", error) ||
        !uuid_check(KINDS[kind].id_field, subject, error))
        return false;
    *task = clinical_task_make(kind, tenant_id, subject);
    return true;
}
