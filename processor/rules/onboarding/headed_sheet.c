#include "processor/rules/onboarding/headed_sheet.h"

#include "common/base/text.h"

#define SEPARATORS ",;\t|"
#define NOTES "#"

char *sheet_bare_heading(const char *heading)
{
    g_autofree char *ascii = g_str_to_ascii(heading, "C");
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *at = ascii; *at != '\0'; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(name, g_ascii_tolower(*at));
    return g_strndup(name->str, name->len - (g_str_has_suffix(name->str, "s") ? 1 : 0));
}

char *sheet_place(const SheetRow *row, guint column)
{
    g_autofree char *name = sheet_column_name(column);
    return g_strdup_printf("row %d, column %s", row->number, name);
}

static bool refuse(const SheetRow *row, guint column, const char *why, GError **error)
{
    g_autofree char *place = sheet_place(row, column);
    g_autofree char *start = text_shortened(sheet_cell(row, column), 40);
    g_autofree char *cell = text_printable(start);
    return fail(error, ERROR_INVALID, "%s: \"%s\" %s", place, cell, why);
}

static bool is_for_notes(const SheetRow *header, guint column)
{
    return g_str_has_prefix(sheet_cell(header, column), NOTES);
}

static bool find_header(const GPtrArray *rows, const SheetLayout *layout, guint *at)
{
    for (*at = 0; *at < rows->len; (*at)++) {
        const SheetRow *row = rows->pdata[*at];
        for (guint i = 0; row->cells->len >= layout->least_columns && i < row->cells->len; i++)
            if (!is_for_notes(row, i) &&
                text_equal(layout->key_of(sheet_cell(row, i)), layout->needed))
                return true;
    }
    return false;
}

static bool read_header(HeadedSheet *sheet, const SheetRow *header, const SheetLayout *layout,
                        GError **error)
{
    for (guint column = 0; column < header->cells->len; column++) {
        const char *heading = sheet_cell(header, column);
        bool has_key = *heading != '\0' && !is_for_notes(header, column);
        const char *key = has_key ? layout->key_of(heading) : NULL;
        if (has_key && key == NULL) {
            g_autofree char *why = g_strconcat(
                layout->unknown, ", and a column of your own needs a # before its heading", NULL);
            return refuse(header, column, why, error);
        }
        if (key != NULL && g_ptr_array_find(sheet->keys, key, NULL))
            return refuse(header, column, "repeats an earlier column; keep one", error);
        g_ptr_array_add(sheet->keys, (char *)key);
    }
    return true;
}

static bool read_row(HeadedSheet *sheet, const SheetRow *header, SheetRow *row,
                     const SheetLayout *layout, GError **error)
{
    g_autofree char *needed = text_trimmed(headed_sheet_cell(sheet, row, layout->needed));
    g_autofree char *lacks = g_strconcat("is in a row that has no ", layout->needed, NULL);
    for (guint column = 0; column < row->cells->len; column++) {
        if (*sheet_cell(row, column) == '\0' || is_for_notes(header, column))
            continue;
        if (*sheet_cell(header, column) == '\0')
            return refuse(row, column, "has no heading; a cell with a comma needs quotes", error);
        if (needed == NULL)
            return refuse(row, column, lacks, error);
    }
    if (needed != NULL)
        g_ptr_array_add(sheet->rows, row);
    return true;
}

static bool read_from_header(HeadedSheet *sheet, guint at, const SheetLayout *layout,
                             GError **error)
{
    const SheetRow *header = sheet->all->pdata[at];
    sheet->keys = g_ptr_array_new();
    sheet->rows = g_ptr_array_new();
    if (!read_header(sheet, header, layout, error))
        return false;
    for (guint i = at + 1; i < sheet->all->len; i++)
        if (!read_row(sheet, header, sheet->all->pdata[i], layout, error))
            return false;
    return true;
}

/* The separator is the one under which there is a header. */
bool headed_sheet_read(HeadedSheet *sheet, const char *text, const SheetLayout *layout,
                       GError **error)
{
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        g_autoptr(GError) fault = NULL;
        guint at = 0;
        headed_sheet_clear(sheet);
        sheet->all = sheet_parse(text, *separator, &fault);
        if (find_header(sheet->all, layout, &at))
            return fault == NULL ? read_from_header(sheet, at, layout, error)
                                 : fail_with(error, &fault);
    }
    return fail(error, ERROR_MISSING,
                "has no header, or a stray \" above it; it needs a row like %s", layout->example);
}

void headed_sheet_clear(HeadedSheet *sheet)
{
    g_clear_pointer(&sheet->rows, g_ptr_array_unref);
    g_clear_pointer(&sheet->keys, g_ptr_array_unref);
    g_clear_pointer(&sheet->all, g_ptr_array_unref);
}

const char *headed_sheet_cell(const HeadedSheet *sheet, const SheetRow *row, const char *key)
{
    for (guint column = 0; column < sheet->keys->len; column++)
        if (text_equal(sheet->keys->pdata[column], key))
            return sheet_unprotect(sheet_cell(row, column));
    return "";
}
