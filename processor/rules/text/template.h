/*
 * Message texts by language and name. {placeholders} are filled in, and a [part in brackets] is
 * left out whole if one of its placeholders has no value.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define TEMPLATE_LIMIT 600 /* characters */

typedef enum {
    PLACEHOLDER_SITE,
    PLACEHOLDER_DATE,
    PLACEHOLDER_CODE,
    PLACEHOLDER_TIME, /* this and those after it may be missing */
    PLACEHOLDER_LOCATION,
    PLACEHOLDER_SERVICE,
    PLACEHOLDER_INSTRUCTIONS,
    PLACEHOLDER_NAME,
    PLACEHOLDER_MORE, /* {count}, of the later visits of a series */
    PLACEHOLDER_PHONE,
    PLACEHOLDER_LINK,
    PLACEHOLDER_COUNT,
} Placeholder;

typedef struct {
    char *language; /* or BIKRAM_SAMBAT, for a year of that calendar */
    char *name;     /* a message's kind, "subject", "invitation", or a list such as "stop_words" */
    char *text;
} Template;

/* From INI text with a section for each language. Errors give the line. */
GPtrArray *templates_parse(const char *ini, GError **error);
const GPtrArray *templates_built_in(void);
/* In the language that `said` names: the tenant's own (which may be NULL), else ours, else NULL. */
const Template *templates_find(const GPtrArray *own, const char *said, const char *name);
const Template *templates_find_among(const GPtrArray *templates, const char *said,
                                     const char *name);
/* The names of the needed texts that English has and this language lacks, or NULL. */
char *templates_missing(const GPtrArray *own, const char *said);

/* Its length, brackets and placeholders. */
bool template_check(const char *text, GError **error);
/* Values are never read as template text themselves. */
char *template_fill(const char *text, const char *const values[PLACEHOLDER_COUNT]);
/* Whether the text names the service, or gives its instructions or a link, which may name it. */
bool template_tells_why(const char *text);
/* "missed" for the text of any step of a ladder, and otherwise the name itself. */
const char *template_kind(const char *name);
