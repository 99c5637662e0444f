/* A file of tenants: a section for each, and [defaults] for all. */
#pragma once

#include "processor/store/store.h"

#define TENANT_FILE_LIMIT 10000 /* tenants */

/*
 * The Tenants as the file would leave them, from its IniEntries. Keys that it does not give keep
 * their stored values. It fails with every mistake, each with its line.
 */
GPtrArray *tenant_file_resolve(const Store *store, const GPtrArray *entries, const char *path,
                               GError **error);
