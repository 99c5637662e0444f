/*
 * The schema's version, and the migrations that only `init` runs. A migration is a file
 * migrations/NNN_name.sql, numbered from 001 with no gap, and never edited once released. MariaDB
 * cannot undo half of one, so an interrupted one is run again from its first statement.
 */
#pragma once

#include "common/base/embedded.h"
#include "common/sql/sql.h"

extern const EmbeddedFile MIGRATIONS[];

/* 1 for 001_initial.sql, and 0 for a name that is not of that form. */
int schema_migration_number(const char *file_name);
/* The number of the newest migration. */
int schema_version(void);
/* ERROR_SETUP, saying what to run, unless `found` is this release's. */
MUST_USE bool schema_check(int64_t found, GError **error);
/* Held until the connection closes, so that two set-up commands never run at once. */
MUST_USE bool schema_lock(Sql *sql, GError **error);
MUST_USE bool schema_migrate(Sql *sql, GError **error);
