/*
 * Numbers that get no messages. A row is for one tenant, or for every tenant that uses a sender.
 * It keeps its number sealed, and outlives the patient's other details.
 */
#pragma once

#include "processor/store/store.h"

/* Sets each record's `opted_out`. */
MUST_USE bool opt_outs_mark(Store *store, const GPtrArray *appointments, GError **error);

MUST_USE bool opt_outs_hold_for_any(Store *store, const char *phone, const GPtrArray *tenants,
                                    bool *hold, GError **error);

/* The patient's own STOP, or START, to a sender. It does not plan anything again. */
MUST_USE bool opt_outs_stop(Store *store, const char *phone, const char *sender, GError **error);
MUST_USE bool opt_outs_start(Store *store, const char *phone, const char *sender, GError **error);

/* A provider has refused this attempt because its number has opted out. It plans again. */
MUST_USE bool opt_outs_heed(Store *store, const char *provider, const Id *message_id,
                            int64_t number, GError **error);

typedef struct {
    const char *phone;     /* E.164 */
    const char *tenant_id; /* NULL for every tenant, which is the operator's alone */
} OptOut;

/* Each takes an OptOut, and plans the number's appointments again. */
StoreWork opt_outs_add;
/* ERROR_DENIED if a tenant tries to lift one that others share. */
StoreWork opt_outs_lift;

/* Rows of tenantId, phone, source, sender, shared and since. `tenant_id` may be NULL. */
MUST_USE bool opt_outs_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                            GError **error);
