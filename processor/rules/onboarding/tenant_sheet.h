/* Tenants as CSV: a row for each, and a column for the id and for each of TENANT_SETTINGS. */
#pragma once

#include "processor/rules/onboarding/tenant_entry.h"

/* Its TenantEntries. An error reads on from the file's name, and is ERROR_MISSING for no header. */
GPtrArray *tenant_sheet_read(const char *text, GError **error);
/* The settings that these Tenants were given. */
char *tenant_sheet_write(const GPtrArray *tenants);
