#include "processor/store/predecessors.h"

#include "common/base/text.h"
#include "processor/store/message_rows.h"

#define LONGEST_CHAIN 20

Id lineage_replaced_id(const Record *record)
{
    const char *uuid = record->facts.replaces_uuid;
    return uuid != NULL ? record_id(record->tenant->id, uuid) : (Id){0};
}

/* Moves *id on to the appointment that it replaces, which may not have been saved yet. */
static bool step_back(Store *store, const Records *records, Id *id, GError **error)
{
    const Record *held = records_find(records, id);
    if (held != NULL) {
        *id = lineage_replaced_id(held);
        return true;
    }
    g_autoptr(GPtrArray) found = sql_query_texts(
        store->sql, "SELECT replaces_id FROM appointment WHERE id = ? AND replaces_id IS NOT NULL",
        VALUES(as_text(id->text)), error);
    *id = id_from_text(found != NULL && found->len > 0 ? found->pdata[0] : NULL);
    return found != NULL;
}

bool lineage_inherit(Store *store, const Records *records, Record *record, GError **error)
{
    g_array_set_size(record->inherited, 0);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Id id = lineage_replaced_id(record);
    while (id.text[0] != '\0' && !text_equal(id.text, record->id.text) &&
           ids->len < LONGEST_CHAIN) {
        g_ptr_array_add(ids, g_strdup(id.text));
        if (!step_back(store, records, &id, error))
            return false;
    }
    if (ids->len == 0)
        return true;

    g_autoptr(SqlRows) rows = message_rows_query(store->sql, ids, "", error);
    while (rows != NULL && sql_next(rows)) {
        sql_take_text(rows);
        Message message = message_from_row(rows);
        g_array_append_val(record->inherited, message);
    }
    return rows != NULL;
}
