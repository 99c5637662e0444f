/* Pausing a tenant, and closing its days. Each changes its settings, and drops pauses that are
 * over. */
#pragma once

#include "processor/rules/tenant/tenant.h"

/* The first and the last day, as they were typed. */
MUST_USE bool pauses_add(Tenant *tenant, const char *from, const char *to, Instant now,
                         GError **error);
/* One day, by its midnight on the clinic's wall. The days around it, and other weeks, stay as they
 * are. */
MUST_USE bool pauses_close_day(Tenant *tenant, Instant day, Instant now, GError **error);
MUST_USE bool pauses_open_day(Tenant *tenant, Instant day, Instant now, GError **error);
/* Ends a pause with no end, and the dated one that today falls in. A closed weekday stays closed.
 */
MUST_USE bool pauses_resume(Tenant *tenant, Instant now, GError **error);
/* Those that are not over, each as "2027-03-10..2027-03-12", with four weeks of closed weekdays. */
GPtrArray *pauses_coming(const Tenant *tenant, Instant now);
