/* Discharges, and whether their summaries are in object storage. */
#pragma once

#include "common/protocol/clinical.h"
#include "processor/rules/clinical/clinical_task.h"
#include "processor/store/store.h"

#define FORGOTTEN_DISCHARGE                                                                        \
    "sealed_event = NULL, patient_key = NULL, identifier_key = NULL, problem = NULL, forgotten = " \
    "1"
#define AWAITS_REMOVAL "forgotten = 1 AND removed_at IS NULL"

typedef struct {
    ClinicalEvent *event; /* NULL once it is erased */
    bool is_stored;
    bool names_patient; /* it has a key by which `forget` would find it */
    bool forgotten;
    Instant put_at; /* when its summary last began to be written */
} Discharge;

void discharge_clear(Discharge *discharge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Discharge, discharge_clear)

/* Gives all zeroes for one that is gone. One whose patient has been forgotten is marked so. */
MUST_USE bool discharges_lock(Store *store, const ClinicalTask *task, Discharge *discharge,
                              GError **error);
MUST_USE bool discharges_note_put_begun(Store *store, const ClinicalTask *task, GError **error);
MUST_USE bool discharges_note_stored(Store *store, const ClinicalTask *task, GError **error);
MUST_USE bool discharges_note_removed(Store *store, const ClinicalTask *task, GError **error);
/* The identifier may be NULL, if the summary has none. */
MUST_USE bool discharges_note_patient(Store *store, const ClinicalTask *task,
                                      const char *identifier, GError **error);
MUST_USE bool discharges_note_problem(Store *store, const ClinicalTask *task, const char *problem,
                                      GError **error);

/* These two are about the tenant's summaries of forgotten patients that are yet to be deleted. */
MUST_USE bool discharges_schedule_removals(Store *store, const char *tenant_id, GError **error);
MUST_USE bool discharges_count_removals(Store *store, const char *tenant_id, int64_t *count,
                                        GError **error);

/* Rows of encounterId, tenantId, state, receivedAt, storedAt, deletedAt and problem, newest first.
 */
MUST_USE bool discharges_list(Store *store, const char *tenant_id, int64_t limit, RowSink sink,
                              GError **error);
