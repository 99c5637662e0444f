/* The numbers whose appointments are still to be planned again, and how far each has come. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    int64_t phone_key; /* 0 for none */
    Id request;        /* changes whenever it must begin again */
    Id after;          /* the last appointment that is done */
} PhoneReplan;

/* The number's next appointments, in order of id. */
GPtrArray *phone_replans_ids(Store *store, const PhoneReplan *replan, int64_t limit,
                             GError **error);
/* Adds the number, or sends it back to its first appointment. */
MUST_USE bool phone_replans_request(Store *store, int64_t phone_key, GError **error);
/* Has every tenant planned again if this is not the numbering file that was last noted. */
MUST_USE bool phone_replans_note_numbering(Store *store, const char *digest, GError **error);
/* Any one of them. It takes no lock, so that a STOP never waits for a batch. */
MUST_USE bool phone_replans_pick(Store *store, PhoneReplan *replan, GError **error);
/* `after` is NULL once it is done. It changes nothing if there has been a new request. */
MUST_USE bool phone_replans_advance(Store *store, const PhoneReplan *replan, const char *after,
                                    GError **error);
