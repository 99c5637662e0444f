#include "processor/rules/text/template.h"

#include "common/base/embedded.h"
#include "common/base/text.h"
#include "common/config/ini.h"
#include "processor/rules/text/bikram_sambat.h"
#include "processor/rules/text/date_style.h"
#include "processor/rules/text/language.h"

#include <string.h>

extern const EmbeddedFile TEMPLATE_FILES[];

static const char *const PLACEHOLDERS[PLACEHOLDER_COUNT] = {
    "site",         "date", "code",  "time",  "location", "service",
    "instructions", "name", "count", "phone", "link",
};
static const char ASKS_FOR_CANCEL[] =
    "\\bCANCEL\\b|(?i)\\b(reply|text|send|answer)( with)?\\W+cancel\\b";
static const char OPTIONAL_NAMES[] =
    "more_booked, more_cancelled, open_again, remote, was_remote, in_person, for_child, new_date";
static const char NAMES[] =
    "reminder, changed, cancelled, confirmation, missed, missed_2, missed_3, missed_4, missed_5, "
    "reply, subject, invitation, more_booked, more_cancelled, open_again, remote, was_remote, "
    "in_person, for_child, new_date, "
    "confirm_words, cancel_words, stop_words, start_words, linking_words, polite_words, calendar, "
    "clock, day_periods";

/* Moves the cursor from "{" to its "}". Negative if what is between is no placeholder. */
static int take_placeholder(const char **cursor)
{
    size_t length = strcspn(*cursor + 1, "}");
    g_autofree char *name = g_strstrip(g_strndup(*cursor + 1, length));
    if ((*cursor)[length + 1] == '\0')
        return -1;
    *cursor += length + 1;
    return text_index(PLACEHOLDERS, PLACEHOLDER_COUNT, name);
}

static bool check_placeholder(const char **cursor, bool in_brackets, GError **error)
{
    const char *start = *cursor;
    int placeholder = take_placeholder(cursor);
    g_autofree char *written = g_strndup(start, strcspn(start, "} ") + 1);
    if (placeholder < 0)
        return fail(error, ERROR_INVALID,
                    "%s is not a placeholder; they are {site}, {date}, {time}, {location}, "
                    "{service}, {instructions}, {name}, {phone}, {link}, {count} and {code}",
                    g_strchomp(written));
    if (placeholder >= PLACEHOLDER_TIME && !in_brackets)
        return fail(error, ERROR_INVALID,
                    "{%s} may have no value; put it in brackets with the words that go with it, "
                    "as in [ at {time}]",
                    PLACEHOLDERS[placeholder]);
    return true;
}

bool template_check(const char *text, GError **error)
{
    if (*text == '\0' || g_utf8_strlen(text, -1) > TEMPLATE_LIMIT)
        return fail(error, ERROR_INVALID, "a text has 1 to %d characters", TEMPLATE_LIMIT);
    bool in_brackets = false;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '{' && !check_placeholder(&at, in_brackets, error))
            return false;
        if (*at == (in_brackets ? '[' : ']'))
            return fail(error, ERROR_INVALID, "brackets must come in pairs, one after another");
        if (*at == '[' || *at == ']')
            in_brackets = !in_brackets;
    }
    return !in_brackets || fail(error, ERROR_INVALID, "a [ has no ] after it");
}

static void template_free(void *data)
{
    Template *template = data;
    g_free(template->language);
    g_free(template->name);
    g_free(template->text);
    g_free(template);
}

static bool check_entry(const char *language, const IniEntry *entry, GError **error)
{
    if (text_equal(language, BIKRAM_SAMBAT))
        return entry->key == NULL || bikram_sambat_check_year(entry->key, entry->value, error);
    if (!language_is_known(language))
        return fail(error, ERROR_INVALID,
                    "texts go under a heading with their language's code, such as [en] or [sw]");
    if (entry->key == NULL)
        return true;
    if (!text_list_has(NAMES, entry->key))
        return fail(error, ERROR_INVALID, "\"%s\" is not one of %s", entry->key, NAMES);
    if (!template_check(entry->value, error) || !date_style_check(entry->key, entry->value, error))
        return false;
    if (!g_str_has_suffix(entry->key, "_words") &&
        g_regex_match_simple(ASKS_FOR_CANCEL, entry->value, 0, 0))
        return fail(error, ERROR_INVALID,
                    "never ask for the reply CANCEL, which providers take as STOP; ask for 2");
    if (text_equal(entry->key, "invitation") && strstr(entry->value, "{code}") == NULL)
        return fail(error, ERROR_INVALID,
                    "an invitation needs {code}, which tells a shared phone's appointments apart");
    return true;
}

