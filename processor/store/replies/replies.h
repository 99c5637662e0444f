/* Patients' replies, and the list of those that need a person. */
#pragma once

#include "processor/rules/replies/reply.h"
#include "processor/store/access/hidden.h"
#include "processor/store/replies/reply_row.h"
#include "processor/store/replies/writers.h"
#include "processor/store/store.h"

MUST_USE bool replies_has(Store *store, const Id *id, bool *known, GError **error);
/* `writers` are the Writers whom it may be from, or NULL. */
MUST_USE bool replies_add(Store *store, const Reply *reply, const GPtrArray *writers,
                          GError **error);
/* Word to a private patient's staff. It is filed under her one visit, so only they see it. */
MUST_USE bool replies_add_notice(Store *store, ReplyOutcome outcome, const char *phone,
                                 const Writer *patient, GError **error);

typedef struct {
    const char *tenant_id;
    const Appointment
        *appointment; /* those about it, and those from its phone that name no appointment */
    bool all;         /* not only those that need a person */
    const char *id;
    const GPtrArray *phones; /* those from any of these numbers, in E.164 */
    /* Those that may be from the patient who has any of these keys. Give no tenant, to find those
     * that fit several clinics too. */
    const GPtrArray *person_keys;
    int64_t limit;
    const Hidden *hidden;
} ReplyFilter;

/* Newest first, as Replies that own their texts. Phone and text are NULL once erased. */
GPtrArray *replies_read(Store *store, ReplyFilter filter, GError **error);
/*
 * The same as rows of id, tenantId, receivedAt, from, text, outcome, meaning, detail,
 * appointmentUuid and needsStaff.
 */
MUST_USE bool replies_list(Store *store, ReplyFilter filter, RowSink sink, GError **error);

/* Those of the appointments' ids whose patient has confirmed the start that they have now. */
GPtrArray *replies_confirmed(Store *store, const GPtrArray *appointment_ids, GError **error);

/* Whether the number has been sent help since then. */
MUST_USE bool replies_helped_since(Store *store, const char *phone, Instant since, bool *helped,
                                   GError **error);
/* As replies_read(), with just this one. ERROR_MISSING unless the filter's tenant is shown it. */
GPtrArray *replies_find(Store *store, const char *id, ReplyFilter filter, GError **error);
/* One that needs a person. It stays closed, whatever becomes of its visit. */
MUST_USE bool replies_mark_closed(Store *store, const char *id, const char *by, GError **error);
/* Closes the number's `stopped_by_desk` entries whose opt-out has been lifted. */
MUST_USE bool replies_close_lifted(Store *store, const char *phone, GError **error);
/* Closes the visit's `wrong_by_desk` entries. */
MUST_USE bool replies_close_wrong_number(Store *store, const Id *visit_id, GError **error);
MUST_USE bool replies_mark_reopened(Store *store, const Reply *reply, GError **error);
