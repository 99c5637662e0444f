#include "processor/rules/appointment/addressee.h"

#include "common/crypto/crypto.h"

/* Enough to tell a few apart, and no more. */
#define MARK_RANGE (1 << 30)

static int64_t mark_of(const char *text)
{
    if (text == NULL)
        return 0;
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return 1 + digest_of_text(folded) % MARK_RANGE;
}

Addressee addressee_of(const Facts *facts, const Contact *contact, const MessageRules *rules)
{
    /* That others have the number too is no change to this patient's. */
    Contact own = *contact;
    own.phone_shared = false;
    return (Addressee){
        .patient = mark_of(facts->patient_uuid),
        .name = mark_of(facts->patient_name),
        .address = mark_of(message_rules_address(rules, &own)),
        .merged = facts->merged_uuids != NULL ? mark_of(facts->merged_uuids->pdata[0]) : 0};
}

/* Merging two records of one patient changes the uuid, and leaves the name and the number. */
bool addressee_is_same_patient(const Addressee *one, const Addressee *other)
{
    return one->patient == 0 || other->patient == 0 || one->patient == other->patient ||
           (one->name != 0 && one->name == other->name && one->address == other->address);
}

static Addressee *find_number(const Addressees *addressees, int64_t number)
{
    for (guint i = 0; i < addressees->known->len; i++)
        if (g_array_index(addressees->known, Addressee, i).number == number)
            return &g_array_index(addressees->known, Addressee, i);
    return NULL;
}

static bool is_same(const Addressee *one, const Addressee *other)
{
    return one->address == other->address && addressee_is_same_patient(one, other);
}

static void remember(Addressees *addressees, Addressee addressee)
{
    Addressee *known = find_number(addressees, addressees->current);
    addressee.number = addressees->current;
    if (known != NULL) {
        *known = addressee;
        return;
    }
    g_array_append_val(addressees->known, addressee);
    if (addressees->known->len > ADDRESSEES_KEPT)
        g_array_remove_index(addressees->known, 0);
}

static int64_t number_for(Addressees *addressees, const Addressee *addressee)
{
    for (guint i = 0; i < addressees->known->len; i++)
        if (is_same(&g_array_index(addressees->known, Addressee, i), addressee))
            return g_array_index(addressees->known, Addressee, i).number;
    return ++addressees->highest;
}

void addressees_follow(Addressees *addressees, Addressee before, Addressee after)
{
    bool is_same_patient = addressee_is_same_patient(&before, &after);
    if (is_same(&before, &after))
        return;
    if (before.address != 0 || !is_same_patient)
        remember(addressees, before);
    /* Nothing can have gone to one that never had an address, or go to one that has lost it. */
    if (is_same_patient &&
        (after.address == 0 || find_number(addressees, addressees->current) == NULL))
        return;
    addressees->current = number_for(addressees, &after);
    remember(addressees, after);
}

void addressees_catch_up(Addressees *addressees, Addressee now)
{
    const Addressee *last = find_number(addressees, addressees->current);
    if (last != NULL && last->address != 0)
        addressees_follow(addressees, *last, now);
    else
        remember(addressees, now);
}

static void rename_patient(Addressees *addressees, Addressee *before, int64_t old, int64_t new)
{
    if (before->patient == old)
        before->patient = new;
    for (guint i = 0; i < addressees->known->len; i++)
        if (g_array_index(addressees->known, Addressee, i).patient == old)
            g_array_index(addressees->known, Addressee, i).patient = new;
}

void addressees_follow_merges(Addressees *addressees, Addressee *before, Addressee after,
                              const Facts *facts, bool was_reached)
{
    for (guint i = 0; facts->merged_uuids != NULL && i < facts->merged_uuids->len; i++)
        rename_patient(addressees, before, mark_of(facts->merged_uuids->pdata[i]), after.patient);
    bool is_undone = before->merged != 0 && before->merged == after.patient;
    if (is_undone)
        rename_patient(addressees, before, before->patient, after.patient);
    bool is_merge = before->patient == after.patient && before->merged != after.merged;
    if (!is_merge || !was_reached || after.address == 0)
        return;
    /* Each record's number was the patient's own, so this one is no correction of the other. */
    before->address = after.address;
    if (find_number(addressees, addressees->current) != NULL)
        remember(addressees, after);
}

bool addressees_is_same_patient(const Addressees *addressees, int64_t number)
{
    const Addressee *that = find_number(addressees, number);
    const Addressee *current = find_number(addressees, addressees->current);
    return that == NULL || current == NULL || addressee_is_same_patient(that, current);
}
