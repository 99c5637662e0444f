#include "processor/rules/contact/typed_phone.h"

#include "common/base/text.h"
#include "processor/rules/contact/numbering_changes.h"

#include <string.h>

#define LONGEST_TYPED 200
#define MOST_DIGITS 18
#define FEWEST_DIGITS 7
/* Three digits before a number are more likely its country's code. */
#define MOST_STRAY_BEFORE 2
#define INSIDE_A_NUMBER "0123456789 .()"

static char plain_character(gunichar character)
{
    if (g_unichar_isdigit(character))
        return (char)('0' + g_unichar_digit_value(character));
    if (g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION ||
        g_utf8_strchr("\v_−·•\u2800\u3164", -1, character) != NULL)
        return ' ';
    if (character >= 0xFF01 && character <= 0xFF5E) /* full-width forms */
        return (char)(character - 0xFEE0);
    if (character == 0x066B) /* the Arabic decimal point */
        return '.';
    return (char)(character < 0x80 ? character : '/');
}

/* ASCII, without what cannot be seen. */
static char *plain_text(const char *typed)
{
    GString *out = g_string_new(NULL);
    const char *at = typed != NULL ? typed : "";
    for (; *at != '\0' && out->len < LONGEST_TYPED; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        char plain = plain_character(character);
        if (plain == ' ' || (g_unichar_isprint(character) && !g_unichar_ismark(character)))
            g_string_append_c(out, plain);
    }
    /* Part of a number may be another number. */
    while (*at != '\0' && out->len > 0 && strchr(INSIDE_A_NUMBER, out->str[out->len - 1]) != NULL)
        g_string_truncate(out, out->len - 1);
    return g_string_free(out, FALSE);
}

static Phone dial(const char *digits, const char *region)
{
    Phone phone;
    NumberGrade grade = numbering_read(digits, region, &phone);
    Phone today = numbering_changes_rewrite(phone.text);
    if (numbering_changes_classify(&today))
        return today;
    if (!text_equal(today.text, phone.text))
        grade = numbering_read(today.text, region, &phone);
    return grade != NUMBER_IMPOSSIBLE ? phone : (Phone){0};
}

/* Whether these are a valid number with stray digits before or after it. */
static bool has_stray_digits(const char *digits, const char *region)
{
    size_t length = strlen(digits);
    for (size_t stray = 1; stray + FEWEST_DIGITS <= length; stray++) {
        g_autofree char *head = g_strndup(digits, length - stray);
        if (dial(head, region).is_valid ||
            (stray <= MOST_STRAY_BEFORE && dial(digits + stray, region).is_valid))
            return true;
    }
    return false;
}

/* Clerks write foreign numbers with 00, or with no +, whatever their own country's exit code. */
static Phone read_digits(const char *digits, const char *region)
{
    const char *significant = digits + strspn(digits, "+0");
    const char repeated[] = {*significant, '\0'};
    if (strlen(digits) > MOST_DIGITS || significant[strspn(significant, repeated)] == '\0')
        return (Phone){0};
    Phone phone = dial(digits, region);
    if (phone.is_valid)
        return phone;
    g_autofree char *international = g_strconcat("+", significant, NULL);
    Phone abroad = dial(international, region);
    if (abroad.is_valid && g_str_has_prefix(digits, "00"))
        return abroad;
    if (abroad.is_valid && phone.text[0] == '\0' && *digits != '0')
        phone = abroad;
    return phone.text[0] == '\0' || has_stray_digits(digits, region) ? (Phone){0} : phone;
}

static char *digits_of(const char *text, size_t length)
{
    GString *digits = g_string_new(NULL);
    for (size_t i = 0; i < length; i++)
        if (g_ascii_isdigit(text[i]) || (text[i] == '+' && digits->len == 0))
            g_string_append_c(digits, text[i]);
    return g_string_free(digits, FALSE);
}

static Phone read_span(const char *start, const char *end, const char *region)
{
    g_autofree char *digits = digits_of(start, (size_t)(end - start));
    return read_digits(digits, region);
}

/* 7.11300021E8 has all its digits, and 7.1130002E8 has lost one. */
static gboolean undo_exponent(const GMatchInfo *match, GString *out, void *unused G_GNUC_UNUSED)
{
    g_autofree char *whole = g_match_info_fetch(match, 1);
    g_autofree char *fraction = g_match_info_fetch(match, 2);
    g_autofree char *exponent = g_match_info_fetch(match, 3);
    if (strlen(fraction) == g_ascii_strtoull(exponent, NULL, 10))
        g_string_append_printf(out, "%s%s", whole, fraction);
    g_string_append_c(out, '/');
    return FALSE;
}

