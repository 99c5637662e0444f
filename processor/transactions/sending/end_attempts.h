/* Requests to providers have ended: each message is sent, tried again, or given up. */
#pragma once

#include "processor/store/store.h"

/*
 * Of a GArray of Endings. Doing it twice changes nothing more than doing it once. One that the
 * database refuses for good holds up no other: it is logged, and left to its deadline.
 */
MUST_USE bool end_attempts(Store *store, const GArray *endings, GError **error);
/* Ends as unknown those whose worker has let their deadline pass. */
MUST_USE bool end_attempts_overdue(Store *store, GError **error);
