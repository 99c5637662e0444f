/* Tenants and providers that are set aside, services that wait, and refused events over quota. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    const char *subject; /* "tenants", "providers", "services", "sites" or "rejected events" */
    bool stops_work;
    const char *words; /* what is wrong, and what to do */
    const char *code;  /* the same as a word that a page can translate; or NULL */
} SetupWarning;

typedef void SetupWarningVisitor(const SetupWarning *warning, void *context);

/* A visitor that adds a copy of the words to a GPtrArray. */
SetupWarningVisitor setup_warnings_collect;

void setup_warnings_of_tenants(const Store *store, SetupWarningVisitor *visit, void *context);
/* `tenant_id` may be NULL, for all. */
MUST_USE bool setup_warnings_of_quota(Store *store, const char *tenant_id,
                                      SetupWarningVisitor *visit, void *context, GError **error);
MUST_USE bool setup_warnings_list(Store *store, SetupWarningVisitor *visit, void *context,
                                  GError **error);
MUST_USE bool setup_warnings_measure(Store *store, Metrics *metrics, GError **error);

/* Why the provider is set aside, or NULL. */
char *setup_warnings_provider_problem(const Store *store, const char *name);
