/* A finding is to be sent to its tenant's findings_contact. */
#pragma once

#include "processor/transactions/clinical/page.h"

/* *page is the one to send now, or NULL. */
MUST_USE bool report_finding_begin(Store *store, const ClinicalTask *task, Page **page,
                                   int64_t *try_number, GError **error);
/* Records the attempts. A finding that surely did not go is reported again, after a wait. */
MUST_USE bool report_finding_end(Store *store, const Page *page, int64_t try_number,
                                 GError **error);
