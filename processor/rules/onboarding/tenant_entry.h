/* What a file of tenants says, whether it is INI or CSV. */
#pragma once

#include "processor/rules/tenant/tenant.h"

#define TENANT_FILE_LIMIT 10000 /* tenants */

/* A tenant begins with an entry that has no key. */
typedef struct {
    char *tenant_id; /* NULL for a default, which is for every tenant */
    char *key;
    char *value;
    char *place; /* such as "line 4" or "row 4, column C" */
} TenantEntry;

GPtrArray *tenant_entries_new(void);
void tenant_entries_add(GPtrArray *entries, const char *tenant_id, const char *key,
                        const char *value, const char *place);

/* NULL if there is none, as for a KEY_file. */
const Setting *tenant_setting_named(const char *key);
/*
 * One spelling for all that spreadsheets and editors make of a value: yes for TRUE, 09:00 for
 * 9:00:00 AM, and one line unless it is a document. "" for NULL.
 */
char *tenant_value_respelled(const Setting *setting, const char *value);
/* Sets it, unless what it has differs only in such spelling. */
MUST_USE bool tenant_take_value(Tenant *tenant, const char *key, const char *value, GError **error);
