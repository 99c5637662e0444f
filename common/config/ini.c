#include "common/config/ini.h"

#include "common/base/file.h"
#include "common/base/text.h"

#include <ini.h>
#include <string.h>

typedef struct {
    GStrv lines;
    int line;
    char *section;
    GPtrArray *entries;
    GHashTable *seen; /* "section]key" to its entry */
    bool is_prose;
    GError *error;
} Reading;

static void entry_free(void *data)
{
    IniEntry *entry = data;
    g_free(entry->section);
    g_free(entry->key);
    g_free(entry->value);
    g_free(entry);
}

char *ini_normal_key(const char *key)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(key, -1)), "- ", '_');
}

static IniEntry *add_entry(Reading *reading)
{
    IniEntry *entry = g_new0(IniEntry, 1);
    entry->section = g_strdup(reading->section);
    entry->line = reading->line;
    g_ptr_array_add(reading->entries, entry);
    return entry;
}

/* Counts lines and notes headings, since inih tells of neither and cuts long headings short. */
static char *next_line(char *buffer, int size, void *data)
{
    Reading *reading = data;
    char *line = reading->lines[reading->line];
    if (line == NULL || reading->error != NULL)
        return NULL;
    reading->line++;
    if (g_strlcpy(buffer, g_strstrip(line), (gsize)size) >= (gsize)size) {
        error_set(&reading->error, ERROR_INVALID, "longer than %d bytes", INI_LINE_LIMIT);
        return NULL;
    }
    if (line[0] == '[' && strchr(line, ']') != NULL) {
        g_free(reading->section);
        reading->section = g_strstrip(g_strndup(line + 1, strcspn(line + 1, "]")));
        add_entry(reading);
    }
    return buffer;
}

static char *unquoted(const char *value)
{
    size_t length = strlen(value);
    bool quoted = length >= 2 && strchr("\"'", value[0]) != NULL &&
                  strchr(value + 1, value[0]) == value + length - 1;
    return quoted ? g_strndup(value + 1, length - 2) : g_strdup(value);
}

/* It may be a comment or part of the value, and a guess could end up in a patient's text. */
static bool is_ambiguous(const char *value, bool is_prose)
{
    bool can_be_quoted = strchr(value, '"') == NULL || strchr(value, '\'') == NULL;
    const char *comment = is_prose ? "\\s#(\\s|[A-Za-z]|$)" : "\\s[#;](\\s|[A-Za-z]|$)";
    return can_be_quoted && g_regex_match_simple(comment, value, G_REGEX_RAW, 0);
}

static int take_pair(void *data, const char *section G_GNUC_UNUSED, const char *key,
                     const char *value)
{
    Reading *reading = data;
    IniEntry *entry = add_entry(reading);
    entry->key = ini_normal_key(key);
    entry->value = unquoted(value);
    char *place = g_strconcat(entry->section, "]", entry->key, NULL);
    const IniEntry *earlier = g_hash_table_lookup(reading->seen, place);
    if (text_equal(entry->value, value) && is_ambiguous(value, reading->is_prose))
        error_set(
            &reading->error, ERROR_INVALID,
            "%s has a # or ; in it; put a comment on a line of its own, or the value in quotes",
            entry->key);
    else if (earlier != NULL && !text_equal(earlier->value, entry->value))
        error_set(&reading->error, ERROR_INVALID, "%s has another value on line %d; keep one",
                  entry->key, earlier->line);
    g_hash_table_replace(reading->seen, place, entry);
    return 1;
}

GPtrArray *ini_read_text(const char *text, bool is_prose, GError **error)
{
    static GMutex lock; /* inih's options are global */
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    /* The defaults would damage passwords and certificates. */
    ini_max_line = INI_LINE_LIMIT;
    ini_allow_inline_comments = false;
    ini_allow_multiline = false;

    /* Word processors put in no-break spaces, which look the same and double an SMS's cost. */
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    g_string_replace(plain, "\u202f", " ", 0);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", plain->str, G_REGEX_RAW, 0);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = {.lines = lines,
                       .section = g_strdup(""),
                       .entries = entries,
                       .seen = seen,
                       .is_prose = is_prose};
    int bad_line = ini_parse_stream(next_line, &reading, take_pair, &reading);
    g_free(reading.section);
    if (reading.error != NULL)
        g_propagate_prefixed_error(error, reading.error, "line %d: ", reading.line);
    else if (bad_line != 0)
        error_set(error, ERROR_INVALID, "line %d: expected key = value, [section] or a # comment",
                  bad_line);
    else
        return g_steal_pointer(&entries);
    return NULL;
}

GPtrArray *ini_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, INI_FILE_LIMIT, error);
    if (text == NULL)
        return NULL;
    GPtrArray *entries = ini_read_text(text, false, error);
    if (entries == NULL)
        g_prefix_error(error, "%s ", path);
    return entries;
}

void ini_append(GString *text, const char *key, const char *value)
{
    g_autofree char *one_line = text_printable(value);
    g_autofree char *as_read = unquoted(one_line);
    const char *quote = "";
    if (!text_equal(as_read, one_line) || is_ambiguous(one_line, false))
        quote = strchr(one_line, '"') != NULL ? "'" : "\"";
    g_string_append_printf(text, "%s = %s%s%s\n", key, quote, one_line, quote);
}
