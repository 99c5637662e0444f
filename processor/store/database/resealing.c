#include "processor/store/database/resealing.h"

#include "common/base/text.h"
#include "processor/store/database/tables.h"

#include <string.h>

#define BATCH 200
/* A running role begins a transaction every second, and so says many times that it lacks a key. */
#define QUIET_TIME (10 * SECOND)
#define DATABASE_NOW "UNIX_TIMESTAMP() * 1000000"

bool resealing_request(Store *store, const Id *purpose, GError **error)
{
    return sql_run(store->sql, "UPDATE resealing SET newest = ?, lacked_at = " DATABASE_NOW,
                   VALUES(as_text(purpose->text)), error);
}

bool resealing_put_off(Store *store, GError **error)
{
    return sql_run(store->sql, "UPDATE resealing SET lacked_at = " DATABASE_NOW, NULL, error);
}

bool resealing_read(Store *store, Resealing *resealing, GError **error)
{
    *resealing = (Resealing){0};
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT in_use <> newest, ABS(" DATABASE_NOW " - lacked_at) <= ?,"
        " COALESCE(at_table, ''), COALESCE(after_row, ''), damaged FROM resealing FOR UPDATE",
        VALUES(as_int(QUIET_TIME)), error);
    if (row == NULL || !sql_next(row))
        return row != NULL;
    resealing->is_waiting = sql_take_bool(row);
    resealing->is_lacked = sql_take_bool(row);
    g_strlcpy(resealing->table, sql_take_text(row), sizeof resealing->table);
    g_strlcpy(resealing->after, sql_take_text(row), sizeof resealing->after);
    resealing->damaged = sql_take_int(row);
    return true;
}

/* Changing the centre's row waits for every transaction that may still seal with the old key. */
static bool use_newest(Store *store, GError **error)
{
    STORE_LOG(store, "info", "resealing.begun", {"table", as_text(TABLES->name)});
    return sql_run(store->sql, "UPDATE clinicwire SET revision = revision + 1", NULL, error) &&
           sql_run(
               store->sql,
               "UPDATE resealing SET in_use = newest, at_table = ?, after_row = NULL, damaged = 0",
               VALUES(as_text(TABLES->name)), error);
}

/* Moves `after` past the rows that it has done, or empties it at the end of the table. */
static bool reseal_rows(Store *store, const Table *table, Resealing *place, GError **error)
{
    const SealedColumn *sealed = &table->sealed;
    g_autofree char *key = g_strndup(table->key, strcspn(table->key, ","));
    g_autoptr(GString) query = g_string_new(NULL);
    g_autofree char *from = g_strdup_printf(" WHERE %s > ?", key);
    g_string_printf(query, "SELECT %s, %s, %s FROM %s", key, sealed->row, sealed->column,
                    table->name);
    sql_append_given(store->sql, query, from, as_text(text_or_null(place->after)));
    g_string_append_printf(query, " ORDER BY %s FETCH FIRST %d ROWS WITH TIES", key, BATCH);
    /* A value that has changed since it was read has the new key already, and is left alone. */
    g_autofree char *update = g_strdup_printf("UPDATE %s SET %s = ? WHERE %s = ? AND %s = ?",
                                              table->name, sealed->column, key, sealed->column);
    g_autoptr(SqlRows) rows = sql_query(store->sql, query->str, NULL, error);
    place->after[0] = '\0';
    while (rows != NULL && sql_next(rows)) {
        g_strlcpy(place->after, sql_take_text(rows), sizeof place->after);
        const char *row = sql_take_text(rows);
        g_autoptr(GBytes) old = sql_take_bytes(rows);
        g_autoptr(GBytes) plain =
            old != NULL ? vault_open(&store->vault, sealed->kind, row, old, NULL) : NULL;
        g_autoptr(GBytes) fresh =
            plain != NULL ? vault_seal(&store->vault, sealed->kind, row, plain) : NULL;
        place->damaged += old != NULL && plain == NULL;
        if (fresh != NULL &&
            !sql_run(store->sql, update,
                     VALUES(as_bytes(fresh), as_text(place->after), as_bytes(old)), error))
            return false;
    }
    return rows != NULL;
}

bool resealing_batch(Store *store, bool *more, GError **error)
{
    Resealing place;
    if (!resealing_read(store, &place, error))
        return false;
    *more = place.is_waiting ? !place.is_lacked : place.table[0] != '\0';
    if (!*more || place.is_waiting)
        return !*more || use_newest(store, error);
    const Table *table = TABLES;
    while (table->name != NULL && !text_equal(table->name, place.table))
        table++;
    /* An upgrade may have dropped the table that was in hand. */
    if (table->name == NULL)
        return use_newest(store, error);
    if (table->sealed.column != NULL && !reseal_rows(store, table, &place, error))
        return false;
    if (place.after[0] == '\0')
        table++;
    if (table->name == NULL)
        STORE_LOG(store, "info", "resealing.done", {"damaged", as_int(place.damaged)});
    return sql_run(
        store->sql, "UPDATE resealing SET at_table = ?, after_row = ?, damaged = ?",
        VALUES(as_text(table->name), as_text(text_or_null(place.after)), as_int(place.damaged)),
        error);
}
