/* CSV as spreadsheets save and open it: libcsv, behind an interface of rows and cells. */
#pragma once

#include "common/base/error.h"

#define SHEET_ROW_LIMIT 20000 /* that are not empty */

typedef struct {
    int number;       /* as a spreadsheet shows it */
    GPtrArray *cells; /* up to the last that is not empty */
} SheetRow;

/* The SheetRows that are not empty. After an error, it has those that came before the fault. */
GPtrArray *sheet_parse(const char *text, char separator, GError **error);
/* "" for an empty one. */
const char *sheet_cell(const SheetRow *row, guint column);
/* A for 0, AA for 26. */
char *sheet_column_name(guint column);

/* With the byte-order mark by which Excel knows UTF-8. */
GString *sheet_begin(void);
void sheet_append_row(GString *sheet, const GPtrArray *cells);

/* With an apostrophe before it, if a spreadsheet would take it for a formula, a number or a date.
 */
char *sheet_protect(const char *text);
/* The text that sheet_protect() was given. */
const char *sheet_unprotect(const char *cell);
