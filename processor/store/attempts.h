/* The record of each call to a provider: written before the call, and completed after it. */
#pragma once

#include "processor/queues/job.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/rules/sending/attempt.h"
#include "processor/store/store.h"

typedef struct {
    SendJob job;
    int64_t claim;
    int64_t segments;
    bool was_called; /* false if the worker withdrew it, or it is only known to be overdue */
    SendResult result;
} Ending;

SqlBatch *attempt_rows_new(Store *store);
/* For the attempt that the message has just begun. */
void attempt_rows_add(SqlBatch *rows, const Store *store, const Appointment *appointment,
                      const Message *message, int segments, const char *to, const char *text);

/* A call that has ended, and was about no appointment. */
typedef struct {
    const Id *id;
    const char *tenant_id;
    const char *provider;
    Instant started_at;
    int segments;
    const SendResult *result;
} StaffAttempt;

MUST_USE bool attempts_add_for_staff(Store *store, const StaffAttempt *attempt, GError **error);

/* Leaves the phone empty if it was an email, or has been erased. */
MUST_USE bool attempts_recipient(Store *store, const Id *message_id, int64_t number, Phone *phone,
                                 GError **error);

/* Takes a GArray of Endings. Doing it twice changes nothing more than doing it once. */
StoreWork attempts_end;
/* Ends as unknown those whose worker has let their deadline pass. */
StoreWork attempts_end_overdue;

typedef enum {
    GROUP_FREE,
    GROUP_SENDING, /* another message of the group is in flight */
    GROUP_TOLD,
} GroupState;

/* Of the other appointments' messages. The tenant's meters must be locked. */
MUST_USE bool attempts_group_state(Store *store, const Appointment *appointment, int64_t group,
                                   GroupState *state, GError **error);
/* Whether the patient has another appointment that is on, in the day that begins at `midnight`. */
MUST_USE bool attempts_day_still_on(Store *store, const Appointment *appointment, Instant midnight,
                                    bool *on, GError **error);
