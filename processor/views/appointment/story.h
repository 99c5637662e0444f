/* What has happened to one visit, for its clinic's staff, in parts that a page puts into words. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/access/hidden.h"

/*
 * Rows of at, localTime, what, kind, reason, localStart, to, text and by, in no order. `what` is:
 *
 *   booked, moved, edited, cancelled, removed, status     from OpenMRS; the status is in `text`
 *   due, not_sent                                         at the time that the message is or was
 * due sending, sent, unknown, failed, delivered             at the time that this happened called,
 * replied                                       the outcome is in `kind`
 */
MUST_USE bool story_list(Store *store, const Appointment *appointment, const Hidden *hidden,
                         RowSink sink, GError **error);
