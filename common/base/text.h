/* Small operations on text that GLib leaves to its callers. */
#pragma once

#include "common/base/error.h"

bool text_equal(const char *a, const char *b);
/* NULL for "", and for NULL. */
const char *text_or_null(const char *text);
/* Ignores letter case in any script. False if either is NULL. */
bool text_alike(const char *a, const char *b);
/* A copy without surrounding space, or NULL if nothing is left. */
char *text_trimmed(const char *text);
/* Valid UTF-8 with control characters made spaces, so it cannot steer a terminal or forge a line.
 */
char *text_printable(const char *text);
/* A copy of at most so many characters. NULL for NULL. */
char *text_shortened(const char *text, glong limit);

/* The trimmed, non-empty items of a comma-separated list; none for NULL. */
GPtrArray *text_split_list(const char *list);
char *text_join(const GPtrArray *texts, const char *separator);
/* Up to `count` of them, borrowed, from `start` on. */
GPtrArray *text_slice(const GPtrArray *texts, guint start, guint count);
/* The keys of a table whose keys are text, sorted and borrowed. */
GPtrArray *text_sorted_keys(GHashTable *table);
bool text_list_has(const char *list, const char *item);
/* Frees *slot and puts a copy of `text` there. */
void text_replace(char **slot, const char *text);
char *text_hex(const void *data, size_t size);
/* The size of the byte order mark at the start, or 0. The text need not end with a NUL. */
size_t text_bom_size(const char *text, size_t size);
const char *text_skip_bom(const char *text);
/* The index of `name` among `names`, ignoring letter case, or -1. */
int text_index(const char *const *names, size_t count, const char *name);
GBytes *text_to_bytes(char *owned);
/* Valid UTF-8 whatever the bytes hold. */
char *text_from_bytes(GBytes *bytes);
