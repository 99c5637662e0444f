/*
 * What all workers share and must count together: each provider's gate, and each tenant's segments
 * this month. They are locked after the appointments, and held until the commit.
 */
#pragma once

#include "processor/rules/sending/circuit.h"
#include "processor/store/appointments.h"

#define BUDGET_WARNING_PERCENT 80

typedef struct Meters Meters;

/* For the records' tenants and all of their providers. */
Meters *meters_lock(Store *store, const Records *records, Instant now, GError **error);
/* For every tenant and provider, for looking only. */
Meters *meters_read(Store *store, GError **error);
/* The same without the tenants. */
Meters *meters_read_gates(Store *store, GError **error);
void meters_free(Meters *meters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meters, meters_free)

/* NULL if the provider has been removed. */
Gate *meters_gate(const Meters *meters, const char *provider);
int64_t meters_segments_used(const Meters *meters, const Tenant *tenant);
/* A negative number gives segments back. */
void meters_spend(Meters *meters, const Tenant *tenant, int64_t segments);
MUST_USE bool meters_save(Meters *meters, GError **error);

MUST_USE bool meters_pause_provider(Store *store, const char *name, bool paused, GError **error);
