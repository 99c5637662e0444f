/*
 * A twin is a booking that is the same visit as a return date: it is the same patient's, and on the
 * same day. The booking is sent and the return date is not, since clerks can move and cancel a
 * booking. It stays the twin once they have.
 */
#pragma once

#include "plugin-agent/openmrs/memory.h"
#include "plugin-agent/openmrs/return_dates.h"

typedef struct Twins Twins;

/* Borrows its arguments. */
Twins *twins_new(const Layout *layout, const AgentConfig *config, Memory memory);
void twins_free(Twins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Twins, twins_free)

/* Reads the bookings of these ReturnDates' patients, in place of the last ones. */
MUST_USE bool twins_read_bookings(Twins *twins, Sql *sql, const GPtrArray *dates, GError **error);
/* Whether one of those stands for the date. An excluded date lends its booking nothing. */
bool twins_match(Twins *twins, const ReturnDate *date, bool is_excluded);
/* Gives a booking what its return date knows. The result is what to remember of that, or 0. */
int64_t twins_complete(const Twins *twins, Module module, int64_t row_id, Facts *facts);
