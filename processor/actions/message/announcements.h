/* Giving an announcement to a day's patients, and taking it back. Each step can be repeated. */
#pragma once

#include "processor/rules/message/announcement.h"
#include "processor/store/store.h"

/* These make transactions of their own. `ids` are the day's appointments, and `detail` is for the
 * audit list. */
MUST_USE bool announce_to_all(Store *store, const Announcement *announcement, const GPtrArray *ids,
                              const char *detail, GError **error);
/* No attempt begins after this, since each plans its appointment again. */
MUST_USE bool announce_withdraw(Store *store, const Announcement *announcement, GError **error);
