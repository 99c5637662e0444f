#include "processor/store/appointment/appointments.h"

#include "common/base/text.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/sending/same_day.h"
#include "processor/store/appointment/appointment_rows.h"
#include "processor/store/appointment/predecessors.h"
#include "processor/store/appointment/surroundings.h"
#include "processor/store/attendance/attendance_counts.h"
#include "processor/store/message/message_rows.h"
#include "processor/store/replies/reply_writers.h"
#include "processor/store/site/tallies.h"

#define READ_AT_ONCE 500

static const Metric MESSAGES = {"clinicwire_messages_total",
                                "Messages that have come to each state."};

struct Appointments {
    Store *store;
    GPtrArray *all;
    GHashTable *loaded; /* by id */
};

static Appointment *add_loaded(Appointments *appointments, LoadedAppointment *loaded)
{
    g_hash_table_replace(appointments->loaded, loaded->appointment->id.text, loaded);
    g_ptr_array_add(appointments->all, loaded->appointment);
    return loaded->appointment;
}

static bool load_messages(Appointments *appointments, const char *lock, GError **error)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(appointments->loaded);
    if (ids->len == 0)
        return true;
    g_autoptr(GArray) rows = message_rows_of(appointments->store->sql, ids, lock, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        const AppointmentMessage *row = &g_array_index(rows, AppointmentMessage, i);
        LoadedAppointment *loaded =
            g_hash_table_lookup(appointments->loaded, row->appointment_id.text);
        g_array_append_val(loaded->messages, row->message);
        g_ptr_array_add(loaded->appointment->messages, g_memdup2(&row->message, sizeof(Message)));
    }
    return rows != NULL;
}

static Appointments *load(Store *store, const GPtrArray *ids, const char *lock, GError **error)
{
    g_autoptr(GPtrArray) rows = appointment_rows_read(store, ids, lock, error);
    if (rows == NULL)
        return NULL;
    g_autoptr(Appointments) appointments = g_new(Appointments, 1);
    *appointments = (Appointments){
        store, g_ptr_array_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, loaded_appointment_free)};
    g_ptr_array_set_free_func(rows, NULL);
    for (guint i = 0; i < rows->len; i++)
        add_loaded(appointments, rows->pdata[i]);
    if (!load_messages(appointments, lock, error) || !appointments_relate(appointments, error))
        return NULL;
    return g_steal_pointer(&appointments);
}

Appointments *appointments_lock(Store *store, const GPtrArray *ids, GError **error)
{
    return load(store, ids, "FOR UPDATE", error);
}

Appointments *appointments_lock_one(Store *store, const Id *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)id->text);
    return appointments_lock(store, ids, error);
}

Appointments *appointments_read(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(Appointments) appointments = load(store, ids, "", error);
    return appointments != NULL && predecessors_mark_replaced(store, appointments->all, error)
               ? g_steal_pointer(&appointments)
               : NULL;
}

bool appointments_read_each(Store *store, const GPtrArray *ids, AppointmentReader *read,
                            void *context, GError **error)
{
    g_autoptr(Appointments) some = NULL;
    for (guint i = 0; i < ids->len; i++) {
        if (i % READ_AT_ONCE == 0) {
            g_autoptr(GPtrArray) slice = text_slice(ids, i, READ_AT_ONCE);
            appointments_free(some);
            some = appointments_read(store, slice, error);
        }
        if (some == NULL)
            return false;
        const LoadedAppointment *loaded = g_hash_table_lookup(some->loaded, ids->pdata[i]);
        if (loaded != NULL && !read(loaded->appointment, context, error))
            return false;
    }
    return true;
}

void appointments_free(Appointments *appointments)
{
    if (appointments == NULL)
        return;
    g_ptr_array_unref(appointments->all);
    g_hash_table_unref(appointments->loaded);
    g_free(appointments);
}

const GPtrArray *appointments_all(const Appointments *appointments)
{
    return appointments->all;
}

Appointment *appointments_find(const Appointments *appointments, const Id *id)
{
    const LoadedAppointment *loaded = g_hash_table_lookup(appointments->loaded, id->text);
    return loaded != NULL ? loaded->appointment : NULL;
}

