#include "processor/rules/text/language.h"

#include "common/base/text.h"

#include <string.h>
#include <unicode/udat.h>
#include <unicode/udatpg.h>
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

/* A skeleton only lists the fields, and leaves their order to the language. */
static UDateFormat *open_format(const char *locale, const char *fields, bool is_skeleton)
{
    g_autofree UChar *given = g_utf8_to_utf16(fields, -1, NULL, NULL, NULL);
    UChar best[NAME_SIZE] = {0};
    UErrorCode status = U_ZERO_ERROR;
    if (is_skeleton) {
        UDateTimePatternGenerator *generator = udatpg_open(locale, &status);
        udatpg_getBestPattern(generator, given, -1, best, NAME_SIZE - 1, &status);
        udatpg_close(generator);
    }
    UDateFormat *format = udat_open(UDAT_PATTERN, UDAT_PATTERN, locale, u"UTC", -1,
                                    is_skeleton ? best : given, -1, &status);
    if (U_FAILURE(status))
        g_error("ICU cannot format dates in %s: %s", locale, u_errorName(status));
    return format;
}

static char *format_with(const char *code, const char *calendar, const char *fields,
                         bool is_skeleton, Instant wall)
{
    /* Opening a format takes a millisecond, so each is kept. They are not safe to share unlocked.
     */
    static GMutex lock;
    static GHashTable *formats;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (formats == NULL)
        formats = g_hash_table_new(g_str_hash, g_str_equal);
    /* Plain "en" is American. The sites that we serve put the day before the month. */
    g_autofree char *locale = g_strconcat(text_equal(code, "en") ? "en_GB" : code,
                                          "@calendar=", calendar, ";numbers=latn", NULL);
    g_autofree char *key = g_strconcat(locale, is_skeleton ? "?" : " ", fields, NULL);
    UDateFormat *format = g_hash_table_lookup(formats, key);
    if (format == NULL) {
        format = open_format(locale, fields, is_skeleton);
        g_hash_table_insert(formats, g_steal_pointer(&key), format);
    }
    UChar date[NAME_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = udat_format(format, (UDate)wall / MILLISECOND, date, NAME_SIZE, NULL, &status);
    return g_utf16_to_utf8(date, MIN(length, NAME_SIZE), NULL, NULL, NULL);
}

char *language_format_date(const char *code, Instant wall, bool with_year)
{
    return format_with(code, "gregorian", with_year ? "yMMMMEEEEd" : "MMMMEEEEd", true, wall);
}

char *language_format(const char *locale, const char *calendar, const char *pattern, Instant wall)
{
    return format_with(locale, calendar, pattern, false, wall);
}
