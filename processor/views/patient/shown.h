/* Notes whom a list has shown, from its rows, so that no list has to. */
#pragma once

#include "common/base/json.h"
#include "processor/store/store.h"

/* `rows` may be NULL. `tenant_id` is for rows that name none, and may be NULL too. */
MUST_USE bool shown_note_rows(Store *store, const char *place, const char *tenant_id,
                              const Json *rows, GError **error);
