#include "processor/rules/replies/reply_doubt.h"

#include <glib.h>
#include <string.h>
#include <unicode/uchar.h>

static const char FRIENDLY[] = "👍👌🙏✅✔✓☑🙂😊☺❤♥🆗";
static const char JOINING[] = "+=";
/*
 * Faces that frown, either way round or straight on, "not" as programmers write it, a percentage,
 * and the semicolon that a Greek keyboard gives for its question mark.
 */
static const char UNFRIENDLY[] = "[:;=]['’]?-?[(\\[{/\\\\@]|^[^(\\[]*[)\\]]-?['’]?[:;=]|"
                                 "[-.;]_+[-.;]|(^|\\s)!\\w|!=|%|;\\s*$";

static bool is_question(gunichar character)
{
    char name[128];
    UErrorCode status = U_ZERO_ERROR;
    u_charName((UChar32)character, U_UNICODE_CHAR_NAME, name, sizeof name, &status);
    return U_SUCCESS(status) &&
           (strstr(name, "QUESTION") != NULL || strstr(name, "INTERROBANG") != NULL);
}

static bool is_unknown_symbol(gunichar character)
{
    const gunichar keycap = 0x20e3;
    GUnicodeType type = g_unichar_type(character);
    bool strikes_out = g_unichar_combining_class(character) == 1 ||
                       (type == G_UNICODE_ENCLOSING_MARK && character != keycap);
    bool is_symbol =
        type == G_UNICODE_OTHER_SYMBOL || type == G_UNICODE_UNASSIGNED ||
        type == G_UNICODE_PRIVATE_USE || type == G_UNICODE_CURRENCY_SYMBOL ||
        (type == G_UNICODE_MATH_SYMBOL && g_utf8_strchr(JOINING, -1, character) == NULL);
    return strikes_out || (is_symbol && g_utf8_strchr(FRIENDLY, -1, character) == NULL);
}

ReplySign reply_doubt_sign(const char *text)
{
    g_autofree char *narrow = g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE);
    ReplySign sign = g_regex_match_simple(UNFRIENDLY, narrow, 0, 0) ? SIGN_OTHER : SIGN_NONE;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        if (is_question(g_utf8_get_char(at)))
            return SIGN_QUESTION;
        if (is_unknown_symbol(g_utf8_get_char(at)))
            sign = SIGN_OTHER;
    }
    return sign;
}
