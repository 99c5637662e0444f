/*
 * The transactions before and after each request that makes object storage agree with a discharge:
 * it has the summary, unless the patient has been forgotten.
 */
#pragma once

#include "processor/rules/clinical/clinical_task.h"
#include "processor/store/store.h"

typedef enum {
    SUMMARY_DONE,
    SUMMARY_PUT,
    SUMMARY_DELETE,
    SUMMARY_READ, /* to learn whose it is, where an earlier release has erased that */
} SummaryStep;

typedef struct {
    SummaryStep step;
    Instant began_at;
    char *text; /* to put; or as it was read, and NULL if it was not there */
} SummaryWork;

void summary_work_clear(SummaryWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SummaryWork, summary_work_clear)

MUST_USE bool summarise_discharge_begin(Store *store, const ClinicalTask *task, SummaryWork *work,
                                        GError **error);
/* `problem` is NULL if the request worked. Otherwise its task stays, and comes up again. */
MUST_USE bool summarise_discharge_end(Store *store, const ClinicalTask *task,
                                      const SummaryWork *work, const char *problem, GError **error);
