#include "common/cli/listing.h"

#include "common/base/json.h"
#include "common/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Widths are taken from so many rows; later ones stream out. */
#define ROWS_HELD 1000
#define SPREADSHEET_DIGITS 15

struct Listing {
    bool json;
    bool csv;
    const char *if_empty;
    GPtrArray *columns;
    glong *widths;
    GPtrArray *held; /* rows, each an array of cells */
    int64_t count;
};

static void hold(Listing *listing, GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++) {
        glong width = g_utf8_strlen(cells->pdata[i], -1);
        listing->widths[i] = MAX(listing->widths[i], width);
    }
    g_ptr_array_add(listing->held, cells);
}

Listing *listing_new(bool json, const char *columns, const char *if_empty)
{
    Listing *listing = g_new0(Listing, 1);
    listing->json = json;
    listing->if_empty = if_empty;
    listing->columns = text_split_list(columns);
    listing->widths = g_new0(glong, listing->columns->len);
    listing->held = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    hold(listing, g_ptr_array_ref(listing->columns));
    return listing;
}

Listing *listing_new_csv(const char *columns)
{
    Listing *listing = listing_new(false, columns, NULL);
    listing->csv = true;
    printf("%s\r\n", columns);
    return listing;
}

/* It runs a formula, and keeps only the first digits of a long number, such as a provider's id. */
static bool spreadsheet_would_spoil(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return strspn(text + strspn(text, " "), "=+-@") > 0 ||
           (text[digits] == '\0' && digits > SPREADSHEET_DIGITS);
}

static void print_csv(const Listing *listing, const Field *fields)
{
    for (guint i = 0; i < listing->columns->len; i++) {
        Value value = field_named(fields, listing->columns->pdata[i]);
        g_autofree char *text = value.kind != VALUE_NULL ? value_display(value) : g_strdup("");
        g_autoptr(GString) cell = g_string_new(text);
        if (value.kind == VALUE_TEXT && spreadsheet_would_spoil(text))
            g_string_prepend_c(cell, '\'');
        g_string_replace(cell, "\"", "\"\"", 0);
        const char *quote = strpbrk(cell->str, "\",;") != NULL ? "\"" : "";
        printf("%s%s%s%s", i > 0 ? "," : "", quote, cell->str, quote);
    }
    printf("\r\n");
}

static void print_held(Listing *listing)
{
    for (guint row = 0; row < listing->held->len; row++) {
        const GPtrArray *cells = listing->held->pdata[row];
        for (guint i = 0; i + 1 < cells->len; i++) {
            const char *cell = cells->pdata[i];
            printf("%s%*s", cell, (int)(listing->widths[i] - g_utf8_strlen(cell, -1)) + 2, "");
        }
        puts(cells->pdata[cells->len - 1]);
    }
    g_ptr_array_set_size(listing->held, 0);
}

void listing_add(Listing *listing, const Field *fields)
{
    listing->count++;
    if (listing->json) {
        listing_print_one(true, fields);
        return;
    }
    if (listing->csv) {
        print_csv(listing, fields);
        return;
    }
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < listing->columns->len; i++)
        g_ptr_array_add(cells, value_display(field_named(fields, listing->columns->pdata[i])));
    hold(listing, cells);
    if (listing->count >= ROWS_HELD)
        print_held(listing);
}

static void take_row(void *listing, const Field *fields)
{
    listing_add(listing, fields);
}

RowSink listing_sink(Listing *listing)
{
    return (RowSink){take_row, listing};
}

void listing_finish(Listing *listing)
{
    if (listing->json || listing->csv)
        return;
    if (listing->count > 0)
        print_held(listing);
    else
        (void)fprintf(stderr, "%s\n", listing->if_empty);
}

void listing_free(Listing *listing)
{
    if (listing == NULL)
        return;
    g_ptr_array_unref(listing->columns);
    g_ptr_array_unref(listing->held);
    g_free(listing->widths);
    g_free(listing);
}

void listing_print_one(bool json, const Field *fields)
{
    if (json) {
        g_autofree char *line = json_format_fields(fields);
        puts(line);
        return;
    }
    for (const Field *field = fields; field->name != NULL; field++) {
        g_autofree char *text = value_display(field->value);
        printf("%s: %s\n", field->name, text);
    }
}

GArray *listing_with_settings(const Field *fields, const Settings *settings)
{
    GArray *all = g_array_new(TRUE, FALSE, sizeof(Field));
    for (const Field *field = fields; field->name != NULL; field++)
        g_array_append_vals(all, field, 1);
    for (const Setting *setting = settings_table(settings); setting->key != NULL; setting++) {
        Field field = {setting->key, as_text(settings_shown(settings, setting))};
        g_array_append_val(all, field);
    }
    return all;
}

void listing_print_settings(bool json, const Field *fields, const Settings *settings)
{
    g_autoptr(GArray) all = listing_with_settings(fields, settings);
    listing_print_one(json, &g_array_index(all, Field, 0));
}

void listing_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_printable(raw);
    puts(line);
}

void progress_show(const char *doing, int64_t done, int64_t total)
{
    if (!isatty(STDERR_FILENO))
        return;
    (void)fprintf(stderr, "\r\033[K%s: %" PRId64, doing, done);
    if (total > 0)
        (void)fprintf(stderr, " of %" PRId64, total);
}

void progress_end(void)
{
    if (isatty(STDERR_FILENO))
        (void)fputs("\r\033[K", stderr);
}
