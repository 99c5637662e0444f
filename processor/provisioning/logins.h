/* Tenants' logins on the external broker. Only those that this centre made are ever touched. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

typedef struct Logins Logins;

Logins *logins_open(Store *store, GError **error);
void logins_free(Logins *logins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logins, logins_free)

/* Fails if the broker has a user of this name that is someone else's. */
MUST_USE bool logins_check_free(const Logins *logins, const char *tenant_id, GError **error);
/* Makes the user, its rights and its queues as they should be. Safe to repeat. */
MUST_USE bool logins_grant(Logins *logins, const char *tenant_id, const char *password,
                           GError **error);
/* The same for every stored tenant. */
MUST_USE bool logins_grant_all(Logins *logins, GError **error);
/* Deletes the user, which closes its connections. */
MUST_USE bool logins_revoke(const Logins *logins, const char *tenant_id, GError **error);
MUST_USE bool logins_empty_commands(const Logins *logins, const char *tenant_id, GError **error);
/* Grants a stored tenant its login, writes its agent's config, and notes that both are done. */
MUST_USE bool logins_provision(Logins *logins, const Tenant *tenant, const char *config_path,
                               GError **error);
