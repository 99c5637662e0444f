#include "processor/store/clinical/clinical_events.h"

#include "processor/store/database/lookup_key.h"

bool clinical_events_add(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                         const ClinicalTask *task, bool *is_new, GError **error)
{
    const char *table = task->kind == TASK_PAGE ? "alert" : "discharge";
    Id id = clinical_task_row_id(task);
    g_autoptr(GBytes) plain = clinical_event_format(event);
    g_autoptr(GBytes) sealed = vault_seal(&store->vault, "clinical", id.text, plain);
    g_autofree char *statement =
        g_strconcat("INSERT IGNORE INTO ", table,
                    " (id, tenant_id, subject, happened_at, received_at, sealed_event, "
                    "patient_key, identifier_key)"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    NULL);
    if (!sql_run(
            store->sql, statement,
            VALUES(as_text(id.text), as_text(tenant->id), as_text(event->id),
                   as_time(zone_resolve(tenant->zone, event->timestamp)), as_time(instant_now()),
                   as_bytes(sealed),
                   as_int_or_null(lookup_key_of_patient(store, tenant->id, event->patient_uuid)),
                   as_int_or_null(
                       lookup_key_of_identifier(store, tenant->id, event->patient_identifier))),
            error))
        return false;
    *is_new = sql_matched(store->sql) > 0;
    if (*is_new)
        STORE_LOG(store, "info", table, {"id", as_text(id.text)}, {"tenant", as_text(tenant->id)},
                  {"state", as_text("received")});
    return true;
}

/* Closed is final, in whichever order the two arrive. */
bool clinical_events_note_order(Store *store, const Tenant *tenant, const ClinicalEvent *event,
                                GError **error)
{
    return sql_run(store->sql,
                   "INSERT INTO pending_order (tenant_id, subject, happened_at, closed)"
                   " VALUES (?, ?, ?, ?) ON DUPLICATE KEY UPDATE closed = closed OR VALUES(closed)",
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

GPtrArray *clinical_events_of_person(Store *store, const GPtrArray *person_keys, GError **error)
{
    Value keys = as_texts(person_keys);
    g_autoptr(SqlRows) rows = sql_query(
        store->sql,
        "SELECT id, sealed_event, happened_at FROM alert FORCE INDEX (by_patient, by_identifier)"
        " WHERE patient_key IN (?) OR identifier_key IN (?) UNION ALL"
        " SELECT id, sealed_event, happened_at FROM discharge FORCE INDEX (by_patient, "
        "by_identifier)"
        " WHERE patient_key IN (?) OR identifier_key IN (?) ORDER BY happened_at",
        VALUES(keys, keys, keys, keys), error);
    if (rows == NULL)
        return NULL;
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)clinical_event_free);
    while (sql_next(rows)) {
        Id id = id_from_text(sql_take_text(rows));
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        ClinicalEvent *event = clinical_events_open(store, &id, sealed);
        if (event != NULL)
            g_ptr_array_add(events, event);
    }
    return events;
}
