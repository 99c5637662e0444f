#include "plugin-agent/state/migrations.h"

#include "common/crypto/crypto.h"

typedef void Migration(Sqlite *sqlite, const char *tenant);

static const char FIRST_TABLES[] =
    "CREATE TABLE agent ("
    "  tenant TEXT NOT NULL, agent_id TEXT NOT NULL, sequence INTEGER NOT NULL DEFAULT 0,"
    "  has_synced INTEGER NOT NULL DEFAULT 0, held_back INTEGER NOT NULL DEFAULT 0,"
    "  released INTEGER NOT NULL DEFAULT 0, last_error TEXT, last_error_at INTEGER);"
    "CREATE TABLE tracked ("
    "  id INTEGER PRIMARY KEY, uuid TEXT NOT NULL UNIQUE, fingerprint INTEGER NOT NULL,"
    "  start_at INTEGER, tally_term INTEGER NOT NULL);"
    "CREATE TABLE outbox ("
    "  id INTEGER PRIMARY KEY, uuid TEXT NOT NULL, pushed INTEGER NOT NULL,"
    "  precedence INTEGER NOT NULL, facts INTEGER NOT NULL, type INTEGER NOT NULL,"
    "  queued_at INTEGER NOT NULL, stale_at INTEGER NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX outbox_by_appointment ON outbox (uuid);"
    "CREATE TABLE urgent ("
    "  id INTEGER PRIMARY KEY, type INTEGER NOT NULL, queued_at INTEGER NOT NULL,"
    "  body BLOB NOT NULL);"
    "CREATE TABLE cursor ("
    "  workflow INTEGER PRIMARY KEY, floor INTEGER NOT NULL, next_floor INTEGER NOT NULL,"
    "  next_floor_at INTEGER NOT NULL);"
    "CREATE TABLE raised ("
    "  workflow INTEGER, uuid TEXT, row_id INTEGER NOT NULL, open INTEGER NOT NULL,"
    "  PRIMARY KEY (workflow, uuid)) WITHOUT ROWID;";

static void create_first_tables(Sqlite *sqlite, const char *tenant)
{
    sqlite_script(sqlite, FIRST_TABLES);
    sqlite_run(sqlite, "INSERT INTO agent (tenant, agent_id) VALUES (?, ?)",
               VALUES(as_text(tenant), as_text(id_random().text)));
}

/*
 * Of a backlog, only the cancellations and voids (types 3 and 4) are ranked anew, and the rest keep
 * their order: to rewrite every row would take as much disk again, which a site may not have.
 */
static void add_ranks_exclusions_and_visits(Sqlite *sqlite, const char *tenant G_GNUC_UNUSED)
{
    sqlite_script(sqlite,
                  "ALTER TABLE outbox ADD COLUMN needed_at INTEGER NOT NULL DEFAULT 1;"
                  "UPDATE outbox SET needed_at = 0 WHERE type IN (3, 4) AND NOT EXISTS ("
                  "  SELECT 1 FROM outbox older"
                  "  WHERE older.uuid = outbox.uuid AND older.id < outbox.id);"
                  "CREATE INDEX outbox_by_need ON outbox (needed_at);"
                  "CREATE TABLE excluded ("
                  "  exclusion TEXT, uuid TEXT, PRIMARY KEY (exclusion, uuid)) WITHOUT ROWID;"
                  "ALTER TABLE agent ADD COLUMN scope INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN entry_delay INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN visits_problem TEXT NOT NULL DEFAULT '';");
}

/* A folder that has read OpenMRS before this step belongs to a site that was already running. */
static void add_terms_and_return_dates(Sqlite *sqlite, const char *tenant G_GNUC_UNUSED)
{
    sqlite_script(sqlite,
                  "ALTER TABLE agent ADD COLUMN terms BLOB;"
                  "ALTER TABLE agent ADD COLUMN predates_return_dates INTEGER NOT NULL DEFAULT 0;"
                  "UPDATE agent SET predates_return_dates = has_synced;"
                  "ALTER TABLE agent ADD COLUMN return_scope INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN return_dates_use INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN return_dates_found INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN times_in_doubt INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE agent ADD COLUMN distribution TEXT NOT NULL DEFAULT '';"
                  "ALTER TABLE tracked ADD COLUMN twin INTEGER NOT NULL DEFAULT 0;"
                  "ALTER TABLE tracked ADD COLUMN agreed_note INTEGER NOT NULL DEFAULT 0;");
}

/* By the format that each starts from. A new file takes them all, so none is edited once released.
 */
static Migration *const MIGRATIONS[] = {
    [0] = create_first_tables,
    [1] = add_ranks_exclusions_and_visits,
    [2] = add_terms_and_return_dates,
};
G_STATIC_ASSERT(G_N_ELEMENTS(MIGRATIONS) == STATE_FORMAT_VERSION);

void migrations_apply(Sqlite *sqlite, int found, const char *tenant)
{
    g_assert(found >= 0);
    if (found == STATE_FORMAT_VERSION)
        return;
    g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", STATE_FORMAT_VERSION);
    /* All at once, or `status` could find a new file in an old format. */
    sqlite_script(sqlite, "BEGIN");
    for (int format = found; format < STATE_FORMAT_VERSION; format++)
        MIGRATIONS[format](sqlite, tenant);
    sqlite_script(sqlite, stamp);
    sqlite_script(sqlite, "COMMIT");
}
