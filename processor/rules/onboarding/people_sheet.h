/* People as CSV: a row for each, with columns for name, role, tenants, groups and programmes. */
#pragma once

#include "processor/rules/access/access.h"

#define PEOPLE_FILE_LIMIT 1000

/*
 * An Access for each row. One that names no clinic or group gets `usual_tenant`, which may be NULL.
 * An error reads on from the file's name.
 */
GPtrArray *people_sheet_read(const char *text, const char *usual_tenant, GError **error);
