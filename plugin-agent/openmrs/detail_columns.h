/* Reading one Detail of a person. `person` is the alias of their row in a query. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/layout.h"

/* An expression for what is stored. */
char *detail_value(const Detail *detail, const char *person);
/* An expression for the name of the concept whose id another expression gives. */
char *detail_concept_name(const Layout *layout, const char *id);

/* One column, for cell_take_text(). */
void detail_append_text(GString *query, const Detail *detail, const char *person);
/* Two columns, for either of the functions below. */
void detail_append_answer(GString *query, const Layout *layout, const Detail *detail,
                          const char *person);
char *detail_take_choice(SqlRows *rows);
Answer detail_take_answer(SqlRows *rows, const Layout *layout, const AgentConfig *config,
                          const Detail *detail);

/* The columns of all the places where consent is recorded, and what they come to. */
void detail_append_consent(GString *query, const Layout *layout, const char *person);
Answer detail_take_consent(SqlRows *rows, const Layout *layout, const AgentConfig *config);
