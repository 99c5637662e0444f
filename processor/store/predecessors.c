#include "processor/store/predecessors.h"

#include "common/base/text.h"
#include "processor/store/message_rows.h"

#define LONGEST_CHAIN 20

Id predecessors_replaced_id(const Appointment *appointment)
{
    const char *uuid = appointment->facts.replaces_uuid;
    return uuid != NULL ? appointment_id_of(appointment->tenant->id, uuid) : (Id){0};
}

/* Moves *id on to the appointment that it replaces, which may not have been saved yet. */
static bool step_back(Store *store, const Appointments *appointments, Id *id, GError **error)
{
    const Appointment *loaded = appointments_find(appointments, id);
    if (loaded != NULL) {
        *id = predecessors_replaced_id(loaded);
        return true;
    }
    g_autoptr(GPtrArray) found = sql_query_texts(
        store->sql, "SELECT replaces_id FROM appointment WHERE id = ? AND replaces_id IS NOT NULL",
        VALUES(as_text(id->text)), error);
    *id = id_from_text(found != NULL && found->len > 0 ? found->pdata[0] : NULL);
    return found != NULL;
}

bool predecessors_inherit(Store *store, const Appointments *appointments, Appointment *appointment,
                          GError **error)
{
    g_array_set_size(appointment->inherited, 0);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Id id = predecessors_replaced_id(appointment);
    while (id.text[0] != '\0' && !text_equal(id.text, appointment->id.text) &&
           ids->len < LONGEST_CHAIN) {
        g_ptr_array_add(ids, g_strdup(id.text));
        if (!step_back(store, appointments, &id, error))
            return false;
    }
    if (ids->len == 0)
        return true;

    g_autoptr(SqlRows) rows = message_rows_query(store->sql, ids, "", error);
    while (rows != NULL && sql_next(rows)) {
        sql_take_text(rows);
        Message message = message_from_row(rows);
        g_array_append_val(appointment->inherited, message);
    }
    return rows != NULL;
}
