#include "processor/store/clinical_events.h"

#include "processor/store/clinical_tasks.h"
#include "processor/store/lookup_key.h"

static bool insert(Store *store, const Tenant *tenant, const ClinicalEvent *event, TaskKind kind,
                   GError **error)
{
    ClinicalTask task = clinical_task_make(kind, tenant->id, event->id);
    Id id = clinical_task_row_id(&task);
    Instant now = instant_now();
    g_autoptr(GBytes) plain = clinical_event_format(event);
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "clinical", id.text, plain);
    g_autofree char *statement =
        g_strconcat("INSERT IGNORE INTO ", kind == TASK_PAGE ? "alert" : "discharge",
                    " (id, tenant_id, subject, happened_at, received_at, sealed_event, "
                    "patient_key, identifier_key)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    NULL);
    if (!sql_run(
            store->sql, statement,
            VALUES(as_text(id.text), as_text(tenant->id), as_text(event->id),
                   as_time(zone_resolve(tenant->zone, event->timestamp)), as_time(now),
                   as_bytes(sealed),
                   as_int_or_null(lookup_key_of_patient(store, tenant->id, event->patient_uuid)),
                   as_int_or_null(
                       lookup_key_of_identifier(store, tenant->id, event->patient_identifier))),
            error))
        return false;
    if (sql_matched(store->sql) == 0)
        return true;
    STORE_LOG(store, "info", kind == TASK_PAGE ? "alert" : "discharge", {"id", as_text(id.text)},
              {"tenant", as_text(tenant->id)}, {"state", as_text("received")});
    return clinical_tasks_schedule(store, &task, now, error);
}

bool clinical_events_take(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                          GError **error)
{
    if (event->type == CLINICAL_CRITICAL_RESULT)
        return insert(store, tenant, event, TASK_PAGE, error);
    if (event->type == CLINICAL_DISCHARGE)
        return insert(store, tenant, event, TASK_DISCHARGE, error);
    /* Closed is final, in whichever order the two arrive. */
    return sql_run(store->sql,
                   "INSERT INTO pending_order VALUES (?, ?, ?, ?)"
                   " ON DUPLICATE KEY UPDATE closed = closed OR VALUES(closed)",
                   VALUES(as_text(tenant->id), as_text(event->id),
                          as_time(zone_resolve(tenant->zone, event->timestamp)),
                          as_bool(event->type == CLINICAL_ORDER_CLOSED)),
                   error);
}

ClinicalEvent *clinical_events_open(const Store *store, const Id *row_id, GBytes *sealed)
{
    g_autoptr(GBytes) plain =
        sealed != NULL ? vault_open(&store->vault, "clinical", row_id->text, sealed, NULL) : NULL;
    return plain != NULL ? clinical_event_parse(plain, "", CLINICAL_NONE, NULL) : NULL;
}
