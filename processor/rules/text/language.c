#include "processor/rules/text/language.h"

#include "common/base/text.h"

#include <string.h>
#include <unicode/udat.h>
#include <unicode/udatpg.h>
#include <unicode/uloc.h>

#define NAME_SIZE 128

static bool is_named(const char *code, const char *in_language, const char *said)
{
    UChar name[NAME_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = uloc_getDisplayLanguage(code, in_language, name, NAME_SIZE, &status);
    g_autofree char *text =
        U_SUCCESS(status) ? g_utf16_to_utf8(name, length, NULL, NULL, NULL) : NULL;
    return text_alike(text, said);
}

bool language_matches(const char *code, const char *said)
{
    if (said == NULL)
        return false;
    g_autofree char *first = g_strstrip(g_strndup(said, strcspn(said, "-_(")));
    return text_alike(code, first) || text_alike(uloc_getISO3Language(code), first) ||
           is_named(code, "en", first) || is_named(code, code, first);
}

bool language_is_known(const char *code)
{
    return g_strv_contains(uloc_getISOLanguages(), code);
}

static UDateFormat *open_format(const char *code, bool with_year)
{
    /* Plain "en" is American. The sites that we serve put the day before the month. */
    g_autofree char *locale = g_strconcat(text_equal(code, "en") ? "en_GB" : code,
                                          "@calendar=gregorian;numbers=latn", NULL);
    UChar pattern[NAME_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    UDateTimePatternGenerator *generator = udatpg_open(locale, &status);
    int32_t length = udatpg_getBestPattern(generator, with_year ? u"yMMMMEEEEd" : u"MMMMEEEEd", -1,
                                           pattern, NAME_SIZE, &status);
    udatpg_close(generator);
    UDateFormat *format =
        udat_open(UDAT_PATTERN, UDAT_PATTERN, locale, u"UTC", -1, pattern, length, &status);
    if (U_FAILURE(status))
        g_error("ICU cannot format dates in %s: %s", code, u_errorName(status));
    return format;
}

char *language_format_date(const char *code, Instant wall, bool with_year)
{
    /* Opening a format takes a millisecond, so each is kept. They are not safe to share unlocked.
     */
    static GMutex lock;
    static GHashTable *formats;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (formats == NULL)
        formats = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = g_strconcat(code, with_year ? " year" : "", NULL);
    UDateFormat *format = g_hash_table_lookup(formats, key);
    if (format == NULL) {
        format = open_format(code, with_year);
        g_hash_table_insert(formats, g_steal_pointer(&key), format);
    }
    UChar date[NAME_SIZE];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = udat_format(format, (UDate)wall / MILLISECOND, date, NAME_SIZE, NULL, &status);
    return g_utf16_to_utf8(date, MIN(length, NAME_SIZE), NULL, NULL, NULL);
}
