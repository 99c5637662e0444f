#include "processor/transactions/follow_cancellations.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/replies/reply.h"
#include "processor/store/appointments.h"
#include "processor/store/catalogue.h"
#include "processor/store/due.h"
#include "processor/store/sites.h"

#define BATCH 100
#define LONGEST_REISSUE_WAIT (5 * MINUTE)

typedef struct {
    SendJob job;
    Instant start;
    ReplyOutcome outcome;
    Instant issued_at;
    int64_t issues;
} Request;

static bool read_request(Store *store, Request *request, bool *is_followed, GError **error)
{
    g_autoptr(SqlRows) row = sql_query(store->sql,
                                       "SELECT start_at, outcome, issued_at, issues FROM reply"
                                       " WHERE id = ? AND follow_at IS NOT NULL FOR UPDATE",
                                       VALUES(as_text(request->job.message_id.text)), error);
    *is_followed = row != NULL && sql_next(row);
    if (!*is_followed)
        return row != NULL;
    request->start = sql_take_int(row);
    request->outcome = reply_outcome_from_name(sql_take_text(row));
    request->issued_at = sql_take_int(row);
    request->issues = sql_take_int(row);
    return true;
}

static bool set_outcome(Store *store, const Request *request, ReplyOutcome outcome,
                        const char *detail, GError **error)
{
    if (outcome == request->outcome)
        return true;
    Value id = as_text(request->job.message_id.text);
    Value name = as_text(reply_outcome_name(outcome));
    STORE_LOG(store, "info", "reply", {"id", id}, {"tenant", as_text(request->job.tenant_id)},
              {"outcome", name});
    return sql_run(store->sql,
                   "UPDATE reply SET outcome = ?, needs_staff = ?, detail = ? WHERE id = ?",
                   VALUES(name, as_bool(reply_needs_staff(outcome)), as_text(detail), id), error);
}

/* While a site is silent its queue holds the request, and another copy would add nothing. */
static bool is_due(const Store *store, const Request *request, const Site *site)
{
    Duration wait = backoff_wait(store->config->requeue_after, LONGEST_REISSUE_WAIT,
                                 (int)MIN(request->issues, 32), 1);
    return request->issues == 0 || site->heard_at > request->issued_at + wait;
}

static bool follow(Store *store, Request *request, Appointment *appointment, const Site *site,
                   GArray *jobs, GError **error)
{
    Instant now = instant_now();
    ReplyOutcome outcome = reply_follow_cancellation(appointment, request->start, request->outcome,
                                                     site->last.write_back, now);
    /* A site may say that it has moved before the event that moves it arrives. */
    bool has_moved = appointment_start(appointment) != request->start;
    if (has_moved && outcome == REPLY_MOVED && appointment->cancel_start == request->start)
        plan_withdraw_cancellation(appointment, now);

    Instant follow_at = request->start;
    if (outcome == REPLY_CANCELLING)
        follow_at = now + store->config->requeue_after;
    if (outcome == REPLY_CANCELLED || has_moved || request->start <= now)
        follow_at = NEVER;
    if (outcome == REPLY_CANCELLING && is_due(store, request, site)) {
        g_array_append_val(jobs, request->job);
        request->issued_at = now;
        request->issues++;
    }
    return set_outcome(store, request, outcome, NULL, error) &&
           sql_run(store->sql,
                   "UPDATE reply SET follow_at = ?, issued_at = ?, issues = ? WHERE id = ?",
                   VALUES(as_time(follow_at), as_time(request->issued_at), as_int(request->issues),
                          as_text(request->job.message_id.text)),
                   error);
}

static bool follow_one(Store *store, const SendJob *job, GArray *jobs, GError **error)
{
    Request request = {.job = *job};
    bool is_followed = false;
    Site site;
    g_autoptr(Appointments) appointments =
        appointments_lock_one(store, &job->appointment_id, error);
    if (appointments == NULL || !read_request(store, &request, &is_followed, error) ||
        !sites_read_one(store, job->tenant_id, &site, error))
        return false;
    Appointment *appointment = appointments_find(appointments, &job->appointment_id);
    return appointment == NULL || !is_followed ||
           (follow(store, &request, appointment, &site, jobs, error) &&
            appointments_save(appointments, error));
}

