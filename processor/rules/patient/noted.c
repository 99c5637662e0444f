#include "processor/rules/patient/noted.h"

#include "common/base/text.h"
#include "processor/rules/programme/privacy.h"

void noted_describe_visit(Note *note, const Appointment *visit)
{
    note->appointment_id = visit->id;
    note->precedence = visit->precedence;
    note->addressee = addressee_of(&visit->facts, &visit->contact, visit->rules);
    note->start = appointment_start(visit);
    text_replace(&note->phone, text_or_null(visit->contact.phone.text));
    text_replace(&note->programme, privacy_filing(visit->placement));
}

Instant noted_needed_until(const Note *note, const GPtrArray *visits)
{
    if (note_stands(note))
        return NEVER;
    Instant until = MAX(note->at, note->day);
    for (guint i = 0; i < visits->len; i++)
        if (noted_is_on(note, visits->pdata[i]) || noted_covers(note, visits->pdata[i]))
            until = MAX(until, appointment_last_needed(visits->pdata[i]));
    return until;
}

bool noted_is_on(const Note *note, const Appointment *visit)
{
    return text_equal(note->appointment_id.text, visit->id.text);
}

bool noted_shows_words(const Note *note, const Appointment *visit)
{
    return noted_is_on(note, visit) &&
           (text_equal(note->programme, privacy_filing(visit->placement)) ||
            !privacy_hides_filing(visit->tenant, note->programme));
}

bool noted_stays_with(const Note *note, const Appointment *visit)
{
    if (!noted_is_on(note, visit) || visit->retention_stage != RETAIN_ALL)
        return false;
    Addressee now = addressee_of(&visit->facts, &visit->contact, visit->rules);
    if (now.patient != 0 && note->addressee.patient != 0)
        return addressee_is_same_patient(&note->addressee, &now);
    /* With no uuid to go by, it stays through a correction of the name or the number, not both. */
    return now.name == note->addressee.name ||
           (now.address == note->addressee.address && visit->facts.patient_identifier == NULL);
}

const Note *noted_last_on(const Appointment *visit)
{
    for (guint i = visit->notes->len; i > 0; i--)
        if (noted_is_on(visit->notes->pdata[i - 1], visit))
            return visit->notes->pdata[i - 1];
    return NULL;
}

static bool shares_privacy(const Note *note, const Appointment *visit)
{
    return noted_is_on(note, visit) ||
           text_equal(note->programme, privacy_filing(visit->placement)) ||
           !(privacy_hides_filing(visit->tenant, note->programme) ||
             privacy_applies(visit->tenant, visit->placement));
}

bool noted_covers(const Note *call, const Appointment *visit)
{
    Instant start = appointment_start(visit);
    if (!call->kind->is_call || note_is_lifted(call))
        return false;
    return (noted_is_on(call, visit) && call->start == start) ||
           (start != NEVER && start <= call->at && shares_privacy(call, visit));
}

const Note *noted_last_call(const Appointment *visit)
{
    for (guint i = visit->notes->len; i > 0; i--)
        if (noted_covers(visit->notes->pdata[i - 1], visit))
            return visit->notes->pdata[i - 1];
    return NULL;
}

const Note *noted_already_came(const Appointment *visit)
{
    const NoteKind *already_came = note_kind_named("already_came");
    const Note *found = NULL;
    for (guint i = 0; i < visit->notes->len; i++) {
        const Note *call = visit->notes->pdata[i];
        if (!noted_covers(call, visit))
            continue;
        /* A call about a visit that has fallen due since says nothing against it. */
        if (call->kind == already_came)
            found = call;
        else if (found != NULL && (noted_is_on(call, visit) || call->start <= found->at))
            found = NULL;
    }
    return found;
}

/* The country may have changed its numbers since the call. */
static bool has_number(const Appointment *visit, const char *rung)
{
    const char *phone = text_or_null(visit->contact.phone.text);
    return text_equal(phone, rung) ||
           (rung != NULL && text_equal(phone, phone_read_international(rung).text));
}

bool noted_bars(const Note *note, const Appointment *visit)
{
    if (!note_stands(note))
        return false;
    if (note->kind->bars == BARS_THE_NUMBER)
        return has_number(visit, note->phone);
    /* A private programme's own staff decide whether its patient has left their care. */
    return note->kind->bars == BARS_EVERY_VISIT ||
           (visit->booked_at <= note->at && shares_privacy(note, visit));
}

const Note *noted_bar(const Appointment *visit)
{
    const Note *first = NULL;
    for (guint i = 0; i < visit->notes->len; i++) {
        const Note *note = visit->notes->pdata[i];
        if (noted_bars(note, visit) && (first == NULL || note->kind <= first->kind))
            first = note;
    }
    return first;
}

bool noted_has_bar(const Appointment *visit, const NoteKind *kind)
{
    for (guint i = 0; i < visit->notes->len; i++) {
        const Note *note = visit->notes->pdata[i];
        if (note->kind == kind && noted_bars(note, visit))
            return true;
    }
    return false;
}

bool noted_number_is_wrong(const Appointment *visit)
{
    return noted_has_bar(visit, note_kind_named("wrong_number"));
}

bool noted_went_astray(const Note *call, const Appointment *visit)
{
    for (guint i = 0; call->phone != NULL && i < visit->notes->len; i++) {
        const Note *later = visit->notes->pdata[i];
        if (later->kind->bars == BARS_THE_NUMBER && note_stands(later) && later->at > call->at &&
            text_equal(later->phone, call->phone))
            return true;
    }
    return false;
}

const Note *noted_barring_call(const Appointment *visit)
{
    const Note *bar = noted_bar(visit);
    return bar != NULL && bar->kind->is_call ? bar : NULL;
}
