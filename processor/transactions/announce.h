/* Giving an announcement to a day's patients, and taking it back. Each step can be repeated. */
#pragma once

#include "processor/rules/message/announcement.h"
#include "processor/store/store.h"

/* `detail` is for the audit list. */
MUST_USE bool announce_begin(Store *store, const Announcement *announcement, const char *detail,
                             GError **error);
/* Adds its message to those of these appointments that it is for. */
MUST_USE bool announce_batch(Store *store, const Id *id, const GPtrArray *appointment_ids,
                             GError **error);
/* No attempt begins after this, since each plans its appointment again. */
MUST_USE bool announce_withdraw(Store *store, const Announcement *announcement, GError **error);
