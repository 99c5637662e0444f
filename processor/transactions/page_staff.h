/*
 * The transactions around a page. Each leaves a task in the database for what must happen next if
 * nothing else does, so that no crash and no lost message leaves an alert unanswered.
 */
#pragma once

#include "processor/transactions/page.h"

typedef struct {
    ClinicalTask task; /* TASK_PAGE or TASK_ESCALATE */
    Page *page;        /* to send now, or NULL */
} Alerting;

/* Commits the page as being sent. Takes an Alerting. */
StoreWork alerting_begin;
/* Takes the Page, once it has been. */
StoreWork alerting_end;

/* Makes the counter show, at 0, before the first escalation. */
void alerting_init(void);
