/* The columns about an appointment's patient, which every source of appointments reads alike. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"

/* The appointment's table is `a`, and has a patient_id. These joins make the patient `p`. */
void patient_columns_append(GString *query, const Layout *layout, const AgentConfig *config);
void patient_columns_append_joins(GString *query, const Layout *layout, const AgentConfig *config);
/* Takes those columns, once the start is in `facts`. */
void patient_columns_take(SqlRows *rows, const Layout *layout, const AgentConfig *config,
                          Facts *facts);

/* Two columns, of the person `p`. */
void patient_columns_append_name_and_identifier(GString *query, const Layout *layout);
