#include "processor/rules/onboarding/sheet.h"

#include "common/base/text.h"

#include <csv.h>
#include <string.h>

#define FORMULA "[=+@-]"
#define NUMBER "[(.$€£]?\\d[\\d.,\\s]*(e[+-]?\\d+)?[%)]?$"
#define DATE_OR_TIME "\\d+([-/:]\\d+){1,2}( ?[ap]m)?$"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
#define NAMED_DATE "(\\d+[ -]?" MONTH "|" MONTH "[ -]?\\d+)([ ,-]+\\d+)?$"
/* Apostrophes of its own are passed over, so that the one we add is never taken for one of them. */
#define NOT_KEPT_AS_TEXT \
    "^'*\\s*(" FORMULA "|" NUMBER "|" DATE_OR_TIME "|" NAMED_DATE "|(true|false)$)"

typedef struct {
    GPtrArray *rows;
    int number;
    guint column;
} Parsing;

static void row_free(void *data)
{
    SheetRow *row = data;
    g_ptr_array_unref(row->cells);
    g_free(row);
}

static void take_cell(void *text, size_t size G_GNUC_UNUSED, void *data)
{
    Parsing *parsing = data;
    GPtrArray *rows = parsing->rows;
    guint column = parsing->column++;
    g_autofree char *trimmed = text_trimmed(text);
    if (trimmed == NULL || rows->len > SHEET_ROW_LIMIT)
        return;
    SheetRow *row = rows->len > 0 ? rows->pdata[rows->len - 1] : NULL;
    if (row == NULL || row->number != parsing->number) {
        row = g_new(SheetRow, 1);
        *row = (SheetRow){parsing->number, g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(rows, row);
    }
    g_ptr_array_set_size(row->cells, (int)column);
    g_ptr_array_add(row->cells, g_strdup(text));
}

static void end_row(int ending G_GNUC_UNUSED, void *data)
{
    Parsing *parsing = data;
    parsing->number++;
    parsing->column = 0;
}

GPtrArray *sheet_parse(const char *text, char separator, GError **error)
{
    /* libcsv would count CR LF as two rows. */
    g_autoptr(GRegex) line_end = g_regex_new("\r\n?", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(line_end, text, -1, 0, "\n", 0, NULL);
    size_t size = strlen(plain);
    /* Excel obeys a first line such as "sep=;", and does not show it. */
    Parsing parsing = {g_ptr_array_new_with_free_func(row_free),
                       .number = g_str_has_prefix(plain, "sep=") ? 0 : 1};

    /* If it were lenient, a quote left open would swallow the rows after it. */
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    bool parsed = csv_parse(&parser, plain, size, take_cell, end_row, &parsing) == size &&
                  csv_fini(&parser, take_cell, end_row, &parsing) == 0;
    csv_free(&parser);
    g_autofree char *column = sheet_column_name(parsing.column);
    if (!parsed)
        error_set(error, ERROR_INVALID,
                  "row %d, column %s: a \" is out of place; put the whole cell in quotes, and "
                  "double those within it",
                  parsing.number, column);
    else if (parsing.rows->len > SHEET_ROW_LIMIT)
        error_set(error, ERROR_INVALID, "has over %d rows; split it", SHEET_ROW_LIMIT);
    return parsing.rows;
}

const char *sheet_cell(const SheetRow *row, guint column)
{
    const char *cell = column < row->cells->len ? row->cells->pdata[column] : NULL;
    return cell != NULL ? cell : "";
}

char *sheet_column_name(guint column)
{
    GString *name = g_string_new(NULL);
    for (guint left = column + 1; left > 0; left = (left - 1) / 26)
        g_string_prepend_c(name, (char)('A' + (left - 1) % 26));
    return g_string_free(name, FALSE);
}

GString *sheet_begin(void)
{
    return g_string_new("\ufeff");
}

static void append_quoted(GString *sheet, const char *cell)
{
    size_t start = sheet->len;
    size_t size = csv_write(NULL, 0, cell, strlen(cell));
    g_string_set_size(sheet, start + size);
    csv_write(sheet->str + start, size, cell, strlen(cell));
}

void sheet_append_row(GString *sheet, const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++) {
        if (strpbrk(cells->pdata[i], "\",;\t\r\n") != NULL)
            append_quoted(sheet, cells->pdata[i]);
        else
            g_string_append(sheet, cells->pdata[i]);
        g_string_append(sheet, i + 1 < cells->len ? "," : "\r\n");
    }
}

static bool needs_protection(const char *text)
{
    return *text != '\0' && g_regex_match_simple(NOT_KEPT_AS_TEXT, text, G_REGEX_CASELESS, 0);
}

char *sheet_protect(const char *text)
{
    return g_strconcat(needs_protection(text) ? "'" : "", text, NULL);
}

const char *sheet_unprotect(const char *cell)
{
    return *cell == '\'' && needs_protection(cell) ? cell + 1 : cell;
}
