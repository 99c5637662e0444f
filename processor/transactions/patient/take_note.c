#include "processor/transactions/patient/take_note.h"

#include "common/base/text.h"
#include "processor/rules/patient/noted.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/patient_visits.h"
#include "processor/store/patient/notes.h"
#include "processor/transactions/plan/replan.h"

Note *take_note_begin(const Store *store, const Appointment *visit, const NoteKind *kind)
{
    Note *note = note_new(kind, instant_now());
    note->id = id_random();
    notes_file_under(store, note, visit);
    note->by = audit_actor(store);
    noted_describe_visit(note, visit);
    return note;
}

static bool replan_patient(Store *store, const Appointment *visit, GError **error)
{
    g_autoptr(GPtrArray) ids = patient_visits_of(store, visit, error);
    return ids != NULL && replan_ids(store, ids, error);
}

static bool make_room(Store *store, const GPtrArray *notes, GError **error)
{
    if (notes->len < NOTES_KEPT)
        return true;
    for (guint i = 0; i < notes->len; i++)
        if (!note_stands(notes->pdata[i]))
            return notes_delete(store, notes->pdata[i], error);
    return fail(error, ERROR_INVALID,
                "this patient has %d notes that stop texts, which is the limit; correct one first",
                NOTES_KEPT);
}

bool take_note(Store *store, const Appointments *visits, Appointment *visit, Note *note,
               GError **error)
{
    const char *tenant_id = visit->tenant->id;
    if (visit->retention_stage != RETAIN_ALL || visit->forgotten)
        return fail(error, ERROR_INVALID,
                    "that patient's details are erased, so nothing can be noted of them");
    note->needed_until = noted_needed_until(note, appointments_all(visits));
    for (guint i = 0; i < visit->notes->len; i++) {
        Note *earlier = visit->notes->pdata[i];
        if (earlier->kind != note->corrects || !noted_bars(earlier, visit))
            continue;
        note_lift(earlier, note);
        if (!notes_save(store, tenant_id, earlier, error))
            return false;
    }
    if (!make_room(store, visit->notes, error) || !notes_save(store, tenant_id, note, error))
        return false;
    g_ptr_array_add(visit->notes, note_ref(note));
    return replan_patient(store, visit, error);
}

bool take_note_back(Store *store, const Appointment *visit, const Note *note, GError **error)
{
    for (guint i = 0; i < visit->notes->len; i++) {
        Note *corrected = visit->notes->pdata[i];
        if (!text_equal(corrected->lifted_by.text, note->id.text))
            continue;
        note_reinstate(corrected);
        if (!notes_save(store, visit->tenant->id, corrected, error))
            return false;
    }
    return notes_delete(store, note, error) && replan_patient(store, visit, error);
}
