#include "processor/store/appointment/appointment_rows.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/programme/privacy.h"
#include "processor/store/appointment/sealed_facts.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/programme/services.h"
#include "processor/store/programme/trials.h"
#include "processor/store/tenant/catalogue.h"

#define AT(member) MEMBER(Appointment, member)

const Column APPOINTMENT_COLUMNS[] = {
    {"precedence", AT(precedence), COLUMN_NUMBER},
    {"agent_sequence", AT(agent_sequence), COLUMN_NUMBER},
    {"heard_at", AT(heard_at), COLUMN_NUMBER},
    {"keeping", AT(retention_stage), COLUMN_ENUM},
    {"forgotten", AT(forgotten), COLUMN_BOOL},
    {"cancel_start", AT(cancel_start), COLUMN_NUMBER_OR_NULL},
    {"changed_at", AT(changed_at), COLUMN_NUMBER_OR_NULL},
    {"start_before", AT(start_before), COLUMN_NUMBER_OR_NULL},
    {"attendance", AT(verdict.attendance), COLUMN_ATTENDANCE},
    {"returned_after", AT(verdict.returned_after), COLUMN_ENUM},
    {"judge_at", AT(verdict.judge_at), COLUMN_NUMBER_OR_NULL},
    {"awaits_read", AT(verdict.awaits_read), COLUMN_NUMBER_OR_NULL},
    {"counted", AT(counted), COLUMN_BOOL},
    {"untraced", AT(untraced), COLUMN_BOOL},
    {"addressee", AT(addressees.current), COLUMN_NUMBER},
    {0},
};

/* The columns that follow from the members, for queries to search by. */
void appointment_rows_add(RecordBatch *batch, const Store *store, const Appointment *appointment)
{
    const char *tenant = appointment->tenant->id;
    const Facts *facts = &appointment->facts;
    const Contact *contact = &appointment->contact;
    Placement placement = appointment->placement;
    Instant start = appointment_start(appointment);
    Id replaced = appointment_replaced_id(appointment);
    g_autoptr(GBytes) sealed = sealed_facts_seal(store, appointment);
    const Field *fixed = FIELDS(
        {"id", as_text(appointment->id.text)}, {"tenant_id", as_text(tenant)},
        {"uuid", as_text(appointment->uuid)}, {"received_at", as_int(appointment->heard_at)});
    const Field derived[] = {
        {"sealed_facts", as_bytes(sealed)},
        {"start_at", as_time(start)},
        {"status", as_text(facts->status)},
        {"is_on", as_bool(eligibility_of_appointment(appointment) == REASON_NONE)},
        {"replaces_id", as_text(text_or_null(replaced.text))},
        {"tally_term", as_int(appointment_tally_term(appointment))},
        {"last_needed_at", as_int(appointment_last_needed(appointment))},
        {"misled_until", as_time(told_of(appointment).misled_until)},
        {"patient_key", as_int_or_null(lookup_key_of_patient(store, tenant, facts->patient_uuid))},
        {"identifier_key",
         as_int_or_null(lookup_key_of_identifier(store, tenant, facts->patient_identifier))},
        {"phone_key", as_int_or_null(lookup_key_of_phone(store, contact->phone.text))},
        {"second_phone_key",
         as_int_or_null(lookup_key_of_phone(store, contact->other_phones[0].text))},
        {"service_key",
         as_int_or_null(services_key(store, tenant, facts->service_uuid, facts->service))},
        {"programme_key",
         as_int_or_null(lookup_key_of_programme(store, tenant, privacy_filing(placement)))},
        {"verdict_at", as_time(start != NEVER ? attendance_verdict_at(appointment) : NEVER)},
        {"month", as_int(calendar_month(appointment->tenant->zone, start))},
        {"arm_key", as_int_or_null(trials_arm_key(store, placement.trial, placement.arm))},
        {0},
    };
    record_batch_add(batch, fixed, derived, appointment);
}

LoadedAppointment *loaded_appointment_new(const Tenant *tenant, const char *uuid)
{
    LoadedAppointment *loaded = g_new0(LoadedAppointment, 1);
    loaded->appointment = appointment_new(tenant, uuid);
    loaded->messages = g_array_new(FALSE, FALSE, sizeof(Message));
    return loaded;
}

void loaded_appointment_free(void *loaded)
{
    appointment_free(((LoadedAppointment *)loaded)->appointment);
    g_array_unref(((LoadedAppointment *)loaded)->messages);
    g_free(loaded);
}

static void take_row(const Store *store, LoadedAppointment *loaded, SqlRows *rows)
{
    Appointment *appointment = loaded->appointment;
    loaded->is_stored = true;
    loaded->last_needed = sql_take_int(rows);
    loaded->misled_until = sql_take_int(rows);
    loaded->tallied.start = sql_take_int(rows);
    loaded->tallied.term = sql_take_int(rows);
    appointment->booked_at = sql_take_int(rows); /* unless its sealed part has a time */
    g_autoptr(GBytes) sealed = sql_take_bytes(rows);
    record_take(APPOINTMENT_COLUMNS, appointment, rows);
    loaded->verdict = appointment->verdict;
    loaded->had_details = appointment->retention_stage == RETAIN_ALL;
    g_autoptr(GError) damage = NULL;
    if (sealed_facts_open(store, appointment, sealed, &damage))
        return;
    /* One bad row must not stop a batch. Out of the tally, it comes back with the next resync. */
    LOG_WARNING("appointment.unreadable", {"problem", as_text(damage->message)});
    appointment->agent_sequence = 0;
    appointment_erase(appointment);
}

GPtrArray *appointment_rows_read(Store *store, const GPtrArray *ids, const char *lock,
                                 GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(loaded_appointment_free);
    if (ids->len == 0)
        return g_steal_pointer(&found);
    g_autoptr(GString) query = g_string_new("SELECT tenant_id, uuid, last_needed_at, misled_until,"
                                            " start_at, tally_term, received_at, sealed_facts");
    for (const Column *column = APPOINTMENT_COLUMNS; column->name != NULL; column++)
        g_string_append_printf(query, ", %s", column->name);
    g_string_append_printf(query, " FROM appointment FORCE INDEX (PRIMARY) WHERE id IN (?) %s",
                           lock);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, VALUES(as_texts(ids)), error);
    while (rows != NULL && sql_next(rows)) {
        const Tenant *tenant = catalogue_tenant(store, sql_take_text(rows), NULL);
        if (tenant == NULL)
            continue;
        LoadedAppointment *loaded = loaded_appointment_new(tenant, sql_take_text(rows));
        take_row(store, loaded, rows);
        g_ptr_array_add(found, loaded);
    }
    return rows != NULL ? g_steal_pointer(&found) : NULL;
}

bool appointment_row_has_changed(const LoadedAppointment *loaded)
{
    const Appointment *appointment = loaded->appointment;
    const AttendanceVerdict *verdict = &appointment->verdict;
    return appointment->changed || appointment_last_needed(appointment) != loaded->last_needed ||
           told_of(appointment).misled_until != loaded->misled_until ||
           verdict->attendance != loaded->verdict.attendance ||
           verdict->returned_after != loaded->verdict.returned_after ||
           verdict->judge_at != loaded->verdict.judge_at ||
           verdict->awaits_read != loaded->verdict.awaits_read;
}