bool cancellations_follow(Store *store, void *context, GError **error)
{
    GArray *jobs = context;
    g_array_set_size(jobs, 0);
    g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(SendJob));
    if (!due_read_jobs(store,
                       "SELECT id, appointment_id, tenant_id FROM reply WHERE follow_at <= ?"
                       " ORDER BY follow_at LIMIT ?",
                       VALUES(as_time(instant_now()), as_int(BATCH)), due, error))
        return false;
    for (guint i = 0; i < due->len; i++)
        if (!follow_one(store, &g_array_index(due, SendJob, i), jobs, error))
            return false;
    return true;
}

/* In the middle of a rotation, only the site's heartbeat tells which key it has. */
static GBytes *seal_for_site(const Tenant *tenant, const Site *site, GBytes *plain)
{
    const GArray *keys = tenant->credentials.keys;
    g_autofree char *sealed_as = routing_key_format(tenant->id, CANCEL_SEALED_AS);
    for (guint i = 0; i < keys->len; i++) {
        const Key *key = &g_array_index(keys, Key, i);
        if (text_equal(envelope_key_id(key).text, site->last.key_id.text))
            return envelope_seal(key, sealed_as, plain);
    }
    return g_bytes_ref(plain);
}

bool cancellations_read_order(Store *store, void *context, GError **error)
{
    CancelOrder *order = context;
    g_clear_pointer(&order->command, g_bytes_unref);
    const Tenant *tenant = catalogue_tenant(store, order->job.tenant_id, NULL);
    Site site;
    g_autoptr(SqlRows) row = sql_query(
        store->sql,
        "SELECT a.uuid, r.start_at FROM reply r JOIN appointment a ON a.id = r.appointment_id"
        " WHERE r.id = ? AND r.tenant_id = ? AND r.outcome = 'cancelling' AND r.follow_at IS NOT "
        "NULL",
        VALUES(as_text(order->job.message_id.text), as_text(order->job.tenant_id)), error);
    if (row == NULL || !sites_read_one(store, order->job.tenant_id, &site, error))
        return false;
    if (tenant == NULL || !sql_next(row))
        return true;

    CancelRequest request = {.request_id = order->job.message_id};
    g_strlcpy(request.uuid, sql_take_text(row), sizeof request.uuid);
    request.start = sql_take_int(row);
    g_autoptr(GBytes) plain = cancel_request_format(&request);
    order->command = seal_for_site(tenant, &site, plain);
    return true;
}

bool cancellations_hear_declining(Store *store, const char *tenant_id, const Declining *declining,
                                  GError **error)
{
    static const ReplyOutcome OUTCOMES[] = {
        [DECLINED_REFUSED] = REPLY_REFUSED,
        [DECLINED_NO_WRITE_BACK] = REPLY_NO_WRITE_BACK,
        [DECLINED_MOVED] = REPLY_MOVED,
        [DECLINED_BEGUN] = REPLY_BEGUN,
    };
    int64_t awaited = 0;
    if (!sql_query_int(store->sql,
                       "SELECT 1 FROM reply WHERE id = ? AND tenant_id = ? AND outcome = "
                       "'cancelling' FOR UPDATE",
                       VALUES(as_text(declining->request_id.text), as_text(tenant_id)), &awaited,
                       error))
        return false;
    Request request = {.job.message_id = declining->request_id, .outcome = REPLY_CANCELLING};
    g_strlcpy(request.job.tenant_id, tenant_id, sizeof request.job.tenant_id);
    return awaited == 0 ||
           set_outcome(store, &request, OUTCOMES[declining->why], declining->detail, error);
}

bool cancellations_wake(Store *store, const GPtrArray *appointments, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (guint i = 0; i < appointments->len; i++) {
        Appointment *appointment = appointments->pdata[i];
        if (appointment->cancel_start != NEVER)
            g_ptr_array_add(ids, appointment->id.text);
    }
    return ids->len == 0 || sql_run(store->sql,
                                    "UPDATE reply FORCE INDEX (by_appointment) SET follow_at = ?"
                                    " WHERE appointment_id IN (?) AND follow_at IS NOT NULL",
                                    VALUES(as_time(instant_now()), as_texts(ids)), error);
}
