/* The schema's version, and the migrations that only `init` runs. */
#pragma once

#include "common/sql/sql.h"

int schema_version(void);
/* ERROR_SETUP, saying what to run, unless `found` is this release's. */
MUST_USE bool schema_check(int64_t found, GError **error);
/* Held until the connection closes, so that two set-up commands never run at once. */
MUST_USE bool schema_lock(Sql *sql, GError **error);
MUST_USE bool schema_migrate(Sql *sql, GError **error);
