/* Tenants as an INI file: a section for each, and [defaults] for all. */
#pragma once

#include "processor/rules/onboarding/tenant_entry.h"

/* Its TenantEntries. An error reads on from the file's name. */
GPtrArray *tenant_ini_read(const char *text, GError **error);
/* The settings that these Tenants were given. It fails rather than write what would be misread. */
char *tenant_ini_write(const GPtrArray *tenants, GError **error);