/* Nobody groups digits so, and zeros taken for digits would fill out a number that is too short. */
static bool looks_like_a_quantity(const char *text)
{
    return g_regex_match_simple("[.,]0$|[1-9]\\d{6}[.,]", text, 0, 0);
}

/* After a small part of a number, a point only sets its last digits apart. */
static gboolean undo_decimals(const GMatchInfo *match, GString *out, void *region)
{
    g_autofree char *whole = g_match_info_fetch(match, 1);
    g_autofree char *all = g_match_info_fetch(match, 0);
    if (looks_like_a_quantity(all) || read_span(whole, strchr(whole, '\0'), region).is_valid)
        all[strlen(whole)] = '/';
    g_string_append(out, all);
    return FALSE;
}

/* Spreadsheets take a phone number for a quantity. */
static char *undo_spreadsheet(const char *plain, const char *region)
{
    static GRegex *exponent;
    static GRegex *decimals;
    static gsize compiled;
    if (g_once_init_enter(&compiled)) {
        exponent = g_regex_new("(\\d+)(?:[.,](\\d+) ?)?(?:[eE][+ ]?(?=\\d+(?! ?\\d))|[x*/] ?10\\^)"
                               "(\\d{1,3})(?!\\d)",
                               0, 0, NULL);
        decimals = g_regex_new("(\\+?\\d[\\d ()]*)[.,]0+(?![ .]*\\d)", 0, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    g_autofree char *whole =
        g_regex_replace_eval(exponent, plain, -1, 0, 0, undo_exponent, NULL, NULL);
    return g_regex_replace_eval(decimals, whole, -1, 0, 0, undo_decimals, (char *)region, NULL);
}

static size_t count_digits(const char *start, const char *end)
{
    size_t count = 0;
    for (const char *at = start; at < end; at++)
        count += g_ascii_isdigit(*at) ? 1 : 0;
    return count;
}

static bool ends_group(const char *at)
{
    return g_ascii_isdigit(at[-1]) && !g_ascii_isdigit(*at);
}

/* Of a run, which is one number or several side by side. Moves *end back to where it stops. */
static Phone read_first(const char *start, const char **end, const char *region)
{
    Phone whole = read_span(start, *end, region);
    for (const char *split = *end - 1; split > start; split--) {
        size_t rest = count_digits(split, *end);
        if (!ends_group(split) || rest == 0 || (whole.is_valid && rest > 1))
            continue;
        Phone first = read_span(start, split, region);
        /* Where numbers vary in length, a lone last digit may or may not belong. */
        if (first.is_valid && whole.is_valid)
            return (Phone){0};
        /* A few digits left over are a slip of the hand, and a short landline is easily seen. */
        bool rest_is_a_number = first.is_landline ? read_span(split, *end, region).is_valid
                                                  : rest + 4 >= count_digits(start, split);
        if (first.is_valid && rest_is_a_number) {
            *end = split;
            return first;
        }
    }
    return whole;
}

/* Whether, with the digits around it, it makes another number, which a stray sign has cut up. */
static bool is_fragment(const char *text, const char *start, const char *end, const Phone *phone,
                        const char *region)
{
    for (const char *from = text; from <= start; from++) {
        bool begins = *from == '+' ||
                      (g_ascii_isdigit(*from) && (from == text || !g_ascii_isdigit(from[-1])));
        for (const char *to = end; begins && count_digits(from, to) <= MOST_DIGITS; to++) {
            bool is_wider = ends_group(to) && (from < start || to > end);
            Phone wider = is_wider ? read_span(from, to, region) : (Phone){0};
            if (wider.is_valid && !text_equal(wider.text, phone->text))
                return true;
            if (*to == '\0')
                break;
        }
    }
    return false;
}

void typed_phone_read(const char *typed, const char *region, GArray *phones)
{
    g_autofree char *plain = plain_text(typed);
    g_autofree char *text = undo_spreadsheet(plain, region);
    const char *end = text;
    for (const char *start; (start = strpbrk(end, "+0123456789")) != NULL;) {
        end = start + 1 + strspn(start + 1, INSIDE_A_NUMBER);
        while (end > start + 1 && !g_ascii_isdigit(end[-1]))
            end--;
        Phone phone = read_first(start, &end, region);
        if (phone.text[0] != '\0' && !is_fragment(text, start, end, &phone, region))
            g_array_append_val(phones, phone);
    }
}

bool typed_phone_has_digit(const char *typed)
{
    g_autofree char *plain = plain_text(typed);
    return strpbrk(plain, "123456789") != NULL;
}
