#include "processor/store/appointment/appointments.h"

#include "common/base/text.h"
#include "processor/rules/appointment/companions.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/other_visits.h"
#include "processor/rules/programme/privacy.h"
#include "processor/rules/sending/same_day.h"
#include "processor/store/appointment/patient_history.h"
#include "processor/store/appointment/predecessors.h"
#include "processor/store/appointment/sealed_facts.h"
#include "processor/store/attendance/attendance_counts.h"
#include "processor/store/attendance/evidence.h"
#include "processor/store/contact/call_only.h"
#include "processor/store/contact/shared_phones.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/message/announcements.h"
#include "processor/store/message/message_rows.h"
#include "processor/store/programme/services.h"
#include "processor/store/programme/trials.h"
#include "processor/store/replies/opt_outs.h"
#include "processor/store/site/tallies.h"
#include "processor/store/tenant/catalogue.h"

#define FIXED_COLUMNS "id, tenant_id, uuid, received_at"
#define CHANGING_COLUMNS                                                                    \
    "precedence, agent_sequence, heard_at, keeping, forgotten, cancel_start, changed_at, "  \
    "start_before, sealed_facts,"                                                           \
    " start_at, status, is_on, replaces_id, tally_term, last_needed_at, patient_key, "      \
    "identifier_key, phone_key, second_phone_key, service_key, programme_key, attendance, " \
    "returned_after, judge_at, awaits_read, counted, verdict_at, month, arm_key, addressee"

static const Metric MESSAGES = {"clinicwire_messages_total",
                                "Messages that have come to each state."};

/* An appointment, and what the database had, so that only changes are written. */
typedef struct {
    Appointment *appointment;
    bool stored;
    Instant last_needed;
    bool had_details;
    TallyEntry tallied;
    AttendanceVerdict verdict;
    GArray *messages;
} Loaded;

struct Appointments {
    Store *store;
    GPtrArray *all;
    GHashTable *loaded; /* by id */
};

static void loaded_free(void *data)
{
    Loaded *loaded = data;
    appointment_free(loaded->appointment);
    g_array_unref(loaded->messages);
    g_free(loaded);
}

static Loaded *add_loaded(Appointments *appointments, const Tenant *tenant, const char *uuid)
{
    Loaded *loaded = g_new0(Loaded, 1);
    loaded->appointment = appointment_new(tenant, uuid);
    loaded->messages = g_array_new(FALSE, FALSE, sizeof(Message));
    g_hash_table_replace(appointments->loaded, loaded->appointment->id.text, loaded);
    g_ptr_array_add(appointments->all, loaded->appointment);
    return loaded;
}

static void take_appointment(Appointments *appointments, SqlRows *rows)
{
    const Tenant *tenant = catalogue_tenant(appointments->store, sql_take_text(rows), NULL);
    if (tenant == NULL)
        return;
    Loaded *loaded = add_loaded(appointments, tenant, sql_take_text(rows));
    Appointment *appointment = loaded->appointment;
    loaded->stored = true;
    loaded->last_needed = sql_take_int(rows);
    appointment->precedence = sql_take_int(rows);
    appointment->agent_sequence = sql_take_int(rows);
    appointment->heard_at = sql_take_int(rows);
    appointment->retention_stage = (RetentionStage)sql_take_int(rows);
    appointment->forgotten = sql_take_bool(rows);
    appointment->cancel_start = sql_take_int(rows);
    appointment->changed_at = sql_take_int(rows);
    appointment->start_before = sql_take_int(rows);
    appointment->verdict.attendance = attendance_from_name(sql_take_text(rows));
    appointment->verdict.returned_after = (Prompt)sql_take_int(rows);
    appointment->verdict.judge_at = sql_take_int(rows);
    appointment->verdict.awaits_read = sql_take_int(rows);
    appointment->counted = sql_take_bool(rows);
    appointment->addressees.current = sql_take_int(rows);
    loaded->tallied.start = sql_take_int(rows);
    loaded->tallied.term = sql_take_int(rows);
    loaded->verdict = appointment->verdict;
    loaded->had_details = appointment->retention_stage == RETAIN_ALL;
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    g_autoptr(GError) damage = NULL;
    if (sealed_facts_open(appointments->store, appointment, sealed, &damage))
        return;
    /* One bad row must not stop a batch. Out of the tally, it comes back with the next resync. */
    LOG_WARNING("appointment.unreadable", {"problem", as_text(damage->message)});
    appointment->agent_sequence = 0;
    appointment_erase(appointment);
}

