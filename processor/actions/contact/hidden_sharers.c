#include "processor/actions/contact/hidden_sharers.h"

#include "processor/rules/patient/noted.h"
#include "processor/store/appointment/search.h"
#include "processor/store/replies/replies.h"
#include "processor/transactions/patient/take_note.h"
#include "processor/views/patient/number_sharers.h"

static bool is_among(const Appointment *visit, const GPtrArray *patients)
{
    g_autofree char *identity = appointment_patient_identity(visit);
    for (guint i = 0; i < patients->len; i++) {
        g_autofree char *other = appointment_patient_identity(patients->pdata[i]);
        if (text_equal(identity, other))
            return true;
    }
    return false;
}

static bool stop_one(Act *act, const char *uuid, const char *phone, Instant at, GError **error)
{
    Store *store = act->store;
    Appointment *visit = NULL;
    g_autoptr(Appointments) visits =
        patient_visits_lock(store, (NamedVisit){act->tenant_id, uuid, NULL}, &visit, error);
    if (visits == NULL)
        return false;
    g_autoptr(Note) note = take_note_begin(store, visit, note_kind_named("wrong_number"));
    text_replace(&note->phone, phone);
    note->at = at;
    g_autoptr(GPtrArray) writers = writers_new();
    return take_note(store, visits, visit, note, error) &&
           replies_add_notice(store, REPLY_WRONG_BY_DESK, phone, writers_add(writers, store, visit),
                              error);
}

bool hidden_sharers_stop(Act *act, const char *phone, Instant at, GError **error)
{
    if (act->hidden == NULL)
        return true;
    g_autoptr(NumberSharers) shown =
        number_sharers_find(act->store, act->tenant_id, act->hidden, phone, error);
    g_autoptr(NumberSharers) all =
        shown != NULL ? number_sharers_find(act->store, act->tenant_id, NULL, phone, error) : NULL;
    for (guint i = 0; all != NULL && i < all->patients->len; i++) {
        const Appointment *visit = all->patients->pdata[i];
        if (!is_among(visit, shown->patients) && !stop_one(act, visit->uuid, phone, at, error))
            return false;
    }
    return all != NULL;
}

static const Note *note_following(const Note *call, const Appointment *visit)
{
    for (guint i = 0; i < visit->notes->len; i++) {
        const Note *note = visit->notes->pdata[i];
        if (note->kind == call->kind && note->at == call->at && text_equal(note->by, call->by) &&
            noted_is_on(note, visit) && !noted_is_on(call, visit))
            return note;
    }
    return NULL;
}

bool hidden_sharers_resume(Act *act, const Note *call, GError **error)
{
    const Search search = {.tenant_id = act->tenant_id,
                           .phone = call->phone,
                           .latest_first = true,
                           .limit = APPOINTMENT_BATCH};
    g_autoptr(GPtrArray) ids = search_appointment_ids(act->store, &search, error);
    g_autoptr(Appointments) visits = ids != NULL ? appointments_lock(act->store, ids, error) : NULL;
    for (guint i = 0; visits != NULL && i < appointments_all(visits)->len; i++) {
        const Appointment *visit = appointments_all(visits)->pdata[i];
        const Note *note = note_following(call, visit);
        if (note != NULL && !(take_note_back(act->store, visit, note, error) &&
                              replies_close_wrong_number(act->store, &visit->id, error)))
            return false;
    }
    return visits != NULL;
}
