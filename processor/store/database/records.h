/*
 * Structs as rows. One list of a struct's columns drives reading it, writing it and noticing a
 * change. A list ends with {0}.
 */
#pragma once

#include "common/sql/sql.h"

typedef enum {
    COLUMN_NUMBER,
    COLUMN_NUMBER_OR_NULL, /* a time or a key, in which 0 is none */
    COLUMN_BOOL,
    COLUMN_ENUM, /* stored by number */
    COLUMN_ID,   /* an empty one is NULL */
    COLUMN_CHARS,
    COLUMN_NAME,     /* interned */
    COLUMN_BORROWED, /* text that lasts until the next row is read */
    COLUMN_OWNED,    /* text that the record must free */
    /* These enums are stored by name. */
    COLUMN_KIND,
    COLUMN_STATE,
    COLUMN_REASON,
    COLUMN_ATTENDANCE,
    COLUMN_REPLY_OUTCOME,
} ColumnType;

typedef struct {
    const char *name; /* or an expression, in a list that is only read */
    size_t offset;
    size_t size;
    ColumnType type;
} Column;

#define MEMBER(type, member) offsetof(type, member), sizeof(((type *)NULL)->member)

/* "SELECT", the columns' names with `prefix` before each, and then `rest`. */
GString *records_select(const Column *columns, const char *prefix, const char *rest);
/* Takes the row's next columns. */
void record_take(const Column *columns, void *record, SqlRows *rows);
/* Whether the two would be stored alike. */
bool records_equal(const Column *columns, const void *a, const void *b);

/* In each of these, `rest` follows the columns' names. It may name more columns before its FROM. */
SqlRows *records_query(Sql *sql, const Column *columns, const char *rest, const Value *values,
                       GError **error);
/* Leaves the record as it is if there is no row. */
MUST_USE bool record_read(Sql *sql, const Column *columns, void *record, const char *rest,
                          const Value *values, GError **error);
/* An array of records of that size, whose other members are zeroes. */
GArray *records_read(Sql *sql, const Column *columns, size_t size, const char *rest,
                     const Value *values, GError **error);
/* Whether there is any row. `rest` begins with FROM. */
MUST_USE bool records_exist(Sql *sql, const char *rest, const Value *values, bool *exist,
                            GError **error);
MUST_USE bool record_update(Sql *sql, const char *table, Field key, const Column *columns,
                            const void *record, GError **error);

/* Many records in few statements. Each replaces the row that has its key. */
typedef struct {
    Sql *sql;
    const char *table;
    const Column *columns;
    bool only_new;  /* a row that exists is then an error */
    SqlBatch *rows; /* NULL until the first is added */
} RecordBatch;

/* The `fixed` fields are written once. `derived` is NULL, or has others that are not members. */
void record_batch_add(RecordBatch *batch, const Field *fixed, const Field *derived,
                      const void *record);
MUST_USE bool record_batch_finish(RecordBatch *batch, GError **error);
void record_batch_clear(RecordBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordBatch, record_batch_clear)
