#include "plugin-agent/openmrs/patient_columns.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/detail_columns.h"
#include "plugin-agent/openmrs/guardians.h"
#include "plugin-agent/openmrs/merges.h"

/* The only name may not be the preferred one. */
static const char NAME[] =
    "(SELECT CONCAT_WS(' ', NULLIF(n.given_name, ''), NULLIF(n.middle_name, ''),"
    " NULLIF(n.family_name, '')) FROM person_name n"
    " WHERE n.person_id = p.person_id AND NOT n.voided"
    " ORDER BY n.preferred DESC, n.person_name_id DESC LIMIT 1)";

static const char IDENTIFIER[] = "(SELECT i.identifier FROM patient_identifier i"
                                 " WHERE i.patient_id = p.person_id AND NOT i.voided"
                                 " ORDER BY i.preferred DESC, i.patient_identifier_id LIMIT 1)";

void patient_columns_append_name_and_identifier(GString *query, const Layout *layout)
{
    g_string_append_printf(query, ", %s, %s", NAME,
                           layout_has(layout, "patient_identifier") ? IDENTIFIER : "NULL");
}

void patient_columns_append(GString *query, const Layout *layout, const AgentConfig *config)
{
    g_string_append(query, ", p.uuid, p.dead, p.voided OR patient.voided");
    patient_columns_append_name_and_identifier(query, layout);
    detail_append_text(query, &layout->phone, "p");
    detail_append_text(query, &layout->alternate_phone, "p");
    detail_append_text(query, &layout->email, "p");
    detail_append_answer(query, layout, &layout->language, "p");
    detail_append_answer(query, layout, &layout->channel, "p");
    detail_append_consent(query, layout, "p");
    detail_append_answer(query, layout, &layout->call_only, "p");
    g_autofree char *merged = merges_into(layout, "p.person_id");
    g_string_append_printf(query, ", %s", merged);
    guardians_append_columns(query, layout, config);
}

/* Every join is a LEFT JOIN, so that a dangling reference hides no appointment. */
void patient_columns_append_joins(GString *query, const Layout *layout, const AgentConfig *config)
{
    /* OpenMRS leaves appointments on the loser of a merge. */
    g_autofree char *winner = merges_winner(layout, "a.patient_id");
    g_string_append_printf(
        query,
        " LEFT JOIN person booked ON booked.person_id = a.patient_id"
        " LEFT JOIN patient booked_patient ON booked_patient.patient_id = a.patient_id"
        " LEFT JOIN person p ON p.person_id ="
        " IF(booked.voided OR booked_patient.voided, %s, a.patient_id)"
        " LEFT JOIN patient ON patient.patient_id = p.person_id",
        winner);
    guardians_append_join(query, layout, config);
}

void patient_columns_take(SqlRows *rows, const Layout *layout, const AgentConfig *config,
                          Facts *facts)
{
    facts->patient_uuid = cell_take_text(rows);
    bool dead = sql_take_bool(rows);
    bool voided = sql_take_bool(rows);
    if (dead)
        facts->patient_state = PATIENT_DECEASED;
    else if (voided)
        facts->patient_state = PATIENT_VOIDED;
    else if (facts->patient_uuid != NULL)
        facts->patient_state = PATIENT_ACTIVE;
    facts->patient_name = cell_take_text(rows);
    facts->patient_identifier = cell_take_text(rows);
    facts->phone = cell_take_text(rows);
    facts->alternate_phone = cell_take_text(rows);
    facts->email = cell_take_text(rows);
    facts->language = detail_take_choice(rows);
    facts->channel = detail_take_choice(rows);
    facts->consent = detail_take_consent(rows, layout, config);
    facts->call_only = detail_take_answer(rows, layout, config, &layout->call_only);
    facts->merged_uuids = merges_take_uuids(rows);
    guardians_take(rows, layout, config, facts);
}
