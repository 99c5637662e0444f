#include "processor/store/database/schema.h"

#include "common/cli/listing.h"
#include "common/crypto/crypto.h"

#include <inttypes.h>
#include <string.h>

/* Text compares byte for byte, so that no two ids are ever taken for one. */
#define TABLE_OPTIONS " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin"
/* Always as many, so that the order of the names is the order of the numbers. */
#define NUMBER_DIGITS 3

static const char CENTRE_TABLE[] =
    "CREATE TABLE IF NOT EXISTS clinicwire (id INT PRIMARY KEY, centre_id CHAR(32) NOT NULL,"
    " schema_version INT NOT NULL, revision BIGINT NOT NULL, restored_at BIGINT)" TABLE_OPTIONS;

int schema_migration_number(const char *file_name)
{
    if (strspn(file_name, "0123456789") != NUMBER_DIGITS || file_name[NUMBER_DIGITS] != '_')
        return 0;
    return (int)g_ascii_strtoll(file_name, NULL, 10);
}

int schema_version(void)
{
    int newest = 0;
    for (const EmbeddedFile *file = MIGRATIONS; file->name != NULL; file++)
        newest = MAX(newest, schema_migration_number(file->name));
    return newest;
}

bool schema_check(int64_t found, GError **error)
{
    if (found > schema_version())
        return fail(error, ERROR_SETUP,
                    "the database has schema %" PRId64 ", newer than this release's %d; upgrade "
                    "clinicwire",
                    found, schema_version());
    if (found < schema_version())
        return fail(error, ERROR_SETUP,
                    "the database is not set up for this release; run `clinicwire init`");
    return true;
}

bool schema_lock(Sql *sql, GError **error)
{
    int64_t locked = 0;
    if (!sql_query_int(sql, "SELECT GET_LOCK(CONCAT('clinicwire ', MD5(DATABASE())), 20)", NULL,
                       &locked, error))
        return false;
    return locked != 0 ||
           fail(error, ERROR_UNAVAILABLE, "another init or key rotation is running; try again");
}

static bool check_no_strangers(Sql *sql, GError **error)
{
    g_autoptr(GPtrArray) tables = sql_query_texts(sql, "SHOW TABLES", NULL, error);
    if (tables == NULL)
        return false;
    if (g_ptr_array_find_with_equal_func(tables, "clinicwire", g_str_equal, NULL))
        return true;
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *creation = g_strdup_printf("EXISTS %s (", (char *)tables->pdata[i]);
        for (const EmbeddedFile *file = MIGRATIONS; file->name != NULL; file++)
            if (strstr(file->text, creation) != NULL)
                return fail(error, ERROR_SETUP,
                            "the database has a table %s that is not Clinicwire's; name another "
                            "database in database_url",
                            (char *)tables->pdata[i]);
    }
    return true;
}

static bool run_script(Sql *sql, const char *script, GError **error)
{
    g_auto(GStrv) statements = g_strsplit(script, ";\n", -1);
    for (char **statement = statements; *statement != NULL; statement++) {
        const char *options = strstr(*statement, "CREATE TABLE") != NULL ? TABLE_OPTIONS : "";
        g_autofree char *whole = g_strconcat(g_strstrip(*statement), options, NULL);
        if (*whole != '\0' && !sql_run(sql, whole, NULL, error))
            return false;
    }
    return true;
}

static bool migrate_from(Sql *sql, int64_t found, GError **error)
{
    for (const EmbeddedFile *file = MIGRATIONS; file->name != NULL; file++) {
        int number = schema_migration_number(file->name);
        if (number <= found)
            continue;
        progress_show("Migration", number, schema_version());
        if (!run_script(sql, file->text, error) ||
            !sql_run(sql, "UPDATE clinicwire SET schema_version = ?", VALUES(as_int(number)),
                     error))
            return fail_within(error, "migration %d: ", number);
    }
    return true;
}

bool schema_migrate(Sql *sql, GError **error)
{
    int64_t found = 0;
    if (!check_no_strangers(sql, error) || !sql_run(sql, CENTRE_TABLE, NULL, error) ||
        !sql_run(sql,
                 "INSERT IGNORE INTO clinicwire (id, centre_id, schema_version, revision)"
                 " VALUES (1, ?, 0, 1)",
                 VALUES(as_text(id_random().text)), error) ||
        !sql_query_int(sql, "SELECT schema_version FROM clinicwire", NULL, &found, error))
        return false;
    if (found > schema_version())
        return schema_check(found, error);
    bool migrated = migrate_from(sql, found, error);
    progress_end();
    return migrated;
}
