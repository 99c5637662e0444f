/* The rejected events that name a patient. Such a body may not parse, so it is searched as text. */
#pragma once

#include "processor/store/store.h"

/* Their ids. `identifier` may be NULL, and `visits` are the patient's Appointments. */
GPtrArray *rejected_mentions_find(Store *store, const char *tenant_id, const char *identifier,
                                  const GPtrArray *visits, GError **error);