static bool load_messages(Appointments *appointments, const char *lock, GError **error)
{
    g_autoptr(GPtrArray) ids = text_sorted_keys(appointments->loaded);
    if (ids->len == 0)
        return true;
    g_autoptr(GArray) rows = message_rows_of(appointments->store->sql, ids, lock, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        const AppointmentMessage *row = &g_array_index(rows, AppointmentMessage, i);
        Loaded *loaded = g_hash_table_lookup(appointments->loaded, row->appointment_id.text);
        g_array_append_val(loaded->messages, row->message);
        g_ptr_array_add(loaded->appointment->messages, g_memdup2(&row->message, sizeof(Message)));
    }
    return rows != NULL;
}

/* Without their messages, or anything else that other rows tell. */
static Appointments *load_alone(Store *store, const GPtrArray *ids, const char *lock,
                                GError **error)
{
    g_autoptr(Appointments) appointments = g_new0(Appointments, 1);
    appointments->store = store;
    appointments->all = g_ptr_array_new();
    appointments->loaded = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, loaded_free);
    if (ids->len == 0)
        return g_steal_pointer(&appointments);
    g_autofree char *query = g_strconcat(
        "SELECT tenant_id, uuid, last_needed_at, precedence, agent_sequence, heard_at, keeping,"
        " forgotten, cancel_start, changed_at, start_before, attendance, returned_after, judge_at,"
        " awaits_read, counted, addressee, start_at, tally_term, sealed_facts FROM appointment"
        " FORCE INDEX (PRIMARY) WHERE id IN (?) ",
        lock, NULL);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, VALUES(as_texts(ids)), error);
    while (rows != NULL && sql_next(rows))
        take_appointment(appointments, rows);
    return rows != NULL ? g_steal_pointer(&appointments) : NULL;
}

static Appointments *load(Store *store, const GPtrArray *ids, const char *lock, GError **error)
{
    g_autoptr(Appointments) appointments = load_alone(store, ids, lock, error);
    if (appointments == NULL || !load_messages(appointments, lock, error) ||
        !announcements_attach(store, appointments->all, error) ||
        !appointments_relate(appointments, error))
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
    return load(store, ids, "", error);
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
    const Loaded *loaded = g_hash_table_lookup(appointments->loaded, id->text);
    return loaded != NULL ? loaded->appointment : NULL;
}

Appointment *appointments_add(Appointments *appointments, const Tenant *tenant, const char *uuid)
{
    return add_loaded(appointments, tenant, uuid)->appointment;
}

static bool place(const Appointments *appointments, GError **error)
{
    if (!services_place(appointments->store, appointments->all, error))
        return false;
    trials_assign(appointments->store, appointments->all);
    return true;
}

/* `ids` is NULL after a failure. */
static Appointments *load_others(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(Appointments) others = ids != NULL ? load_alone(store, ids, "", error) : NULL;
    return others != NULL && place(others, error) ? g_steal_pointer(&others) : NULL;
}

static bool find_companions(Appointments *appointments, GError **error)
{
    g_autoptr(GPtrArray) ids =
        patient_history_nearby(appointments->store, appointments->all, error);
    g_autoptr(Appointments) others = load_others(appointments->store, ids, error);
    if (others != NULL)
        companions_find(appointments->all, others->all);
    return others != NULL;
}

static bool gather_evidence(Appointments *appointments, GError **error)
{
    Store *store = appointments->store;
    Instant now = instant_now();
    for (guint i = 0; i < appointments->all->len; i++)
        ((Appointment *)appointments->all->pdata[i])->evidence = (Evidence){0};
    g_autoptr(GPtrArray) ids = patient_history_others(store, appointments->all, now, error);
    g_autoptr(Appointments) others = load_others(store, ids, error);
    if (others == NULL)
        return false;
    g_autoptr(GPtrArray) together = g_ptr_array_copy(appointments->all, NULL, NULL);
    g_ptr_array_extend(together, others->all, NULL, NULL);
    if (!evidence_of_sites(store, together, now, error))
        return false;
    other_visits_weigh(together, now);
    return true;
}

bool appointments_relate(Appointments *appointments, GError **error)
{
    return place(appointments, error) && find_companions(appointments, error) &&
           predecessors_inherit(appointments->store, appointments->all, error) &&
           opt_outs_mark(appointments->store, appointments->all, error) &&
           call_only_mark(appointments->store, appointments->all, error) &&
           shared_phones_mark(appointments->store, appointments->all, error) &&
           gather_evidence(appointments, error);
}

