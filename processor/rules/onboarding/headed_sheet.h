/* A sheet whose columns are known by their headings, wherever its header is. */
#pragma once

#include "processor/rules/onboarding/sheet.h"

typedef struct {
    const char *(*key_of)(const char *heading); /* NULL for one that it does not know */
    const char *needed;                         /* the key that every row must have */
    guint least_columns;                        /* of the header; a row with fewer is a title */
    const char *example;                        /* of a header */
    const char *unknown;                        /* said of a heading that has no key */
} SheetLayout;

typedef struct {
    GPtrArray *all;
    GPtrArray *keys; /* one for each column: NULL where there is no heading, or it is for notes */
    GPtrArray *rows; /* the SheetRows below the header that have more than notes */
} HeadedSheet;

/* An error reads on from the file's name, and is ERROR_MISSING for no header. */
MUST_USE bool headed_sheet_read(HeadedSheet *sheet, const char *text, const SheetLayout *layout,
                                GError **error);
void headed_sheet_clear(HeadedSheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeadedSheet, headed_sheet_clear)

/* "" if it is empty, or there is no such column. */
const char *headed_sheet_cell(const HeadedSheet *sheet, const SheetRow *row, const char *key);
/* "Time Zone", "--timezone" and "timezones" come to the same. */
char *sheet_bare_heading(const char *heading);
/* "row 4, column C" */
char *sheet_place(const SheetRow *row, guint column);
