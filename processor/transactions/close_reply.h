/* Staff have dealt with a reply. */
#pragma once

#include "processor/store/replies.h"

/* It must be one that the filter shows. With `remind`, the patient is coming after all. */
MUST_USE bool close_reply(Store *store, const char *id, ReplyFilter filter, bool remind,
                          GError **error);
