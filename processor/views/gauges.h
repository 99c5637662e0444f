/* The figures of the whole centre, read from the database. Takes the Metrics to set them in. */
#pragma once

#include "processor/store/store.h"

StoreWork gauges_measure;
