/* name=value&... as queries and HTML forms carry it. A value may be any bytes. */
#pragma once

#include "common/base/value.h"

#define FORM_FIELD_LIMIT 200

typedef struct {
    char *name;
    GBytes *bytes;
    char *text; /* the same as valid UTF-8 */
} FormField;

/* Adds FormFields, in order, to what form_new() gave. */
GPtrArray *form_new(void);
MUST_USE bool form_parse(GPtrArray *form, const char *encoded, GError **error);

/* The first of that name, or NULL. */
const FormField *form_find(const GPtrArray *form, const char *name);
/* NULL if it is missing or empty. */
const char *form_text(const GPtrArray *form, const char *name);
/* Leaves *number alone if it is. */
MUST_USE bool form_read_number(const GPtrArray *form, const char *name, int64_t least, int64_t most,
                               int64_t *number, GError **error);

/* Leaves out nulls. */
char *form_format(const Field *fields);
