#include "processor/rules/appointment/guardian.h"

void guardian_fill_contact(Appointment *visit)
{
    const Programme *programme = visit->placement.programme;
    int age = facts_child_age(&visit->facts);
    if (programme == NULL || !programme->texts_guardian || visit->contact.phone.text[0] != '\0' ||
        age < 0 || age >= programme->guardian_until)
        return;
    const Facts numbers = {.phone = visit->facts.guardian_phone};
    Contact guardian = contact_of(&numbers, visit->tenant->region.text);
    if (guardian.phone.text[0] == '\0')
        return;
    guardian.is_guardian = true;
    guardian.allows_whatsapp = visit->contact.allows_whatsapp;
    guardian.email = visit->contact.email;
    visit->contact = guardian;
}

void guardian_follow_programme(Appointment *visit)
{
    if (visit->facts.guardian_phone == NULL)
        return;
    appointment_read_contact(visit);
    if (!visit->contact.is_guardian)
        return;
    /* The number may have changed while it was not in use, and then no event has followed it. */
    int64_t before = visit->addressees.current;
    addressees_catch_up(&visit->addressees,
                        addressee_of(&visit->facts, &visit->contact, visit->rules));
    if (visit->addressees.current != before)
        visit->cancel_start = NEVER;
}
