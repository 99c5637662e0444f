/* Who may use the dashboard and the API. Only a hash of each token is stored. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    char name[TENANT_ID_LIMIT + 1];      /* empty if the token is not good */
    char tenant_id[TENANT_ID_LIMIT + 1]; /* empty for an operator */
} Bearer;

/* Returns the token, which is never seen again. `tenant_id` is NULL for an operator's. */
char *tokens_add(Store *store, const char *name, const char *tenant_id, Instant expires_at,
                 GError **error);
MUST_USE bool tokens_revoke(Store *store, const char *name, GError **error);
/* The same as the journal has it. */
MUST_USE bool tokens_remove(Store *store, const char *hash, GError **error);
/* Rows of name, role, tenantId, createdAt, expiresAt and usedAt. */
MUST_USE bool tokens_list(Store *store, const char *tenant_id, RowSink sink, GError **error);

/* `token` may be NULL. */
MUST_USE bool tokens_find(Store *store, const char *token, Bearer *bearer, GError **error);
