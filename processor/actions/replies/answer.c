/* A member of staff answers a patient's reply by text. */
#include "processor/actions/action.h"

#include "processor/rules/plan/plan.h"
#include "processor/rules/programme/privacy.h"
#include "processor/store/access/audit.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/replies/replies.h"
#include "processor/store/tenant/catalogue.h"

#define MOST_VISITS 50

static bool has_number(const Appointment *visit, const Reply *reply)
{
    return visit != NULL && text_equal(visit->contact.phone.text, reply->phone);
}

/* The one that it is about. Failing that a private one, since the reply is hidden as that is. */
static Appointment *choose_visit(const Appointments *visits, const GPtrArray *ids,
                                 const Reply *reply)
{
    Appointment *chosen = appointments_find(visits, &reply->appointment_id);
    if (has_number(chosen, reply))
        return chosen;
    chosen = NULL;
    for (guint i = 0; i < ids->len; i++) {
        Id id = id_from_text(ids->pdata[i]);
        Appointment *visit = appointments_find(visits, &id);
        if (!has_number(visit, reply))
            continue;
        if (privacy_applies(visit->tenant, visit->placement))
            return visit;
        chosen = chosen != NULL ? chosen : visit;
    }
    return chosen;
}

/* An answer is kept with a visit, so a hidden reply's must not be kept with one that shows. */
static bool check_stays_private(Store *store, const Reply *reply, const Appointment *visit,
                                GError **error)
{
    if (privacy_applies(visit->tenant, visit->placement))
        return true;
    g_autoptr(Hidden) hidden = hidden_new(store, visit->tenant, NULL);
    const ReplyFilter filter = {.id = reply->id.text, .all = true, .hidden = hidden};
    g_autoptr(GPtrArray) shown = replies_read(store, filter, error);
    return shown != NULL &&
           (shown->len > 0 ||
            fail(error, ERROR_INVALID,
                 "that reply is private, and no private visit has its number now; ring it"));
}

static bool send_answer(Store *store, const Reply *reply, const Hidden *hidden, const char *text,
                        GError **error)
{
    const Search search = {.tenant_id = reply->tenant_id,
                           .phone = reply->phone,
                           .hidden = hidden,
                           .latest_first = true,
                           .limit = MOST_VISITS};
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &search, error);
    g_autoptr(Appointments) visits = ids != NULL ? appointments_lock(store, ids, error) : NULL;
    if (visits == NULL)
        return false;
    Appointment *visit = choose_visit(visits, ids, reply);
    if (visit == NULL)
        return fail(error, ERROR_INVALID,
                    "no patient of this clinic has that number, so no text can go to it; ring it");
    if (!check_stays_private(store, reply, visit, error))
        return false;
    g_autofree char *by = audit_actor(store);
    const StaffAnswer answer = {.text = (char *)text, .by = by};
    const StoredProvider *way_in = catalogue_provider(store, reply->provider, NULL);
    bool is_open =
        way_in != NULL && channel_takes_answer(way_in->channel, reply->received_at, instant_now());
    return plan_answer(visit, &reply->id, is_open ? reply->provider : NULL, &answer, instant_now(),
                       error) &&
           appointments_save(visits, error);
}

static bool answer_reply(Act *act, GError **error)
{
    const char *text = act_text(act, "text");
    const ReplyFilter filter = {.tenant_id = act->tenant_id, .hidden = act->hidden};
    if (!free_text_check(text, error))
        return args_blame(act->args, "text", error);
    g_autoptr(GPtrArray) found = replies_find(act->store, act->subject, filter, error);
    if (found == NULL)
        return false;
    const Reply *reply = found->pdata[0];
    if (reply->tenant_id == NULL || reply->phone == NULL)
        return fail(error, ERROR_INVALID,
                    "that reply is erased, or is no one clinic's, so no text can answer it");
    act_audit(act, reply->tenant_id, reply->id.text);
    return send_answer(act->store, reply, act->hidden, text, error);
}

const Action ANSWER_ACTIONS[] = {
    {"replies answer", ROLE_DESK, SCOPE_ANY, .route = "replies/answer",
     .summary = "Text the patient who wrote this reply. The same text goes once.",
     PARAMETERS({"id", "ID", SUBJECT | NEEDED, "The reply"},
                {"text", "TEXT", NEEDED, "What to send"}),
     .run = answer_reply},
    {0},
};
