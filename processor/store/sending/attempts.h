/* The record of each attempt: written before the provider is asked, and completed after. */
#pragma once

#include "processor/queues/ending.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/rules/sending/attempt.h"
#include "processor/rules/sending/price.h"
#include "processor/store/store.h"

/* Whether the attempt `t` may be on an invoice. */
#define ATTEMPT_IS_CHARGED \
    "(COALESCE(t.outcome, 'unknown') IN ('accepted', 'unknown') OR t.receipt > 0)"

SqlBatch *attempt_rows_new(Store *store);
/* For the attempt that the message has just begun. Its cost is by `price` unless one is stated. */
void attempt_rows_add(SqlBatch *rows, const Store *store, const Appointment *appointment,
                      const Message *message, int segments, const Price *price, const char *to,
                      const char *text);

/* An attempt that has ended, and was about no appointment. */
typedef struct {
    const Id *id;
    const char *tenant_id; /* NULL only for a test */
    const char *provider;
    Instant started_at;
    int segments;
    const Price *price;
    const SendResult *result;
    bool is_test;
} StaffAttempt;

MUST_USE bool attempts_add_for_staff(Store *store, const StaffAttempt *attempt, GError **error);

/* Leaves the phone empty if it was an email, or has been erased. */
MUST_USE bool attempts_recipient(Store *store, const Id *message_id, int64_t number, Phone *phone,
                                 GError **error);

/* Whether the provider has said, of an attempt since then, that its channel lacks the number. */
MUST_USE bool attempts_found_absent(Store *store, const char *provider, const char *phone,
                                    Instant since, bool *is_absent, GError **error);
/* The last that a receipt said had failed, or 0. */
MUST_USE bool attempts_last_undelivered(Store *store, const Id *message_id, int64_t *number,
                                        GError **error);

SqlBatch *attempt_endings_new(Store *store);
/* For the message's last attempt. */
void attempt_endings_add(SqlBatch *rows, Store *store, const Appointment *appointment,
                         const Message *message, const Ending *ending);
/* Endings, with no result yet, for attempts whose deadline has passed. */
GArray *attempts_overdue(Store *store, int64_t limit, GError **error);
