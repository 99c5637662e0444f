/* INI files as people save them: any line ends, a byte-order mark, indents, quoted values. */
#pragma once

#include "common/base/error.h"

#define INI_FILE_LIMIT ((size_t)8 * 1024 * 1024)
#define INI_LINE_LIMIT 65536

/* A section's heading is an entry too, with no key, so that an empty section is seen. */
typedef struct {
    char *section; /* "" before the first heading */
    char *key;     /* in lower case, with _ for - and space */
    char *value;
    int line;
} IniEntry;

/* The entries in order. A key that a section gives twice, with different values, is an error. */
GPtrArray *ini_read(const char *path, GError **error);
/* The same for text in memory. Errors begin "line N: ". In prose, a ; is punctuation. */
GPtrArray *ini_read_text(const char *text, bool is_prose, GError **error);
/* Appends a line that reads back as `key` and `value`. */
void ini_append(GString *text, const char *key, const char *value);
char *ini_normal_key(const char *key);
