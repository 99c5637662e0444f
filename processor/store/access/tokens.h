/* Who may use the dashboard and the API. Only a hash of each token is stored. */
#pragma once

#include "processor/rules/access/access.h"
#include "processor/store/store.h"

/* Returns the token, which is never seen again. `tenant_id` is NULL for an operator's. */
char *tokens_add(Store *store, const char *name, const char *tenant_id, Instant expires_at,
                 GError **error);
/* Replaces the list of private programmes that a staff token may see. It may be NULL. */
MUST_USE bool tokens_give_programmes(Store *store, const char *name, const char *programmes,
                                     GError **error);
/* "NAME (TENANT)" for each live token of these tenants that was not given the programme. */
GPtrArray *tokens_without_programme(Store *store, const GPtrArray *tenant_ids,
                                    const char *programme, GError **error);
MUST_USE bool tokens_revoke(Store *store, const char *name, GError **error);
/* The same as version 1 of the journal has it. */
MUST_USE bool tokens_remove(Store *store, const char *hash, GError **error);
/* Rows of name, role, tenantId, programmes, createdAt, expiresAt and usedAt. */
MUST_USE bool tokens_list(Store *store, const char *tenant_id, RowSink sink, GError **error);

/* `token` may be NULL. *access stays NULL unless it is good. A staff token is a desk's. */
MUST_USE bool tokens_find(Store *store, const char *token, Access **access, GError **error);
