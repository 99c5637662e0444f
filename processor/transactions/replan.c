#include "processor/transactions/replan.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/rules/plan/plan.h"
#include "processor/store/appointments.h"
#include "processor/store/search.h"
#include "processor/store/sites.h"

#define BATCH 200

static bool replan_ids(Store *store, const GPtrArray *ids, GError **error)
{
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    for (guint i = 0; i < all->len; i++) {
        Appointment *appointment = all->pdata[i];
        /* Its start and its phone are read through the tenant's zone and region. */
        appointment->changed = true;
        plan_messages(appointment, (Occasion){.now = instant_now(), .after_change = true});
    }
    return appointments_save(appointments, error);
}

bool replan_phone(Store *store, const char *phone, GError **error)
{
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &(Search){.phone = phone}, error);
    return ids != NULL && replan_ids(store, ids, error);
}

bool replan_batch(Store *store, void *context, GError **error)
{
    Replanning *replanning = context;
    g_autoptr(SqlRows) tenant =
        sql_query(store->sql,
                  "SELECT id, replan_after FROM tenant WHERE replan_after IS NOT NULL"
                  " AND id = COALESCE(?, id) LIMIT 1 FOR UPDATE",
                  VALUES(as_text(replanning->tenant_id)), error);
    replanning->count = 0;
    replanning->more = tenant != NULL && sql_next(tenant);
    if (!replanning->more)
        return tenant != NULL;
    const char *tenant_id = sql_take_text(tenant);
    const char *after = sql_take_text(tenant);
    g_autoptr(GPtrArray) ids = sql_query_texts(
        store->sql,
        "SELECT id FROM appointment FORCE INDEX (by_tenant) WHERE tenant_id = ? AND keeping = ?"
        " AND id > ? ORDER BY id LIMIT ?",
        VALUES(as_text(tenant_id), as_int(RETAIN_ALL), as_text(after), as_int(BATCH)), error);
    if (ids == NULL || !replan_ids(store, ids, error))
        return false;
    replanning->count = ids->len;
    const char *place = ids->len == BATCH ? ids->pdata[BATCH - 1] : NULL;
    return sql_run(store->sql, "UPDATE tenant SET replan_after = ? WHERE id = ?",
                   VALUES(as_text(place), as_text(tenant_id)), error);
}

typedef struct {
    const GPtrArray *ids;
    Instant moment;
    int64_t marked;
} Doubting;

static bool note_restore(Store *store, void *context, GError **error)
{
    const Doubting *doubting = context;
    return sql_run(store->sql, "UPDATE clinicwire SET restored_at = ?",
                   VALUES(as_time(doubting->moment)), error) &&
           sites_want_resync(store, NULL, error);
}

static int64_t count_waiting(const Appointment *appointment)
{
    int64_t count = 0;
    for (guint i = 0; i < appointment->messages->len; i++)
        count += message_is_waiting(appointment->messages->pdata[i]);
    return count;
}

static bool doubt_batch(Store *store, void *context, GError **error)
{
    Doubting *doubting = context;
    g_autoptr(Appointments) appointments = appointments_lock(store, doubting->ids, error);
    if (appointments == NULL)
        return false;
    const GPtrArray *all = appointments_all(appointments);
    doubting->marked = 0;
    for (guint i = 0; i < all->len; i++) {
        int64_t waiting = count_waiting(all->pdata[i]);
        plan_after_restore(all->pdata[i], doubting->moment, false);
        doubting->marked += waiting - count_waiting(all->pdata[i]);
    }
    return appointments_save(appointments, error);
}

int64_t replan_after_restore(Store *store, Instant moment, GError **error)
{
    Doubting doubting = {.moment = moment};
    if (!store_reconfigure(store, note_restore, &doubting, error))
        return -1;
    g_autoptr(GPtrArray) ids =
        sql_query_texts(store->sql,
                        "SELECT DISTINCT appointment_id FROM message WHERE state IN ('scheduled',"
                        " 'queued') AND LEAST(ready_at, due_at) <= ?",
                        VALUES(as_time(moment)), error);
    if (ids == NULL)
        return -1;
    int64_t marked = 0;
    for (guint start = 0; start < ids->len; start += BATCH) {
        g_autoptr(GPtrArray) slice = text_slice(ids, start, BATCH);
        doubting.ids = slice;
        progress_show("Appointments", start, ids->len);
        if (!store_transact(store, doubt_batch, &doubting, error))
            return -1;
        marked += doubting.marked;
    }
    progress_end();
    return marked;
}

typedef struct {
    const SendJob *jobs;
    guint count;
    int64_t resent;
} Resending;

static bool resend_batch(Store *store, void *context, GError **error)
{
    Resending *resending = context;
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < resending->count; i++)
        g_ptr_array_add(ids, (char *)resending->jobs[i].appointment_id.text);
    g_autoptr(Appointments) appointments = appointments_lock(store, ids, error);
    if (appointments == NULL)
        return false;
    resending->resent = 0;
    for (guint i = 0; i < resending->count; i++) {
        const SendJob *job = &resending->jobs[i];
        Appointment *appointment = appointments_find(appointments, &job->appointment_id);
        Message *message =
            appointment != NULL ? appointment_find_message(appointment, &job->message_id) : NULL;
        if (message != NULL && (message->state == STATE_FAILED || message->state == STATE_UNKNOWN))
            resending->resent += plan_resend(appointment, message, instant_now());
    }
    return appointments_save(appointments, error);
}

int64_t replan_resend(Store *store, const GArray *jobs, GError **error)
{
    int64_t resent = 0;
    for (guint start = 0; start < jobs->len; start += BATCH) {
        Resending resending = {&g_array_index(jobs, SendJob, start), MIN(jobs->len - start, BATCH),
                               0};
        progress_show("Messages", start, jobs->len);
        if (!store_transact(store, resend_batch, &resending, error))
            return -1;
        resent += resending.resent;
    }
    progress_end();
    return resent;
}
