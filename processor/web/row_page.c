#include "processor/web/row_page.h"

#include "common/base/text.h"
#include "common/http/form.h"
#include "processor/rules/programme/programme.h"

#include <string.h>

/* A shorter run of digits would be found in every other id. */
#define SHORTEST_PART_OF_ID 8

static bool read_words(RowPage *page, const char *encoded, GError **error)
{
    g_autofree char *decoded = g_uri_unescape_string(encoded != NULL ? encoded : "", NULL);
    if (decoded == NULL || !g_utf8_validate(decoded, -1, NULL) || strlen(decoded) > FILTER_LIMIT)
        return fail(error, ERROR_INVALID, "filter: takes up to %d bytes of percent-encoded UTF-8",
                    FILTER_LIMIT);
    g_autofree char *folded = g_utf8_casefold(decoded, -1);
    /* A number is typed with its trunk prefix and spaces, and is shown with neither. */
    if (g_regex_match_simple("^[+0][0-9 -]{4,}$", folded, 0, 0)) {
        g_auto(GStrv) parts = g_strsplit_set(folded + 1, " -", -1);
        page->words = g_strjoinv("", parts);
    } else {
        page->words = text_trimmed(folded);
    }
    return true;
}

bool row_page_read(RowPage *page, const WebRequest *request, const GPtrArray *query, GError **error)
{
    row_page_clear(page);
    page->query = query;
    return form_read_number(query, "offset", 0, G_MAXINT, &page->offset, error) &&
           form_read_number(query, "limit", 1, API_ROW_LIMIT, &page->limit, error) &&
           read_words(page, web_header(request, "clinicwire-filter"), error);
}

static bool has_words(const Field *field, const char *words)
{
    bool is_id = g_str_has_suffix(field->name, "Uuid") || text_equal(field->name, "id");
    if ((field->value.kind != VALUE_TEXT && field->value.kind != VALUE_TEXTS) ||
        (is_id && strlen(words) < SHORTEST_PART_OF_ID))
        return false;
    g_autofree char *text = value_display(field->value);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, words) != NULL || g_str_match_string(words, text, TRUE);
}

static bool has_value(Value value, const char *wanted)
{
    if (value.kind == VALUE_BOOL)
        return text_alike(wanted, value.number ? "true" : "false");
    return text_alike(wanted, value.kind == VALUE_TEXT ? value.text : NO_PROGRAMME);
}

static bool passes(const RowPage *page, const Field *row)
{
    for (guint i = 0; i < page->fields->len; i++) {
        const char *name = page->fields->pdata[i];
        const char *wanted = form_text(page->query, name);
        if (wanted != NULL && !has_value(field_named(row, name), wanted))
            return false;
    }
    for (const Field *field = row; page->words != NULL && field->name != NULL; field++)
        if (has_words(field, page->words))
            return true;
    return page->words == NULL;
}

bool row_page_offer(void *context, const Field *row)
{
    RowPage *page = context;
    if (!passes(page, row))
        return false;
    int64_t place = page->total++ - page->offset;
    if (place < 0 || (page->limit != 0 && place >= page->limit))
        return false;
    page->taken.add(page->taken.context, row);
    return true;
}

static void add_row(void *page, const Field *row)
{
    row_page_offer(page, row);
}

RowSink row_page_begin(RowPage *page, Json *answer, const char *fields, int64_t usual_limit)
{
    page->fields = text_split_list(fields);
    page->limit = page->limit != 0 ? page->limit : usual_limit;
    page->taken = json_put_rows(answer, "rows");
    return (RowSink){add_row, page};
}

int64_t row_page_rows_needed(const RowPage *page)
{
    for (guint i = 0; i < page->fields->len; i++)
        if (form_text(page->query, page->fields->pdata[i]) != NULL)
            return 0;
    return page->words == NULL && page->limit != 0 ? page->offset + page->limit : 0;
}

bool row_page_lacks_total(const RowPage *page)
{
    return page->total > 0 && page->total == row_page_rows_needed(page);
}

void row_page_finish(const RowPage *page, Json *answer)
{
    if (page->fields != NULL)
        json_put(answer, "total", as_int(page->total));
}

void row_page_clear(RowPage *page)
{
    g_free(page->words);
    g_clear_pointer(&page->fields, g_ptr_array_unref);
    *page = (RowPage){0};
}