Appointment *appointments_add(Appointments *appointments, const Tenant *tenant, const char *uuid)
{
    return add_loaded(appointments, loaded_appointment_new(tenant, uuid));
}

bool appointments_relate(Appointments *appointments, GError **error)
{
    return surroundings_read(appointments->store, appointments->all, error);
}

static void add_message_rows(RecordBatch *batch, Store *store, const LoadedAppointment *loaded)
{
    const Appointment *appointment = loaded->appointment;
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        const Message *before =
            i < loaded->messages->len ? &g_array_index(loaded->messages, Message, i) : NULL;
        if (before != NULL && records_equal(MESSAGE_COLUMNS, before, message))
            continue;
        record_batch_add(batch,
                         FIELDS({"appointment_id", as_text(appointment->id.text)},
                                {"tenant_id", as_text(appointment->tenant->id)}),
                         NULL, message);
        if (before != NULL && before->state == message->state)
            continue;
        metrics_add(store->counts, &MESSAGES,
                    FIELDS({"state", as_text(state_name(message->state))}), 1);
        STORE_LOG(store, "info", "message", {"id", as_text(message->id.text)},
                  {"tenant", as_text(appointment->tenant->id)},
                  {"kind", as_text(kind_name(message->kind))},
                  {"state", as_text(state_name(message->state))},
                  {"reason", as_text(reason_name(message->reason))},
                  {"waiting_for", as_text(reason_name(message->waiting_for))});
    }
}

static void note_tally_change(GArray *changes, LoadedAppointment *loaded)
{
    const Appointment *appointment = loaded->appointment;
    const TallyChange change = {
        .tenant_id = appointment->tenant->id,
        .before = loaded->tallied,
        .after = {appointment_start(appointment), appointment_tally_term(appointment)},
    };
    if (change.before.start != change.after.start || change.before.term != change.after.term)
        g_array_append_val(changes, change);
    loaded->tallied = change.after;
}

/* While their rows still say which programme and arm they were in. */
static bool count_the_erased(const Appointments *appointments, GError **error)
{
    Instant now = instant_now();
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->all->len; i++) {
        Appointment *appointment = appointments->all->pdata[i];
        const LoadedAppointment *loaded =
            g_hash_table_lookup(appointments->loaded, appointment->id.text);
        if (loaded->had_details && attendance_count_if_erased(appointment, now))
            g_ptr_array_add(ids, appointment->id.text);
    }
    return ids->len == 0 || attendance_counts_keep(appointments->store, ids, error);
}

bool appointments_save(Appointments *appointments, GError **error)
{
    Store *store = appointments->store;
    if (!count_the_erased(appointments, error))
        return false;
    /* A new row has no lock yet. A plain INSERT makes the loser of a race begin again. */
    g_auto(RecordBatch) added = {store->sql, "appointment", APPOINTMENT_COLUMNS, .only_new = true};
    g_auto(RecordBatch) changed = {store->sql, "appointment", .columns = APPOINTMENT_COLUMNS};
    g_auto(RecordBatch) messages = {store->sql, "message", .columns = MESSAGE_COLUMNS};
    g_autoptr(GArray) tally_changes = g_array_new(FALSE, FALSE, sizeof(TallyChange));
    for (guint i = 0; i < appointments->all->len; i++) {
        const Appointment *appointment = appointments->all->pdata[i];
        LoadedAppointment *loaded = g_hash_table_lookup(appointments->loaded, appointment->id.text);
        if (!loaded->is_stored || appointment_row_has_changed(loaded)) {
            appointment_rows_add(loaded->is_stored ? &changed : &added, store, appointment);
            note_tally_change(tally_changes, loaded);
        }
        add_message_rows(&messages, store, loaded);
    }
    return record_batch_finish(&added, error) && record_batch_finish(&changed, error) &&
           record_batch_finish(&messages, error) && tallies_follow(store, tally_changes, error) &&
           reply_writers_follow(store, appointments->all, error);
}
