/*
 * The transactions around a page. Each leaves a task in the database for what must happen next if
 * nothing else does, so that no crash and no lost message leaves an alert unanswered.
 */
#pragma once

#include "processor/transactions/clinical/page.h"

/* Makes the counter show, at 0, before the first escalation. */
void page_staff_init(void);
/* Commits the page as being sent. *page is the one to send now, or NULL. */
MUST_USE bool page_staff_begin(Store *store, const ClinicalTask *task, Page **page, GError **error);
MUST_USE bool page_staff_end(Store *store, const Page *page, GError **error);
/* A receipt says that the page with this id did not arrive. */
MUST_USE bool page_staff_undelivered(Store *store, const Id *id, GError **error);