static bool add_template(GPtrArray *templates, const IniEntry *entry, GError **error)
{
    g_autofree char *language = g_strdelimit(g_ascii_strdown(entry->section, -1), " _", '-');
    if (!check_entry(language, entry, error))
        return false;
    if (entry->key == NULL)
        return true;
    Template *template = g_new(Template, 1);
    *template =
        (Template){g_steal_pointer(&language), g_strdup(entry->key), g_strdup(entry->value)};
    g_ptr_array_add(templates, template);
    return true;
}

GPtrArray *templates_parse(const char *ini, GError **error)
{
    g_autoptr(GPtrArray) entries = ini_read_text(ini, true, error);
    if (entries == NULL)
        return NULL;
    g_autoptr(GPtrArray) templates = g_ptr_array_new_with_free_func(template_free);
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (!add_template(templates, entry, error)) {
            g_prefix_error(error, "line %d: ", entry->line);
            return NULL;
        }
    }
    return bikram_sambat_check_no_gap(templates, error) ? g_steal_pointer(&templates) : NULL;
}

static void *parse_built_in(void *unused G_GNUC_UNUSED)
{
    GPtrArray *templates = templates_parse(embedded_text(TEMPLATE_FILES, "templates.ini"), NULL);
    g_assert(templates != NULL);
    return templates;
}

const GPtrArray *templates_built_in(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, parse_built_in, NULL);
}

const Template *templates_find_among(const GPtrArray *templates, const char *said, const char *name)
{
    for (guint i = 0; templates != NULL && i < templates->len; i++) {
        const Template *template = templates->pdata[i];
        if (text_equal(template->name, name) && language_matches(template->language, said))
            return template;
    }
    return NULL;
}

const Template *templates_find(const GPtrArray *own, const char *said, const char *name)
{
    const Template *template = templates_find_among(own, said, name);
    return template != NULL ? template : templates_find_among(templates_built_in(), said, name);
}

const char *template_kind(const char *name)
{
    return g_str_has_prefix(name, "missed_") ? "missed" : name;
}

char *templates_missing(const GPtrArray *own, const char *said)
{
    const GPtrArray *ours = templates_built_in();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < ours->len; i++) {
        const Template *template = ours->pdata[i];
        if (text_equal(template->language, "en") &&
            !text_list_has(OPTIONAL_NAMES, template->name) &&
            text_equal(template_kind(template->name), template->name) &&
            templates_find(own, said, template->name) == NULL)
            g_ptr_array_add(names, template->name);
    }
    return names->len > 0 ? text_join(names, ", ") : NULL;
}

char *template_fill(const char *text, const char *const values[PLACEHOLDER_COUNT])
{
    GString *out = g_string_new(NULL);
    size_t bracket_start = 0;
    bool complete = true;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '[') {
            bracket_start = out->len;
            complete = true;
        } else if (*at == ']') {
            g_string_truncate(out, complete ? out->len : bracket_start);
        } else if (*at == '{') {
            int placeholder = take_placeholder(&at);
            const char *value = placeholder >= 0 ? values[placeholder] : NULL;
            complete = complete && value != NULL;
            g_string_append(out, value != NULL ? value : "");
        } else if (*at != ' ' || !g_str_has_suffix(out->str, " ")) {
            g_string_append_c(out, *at);
        }
    }
    return g_strstrip(g_string_free(out, FALSE));
}

bool template_tells_why(const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        int placeholder = *at == '{' ? take_placeholder(&at) : -1;
        if (placeholder == PLACEHOLDER_SERVICE || placeholder == PLACEHOLDER_INSTRUCTIONS ||
            placeholder == PLACEHOLDER_LINK)
            return true;
    }
    return false;
}
