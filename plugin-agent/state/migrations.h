/* The format of the state's file, and the steps from each format to the next. */
#pragma once

#include "plugin-agent/state/sqlite.h"

#define STATE_FORMAT_VERSION 3

/*
 * Takes a file of format `found`, which is 0 for an empty one, to STATE_FORMAT_VERSION. A crash or
 * a failure leaves it whole as it was. A failure shows at sqlite_check().
 */
void migrations_apply(Sqlite *sqlite, int found, const char *tenant);
