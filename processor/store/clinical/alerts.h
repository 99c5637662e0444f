/* Alerts' rows. An alert is named by a ClinicalTask. */
#pragma once

#include "processor/rules/clinical/alert.h"
#include "processor/store/store.h"

/* In SQL: an alert that still needs someone. */
#define UNACKNOWLEDGED "acknowledged_at IS NULL AND erased = 0"

/* *event is NULL if the alert is gone or erased. `event` may be NULL. */
MUST_USE bool alerts_lock(Store *store, const ClinicalTask *task, Alert *alert,
                          ClinicalEvent **event, GError **error);
MUST_USE bool alerts_save(Store *store, const ClinicalTask *task, const Alert *alert,
                          GError **error);
/* Ids to Alerts, for those that are there. */
GHashTable *alerts_read(Store *store, const GPtrArray *ids, GError **error);

/* Newest first: those that nobody has acknowledged, or all. */
MUST_USE bool alerts_list(Store *store, const char *tenant_id, bool all, int64_t limit,
                          RowSink sink, GError **error);

/* Each of these gives ClinicalTasks. This goes by the id of either page. */
GArray *alerts_find_by_page(Store *store, const Id *id, GError **error);
/* By the id that its site gave. `tenant_id` may be NULL. */
GArray *alerts_find_by_subject(Store *store, const char *subject, const char *tenant_id,
                               GError **error);
/* Those that the phone was paged for, unless they were acknowledged before `since`. */
GArray *alerts_find_by_phone(Store *store, const char *phone, Instant since, GError **error);
/* By the first digits of its row's id, unless it is erased. */
GArray *alerts_find_by_prefix(Store *store, const char *digits, GError **error);
/* ERROR_INVALID unless that is who acknowledged it. One that is open is left as it is. */
MUST_USE bool alerts_mark_reopened(Store *store, const ClinicalTask *task, const char *by,
                                   GError **error);
/* Its tasks stay, and end when they next come up. */
MUST_USE bool alerts_mark_acknowledged(Store *store, const ClinicalTask *task, const char *by,
                                       GError **error);
