/* The description of each table, against the migrations that make it. */
#include "tests/unit/table.h"

#include "common/base/text.h"
#include "processor/store/database/schema.h"
#include "processor/store/database/tables.h"

#include <string.h>

/* `init` makes this table itself, before any migration. */
#define FIRST_TABLE \
    "CREATE TABLE IF NOT EXISTS clinicwire (\n revision BIGINT,\n restored_at BIGINT;\n"
#define TABLE_NAME "(?m)^(?:CREATE TABLE IF NOT EXISTS|ALTER TABLE) (\\w+)"
#define DROPPING "DROP TABLE IF EXISTS "
#define COLUMN "(?m)(?:^ +|IF NOT EXISTS )(\\w+) (BIGINT|VARCHAR|VARBINARY|\\w*BLOB)"

/* Gives "table" for each table, and "table.column TYPE" for its columns of those types. */
static GHashTable *read_schema(void)
{
    GHashTable *schema = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) all = g_string_new(FIRST_TABLE);
    for (const EmbeddedFile *file = MIGRATIONS; file->name != NULL; file++)
        g_string_append(all, file->text);
    g_auto(GStrv) statements = g_strsplit(all->str, ";\n", -1);
    for (char **statement = statements; *statement != NULL; statement++) {
        const char *dropped = strstr(*statement, DROPPING);
        if (dropped != NULL)
            g_hash_table_remove(schema, dropped + strlen(DROPPING));
        g_auto(GStrv) table = g_regex_split_simple(TABLE_NAME, *statement, 0, 0);
        if (g_strv_length(table) < 3)
            continue;
        g_hash_table_add(schema, g_strdup(table[1]));
        g_auto(GStrv) parts = g_regex_split_simple(COLUMN, table[2], 0, 0);
        for (guint i = 1; i + 1 < g_strv_length(parts); i += 3) {
            bool is_sealed =
                g_str_has_prefix(parts[i], "sealed_") || strstr(parts[i + 1], "BLOB") != NULL;
            g_hash_table_add(schema, g_strdup_printf("%s.%s %s", table[1], parts[i],
                                                     is_sealed ? "SEALED" : parts[i + 1]));
        }
    }
    return schema;
}

static GHashTable *read_descriptions(void)
{
    GHashTable *described = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Table *table = TABLES; table->name != NULL; table++) {
        g_autoptr(GPtrArray) columns = text_split_list(table->other_times);
        g_ptr_array_extend_and_steal(columns, text_split_list(table->numbers));
        for (const RepairedTime *time = table->repaired; time != NULL && time->column != NULL;
             time++)
            g_ptr_array_add(columns, g_strdup(time->column));
        g_hash_table_add(described, g_strdup(table->name));
        if (table->sealed.column != NULL)
            g_hash_table_add(described,
                             g_strdup_printf("%s.%s SEALED", table->name, table->sealed.column));
        for (guint i = 0; i < columns->len; i++)
            g_hash_table_add(
                described, g_strdup_printf("%s.%s BIGINT", table->name, (char *)columns->pdata[i]));
    }
    return described;
}

static void expect_all_among(GHashTable *some, GHashTable *others)
{
    g_autoptr(GPtrArray) names = text_sorted_keys(some);
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!g_hash_table_contains(others, name) && strstr(name, " VAR") == NULL &&
            !g_str_has_suffix(name, "_key BIGINT"))
            g_string_append_printf(missing, "%s; ", name);
    }
    assert_string_equal(missing->str, "");
}

static void every_table_time_and_sealed_column_is_described_and_nothing_else(void **state)
{
    g_autoptr(GHashTable) schema = read_schema();
    g_autoptr(GHashTable) described = read_descriptions();
    expect_all_among(schema, described);
    expect_all_among(described, schema);
}

static void a_table_that_names_a_tenant_says_what_its_removal_does(void **state)
{
    g_autoptr(GHashTable) schema = read_schema();
    int owned = 0;
    for (const Table *table = TABLES; table->name != NULL; table++) {
        g_autofree char *column = g_strdup_printf("%s.tenant_id VARCHAR", table->name);
        if (!g_hash_table_contains(schema, column))
            continue;
        bool goes = false;
        for (const Erasure *each = table->erasures; each != NULL && each->where != NULL; each++)
            goes = goes || each->occasion == WITH_VISIT || each->occasion == WITH_TENANT_DATA ||
                   each->occasion == WITH_TENANT;
        expect_equal(table->name, goes, true);
        owned++;
    }
    assert_true(owned > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_time_and_sealed_column_is_described_and_nothing_else),
        cmocka_unit_test(a_table_that_names_a_tenant_says_what_its_removal_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
