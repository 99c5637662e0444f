#include "processor/store/appointment/predecessors.h"

#include "common/base/text.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/sending/same_day.h"
#include "processor/store/access/hidden.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/message/message_rows.h"

#define LONGEST_CHAIN 20

typedef struct {
    int64_t filing_key;
    Id replaced_id;
} Predecessor;

static int64_t filing_key_of(const Store *store, const Appointment *appointment)
{
    return lookup_key_of_programme(store, appointment->tenant->id,
                                   privacy_filing(appointment->placement));
}

/* It may be in hand, and not saved yet. One that is unknown is all zeroes. */
static bool find(Store *store, GHashTable *in_hand, Id id, Predecessor *found, GError **error)
{
    const Appointment *loaded = g_hash_table_lookup(in_hand, id.text);
    if (loaded != NULL) {
        *found = (Predecessor){filing_key_of(store, loaded), appointment_replaced_id(loaded)};
        return true;
    }
    *found = (Predecessor){0};
    g_autoptr(SqlRows) row =
        sql_query(store->sql, "SELECT programme_key, replaces_id FROM appointment WHERE id = ?",
                  VALUES(as_text(id.text)), error);
    if (row != NULL && sql_next(row)) {
        found->filing_key = sql_take_int(row);
        found->replaced_id = id_from_text(sql_take_text(row));
    }
    return row != NULL;
}

/* A visit that showed what a private one had been sent would tell its staff of that programme. */
static bool is_kept_from(const Store *store, const Appointment *appointment, Predecessor earlier)
{
    g_autoptr(Hidden) hidden = hidden_new(store, appointment->tenant, NULL);
    return hidden_has_programme(hidden, earlier.filing_key) &&
           earlier.filing_key != filing_key_of(store, appointment);
}

static bool inherit(Store *store, GHashTable *in_hand, Appointment *appointment, GError **error)
{
    g_array_set_size(appointment->inherited, 0);
    g_array_set_size(appointment->predecessors, 0);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Id id = appointment_replaced_id(appointment);
    while (id.text[0] != '\0' && !text_equal(id.text, appointment->id.text) &&
           ids->len < LONGEST_CHAIN) {
        Predecessor earlier;
        if (!find(store, in_hand, id, &earlier, error))
            return false;
        if (is_kept_from(store, appointment, earlier))
            break;
        g_ptr_array_add(ids, g_strdup(id.text));
        g_array_append_val(appointment->predecessors, id);
        id = earlier.replaced_id;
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
