/* What happened to one appointment. Visitors must not use the store's connection. */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/rules/sending/callback.h"
#include "processor/store/store.h"

typedef struct {
    Instant received_at;
    EventType type;
    Instant start;
    const char *status;
    bool applied;
    int64_t repeats;
} PastEvent;

typedef struct {
    int64_t number;
    const char *provider;
    Instant started_at;
    const char *outcome; /* NULL while it is in flight */
    const char *detail;
    const char *to; /* these two are NULL once erased */
    const char *text;
} PastAttempt;

typedef struct {
    Instant received_at;
    ReceiptStatus status;
    const char *detail;
} PastReceipt;

MUST_USE bool history_events(Store *store, const Appointment *appointment,
                             void (*visit)(const PastEvent *event, void *context), void *context,
                             GError **error);
MUST_USE bool history_attempts(Store *store, const Message *message,
                               void (*visit)(const PastAttempt *attempt, void *context),
                               void *context, GError **error);
MUST_USE bool history_receipts(Store *store, const Message *message,
                               void (*visit)(const PastReceipt *receipt, void *context),
                               void *context, GError **error);

/* The set of "appointment-id event-key" for every event that these Appointments have had. */
GHashTable *history_known_events(Store *store, const GPtrArray *appointments, GError **error);
/* An event that has a row already is counted as a repeat. */
SqlBatch *history_rows_new(Store *store);
void history_rows_add(SqlBatch *rows, const Id *appointment_id, int64_t key, int64_t version,
                      const PastEvent *event);
