/* One page of a list: the rows that pass a request's filters, from its offset on. */
#pragma once

#include "common/base/json.h"
#include "common/http/web.h"

#define API_ROW_LIMIT 2000
#define FILTER_LIMIT 200 /* bytes */

typedef struct {
    int64_t offset;
    int64_t limit; /* 0 for none */
    char *words;   /* that some field must have, folded; or NULL */
    const GPtrArray *query;
    GPtrArray *fields; /* those that the query may give a value for */
    RowSink taken;
    int64_t total; /* of the rows that pass */
} RowPage;

/* The words come in a header, since they may be a patient's name and proxies log queries. */
MUST_USE bool row_page_read(RowPage *page, const WebRequest *request, const GPtrArray *query,
                            GError **error);
/* Adds `rows` to the answer. `fields` is a list, and `usual_limit` may be 0. */
RowSink row_page_begin(RowPage *page, Json *answer, const char *fields, int64_t usual_limit);
/* What that sink does. True if the row is on the page. */
bool row_page_offer(void *page, const Field *row);
/* Once it is begun: how many of the list's first rows fill it, or 0 if a filter must see all. */
int64_t row_page_rows_needed(const RowPage *page);
/* True if it was offered only that many, so that `total` is still to be counted. */
bool row_page_lacks_total(const RowPage *page);
/* Adds `total`, if the page was begun. */
void row_page_finish(const RowPage *page, Json *answer);
void row_page_clear(RowPage *page);
