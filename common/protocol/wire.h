/* What the JSON messages that cross a broker have in common, apart from events. */
#pragma once

#include "common/base/json.h"

/* The body's object, if its `version_field` is from 1 to `newest`. */
Json *wire_open(GBytes *body, const char *version_field, int newest, GError **error);
/* As digits in a string, since other readers of JSON round a number of over 53 bits. */
void wire_put_decimal(Json *object, const char *name, int64_t number);
/* ASCII text, into a buffer of `size` bytes. */
MUST_USE bool wire_read_word(const Json *object, const char *name, char *word, size_t size,
                             GError **error);
MUST_USE bool wire_read_instant(const Json *object, const char *name, Instant *instant,
                                GError **error);
