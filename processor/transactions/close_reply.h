/* Staff have dealt with a reply. */
#pragma once

#include "processor/store/store.h"

/* `tenant_id` may be NULL. With `remind`, the patient is coming after all. */
MUST_USE bool close_reply(Store *store, const char *id, const char *tenant_id, bool remind,
                          GError **error);
