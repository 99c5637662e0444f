/* Keeps the visits of private programmes, and what their patients wrote, out of a query. */
#pragma once

#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"

/* Stands for a service's key, in what came from a number that is no patient's. */
#define SERVICE_OF_STRANGER (-1)

typedef struct {
    GPtrArray *programme_keys;
    Value tenant_id;
} Hidden;

/* From staff who were given this list of programmes. NULL, here and below, hides nothing. */
Hidden *hidden_new(const Store *store, const Tenant *tenant, const char *given);
void hidden_free(Hidden *hidden);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hidden, hidden_free)

/* Appends " AND ...", for rows of appointment. */
void hidden_filter_appointments(Sql *sql, GString *query, const Hidden *hidden);
/* The same for rows of message as m. */
void hidden_filter_messages(Sql *sql, GString *query, const Hidden *hidden);
bool hidden_has_programme(const Hidden *hidden, int64_t programme_key);

/*
 * Replies and opt-outs are filed under services. This gives the keys of those that are not hidden,
 * as texts, so one that is unknown is hidden. So is SERVICE_OF_STRANGER: a private patient may
 * write from any number. `hidden` must not be NULL.
 */
GPtrArray *hidden_open_services(Store *store, const Hidden *hidden, GError **error);
/* The same with SERVICE_OF_STRANGER, under which only staff file an opt-out. */
GPtrArray *hidden_open_for_opt_outs(Store *store, const Hidden *hidden, GError **error);
