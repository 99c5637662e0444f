/* Holds' rows, and the messages that they hold. */
#pragma once

#include "processor/rules/hold/doubts.h"
#include "processor/store/access/hidden.h"
#include "processor/store/store.h"

/* As Holds, oldest first. */
GArray *holds_read(Store *store, GError **error);
MUST_USE bool holds_read_doubts(Store *store, Doubts *doubts, GError **error);

/* One that is there already is left as it is. */
MUST_USE bool holds_raise(Store *store, const char *tenant_id, HoldCause cause, GError **error);
MUST_USE bool holds_lift(Store *store, const Hold *hold, GError **error);
/* Raises or lifts it, unless the array of Holds shows that it is as wanted. */
MUST_USE bool holds_set(Store *store, const GArray *holds, const char *tenant_id, HoldCause cause,
                        bool wanted, GError **error);
MUST_USE bool holds_save(Store *store, const Hold *hold, GError **error);
/* Has the centre's hold of that cause, if there is one, leave those shards alone. */
MUST_USE bool holds_exempt_shards(Store *store, HoldCause cause, ShardSet exempt_shards,
                                  GError **error);
/* Sets those that the site's own words raise and lift. Its row must be locked. */
MUST_USE bool holds_follow_site(Store *store, const GArray *holds, const char *tenant_id,
                                const Site *site, Instant caught_up_at, GError **error);

typedef struct {
    int64_t count;
    Instant first_at; /* that any is due */
    Instant last_at;
} HeldKind;

typedef struct {
    HeldKind by_kind[KIND_COUNT];
    int64_t total;
    int64_t expired; /* of the total, and in no kind */
} HeldMessages;

/* Those that are due, of one tenant or of all that it holds. */
MUST_USE bool holds_count_messages(Store *store, const Hold *hold, const char *tenant_id,
                                   const Hidden *hidden, HeldMessages *held, GError **error);
/* Those that its release lets go, now or once quiet hours and a notice's delay have passed. */
MUST_USE bool holds_count_coming(Store *store, const Hold *hold, HeldMessages *held,
                                 GError **error);
/* Gives a batch of them its cause to wait for, which is their reason if they run out of time. */
MUST_USE bool holds_label_messages(Store *store, const Hold *hold, GError **error);
