/*
 * Typed values on their way out: to SQL, JSON, a log line or a listing. Each of those escapes them
 * in its own way, so no caller pastes text into another language. Values borrow what they point to.
 */
#pragma once

#include "common/base/instant.h"

typedef enum {
    VALUE_END,
    VALUE_NULL,
    VALUE_TEXT,
    VALUE_INT,
    VALUE_BOOL,
    VALUE_TIME,
    VALUE_BYTES,
    VALUE_TEXTS,
    VALUE_FRACTION,
} ValueKind;

typedef struct {
    ValueKind kind;
    union {
        const char *text;
        int64_t number;
        double fraction;
        GBytes *bytes;
        const GPtrArray *texts;
    };
} Value;

typedef struct {
    const char *name;
    Value value;
} Field;

/* Takes a listing's rows, to make a table of them, or JSON. */
typedef struct {
    void (*add)(void *context, const Field *fields);
    void *context;
} RowSink;

#define SINK_ROW(sink, ...) (sink).add((sink).context, FIELDS(__VA_ARGS__))
#define VALUES(...) ((const Value[]){__VA_ARGS__, {.kind = VALUE_END}})
#define FIELDS(...) ((const Field[]){__VA_ARGS__, {.name = NULL}})

static inline Value as_text(const char *text)
{
    return (Value){.kind = text != NULL ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline Value as_int(int64_t number)
{
    return (Value){.kind = VALUE_INT, .number = number};
}

static inline Value as_int_or_null(int64_t number)
{
    return (Value){.kind = number != 0 ? VALUE_INT : VALUE_NULL, .number = number};
}

/* Shown to four places. It is not for SQL. */
static inline Value as_fraction(double fraction)
{
    return (Value){.kind = VALUE_FRACTION, .fraction = fraction};
}

static inline Value as_bool(bool truth)
{
    return (Value){.kind = VALUE_BOOL, .number = truth};
}

static inline Value as_time(Instant instant)
{
    return (Value){.kind = instant != NEVER ? VALUE_TIME : VALUE_NULL, .number = instant};
}

static inline Value as_bytes(GBytes *bytes)
{
    return (Value){.kind = bytes != NULL ? VALUE_BYTES : VALUE_NULL, .bytes = bytes};
}

/* An array in JSON, and the inside of IN (...) in SQL. */
static inline Value as_texts(const GPtrArray *texts)
{
    return (Value){.kind = texts != NULL ? VALUE_TEXTS : VALUE_NULL, .texts = texts};
}

/* For people: one line, with no control characters. Null is "-". */
char *value_display(Value value);

/* There must be one. */
Value field_named(const Field *fields, const char *name);
