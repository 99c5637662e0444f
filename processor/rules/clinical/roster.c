#include "processor/rules/clinical/roster.h"

#include "common/base/text.h"

#include <string.h>

static bool read_contact(const char *text, const char *region, StaffContact *contact)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    *contact = (StaffContact){0};
    for (char **part = parts; *part != NULL; part++) {
        Phone phone = strchr(*part, '@') == NULL ? phone_read(*part, region) : (Phone){0};
        if (email_is_plausible(g_strstrip(*part)) && contact->email[0] == '\0')
            g_strlcpy(contact->email, *part, sizeof contact->email);
        else if (phone.text[0] != '\0' && contact->phone.text[0] == '\0')
            contact->phone = phone;
        else
            return false;
    }
    return *parts != NULL;
}

/* Gives the entry's location, or NULL if it is for any, and moves *entry past that. */
static char *take_location(const char **entry)
{
    const char *sign = strchr(*entry, '=');
    char *location = sign != NULL ? g_strstrip(g_strndup(*entry, (gsize)(sign - *entry))) : NULL;
    *entry = sign != NULL ? sign + 1 : *entry;
    return location;
}

bool roster_check(const char *roster, const char *region, GError **error)
{
    g_autoptr(GPtrArray) entries = text_split_list(roster);
    int for_any = 0;
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_autofree char *location = take_location(&entry);
        StaffContact contact;
        if (!read_contact(entry, region, &contact))
            return fail(
                error, ERROR_USAGE,
                "\"%s\" is not a phone number, an email address, or one of each with / between",
                entry);
        for_any += location == NULL;
    }
    return roster == NULL || for_any == 1 ||
           fail(error, ERROR_USAGE,
                "give one contact for any location, then others as LOCATION=NUMBER");
}

StaffContact roster_find(const char *roster, const char *location, const char *region)
{
    g_autoptr(GPtrArray) entries = text_split_list(roster);
    StaffContact contact = {0};
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_autofree char *named = take_location(&entry);
        if (named == NULL || text_alike(named, location))
            read_contact(entry, region, &contact);
        if (text_alike(named, location))
            break;
    }
    return contact;
}

Contact roster_contact(const StaffContact *staff)
{
    return (Contact){.phone = staff->phone, .email = text_or_null(staff->email)};
}
