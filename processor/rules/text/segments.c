#include "processor/rules/text/segments.h"

static const char BASIC_BEYOND_ASCII[] = "¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ";
static const char ESCAPED[] = "[\\]^{|}~€\f";

/* 0 if GSM-7 does not have it. */
static int septets(gunichar character)
{
    if (g_utf8_strchr(ESCAPED, -1, character) != NULL)
        return 2;
    bool printable_ascii = character >= ' ' && character <= '~' && character != '`';
    return printable_ascii || character == '\n' || character == '\r' ||
           g_utf8_strchr(BASIC_BEYOND_ASCII, -1, character) != NULL;
}

bool segments_gsm_has(gunichar character)
{
    return septets(character) != 0;
}

bool segments_fit_gsm(const char *text)
{
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
        if (septets(g_utf8_get_char(at)) == 0)
            return false;
    return true;
}

int segments_count(const char *text)
{
    bool gsm = segments_fit_gsm(text);
    int part_size = gsm ? 153 : 67;
    int total = 0;
    int parts = 1;
    int filled = 0;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        int size = gsm ? septets(character) : 1 + (character > 0xffff);
        /* An escape or a surrogate pair is never split across parts. */
        if (filled + size > part_size) {
            parts++;
            filled = 0;
        }
        filled += size;
        total += size;
    }
    return total <= (gsm ? 160 : 70) ? 1 : parts;
}

char *segments_simplify(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
        g_unichar_fully_decompose(character, TRUE, parts, G_N_ELEMENTS(parts));
        bool simplified = septets(character) == 0 && septets(parts[0]) != 0;
        g_string_append_unichar(out, simplified ? parts[0] : character);
    }
    return g_string_free(out, FALSE);
}
