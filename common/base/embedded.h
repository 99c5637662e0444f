/* Files that are built into the program, so that it needs nothing from the checkout. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* its path under processor/ */
    const char *text;
} EmbeddedFile;

/* In order of name, ending with a NULL one. */
extern const EmbeddedFile EMBEDDED_FILES[];

/* NULL if there is no such file. */
const char *embedded_text(const char *name);
