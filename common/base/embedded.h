/* Files that are built into a program, so that it needs nothing from the checkout. */
#pragma once

/* The build's embed() makes a table of these, in order of name and ending with a NULL one. */
typedef struct {
    const char *name; /* from the folder that was embedded */
    const char *text;
} EmbeddedFile;

/* NULL if there is no such file. */
const char *embedded_text(const EmbeddedFile *files, const char *name);
