#include "processor/rules/sending/duplicates.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/patient/noted.h"
#include "processor/rules/plan/timing.h"
#include "processor/rules/programme/mapping.h"

static bool have_one_name(const Facts *one, const Facts *other)
{
    if (one->patient_name == NULL || other->patient_name == NULL)
        return false;
    g_autofree char *name = mapping_fold(one->patient_name);
    g_autofree char *other_name = mapping_fold(other->patient_name);
    return text_equal(name, other_name);
}

/* A baby is often registered under its mother's name, and so was her older child. */
static bool are_reached_alike(const Appointment *one, const Appointment *other)
{
    return one->contact.is_guardian == other->contact.is_guardian &&
           (!one->contact.is_guardian ||
            facts_child_age(&one->facts) == facts_child_age(&other->facts));
}

static bool is_duplicate(const Appointment *one, const Appointment *other)
{
    return one->contact.phone.text[0] != '\0' &&
           text_equal(one->contact.phone.text, other->contact.phone.text) &&
           are_reached_alike(one, other) && one->rules == other->rules &&
           visit_time_is_remote(one) == visit_time_is_remote(other) &&
           one->placement.awaits_mapping == other->placement.awaits_mapping &&
           one->facts.patient_uuid != NULL && other->facts.patient_uuid != NULL &&
           !text_equal(one->facts.patient_uuid, other->facts.patient_uuid) &&
           timing_spoken_start(one) == timing_spoken_start(other) &&
           have_one_name(&one->facts, &other->facts);
}

GPtrArray *duplicates_among(const Appointment *appointment, const GPtrArray *others)
{
    GPtrArray *duplicates = g_ptr_array_new();
    for (guint i = 0; i < others->len; i++)
        if (is_duplicate(appointment, others->pdata[i]))
            g_ptr_array_add(duplicates, others->pdata[i]);
    return duplicates;
}

static bool is_on(const Appointment *appointment)
{
    return eligibility_of_appointment(appointment) == REASON_NONE;
}

bool duplicates_any_on(const GPtrArray *duplicates)
{
    for (guint i = 0; i < duplicates->len; i++)
        if (is_on(duplicates->pdata[i]))
            return true;
    return false;
}

bool duplicates_forbid(const GPtrArray *duplicates, const Message *message)
{
    for (guint i = 0; !kind_traits(message->kind)->is_answer && i < duplicates->len; i++) {
        const Appointment *duplicate = duplicates->pdata[i];
        if (is_on(duplicate) && (message->kind == KIND_CANCELLED || noted_bar(duplicate) != NULL ||
                                 duplicate->facts.patient_state == PATIENT_DECEASED))
            return true;
    }
    return false;
}

static bool says_the_same(const Message *one, const Message *other)
{
    const KindTraits *traits = kind_traits(one->kind);
    return one->kind == other->kind && one->start == other->start && one->offset == other->offset &&
           !traits->is_answer && !traits->is_free_text;
}

int64_t duplicates_group(const GPtrArray *duplicates, const Appointment *appointment,
                         const Message *message)
{
    for (guint i = 0; i < duplicates->len; i++) {
        const Appointment *duplicate = duplicates->pdata[i];
        for (guint j = 0; is_on(duplicate) == is_on(appointment) && j < duplicate->messages->len;
             j++) {
            const Message *other = duplicate->messages->pdata[j];
            if (other->group != 0 && says_the_same(message, other) &&
                appointment_addresses(duplicate, other))
                return other->group;
        }
    }
    return 0;
}
