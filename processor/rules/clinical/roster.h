/* Whom to page: "+254700000001 / a@example.org, ICU = 0700000002", by location or for any. */
#pragma once

#include "processor/rules/contact/contact.h"

typedef struct {
    Phone phone;
    char email[255];
} StaffContact;

/* `roster` may be NULL. One that is given must have an entry for any location. */
MUST_USE bool roster_check(const char *roster, const char *region, GError **error);
StaffContact roster_find(const char *roster, const char *location, const char *region);

/* It borrows the email address. */
Contact roster_contact(const StaffContact *staff);
