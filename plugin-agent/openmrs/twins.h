/* Finds the bookings that are the same visit as a return date, by twin_rule(). */
#pragma once

#include "plugin-agent/openmrs/return_dates.h"
#include "plugin-agent/openmrs/seen.h"

typedef struct Twins Twins;

/* Borrows its arguments. */
Twins *twins_new(const Layout *layout, const AgentConfig *config, const GPtrArray *exclusions,
                 Memory memory);
void twins_free(Twins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Twins, twins_free)

/* Reads the bookings of these ReturnDates' patients, in place of the last ones. */
MUST_USE bool twins_read_bookings(Twins *twins, Sql *sql, const GPtrArray *dates, GError **error);
/* Whether one of those stands for the date. If the date stands for one, it is made to replace it.
 */
bool twins_hide_date(Twins *twins, ReturnDate *date);
/* Voids a booking that a date stands for, and has one that stands for a date replace it. */
void twins_apply(const Twins *twins, SeenAppointment *booking);
