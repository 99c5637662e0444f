/* The figures of the whole centre, read from the database.  */
#pragma once

#include "processor/store/store.h"

MUST_USE bool gauges_measure(Store *store, Metrics *metrics, GError **error);
