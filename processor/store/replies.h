/* Patients' replies, and the list of those that need a person. */
#pragma once

#include "processor/rules/replies/reply.h"
#include "processor/store/hidden.h"
#include "processor/store/store.h"

typedef struct {
    Id id;
    const char *provider;
    const char *phone;
    const char *text;
    const char *tenant_id; /* NULL unless it is clearly one tenant's */
    Id appointment_id;
    ReplyOutcome outcome;
    bool helped;
    Instant start; /* these two are the appointment's, when the reply came */
    int64_t addressee;
} Reply;

MUST_USE bool replies_has(Store *store, const Id *id, bool *known, GError **error);
MUST_USE bool replies_add(Store *store, const Reply *reply, GError **error);

typedef struct {
    const char *tenant_id;
    const Appointment
        *appointment; /* those about it, and those from its phone that name no appointment */
    bool all;         /* not only those that need a person */
    int64_t limit;
    const Hidden *hidden;
} ReplyFilter;

/*
 * Newest first. Rows of id, tenantId, receivedAt, from, text, outcome, meaning, detail,
 * appointmentUuid and needsStaff.
 */
MUST_USE bool replies_list(Store *store, ReplyFilter filter, RowSink sink, GError **error);

/* Those of the appointments' ids whose patient has confirmed the start that they have now. */
GPtrArray *replies_confirmed(Store *store, const GPtrArray *appointment_ids, GError **error);

/* Whether the number has been sent help since then. */
MUST_USE bool replies_helped_since(Store *store, const char *phone, Instant since, bool *helped,
                                   GError **error);
/* Fills in its tenant, interned, and its appointment. ERROR_MISSING unless it is in the filter's
 * tenant and not hidden. */
MUST_USE bool replies_find(Store *store, const char *id, ReplyFilter filter, Reply *reply,
                           GError **error);
MUST_USE bool replies_mark_closed(Store *store, const char *id, GError **error);
