/*
 * What all workers share and must count together: each provider's circuit, and each tenant's
 * segments this month. They are locked after the appointments, and held until the commit.
 */
#pragma once

#include "processor/rules/sending/circuit.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

typedef struct SendLimits SendLimits;

/* For the appointments' tenants and all of their providers. */
SendLimits *send_limits_lock(Store *store, const GPtrArray *appointments, Instant now,
                             GError **error);
/* For these providers, and no tenant. */
SendLimits *send_limits_lock_circuits(Store *store, const GPtrArray *names, GError **error);
/* For these tenants and every provider, for looking only. */
SendLimits *send_limits_read(Store *store, const GPtrArray *tenant_ids, GError **error);
/* The same without the tenants. */
SendLimits *send_limits_read_circuits(Store *store, GError **error);
void send_limits_free(SendLimits *limits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SendLimits, send_limits_free)

/* NULL if the provider has been removed. */
Circuit *send_limits_circuit(const SendLimits *limits, const char *provider);
/* For a CircuitAttempt. */
uint16_t send_limits_mark(const SendLimits *limits, const char *recipient);
int64_t send_limits_segments_used(const SendLimits *limits, const Tenant *tenant);
/* A negative number gives segments back. */
void send_limits_spend(SendLimits *limits, const Tenant *tenant, int64_t segments);
MUST_USE bool send_limits_save(SendLimits *limits, GError **error);

MUST_USE bool send_limits_pause_provider(Store *store, const char *name, bool paused,
                                         GError **error);
/* It counts as down after that, unless `by` is NEVER. */
MUST_USE bool send_limits_expect_callback(Store *store, const char *name, Instant by,
                                          GError **error);
