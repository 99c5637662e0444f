/* Messages that were dropped because another said the same, when that one then goes wrong. */
#pragma once

#include "processor/rules/message/message.h"
#include "processor/store/store.h"

/* The message that covered the group never went, so each of the others goes if it still holds. */
MUST_USE bool combined_reopen(Store *store, const Message *cover, GError **error);
/* It was not delivered, or may not have gone. Each of the others ends as it has. */
MUST_USE bool combined_end_alike(Store *store, const Message *cover, GError **error);
