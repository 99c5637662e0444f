/* Critical results, discharges and pending orders, from OpenMRS's core tables. */
#pragma once

#include "plugin-agent/openmrs/snapshot.h"

typedef struct {
    int64_t id;
    char *uuid;
} ClinicalRow;

void clinical_row_clear(ClinicalRow *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClinicalRow, clinical_row_clear)

/* The highest id in the workflow's table. */
MUST_USE bool clinical_rows_newest(Snapshot *snapshot, Workflow workflow, int64_t *id,
                                   GError **error);
/* The ClinicalRows that the workflow cares about, found by a range of the primary key. */
GArray *clinical_rows_above(Snapshot *snapshot, Workflow workflow, int64_t id, GError **error);
/* The obs that this one is a copy of, if that had the same critical result. Its id is 0 if not. */
MUST_USE bool clinical_rows_same_result_before(Snapshot *snapshot, int64_t id, ClinicalRow *before,
                                               GError **error);
ClinicalEvent *clinical_rows_describe(Snapshot *snapshot, Workflow workflow, const ClinicalRow *row,
                                      GError **error);
/* The names of the encounter types that these names or uuids match. */
GPtrArray *clinical_rows_discharge_types(Snapshot *snapshot, const GPtrArray *wanted,
                                         GError **error);
/* Those of the orders' uuids that are still pending. */
GPtrArray *clinical_rows_still_pending(Snapshot *snapshot, const GPtrArray *uuids, GError **error);
