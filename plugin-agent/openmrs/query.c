#include "plugin-agent/openmrs/query.h"

#include "plugin-agent/openmrs/noted_times.h"
#include "plugin-agent/openmrs/patient_columns.h"

#include <string.h>

const char *query_table(Module module)
{
    return module == MODULE_APPOINTMENTS ? "patient_appointment"
                                         : "appointmentscheduling_appointment";
}

const char *query_column_if_any(const Layout *layout, Module module, const char *column)
{
    g_autofree char *qualified = g_strconcat("a.", column, NULL);
    return layout_has_columns(layout, query_table(module), column) ? g_intern_string(qualified)
                                                                   : "NULL";
}

static void append_appointments_columns(GString *query, const Layout *layout)
{
    bool has_series = layout_has(layout, "patient_appointment.related_appointment_id");
    g_autofree char *note = noted_times_newest(layout);
    g_string_append_printf(
        query,
        "SELECT a.patient_appointment_id, a.uuid, a.voided, a.start_date_time, a.end_date_time,"
        " a.status, a.comments, s.name, s.uuid, 0, l.name, l.uuid, %s, %s",
        has_series ? "(SELECT r.uuid FROM patient_appointment r"
                     " WHERE r.patient_appointment_id = a.related_appointment_id)"
                   : "NULL",
        note);
}

static void append_scheduling_columns(GString *query, const Layout *layout)
{
    bool has_confidential =
        layout_has(layout, "appointmentscheduling_appointment_type.confidential");
    g_string_append_printf(
        query,
        "SELECT a.appointment_id, a.uuid, a.voided OR slot.voided OR b.voided, slot.start_date,"
        " slot.end_date, a.status, a.reason, s.name, s.uuid, %s, l.name, l.uuid, NULL, NULL",
        has_confidential ? "s.confidential" : "0");
}

static const char FROM_APPOINTMENTS[] =
    " FROM patient_appointment a"
    " LEFT JOIN appointment_service s ON s.appointment_service_id = a.appointment_service_id"
    " LEFT JOIN location l ON l.location_id = COALESCE(a.location_id, s.location_id)";

static const char FROM_SCHEDULING[] =
    " FROM appointmentscheduling_appointment a"
    " LEFT JOIN appointmentscheduling_time_slot slot ON slot.time_slot_id = a.time_slot_id"
    " LEFT JOIN appointmentscheduling_appointment_block b"
    " ON b.appointment_block_id = slot.appointment_block_id"
    " LEFT JOIN appointmentscheduling_appointment_type s"
    " ON s.appointment_type_id = a.appointment_type_id"
    " LEFT JOIN location l ON l.location_id = b.location_id";

/* A site that changed modules may have copied its rows across. The newer module's copy counts. */
static void append_not_migrated(GString *query, const Layout *layout)
{
    const char *collation = g_hash_table_lookup(layout->columns, "patient_appointment.uuid");
    if (collation == NULL || *collation == '\0')
        return;
    g_autofree char *charset_name = g_strndup(collation, strcspn(collation, "_"));
    g_autofree char *charset = sql_identifier(charset_name);
    g_autofree char *quoted_collation = sql_identifier(collation);
    g_string_append_printf(query,
                           "NOT EXISTS (SELECT 1 FROM patient_appointment newer"
                           " WHERE newer.uuid = CONVERT(a.uuid USING %s) COLLATE %s) AND ",
                           charset, quoted_collation);
}

GString *query_appointments(const Layout *layout, const AgentConfig *config, Module module,
                            const char *more)
{
    GString *query = g_string_new(NULL);
    bool is_newer = module == MODULE_APPOINTMENTS;
    (is_newer ? append_appointments_columns : append_scheduling_columns)(query, layout);
    g_string_append_printf(query, ", %s, %s, %s",
                           query_column_if_any(layout, module, "appointment_kind"),
                           query_column_if_any(layout, module, "tele_health_video_link"),
                           query_column_if_any(layout, module, "date_created"));
    patient_columns_append(query, layout, config);
    g_string_append_printf(query, "%s%s", more, is_newer ? FROM_APPOINTMENTS : FROM_SCHEDULING);
    patient_columns_append_joins(query, layout, config);
    g_string_append(query, " WHERE ");
    if (!is_newer)
        append_not_migrated(query, layout);
    return query;
}

const char *query_start_column(Module module)
{
    return module == MODULE_APPOINTMENTS ? "a.start_date_time" : "slot.start_date";
}

const char *query_newest_row(Module module)
{
    return module == MODULE_APPOINTMENTS
               ? "SELECT max(patient_appointment_id) FROM patient_appointment"
               : "SELECT max(appointment_id) FROM appointmentscheduling_appointment";
}