static void add_appointment_row(SqlBatch *batch, const Store *store, const Appointment *appointment)
{
    const Tenant *tenant = appointment->tenant;
    const Facts *facts = &appointment->facts;
    const AttendanceVerdict *verdict = &appointment->verdict;
    Placement placement = appointment->placement;
    Instant start = appointment_start(appointment);
    g_autoptr(GBytes) sealed = sealed_facts_seal(store, appointment);
    sql_batch_add(
        batch,
        VALUES(
            as_text(appointment->id.text), as_text(tenant->id), as_text(appointment->uuid),
            as_int(appointment->heard_at), as_int(appointment->precedence),
            as_int(appointment->agent_sequence), as_int(appointment->heard_at),
            as_int(appointment->retention_stage), as_bool(appointment->forgotten),
            as_time(appointment->cancel_start), as_time(appointment->changed_at),
            as_time(appointment->start_before), as_bytes(sealed), as_time(start),
            as_text(facts->status), as_bool(eligibility_of_appointment(appointment) == REASON_NONE),
            as_text(text_or_null(appointment_replaced_id(appointment).text)),
            as_int(appointment_tally_term(appointment)),
            as_int(appointment_last_needed(appointment)),
            as_int_or_null(lookup_key_of_patient(store, tenant->id, facts->patient_uuid)),
            as_int_or_null(lookup_key_of_identifier(store, tenant->id, facts->patient_identifier)),
            as_int_or_null(lookup_key_of_phone(store, appointment->contact.phone.text)),
            as_int_or_null(lookup_key_of_phone(store, appointment->contact.other_phones[0].text)),
            as_int_or_null(services_key(store, tenant->id, facts->service_uuid, facts->service)),
            as_int_or_null(lookup_key_of_programme(store, tenant->id, privacy_filing(placement))),
            as_text(attendance_name(verdict->attendance)), as_int(verdict->returned_after),
            as_time(verdict->judge_at), as_time(verdict->awaits_read),
            as_bool(appointment->counted),
            as_time(start != NEVER ? attendance_verdict_at(appointment) : NEVER),
            as_int(calendar_month(tenant->zone, start)),
            as_int_or_null(trials_arm_key(store, placement.trial, placement.arm)),
            as_int(appointment->addressees.current)));
}

static void add_message_rows(SqlBatch *batch, Store *store, const Loaded *loaded)
{
    const Appointment *appointment = loaded->appointment;
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        const Message *before =
            i < loaded->messages->len ? &g_array_index(loaded->messages, Message, i) : NULL;
        if (before != NULL && message_rows_equal(before, message))
            continue;
        message_rows_add(batch, appointment, message);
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

static bool has_changed(const Loaded *loaded)
{
    const Appointment *appointment = loaded->appointment;
    const AttendanceVerdict *verdict = &appointment->verdict;
    return appointment->changed || appointment_last_needed(appointment) != loaded->last_needed ||
           verdict->attendance != loaded->verdict.attendance ||
           verdict->returned_after != loaded->verdict.returned_after ||
           verdict->judge_at != loaded->verdict.judge_at ||
           verdict->awaits_read != loaded->verdict.awaits_read;
}

static void note_tally_change(GArray *changes, Loaded *loaded)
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
        const Loaded *loaded = g_hash_table_lookup(appointments->loaded, appointment->id.text);
        if (!loaded->had_details || appointment->retention_stage == RETAIN_ALL)
            continue;
        attendance_judge(appointment, now);
        if (appointment->counted || appointment->verdict.attendance == ATTENDANCE_NONE ||
            appointment_start(appointment) > now)
            continue;
        appointment->counted = true;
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
    g_autoptr(SqlBatch) added =
        sql_insert_new(store->sql, "appointment", FIXED_COLUMNS ", " CHANGING_COLUMNS, "");
    g_autoptr(SqlBatch) changed =
        sql_upsert_new(store->sql, "appointment", FIXED_COLUMNS, CHANGING_COLUMNS);
    g_autoptr(SqlBatch) messages = message_rows_new(store->sql);
    g_autoptr(GArray) tally_changes = g_array_new(FALSE, FALSE, sizeof(TallyChange));
    for (guint i = 0; i < appointments->all->len; i++) {
        const Appointment *appointment = appointments->all->pdata[i];
        Loaded *loaded = g_hash_table_lookup(appointments->loaded, appointment->id.text);
        if (!loaded->stored || has_changed(loaded)) {
            add_appointment_row(loaded->stored ? changed : added, store, appointment);
            note_tally_change(tally_changes, loaded);
        }
        add_message_rows(messages, store, loaded);
    }
    return sql_batch_finish(added, error) && sql_batch_finish(changed, error) &&
           sql_batch_finish(messages, error) && tallies_follow(store, tally_changes, error);
}
