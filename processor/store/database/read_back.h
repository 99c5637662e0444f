/* Settings are read back in the transaction that saves them, so none is kept that would not load.
 */
#pragma once

#include "common/config/settings.h"
#include "common/sql/sql.h"

/* `query` selects the stored settings of `name`. */
MUST_USE bool read_back_settings(Sql *sql, const char *query, const char *name,
                                 const Settings *settings, GError **error);
