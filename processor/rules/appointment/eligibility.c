#include "processor/rules/appointment/eligibility.h"

#include "common/protocol/status_group.h"
#include "common/base/text.h"
#include "processor/rules/contact/contact.h"

Reason obstacle_in_appointment(const Record *record)
{
    static const Reason BY_STANDING[] = {
        [STANDING_UPCOMING] = REASON_NONE,
        [STANDING_REQUESTED] = REASON_NOT_CONFIRMED,
        [STANDING_WAITLISTED] = REASON_NOT_CONFIRMED,
        [STANDING_ARRIVED] = REASON_CHECKED_IN,
        [STANDING_COMPLETED] = REASON_COMPLETED,
        [STANDING_MISSED] = REASON_MISSED,
        [STANDING_CANCELLED] = REASON_CANCELLED,
        [STANDING_UNFAMILIAR] = REASON_UNFAMILIAR_STATUS,
    };
    if (record_last_event(record) == EVENT_VOIDED)
        return REASON_VOIDED;
    if (record_last_event(record) == EVENT_CANCELLED)
        return REASON_CANCELLED;
    Reason reason = BY_STANDING[standing_of(record->facts.status)];
    bool may_be_waived = reason == REASON_NOT_CONFIRMED || reason == REASON_UNFAMILIAR_STATUS;
    if (may_be_waived && text_list_has(record->tenant->remind_statuses, record->facts.status))
        reason = REASON_NONE;
    if (reason == REASON_NONE && record->facts.start.at == NEVER)
        return REASON_UNDATED;
    if (reason == REASON_NONE && record->cancel_start == record_start(record))
        return REASON_CANCEL_REQUESTED;
    return reason;
}

static Reason obstacle_in_contact(const Record *record)
{
    const Tenant *tenant = record->tenant;
    Contact contact = record->contact;
    if ((tenant->has_sms && contact.phone.text[0] != '\0') ||
        (tenant->has_email && contact.email != NULL))
        return REASON_NONE;
    if (!tenant->has_sms)
        return REASON_NO_EMAIL;
    return contact.phone_mistyped ? REASON_INVALID_PHONE : REASON_NO_PHONE;
}

Reason obstacle_in_patient(const Record *record)
{
    const Facts *facts = &record->facts;
    if (facts->patient_state == PATIENT_DECEASED)
        return REASON_DECEASED;
    if (facts->patient_state == PATIENT_VOIDED)
        return REASON_PATIENT_VOIDED;
    if (facts->consent == CONSENT_REFUSED ||
        (record->tenant->require_consent && facts->consent != CONSENT_GIVEN))
        return REASON_NO_CONSENT;
    if (record->forgotten || record->keeping != KEEPING_ALL)
        return REASON_ERASED;
    return record->opted_out ? REASON_OPTED_OUT : obstacle_in_contact(record);
}
