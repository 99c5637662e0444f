/*
 * After a rotation, every sealed column of tables.c is sealed again with the new data key. That key
 * comes into use only once no running role lacks it, since such a role could not read its rows.
 */
#pragma once

#include "processor/store/store.h"

typedef struct {
    bool is_waiting; /* for the new key to come into use */
    bool is_lacked;  /* by a role, in the last few seconds */
    char table[65];  /* the one that is being resealed; empty once all are done */
    char after[101];
    int64_t damaged; /* values that no key opened, which stay as they were */
} Resealing;

/* Within STORE_RECONFIGURE(), for the key that vault_rotate() added. */
MUST_USE bool resealing_request(Store *store, const Id *purpose, GError **error);
/* Outside a transaction. A store whose vault lacks the newest key puts resealing off by this. */
MUST_USE bool resealing_put_off(Store *store, GError **error);
MUST_USE bool resealing_read(Store *store, Resealing *resealing, GError **error);
/* The scheduler's chore. */
MUST_USE bool resealing_batch(Store *store, bool *more, GError **error);
