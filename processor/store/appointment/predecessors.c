#include "processor/store/appointment/predecessors.h"

#include "common/base/text.h"
#include "processor/rules/sending/same_day.h"
#include "processor/store/message/message_rows.h"

#define LONGEST_CHAIN 20

/* Moves *id on to the appointment that it replaces, which may not have been saved yet. */
static bool step_back(Store *store, GHashTable *in_hand, Id *id, GError **error)
{
    const Appointment *loaded = g_hash_table_lookup(in_hand, id->text);
    if (loaded != NULL) {
        *id = appointment_replaced_id(loaded);
        return true;
    }
    g_autoptr(GPtrArray) found = sql_query_texts(
        store->sql, "SELECT replaces_id FROM appointment WHERE id = ? AND replaces_id IS NOT NULL",
        VALUES(as_text(id->text)), error);
    *id = id_from_text(found != NULL && found->len > 0 ? found->pdata[0] : NULL);
    return found != NULL;
}

static bool inherit(Store *store, GHashTable *in_hand, Appointment *appointment, GError **error)
{
    g_array_set_size(appointment->inherited, 0);
    g_array_set_size(appointment->predecessors, 0);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Id id = appointment_replaced_id(appointment);
    while (id.text[0] != '\0' && !text_equal(id.text, appointment->id.text) &&
           ids->len < LONGEST_CHAIN) {
        g_ptr_array_add(ids, g_strdup(id.text));
        g_array_append_val(appointment->predecessors, id);
        if (!step_back(store, in_hand, &id, error))
            return false;
    }
    if (ids->len == 0)
        return true;

    g_autoptr(GArray) rows = message_rows_of(store->sql, ids, "", error);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        appointment_inherit(appointment, g_array_index(rows, AppointmentMessage, i).message);
    return rows != NULL;
}

bool predecessors_inherit(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GHashTable) in_hand = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        g_hash_table_insert(in_hand, appointment->id.text, appointment);
    }
    for (guint i = 0; i < appointments->len; i++)
        if (!inherit(store, in_hand, appointments->pdata[i], error))
            return false;
    return true;
}

bool predecessors_mark_replaced(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GHashTable) voided = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        if (appointment_last_event(appointment) == EVENT_VOIDED)
            g_hash_table_insert(voided, appointment->id.text, appointment);
    }
    g_autoptr(GPtrArray) ids = text_sorted_keys(voided);
    if (ids->len == 0)
        return true;
    /* One that was given to another patient afterwards has kept an appointment for this one. */
    g_autoptr(GPtrArray) replaced = sql_query_texts(
        store->sql,
        "SELECT old.id FROM appointment old STRAIGHT_JOIN appointment new FORCE INDEX (by_replaced)"
        " ON new.replaces_id = old.id AND new.id <> old.id WHERE old.id IN (?)"
        " AND (new.addressee > 0 OR COALESCE(new.patient_key = old.patient_key, TRUE))",
        VALUES(as_texts(ids)), error);
    for (guint i = 0; replaced != NULL && i < replaced->len; i++)
        ((Appointment *)g_hash_table_lookup(voided, replaced->pdata[i]))->is_replaced = true;
    return replaced != NULL;
}
