/* Something that staff have learnt of a patient, such as what came of a call. */
#pragma once

#include "processor/rules/appointment/addressee.h"
#include "processor/rules/patient/note_kind.h"

#define NOTES_KEPT 100 /* for each patient */
#define NOTE_TEXT_LIMIT 500

/* It is shared by reference among the patient's visits, within one thread. */
typedef struct {
    Id id;
    int64_t person_key;
    int64_t identifier_key; /* only a new note has this */
    const NoteKind *kind;
    Instant at;
    Instant needed_until; /* when its retention period begins; NEVER while it bars texts */
    Instant day;          /* on which to come, or to ring again; or NEVER */
    char *by;
    char *text;
    const NoteKind *corrects; /* the kind of the notes that it has lifted; or NULL */
    Id lifted_by;             /* the note that has corrected it; or empty */

    /* These are of the visit on which it was recorded, as that was then. */
    Id appointment_id;
    int64_t precedence;
    Addressee addressee;
    Instant start;
    Tells said;       /* of that start, by a call that tells; nothing if it is from 0.2.0 */
    bool said_remote; /* that the visit is by phone or video */
    char *phone;
    char *programme;
} Note;

Note *note_new(const NoteKind *kind, Instant at);
Note *note_ref(Note *note);
void note_unref(Note *note);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Note, note_unref)

/* `today` is the clinic's. */
MUST_USE bool note_check(const Note *note, Instant today, GError **error);
bool note_is_lifted(const Note *note);
/* Whether it is of a kind that bars texts, and has not been corrected. */
bool note_stands(const Note *note);
/* Whether it is the same again, as after a double click. `earlier` may be NULL. */
bool note_repeats(const Note *note, const Note *earlier);
void note_lift(Note *note, const Note *correction);
/* After its correction has been undone. */
void note_reinstate(Note *note);
