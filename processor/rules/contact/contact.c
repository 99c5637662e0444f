#include "processor/rules/contact/contact.h"

#include <string.h>

#define LONGEST_TYPED 200
#define LONGEST_EMAIL 254
#define MOST_DIGITS 18

/* Digits of any script become ASCII, what may stand inside a number a space, and the rest "/". */
static char *simplify(const char *typed)
{
    GString *out = g_string_new(NULL);
    for (const char *at = typed; *at != '\0' && out->len < LONGEST_TYPED;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (g_unichar_isdigit(character))
            g_string_append_c(out, (char)('0' + g_unichar_digit_value(character)));
        else if (character == '+')
            g_string_append(out, "/+");
        else if (type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_DASH_PUNCTUATION ||
                 strchr(".()", *at) != NULL)
            g_string_append_c(out, ' ');
        else if (type != G_UNICODE_FORMAT)
            g_string_append_c(out, '/');
    }
    return g_string_free(out, FALSE);
}

/* Clerks write foreign numbers with 00, or with no +, whatever their own country's exit code. */
static NumberGrade read_digits(const char *digits, const char *region, Phone *phone)
{
    const char *significant = digits + strspn(digits, "+0");
    const char repeated[] = {*significant, '\0'};
    if (strlen(digits) > MOST_DIGITS || significant[strspn(significant, repeated)] == '\0')
        return NUMBER_IMPOSSIBLE;
    NumberGrade grade = numbering_read(digits, region, phone);
    bool has_exit_code = g_str_has_prefix(digits, "00");
    if (grade == NUMBER_VALID || (!has_exit_code && (grade != NUMBER_IMPOSSIBLE || *digits == '0')))
        return grade;
    g_autofree char *international = g_strconcat("+", significant, NULL);
    Phone abroad;
    if (numbering_read(international, region, &abroad) != NUMBER_VALID)
        return grade;
    *phone = abroad;
    return NUMBER_VALID;
}

static char *join_groups(char **groups, guint count)
{
    GString *digits = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append(digits, groups[i]);
    return g_string_free(digits, FALSE);
}

/* Groups of digits with only spaces between: one number, or two side by side. */
static bool read_run(const char *run, const char *region, Phone *phone)
{
    g_auto(GStrv) groups = g_strsplit(run, " ", -1);
    guint count = g_strv_length(groups);
    g_autofree char *whole = join_groups(groups, count);
    NumberGrade grade = read_digits(whole, region, phone);
    for (guint split = count; split > 1 && grade != NUMBER_VALID; split--) {
        g_autofree char *head = join_groups(groups, split - 1);
        Phone first;
        /* A few digits left over are a slip of the hand, and then the number is not to be trusted.
         */
        bool rest_is_a_number = strlen(whole) - strlen(head) + 4 >= strlen(head);
        if (rest_is_a_number && read_digits(head, region, &first) == NUMBER_VALID) {
            *phone = first;
            phone->is_valid = true;
            return true;
        }
    }
    phone->is_valid = grade == NUMBER_VALID;
    return grade != NUMBER_IMPOSSIBLE;
}

/* Digits of a possible length may be an id card's, or a number with one missing. */
static Phone better_of(Phone first, Phone second)
{
    return first.text[0] == '\0' || (second.is_valid && !first.is_valid) ? second : first;
}

Phone phone_read(const char *typed, const char *region)
{
    g_autofree char *simple = simplify(typed != NULL ? typed : "");
    g_auto(GStrv) runs = g_strsplit(simple, "/", -1);
    Phone best = {0};
    for (char **run = runs; *run != NULL; run++) {
        Phone phone = {0};
        if (read_run(*run, region, &phone))
            best = better_of(best, phone);
    }
    return best;
}

bool email_is_plausible(const char *address)
{
    return address != NULL && strlen(address) <= LONGEST_EMAIL &&
           g_regex_match_simple("^[A-Za-z0-9._%+'=-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+\\z", address,
                                0, 0);
}

static bool has_real_digit(const char *typed)
{
    g_autofree char *simple = simplify(typed != NULL ? typed : "");
    return strpbrk(simple, "123456789") != NULL;
}

Contact contact_of(const Facts *facts, const char *region)
{
    Contact contact = {.phone = phone_read(facts->phone, region)};
    if (!contact.phone.is_valid)
        contact.phone = better_of(contact.phone, phone_read(facts->alternate_phone, region));
    if (contact.phone.text[0] == '\0')
        contact.phone_mistyped =
            has_real_digit(facts->phone) || has_real_digit(facts->alternate_phone);
    if (email_is_plausible(facts->email))
        contact.email = facts->email;
    return contact;
}
