#include "processor/rules/patient/note.h"

#include "common/base/text.h"

#define FURTHEST_DAY (90 * DAY)
#define REPEAT_WINDOW MINUTE

Note *note_new(const NoteKind *kind, Instant at)
{
    Note *note = g_rc_box_new0(Note);
    note->kind = kind;
    note->at = at;
    return note;
}

Note *note_ref(Note *note)
{
    return g_rc_box_acquire(note);
}

static void clear(void *data)
{
    Note *note = data;
    g_free(note->by);
    g_free(note->text);
    g_free(note->phone);
    g_free(note->programme);
}

void note_unref(Note *note)
{
    if (note != NULL)
        g_rc_box_release_full(note, clear);
}

bool note_check(const Note *note, Instant today, GError **error)
{
    Hiding hides = note->kind->hides;
    if (note->text != NULL && g_utf8_strlen(note->text, -1) > NOTE_TEXT_LIMIT)
        return fail(error, ERROR_INVALID, "note: longer than %d characters", NOTE_TEXT_LIMIT);
    if (note->day == NEVER)
        return hides != HIDES_UNTIL_PROMISE ||
               fail(error, ERROR_INVALID, "on: give the day on which the patient will come");
    if (hides != HIDES_UNTIL_PROMISE && hides != HIDES_UNTIL_DAY)
        return fail(error, ERROR_INVALID, "on: %s takes no day; leave it out", note->kind->name);
    return (note->day >= today && note->day <= today + FURTHEST_DAY) ||
           fail(error, ERROR_INVALID, "on: must be today, or within %d days",
                (int)(FURTHEST_DAY / DAY));
}

bool note_is_lifted(const Note *note)
{
    return note->lifted_by.text[0] != '\0';
}

bool note_stands(const Note *note)
{
    return note->kind->bars_texts != REASON_NONE && !note_is_lifted(note);
}

bool note_repeats(const Note *note, const Note *earlier)
{
    return earlier != NULL && note->at - earlier->at < REPEAT_WINDOW &&
           earlier->kind == note->kind && !note_is_lifted(earlier) && note->corrects == NULL &&
           earlier->day == note->day && earlier->start == note->start &&
           earlier->said == note->said && text_equal(earlier->phone, note->phone) &&
           text_equal(earlier->by, note->by) && text_equal(earlier->text, note->text);
}

void note_lift(Note *note, const Note *correction)
{
    note->lifted_by = correction->id;
    note->needed_until = MAX(correction->at, correction->needed_until);
}

void note_reinstate(Note *note)
{
    note->lifted_by = (Id){0};
    note->needed_until = NEVER;
}
