/* Delivery receipts, and the attempts that they are about. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/rules/tenant/message_rules.h"
#include "processor/store/store.h"

typedef struct {
    char *id;
    char *provider;
    char *message_id;
    int64_t number;
    char *reference; /* as it is stored */
    int64_t phone_key;
    ReceiptStatus status;
    bool opted_out;
    FailureCause cause;
    Instant received_at;
} Receipt;

typedef struct {
    Id message_id;
    int64_t number; /* 0 if none is found */
    Id appointment_id;
} AttemptKey;

/* Leaves `attempt` alone if there is none yet. */
MUST_USE bool receipts_find_attempt(Store *store, const Receipt *receipt, AttemptKey *attempt,
                                    GError **error);
/* *highest is the highest ReceiptStatus that the attempt has had. */
MUST_USE bool receipts_note_on_attempt(Store *store, const Receipt *receipt,
                                       const AttemptKey *attempt, int64_t *highest, GError **error);
MUST_USE bool receipts_match_at(Store *store, const Receipt *receipt, Instant at, GError **error);
/* Stores it, and gives it as the one Receipt in an array, unless it was matched before. */
GArray *receipts_add(Store *store, const StoredProvider *provider, const Callback *receipt,
                     const char *phone, GError **error);
/* The Receipts whose attempts are to be looked for again now. */
GArray *receipts_lock_unmatched(Store *store, int64_t limit, GError **error);
