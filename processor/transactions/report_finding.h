/* A finding is to be sent to its tenant's findings_contact. */
#pragma once

#include "processor/transactions/page.h"

/* *page is the one to send now, or NULL. */
MUST_USE bool report_finding_begin(Store *store, const ClinicalTask *task, Page **page,
                                   GError **error);
