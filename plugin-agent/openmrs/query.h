/* The one SELECT for each appointments module. Its SQL is what MySQL 5.5 takes. */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/*
 * The columns that bookings.c takes and then `more`, up to an open WHERE. The appointment's table
 * is `a`, and the patient's `p`.
 */
GString *query_appointments(const Layout *layout, const AgentConfig *config, Module module,
                            const char *more);
const char *query_table(Module module);
/* The column that holds the start. */
const char *query_start_column(Module module);
const char *query_newest_row(Module module);
/* The column of `a`, or "NULL" if this release of the module lacks it. The result is interned. */
const char *query_column_if_any(const Layout *layout, Module module, const char *column);
