#include "processor/rules/patient/note_kind.h"

#include "common/base/text.h"

#define CALL .is_call = true

/* clang-format off */
const NoteKind NOTE_KINDS[] = {
    {"will_come", "will come", CALL, .tells = true, .may_bring_back = true, .hides = HIDES_UNTIL_PROMISE},
    {"told", "was told", CALL, .tells = true, .may_bring_back = true, .hides = HIDES_TODAY},
    {"no_answer", "no answer", CALL, .hides = HIDES_TODAY},
    {"call_later", "call later", CALL, .may_bring_back = true, .hides = HIDES_UNTIL_DAY},
    {"already_came", "already came", CALL, .hides = HIDES_FOR_GOOD},
    {"declined", "declined", CALL, .may_bring_back = true, .hides = HIDES_FOR_GOOD},
    {"died", "died", CALL, .hides = HIDES_FOR_GOOD, .bars_texts = REASON_DECEASED},
    {"transferred", "transferred", CALL, .hides = HIDES_FOR_GOOD, .bars_texts = REASON_EXITED, .bars = BARS_BOOKED_SO_FAR},
    {"wrong_number", "wrong number", CALL, .bars_texts = REASON_WRONG_NUMBER, .bars = BARS_THE_NUMBER},
    {"call_only", "call, don't text", .bars_texts = REASON_CALL_ONLY},
    {"correction", "correction", .is_call = false},
    {0},
};
/* clang-format on */

const NoteKind *note_kind_named(const char *name)
{
    for (const NoteKind *kind = NOTE_KINDS; kind->name != NULL; kind++)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

const NoteKind *note_kind_parse_outcome(const char *text, GError **error)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_ascii_strdown(text, -1)), " -", '_');
    const NoteKind *kind = note_kind_named(name);
    if (kind != NULL && kind->is_call)
        return kind;
    g_autofree char *known = note_kind_outcomes(false);
    error_set(error, ERROR_INVALID, "outcome: must be one of %s", known);
    return NULL;
}

char *note_kind_outcomes(bool only_barring)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const NoteKind *kind = NOTE_KINDS; kind->name != NULL; kind++)
        if (kind->is_call && (!only_barring || kind->bars_texts != REASON_NONE))
            g_ptr_array_add(names, (char *)kind->name);
    return text_join(names, ", ");
}
