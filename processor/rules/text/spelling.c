#include "processor/rules/text/spelling.h"

#include "processor/rules/text/segments.h"

typedef struct {
    const char *any_of;
    const char *plain;
} Respelling;

/* Not Unicode's compatibility forms as a whole, which would make "11/2" of "1½" tablets. */
static const Respelling LOOK_ALIKES[] = {
    {"‘’‚‛ʼʻʹ′´`ꞌ‹›ʽˈ‵՚❛❜", "'"},
    {"“”„‟″«»ʺ˝‶❝❞", "\""},
    {"‐‑‒–—―−⁃﹘﹣", "-"},
    {"…", "..."},
    {"․", "."},
    {"∶꞉", ":"},
    {"•∙●▪◦∗", "*"},
    {"\u2800\u3164", " "},
    {"№", "No"},
    {"ĳ", "ij"},
    {"Ĳ", "IJ"},
    {"×", "x"},
    {"⁄∕", "/"},
    {"ﬀ", "ff"},
    {"ﬁ", "fi"},
    {"ﬂ", "fl"},
    {"ﬃ", "ffi"},
    {"ﬄ", "ffl"},
    {"ﬅﬆ", "st"},
    {0},
};

/* Unicode does not take these apart into a letter and a mark. */
static const Respelling STROKED[] = {
    {"ł", "l"}, {"Ł", "L"},  {"đɗ", "d"}, {"ĐÐƊ", "D"}, {"ɓ", "b"}, {"Ɓ", "B"},
    {"ƙ", "k"}, {"Ƙ", "K"},  {"ƴ", "y"},  {"Ƴ", "Y"},   {"ħ", "h"}, {"Ħ", "H"},
    {"ı", "i"}, {"œ", "oe"}, {"Œ", "OE"}, {0},
};

static const char *look_up(const Respelling *table, gunichar character)
{
    while (table->any_of != NULL && g_utf8_strchr(table->any_of, -1, character) == NULL)
        table++;
    return table->plain;
}

static bool is_invisible(gunichar character)
{
    bool selects_variant = character >= 0xfe00 && character <= 0xfe0f;
    return selects_variant || g_unichar_type(character) == G_UNICODE_FORMAT;
}

static void append_without_accent(GString *out, gunichar character)
{
    GUnicodeScript script = g_unichar_get_script(character);
    if (script == G_UNICODE_SCRIPT_INHERITED)
        return;
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    g_unichar_fully_decompose(character, FALSE, parts, G_N_ELEMENTS(parts));
    const char *plain = look_up(STROKED, character);
    if (plain != NULL)
        g_string_append(out, plain);
    else
        g_string_append_unichar(out, script == G_UNICODE_SCRIPT_LATIN ? parts[0] : character);
}

static void append_respelled(GString *out, gunichar character, bool drop_accents)
{
    const char *plain = look_up(LOOK_ALIKES, character);
    bool full_width = character >= 0xff01 && character <= 0xff5e;
    if (plain != NULL)
        g_string_append(out, plain);
    else if (full_width)
        g_string_append_unichar(out, character - 0xff01 + '!');
    else if (g_unichar_isspace(character))
        g_string_append_c(out, ' ');
    else if (is_invisible(character))
        return;
    else if (drop_accents)
        append_without_accent(out, character);
    else
        g_string_append_unichar(out, character);
}

static char *respelled(const char *text, bool drop_accents)
{
    g_autofree char *joined = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    if (joined == NULL)
        return g_strdup(text);
    GString *out = g_string_new(NULL);
    for (const char *at = joined; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (segments_gsm_has(character))
            g_string_append_unichar(out, character);
        else
            append_respelled(out, character, drop_accents);
    }
    return g_string_free(out, FALSE);
}

char *spelling_for_gsm(const char *text, bool drop_accents)
{
    if (segments_fit_gsm(text))
        return g_strdup(text);
    g_autofree char *plain = respelled(text, drop_accents);
    return g_strdup(segments_fit_gsm(plain) ? plain : text);
}

unsigned spelling_first_costly(const char *text)
{
    g_autofree char *plain = respelled(text, false);
    for (const char *at = plain; *at != '\0'; at = g_utf8_next_char(at))
        if (!segments_gsm_has(g_utf8_get_char(at)))
            return g_utf8_get_char(at);
    return 0;
}
