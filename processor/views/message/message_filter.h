/* The flags that choose messages, for listing them and for sending them again. */
#pragma once

#include "common/cli/command.h"
#include "processor/store/appointment/search.h"

/* Reads --state, --provider, --since, --until and --limit. The filter's tenant_id must be set. */
MUST_USE bool message_filter_read(MessageFilter *filter, const Store *store, const Args *args,
                                  GError **error);
void message_filter_clear(MessageFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MessageFilter, message_filter_clear)
