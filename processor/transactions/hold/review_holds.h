/* Time has passed: holds that no event raises are raised, and those without a cause lift. */
#pragma once

#include "processor/store/store.h"

/* What the reviewer has itself seen, by a clock that cannot jump. */
typedef struct {
    Instant unread_since; /* NEVER while inbound keeps up */
    Instant doubted_since;
    Instant trusted_at;       /* the stored reading that it last saw */
    Duration broker_lost_for; /* how long it has had no sign of what the broker holds */
} Watch;

/* *ran_ahead tells whether the clock is believed, and has been further on than it is now. */
MUST_USE bool review_clock(Store *store, Watch *watch, bool *ran_ahead, GError **error);
/* *keeps_up tells whether events are being stored. */
MUST_USE bool review_unread_events(Store *store, Watch *watch, bool *keeps_up, GError **error);
/* Of the tenants that have one. */
MUST_USE bool review_site_holds(Store *store, GError **error);
MUST_USE bool review_held_messages(Store *store, GError **error);
MUST_USE bool review_shared_phones(Store *store, GError **error);
