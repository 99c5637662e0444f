/* How far the external broker's events have been stored. */
#pragma once

#include "processor/store/store.h"

/* `inbound` has stored a marker that was published then. */
MUST_USE bool inbound_progress_note_marker(Store *store, Instant at, GError **error);
/* The queue had no event then, and no consumer that could have had one in hand. */
MUST_USE bool inbound_progress_note_empty(Store *store, Instant at, GError **error);
/* Either of those above takes this back. */
MUST_USE bool inbound_progress_note_unreachable(Store *store, Instant at, GError **error);
MUST_USE bool inbound_progress_caught_up_at(Store *store, Instant *at, GError **error);

/* The names of the servers that a scheduler cannot reach, as a list; or NULL. */
MUST_USE bool inbound_progress_note_servers_down(Store *store, const char *names, GError **error);
GPtrArray *inbound_progress_servers_down(Store *store, GError **error);
