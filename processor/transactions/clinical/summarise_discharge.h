/* The transactions before and after a discharge's summary goes to object storage. */
#pragma once

#include "processor/store/store.h"

/* *summary is NULL if there is nothing left to do. */
MUST_USE bool summarise_discharge_begin(Store *store, const ClinicalTask *task, char **summary,
                                        GError **error);
/* `problem` is NULL if it was stored. Otherwise its task stays, and comes up again. */
MUST_USE bool summarise_discharge_end(Store *store, const ClinicalTask *task, const char *problem,
                                      GError **error);
