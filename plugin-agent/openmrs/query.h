/* The one SELECT for each module. Its SQL is what MySQL 5.5 takes. */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/*
 * The columns that snapshot.c takes and then `more`, up to an open WHERE. The appointment's table
 * is `a`, and the patient's `p`.
 */
GString *query_appointments(const Layout *layout, Module module, const char *more);
/* The column that holds the start. */
const char *query_start_column(Module module);
const char *query_newest_row(Module module);

/* Two more columns, of the person `p`. */
void query_append_name_and_identifier(GString *query, const Layout *layout);
/* An expression for the name of the concept whose id another expression gives. */
char *query_concept_name(const Layout *layout, const char *id);
