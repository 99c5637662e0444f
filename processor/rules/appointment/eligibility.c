#include "processor/rules/appointment/eligibility.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/patient/noted.h"

Reason eligibility_of_appointment(const Appointment *appointment)
{
    static const Reason BY_STATUS[] = {
        [STATUS_UPCOMING] = REASON_NONE,
        [STATUS_REQUESTED] = REASON_NOT_CONFIRMED,
        [STATUS_WAITLISTED] = REASON_NOT_CONFIRMED,
        [STATUS_ARRIVED] = REASON_CHECKED_IN,
        [STATUS_COMPLETED] = REASON_COMPLETED,
        [STATUS_MISSED] = REASON_MISSED,
        [STATUS_CANCELLED] = REASON_CANCELLED,
        [STATUS_UNFAMILIAR] = REASON_UNFAMILIAR_STATUS,
    };
    if (appointment->given_away_at != NEVER)
        return REASON_GIVEN_AWAY;
    if (appointment_last_event(appointment) == EVENT_VOIDED)
        return appointment_is_excluded(appointment) ? REASON_EXCLUDED : REASON_VOIDED;
    if (appointment_last_event(appointment) == EVENT_CANCELLED)
        return REASON_CANCELLED;
    Reason reason = BY_STATUS[status_group_of(appointment->facts.status)];
    bool may_be_waived = reason == REASON_NOT_CONFIRMED || reason == REASON_UNFAMILIAR_STATUS;
    if (may_be_waived &&
        text_list_has(appointment->tenant->remind_statuses, appointment->facts.status))
        reason = REASON_NONE;
    if (reason == REASON_NONE && appointment->facts.start.at == NEVER)
        return REASON_UNDATED;
    if (reason == REASON_NONE && booking_has_walked_in(appointment))
        return REASON_CHECKED_IN;
    if (reason == REASON_NONE && appointment->cancel_start == appointment_start(appointment))
        return REASON_CANCEL_REQUESTED;
    return reason;
}

static Reason eligibility_of_contact(const Appointment *appointment)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, NULL);
    if (route->len > 0)
        return appointment->facts.time_in_doubt ? REASON_TIME_IN_DOUBT : REASON_NONE;
    if (!message_rules_use_address(appointment->rules, ADDRESS_PHONE))
        return REASON_NO_EMAIL;
    if (appointment->contact.phone_shared)
        return REASON_SHARED_PHONE;
    if (appointment->contact.phone.is_landline)
        return REASON_LANDLINE;
    if (appointment->contact.phone.text[0] != '\0')
        return REASON_NO_WHATSAPP_CONSENT;
    return appointment->contact.phone_mistyped ? REASON_INVALID_PHONE : REASON_NO_PHONE;
}

Reason eligibility_of_patient(const Appointment *appointment)
{
    const Facts *facts = &appointment->facts;
    if (programme_is_silent(appointment->placement.programme))
        return REASON_SILENT_PROGRAMME;
    if (appointment->placement.awaits_mapping)
        return REASON_UNMAPPED_SERVICE;
    if (facts->patient_state == PATIENT_DECEASED)
        return REASON_DECEASED;
    if (facts->patient_state == PATIENT_VOIDED)
        return REASON_PATIENT_VOIDED;
    const Note *bar = noted_bar(appointment);
    Reason barred = bar != NULL ? bar->kind->bars_texts : REASON_NONE;
    if (barred != REASON_NONE && !reason_is(barred, CLASS_TAKES_NO_TEXTS))
        return barred;
    if (facts->exited_on != NEVER)
        return REASON_EXITED;
    if (facts->consent == ANSWER_NO ||
        (appointment->tenant->require_consent && facts->consent != ANSWER_YES))
        return REASON_NO_CONSENT;
    if (appointment->forgotten || appointment->retention_stage != RETAIN_ALL)
        return REASON_ERASED;
    if (booking_is_walk_in(appointment))
        return REASON_WALK_IN;
    /* A stranger, or a patient who cannot read, may have stopped the texts. Staff still ring. */
    if (barred != REASON_NONE)
        return barred;
    if (facts->call_only == ANSWER_YES)
        return REASON_CALL_ONLY;
    return appointment->opted_out ? REASON_OPTED_OUT : eligibility_of_contact(appointment);
}

Reason eligibility_of(const Appointment *appointment)
{
    Reason why_not = eligibility_of_appointment(appointment);
    return why_not != REASON_NONE ? why_not : eligibility_of_patient(appointment);
}
