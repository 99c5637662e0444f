/* Files each reply under the patients whom it may be from, and under their services. */
#pragma once

#include "processor/store/replies/reply_row.h"
#include "processor/store/store.h"

/* With no Writer of its tenant, the reply is filed as a stranger's. */
MUST_USE bool reply_writers_add(Store *store, const Reply *reply, const GPtrArray *writers,
                                GError **error);
/*
 * A patient may write before her booking reaches the centre, or before it is moved to a private
 * service. This files such replies under those of the changed Appointments that are private.
 */
MUST_USE bool reply_writers_follow(Store *store, const GPtrArray *appointments, GError **error);
