#include "processor/rules/text/language.h"

#include "common/base/text.h"

#include <string.h>
#include <unicode/uloc.h>

#define NAME_SIZE 128

static char *without_accents(const char *text)
{
    if (text == NULL || g_str_is_ascii(text))
        return g_strdup(text);
    g_autofree char *apart = g_utf8_normalize(text, -1, G_NORMALIZE_ALL);
    GString *out = g_string_new(NULL);
    for (const char *at = apart; at != NULL && *at != '\0'; at = g_utf8_next_char(at))
        if (g_unichar_get_script(g_utf8_get_char(at)) != G_UNICODE_SCRIPT_INHERITED)
            g_string_append_unichar(out, g_utf8_get_char(at));
    return g_string_free(out, FALSE);
}

static bool is_named(const char *code, const char *in_language, const char *said)
{
    UChar name[NAME_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = uloc_getDisplayLanguage(code, in_language, name, NAME_SIZE, &status);
    g_autofree char *text =
        U_SUCCESS(status) ? g_utf16_to_utf8(name, length, NULL, NULL, NULL) : NULL;
    g_autofree char *plain = without_accents(text);
    return text_alike(plain, said);
}

bool language_matches(const char *code, const char *said)
{
    if (said == NULL)
        return false;
    g_autofree char *first = without_accents(said);
    first[strcspn(first, "-_(.,;/")] = '\0';
    g_strstrip(first);
    return text_alike(code, first) || text_alike(uloc_getISO3Language(code), first) ||
           is_named(code, "en", first) || is_named(code, code, first);
}

bool language_is_known(const char *code)
{
    return g_strv_contains(uloc_getISOLanguages(), code);
}
