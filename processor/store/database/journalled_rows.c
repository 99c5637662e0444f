#include "processor/store/database/journalled_rows.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/schema.h"
#include "processor/store/database/tables.h"

#include <string.h>

static const Table *find_table(const char *name)
{
    for (const Table *table = TABLES; table->name != NULL; table++)
        if (table->entered != NULL && text_equal(table->name, name))
            return table;
    return NULL;
}

/* A sealed value is journalled opened, since a restored database may not have its data key. */
static void take_columns(const Store *store, const Table *table, SqlRows *rows, const char *list,
                         Json *row)
{
    g_autoptr(GPtrArray) columns = text_split_list(list);
    for (guint i = 0; i < columns->len; i++) {
        const char *column = columns->pdata[i];
        if (!text_equal(column, table->sealed.column)) {
            json_put(row, column, as_text(sql_take_text(rows)));
            continue;
        }
        const char *owner = json_string(json_member(row, table->sealed.row));
        g_autoptr(GBytes) sealed = sql_take_bytes(rows);
        g_autoptr(GBytes) plain =
            sealed != NULL ? vault_open(&store->vault, table->sealed.kind, owner, sealed, NULL)
                           : NULL;
        g_autofree char *text = plain != NULL ? text_from_bytes(plain) : NULL;
        /* A damaged value is left out, so that it replaces nothing. */
        if (sealed == NULL || plain != NULL)
            json_put(row, column, as_text(text));
    }
}

static bool journal_each(Store *store, const char *name, bool deletes, const char *where,
                         Value value, GError **error)
{
    const Table *table = find_table(name);
    g_assert(table != NULL);
    g_autofree char *columns = g_strjoin(", ", table->key, deletes ? NULL : table->entered, NULL);
    g_autofree char *query =
        deletes ? g_strdup_printf("DELETE FROM %s WHERE %s RETURNING %s", name, where, columns)
                : g_strdup_printf("SELECT %s FROM %s WHERE %s FOR UPDATE", columns, name, where);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query, VALUES(value), error);
    while (rows != NULL && sql_next(rows)) {
        g_autoptr(Json) change = json_from_fields(
            FIELDS({"schema", as_int(schema_version())}, {"table", as_text(name)}));
        take_columns(store, table, rows, columns,
                     json_add_object(change, deletes ? "deleted" : "saved"));
        g_autofree char *row = json_format(change);
        if (!journal_add(store, &(JournalEntry){JOURNAL_ROW, .row = row}, error))
            return false;
    }
    return rows != NULL;
}

bool journal_rows(Store *store, const char *table, const char *where, Value value, GError **error)
{
    return journal_each(store, table, false, where, value, error);
}

bool journal_delete_rows(Store *store, const char *table, const char *where, Value value,
                         GError **error)
{
    return journal_each(store, table, true, where, value, error);
}

/*
 * Gives "a = 1<separator>b = 2" for the listed columns. A row from an older schema may lack some,
 * which keep their value or take their default, and any that it has besides are ignored.
 */
static char *equate(Store *store, const Table *table, Json *row, const char *list,
                    const char *separator)
{
    GString *pairs = g_string_new(NULL);
    g_autoptr(GPtrArray) columns = json_member_names(row);
    g_autoptr(GPtrArray) listed = text_split_list(list);
    for (guint i = 0; i < columns->len; i++) {
        const char *column = columns->pdata[i];
        const char *text = json_string(json_member(row, column));
        if (!g_ptr_array_find_with_equal_func(listed, column, g_str_equal, NULL))
            continue;
        g_autoptr(GBytes) sealed = NULL;
        if (text != NULL && text_equal(column, table->sealed.column)) {
            g_autoptr(GBytes) plain = text_to_bytes(g_strdup(text));
            sealed = vault_seal(&store->vault, table->sealed.kind,
                                json_string(json_member(row, table->sealed.row)), plain);
        }
        g_string_append_printf(pairs, "%s%s", pairs->len > 0 ? separator : "", column);
        sql_append(store->sql, pairs, " = ?",
                   VALUES(sealed != NULL ? as_bytes(sealed) : as_text(text)));
    }
    return g_string_free(pairs, FALSE);
}

static bool put_back(Store *store, const Table *table, Json *row, bool deletes, GError **error)
{
    g_autofree char *where = equate(store, table, row, table->key, " AND ");
    g_autofree char *key = equate(store, table, row, table->key, ", ");
    g_autofree char *set = equate(store, table, row, table->entered, ", ");
    g_autofree char *change =
        deletes ? g_strdup_printf("DELETE FROM %s WHERE %s", table->name, where)
                : g_strdup_printf("UPDATE %s SET %s WHERE %s", table->name, set, where);
    g_autofree char *insert = g_strdup_printf("INSERT INTO %s SET %s, %s", table->name, key, set);
    return sql_run(store->sql, change, NULL, error) &&
           (deletes || sql_matched(store->sql) > 0 || sql_run(store->sql, insert, NULL, error));
}

bool journal_replay_row(Store *store, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(Json) change = wire_open(bytes, "schema", schema_version(), error);
    if (change == NULL)
        return false;
    const Table *table = find_table(json_string(json_member(change, "table")));
    if (table == NULL)
        return fail(error, ERROR_INVALID, "table: is not journalled by this release; upgrade");
    bool deletes = json_has(change, "deleted");
    Json *row = json_member(change, deletes ? "deleted" : "saved");
    g_autoptr(GPtrArray) key = text_split_list(table->key);
    const Value *first = VALUES(as_text(json_string(json_member(row, key->pdata[0]))));
    /* The statements may read the row, so a deletion comes after them. */
    bool done = deletes || put_back(store, table, row, false, error);
    for (const char *const *next = table->after_replay; done && next != NULL && *next != NULL;
         next++)
        done = sql_run(store->sql, *next, strchr(*next, '?') != NULL ? first : NULL, error);
    return done && (!deletes || put_back(store, table, row, true, error));
}
