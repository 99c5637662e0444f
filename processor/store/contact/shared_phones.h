/* Numbers that so many of a clinic's patients have that they get nothing, unless allowed. */
#pragma once

#include "processor/store/store.h"

/* Sets `phone_shared` in each Appointment's contact. */
MUST_USE bool shared_phones_mark(Store *store, const GPtrArray *appointments, GError **error);
/* These two give the ids of the tenants for which a number has become shared, or ceased to be. */
GPtrArray *shared_phones_find(Store *store, const GPtrArray *saved_appointments, GError **error);
GPtrArray *shared_phones_drop_corrected(Store *store, GError **error);
MUST_USE bool shared_phones_allow(Store *store, const char *tenant_id, const char *phone,
                                  bool allowed, GError **error);

/* By tenant, how many numbers get nothing. NULL is every tenant. */
GHashTable *shared_phones_count(Store *store, const GPtrArray *tenant_ids, GError **error);

typedef struct {
    const char *tenant_id; /* interned */
    bool allowed;
    int64_t patients;
    Id example; /* one of its appointments, which has the number itself */
} SharedPhone;

/* As SharedPhones. `tenant_id` may be NULL. */
GArray *shared_phones_list(Store *store, const char *tenant_id, GError **error);
