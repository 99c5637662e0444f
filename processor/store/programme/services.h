/* The services that each site has sent. Their names are sealed, and outlive their appointments. */
#pragma once

#include "common/protocol/facts.h"
#include "processor/rules/programme/service.h"
#include "processor/store/progress.h"
#include "processor/store/store.h"

/* A service, as an event or a stored appointment gives it. */
typedef struct {
    const Tenant *tenant;
    const Facts *facts;
    bool is_news; /* from an event, and not from what was stored long ago */
} SeenService;

/* Stores those that are not known yet, and adds to `remapped` their tenants' ids, if they have
 * mappings. */
MUST_USE bool services_note(Store *store, const GArray *services, GPtrArray *remapped,
                            GError **error);
/* The tenant's Services, newest first. */
GPtrArray *services_read(Store *store, const char *tenant_id, GError **error);
/* Gives each Appointment its programme. */
MUST_USE bool services_place(Store *store, const GPtrArray *appointments, GError **error);
/* Notes whether the tenant has anything to be warned of, after its services or mappings change. */
MUST_USE bool services_review(Store *store, const Tenant *tenant, GError **error);
/* The ids of the tenants that may have. */
GPtrArray *services_tenants_to_review(Store *store, GError **error);
/* At an upgrade, keeps the mappings that have never matched from making any service wait. */
MUST_USE bool services_assume_old_mappings(Store *store, Id *after, Progress *progress,
                                           GError **error);

/* For the appointments' column; 0 if it has neither uuid nor name. */
int64_t services_key(const Store *store, const char *tenant_id, const char *uuid, const char *name);
/* From each key to the number of appointments with details that have it. */
GHashTable *services_count_appointments(Store *store, const char *tenant_id, GError **error);
