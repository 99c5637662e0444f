/* The parent or guardian of a child with no phone. Nothing is read without `send_guardians`. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"

/* Whether this OpenMRS has, and this account may read, all that finding one takes. */
bool guardians_can_be_read(const Layout *layout);

/* These are parts of a query in which the patient is `p`. */
void guardians_append_columns(GString *query, const Layout *layout, const AgentConfig *config);
void guardians_append_join(GString *query, const Layout *layout, const AgentConfig *config);
/* Takes those columns, once the start and the patient's own numbers are in `facts`. */
void guardians_take(SqlRows *rows, const Layout *layout, const AgentConfig *config, Facts *facts);
