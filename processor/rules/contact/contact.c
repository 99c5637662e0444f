#include "processor/rules/contact/contact.h"

#include "common/base/text.h"
#include "processor/rules/contact/numbering_changes.h"
#include "processor/rules/contact/typed_phone.h"

#include <string.h>

#define LONGEST_EMAIL 254

/* Digits that are merely of a possible length may be an id card's. */
static int rank_of(const Phone *phone)
{
    if (!phone->is_valid)
        return phone->text[0] != '\0' ? 1 : 0;
    return phone->is_landline ? 2 : 3;
}

/* Takes it out, with its repeats. Empty if none is left. */
static Phone take_best(GArray *phones)
{
    Phone best = {0};
    for (guint i = 0; i < phones->len; i++)
        if (rank_of(&g_array_index(phones, Phone, i)) > rank_of(&best))
            best = g_array_index(phones, Phone, i);
    for (guint i = phones->len; i > 0; i--)
        if (text_equal(g_array_index(phones, Phone, i - 1).text, best.text))
            g_array_remove_index(phones, i - 1);
    return best;
}

Phone phone_read(const char *typed, const char *region)
{
    g_autoptr(GArray) phones = g_array_new(FALSE, FALSE, sizeof(Phone));
    typed_phone_read(typed, region, phones);
    return take_best(phones);
}

Phone phone_read_international(const char *written)
{
    g_autoptr(GString) e164 = g_string_new("+");
    for (const char *at = written + strspn(written, " +0"); *at != '\0'; at++)
        if (g_ascii_isdigit(*at))
            g_string_append_c(e164, *at);
    if (!g_regex_match_simple("^\\+[1-9][0-9]{6,14}$", e164->str, 0, 0))
        return (Phone){0};
    Phone known = phone_read(e164->str, "ZZ");
    return known.text[0] != '\0' ? known : numbering_changes_rewrite(e164->str);
}

bool email_is_plausible(const char *address)
{
    return address != NULL && strlen(address) <= LONGEST_EMAIL &&
           g_regex_match_simple("^[A-Za-z0-9._%+'=-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+\\z", address,
                                0, 0);
}

Contact contact_of(const Facts *facts, const char *region)
{
    g_autoptr(GArray) phones = g_array_new(FALSE, FALSE, sizeof(Phone));
    typed_phone_read(facts->phone, region, phones);
    typed_phone_read(facts->alternate_phone, region, phones);
    Contact contact = {.phone = take_best(phones)};
    for (size_t i = 0; i < OTHER_PHONE_LIMIT; i++)
        contact.other_phones[i] = take_best(phones);
    if (contact.phone.text[0] == '\0')
        contact.phone_mistyped =
            typed_phone_has_digit(facts->phone) || typed_phone_has_digit(facts->alternate_phone);
    if (email_is_plausible(facts->email))
        contact.email = facts->email;
    return contact;
}
