#include "plugin-agent/openmrs/query.h"

#include "plugin-agent/openmrs/merges.h"

#include <inttypes.h>
#include <string.h>

/* The only name may not be the preferred one. */
static const char NAME[] =
    "(SELECT CONCAT_WS(' ', NULLIF(n.given_name, ''), NULLIF(n.middle_name, ''),"
    " NULLIF(n.family_name, '')) FROM person_name n"
    " WHERE n.person_id = p.person_id AND NOT n.voided"
    " ORDER BY n.preferred DESC, n.person_name_id DESC LIMIT 1)";

static const char IDENTIFIER[] = "(SELECT i.identifier FROM patient_identifier i"
                                 " WHERE i.patient_id = p.person_id AND NOT i.voided"
                                 " ORDER BY i.preferred DESC, i.patient_identifier_id LIMIT 1)";

static char *detail_value(const Detail *detail)
{
    if (detail->concept_id != 0)
        return g_strdup_printf(
            "(SELECT COALESCE(o.value_coded, o.value_numeric, o.value_text) FROM obs o"
            " WHERE o.person_id = p.person_id AND o.concept_id + 0 = %" PRId64 " AND NOT o.voided"
            " ORDER BY o.obs_datetime DESC, o.obs_id DESC LIMIT 1)",
            detail->concept_id);
    if (detail->type_ids->len == 0)
        return g_strdup("NULL");
    /* The + 0 keeps the server on the person's index: the type's would scan every patient. */
    return g_strdup_printf(
        "(SELECT t.value FROM person_attribute t WHERE t.person_id = p.person_id"
        " AND t.person_attribute_type_id + 0 IN (%s) AND NOT t.voided AND t.value <> ''"
        " ORDER BY FIELD(t.person_attribute_type_id, %s), t.person_attribute_id DESC LIMIT 1)",
        detail->type_ids->str, detail->type_ids->str);
}

static void append_detail(GString *query, const Detail *detail)
{
    g_autofree char *value = detail_value(detail);
    g_string_append_printf(query, ", %s", value);
}

char *query_concept_name(const Layout *layout, const char *id)
{
    if (!layout_has(layout, "concept_name"))
        return g_strdup("NULL");
    return g_strdup_printf("(SELECT c.name FROM concept_name c"
                           " WHERE c.concept_id = CAST(%s AS SIGNED) AND NOT c.voided"
                           " ORDER BY c.locale = 'en' DESC, c.locale_preferred DESC,"
                           " c.concept_name_id LIMIT 1)",
                           id);
}

/* Two columns: what is stored, and the name of the concept that it stands for. */
static void append_answer(GString *query, const Layout *layout, const Detail *detail)
{
    g_autofree char *value = detail_value(detail);
    g_autofree char *name = query_concept_name(layout, value);
    g_string_append_printf(query, ", %s, %s", value, detail->coded ? name : "NULL");
}

void query_append_name_and_identifier(GString *query, const Layout *layout)
{
    g_string_append_printf(query, ", %s, %s", NAME,
                           layout_has(layout, "patient_identifier") ? IDENTIFIER : "NULL");
}

static void append_patient_columns(GString *query, const Layout *layout, const char *more)
{
    g_string_append(query, ", p.uuid, p.dead, p.voided OR patient.voided");
    query_append_name_and_identifier(query, layout);
    append_detail(query, &layout->phone);
    append_detail(query, &layout->alternate_phone);
    append_detail(query, &layout->email);
    append_answer(query, layout, &layout->language);
    append_answer(query, layout, &layout->channel);
    append_answer(query, layout, &layout->consent);
    append_answer(query, layout, &layout->call_only);
    g_autofree char *merged = merges_into(layout, "p.person_id");
    g_string_append_printf(query, ", %s%s", merged, more);
}

/* Every join is a LEFT JOIN, so that a dangling reference hides no appointment. */
static void append_patient_joins(GString *query, const Layout *layout)
{
    /* OpenMRS leaves appointments on the loser of a merge. */
    g_autofree char *winner = merges_winner(layout, "a.patient_id");
    g_string_append_printf(
        query,
        " LEFT JOIN person booked ON booked.person_id = a.patient_id"
        " LEFT JOIN patient booked_patient ON booked_patient.patient_id = a.patient_id"
        " LEFT JOIN person p ON p.person_id ="
        " IF(booked.voided OR booked_patient.voided, %s, a.patient_id)"
        " LEFT JOIN patient ON patient.patient_id = p.person_id WHERE ",
        winner);
}

static void append_appointments_module(GString *query, const Layout *layout, const char *more)
{
    bool has_series = layout_has(layout, "patient_appointment.related_appointment_id");
    g_string_append_printf(query,
                           "SELECT a.patient_appointment_id, a.uuid, a.voided, a.start_date_time, "
                           "a.end_date_time, a.status,"
                           " a.comments, s.name, s.uuid, 0, l.name, l.uuid, %s",
                           has_series
                               ? "(SELECT r.uuid FROM patient_appointment r"
                                 " WHERE r.patient_appointment_id = a.related_appointment_id)"
                               : "NULL");
    append_patient_columns(query, layout, more);
    g_string_append(
        query,
        " FROM patient_appointment a"
        " LEFT JOIN appointment_service s ON s.appointment_service_id = a.appointment_service_id"
        " LEFT JOIN location l ON l.location_id = COALESCE(a.location_id, s.location_id)");
    append_patient_joins(query, layout);
}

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

static void append_scheduling_module(GString *query, const Layout *layout, const char *more)
{
    bool has_confidential =
        layout_has(layout, "appointmentscheduling_appointment_type.confidential");
    g_string_append_printf(
        query,
        "SELECT a.appointment_id, a.uuid, a.voided OR slot.voided OR b.voided, slot.start_date,"
        " slot.end_date, a.status, a.reason, s.name, s.uuid, %s, l.name, l.uuid,"
        " NULL",
        has_confidential ? "s.confidential" : "0");
    append_patient_columns(query, layout, more);
    g_string_append(query, " FROM appointmentscheduling_appointment a"
                           " LEFT JOIN appointmentscheduling_time_slot slot"
                           " ON slot.time_slot_id = a.time_slot_id"
                           " LEFT JOIN appointmentscheduling_appointment_block b"
                           " ON b.appointment_block_id = slot.appointment_block_id"
                           " LEFT JOIN appointmentscheduling_appointment_type s"
                           " ON s.appointment_type_id = a.appointment_type_id"
                           " LEFT JOIN location l ON l.location_id = b.location_id");
    append_patient_joins(query, layout);
    append_not_migrated(query, layout);
}

GString *query_appointments(const Layout *layout, Module module, const char *more)
{
    GString *query = g_string_new(NULL);
    if (module == MODULE_APPOINTMENTS)
        append_appointments_module(query, layout, more);
    else
        append_scheduling_module(query, layout, more);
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
