/* Something has come from a phone: an answer, a STOP, a START or an ACK. */
#pragma once

#include "processor/rules/sending/callback.h"
#include "processor/rules/tenant/message_rules.h"
#include "processor/store/store.h"

/* `phone` is E.164, or empty if the sender is no number. */
MUST_USE bool take_reply(Store *store, const StoredProvider *provider, const Callback *callback,
                         const char *phone, GError **error);
