/* A file of tenants, as INI or as CSV, and what it would make of those that are stored. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const char *path;
    GPtrArray *entries; /* TenantEntries */
    bool is_sheet;
} TenantFile;

MUST_USE bool tenant_file_read(TenantFile *file, const char *path, GError **error);
void tenant_file_clear(TenantFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TenantFile, tenant_file_clear)

/*
 * The Tenants as the file would leave them. Keys that it does not give keep their stored values.
 * It fails with every mistake, each with its place.
 */
GPtrArray *tenant_file_resolve(const Store *store, const TenantFile *file, GError **error);
