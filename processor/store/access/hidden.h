/* Keeps the visits of private programmes, and what their patients wrote, out of a query. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

typedef struct {
    GPtrArray *programme_keys;
    Value tenant_id;
} Hidden;

/* From staff who were given this list of programmes. NULL, here and below, hides nothing. */
Hidden *hidden_new(const Store *store, const Tenant *tenant, const char *given);
void hidden_free(Hidden *hidden);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hidden, hidden_free)

/* Each appends " AND ...", for rows of appointment, of reply as r, and of opt_out as o. */
void hidden_filter_appointments(Sql *sql, GString *query, const Hidden *hidden);
void hidden_filter_replies(Sql *sql, GString *query, const Hidden *hidden);
void hidden_filter_opt_outs(Sql *sql, GString *query, const Hidden *hidden);
