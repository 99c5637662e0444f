/*
 * How a visit stood when its row was drawn, as one word that comes back with a call. The caller has
 * told the patient what the row showed, whatever has happened since.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"

char *shown_news_of(const Appointment *visit);
/* Sets what the call said. With no `shown`, that is how the visit stands now. */
MUST_USE bool shown_news_read(const Appointment *visit, const char *shown, Note *call,
                              GError **error);
