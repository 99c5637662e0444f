#include "processor/transactions/replies/follow_cancellations.h"

#include "processor/store/appointment/appointments.h"
#include "processor/store/hold/holds.h"
#include "processor/store/replies/cancellations.h"
#include "processor/store/site/sites.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/site/site_orders.h"

#define BATCH 100

static bool follow_one(Store *store, const Doubts *doubts, const CancelJob *job, GArray *jobs,
                       GError **error)
{
    Cancellation cancellation;
    Site site;
    g_autoptr(Appointments) appointments =
        appointments_lock_one(store, &job->appointment_id, error);
    if (appointments == NULL || !cancellations_lock(store, job, &cancellation, error) ||
        !sites_read_one(store, job->tenant_id, &site, error))
        return false;
    Appointment *appointment = appointments_find(appointments, &job->appointment_id);
    if (appointment == NULL || cancellation.follow_at == NEVER)
        return true;

    if (doubts_stop_cancellations(doubts, job->tenant_id, &site)) {
        cancellation.follow_at = doubts->now + store->config->requeue_after;
        return cancellations_save(store, job, &cancellation, error);
    }
    ReplyOutcome before = cancellation.outcome;
    if (cancellation_follow(&cancellation, appointment, &site, store->config->requeue_after,
                            instant_now()))
        g_array_append_vals(jobs, job, 1);
    if (cancellation.outcome != before &&
        !cancellations_set_outcome(store, job, cancellation.outcome, NULL, error))
        return false;
    return cancellations_save(store, job, &cancellation, error) &&
           appointments_save(appointments, error);
}

bool follow_cancellations(Store *store, GArray *jobs, GError **error)
{
    g_array_set_size(jobs, 0);
    g_autoptr(GArray) due = cancellations_due(store, BATCH, error);
    if (due == NULL || due->len == 0)
        return due != NULL;
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error))
        return false;
    for (guint i = 0; i < due->len; i++)
        if (!follow_one(store, &doubts, &g_array_index(due, CancelJob, i), jobs, error))
            return false;
    return true;
}

bool follow_cancellations_command(Store *store, const CancelJob *job, GBytes **command,
                                  GError **error)
{
    g_clear_pointer(command, g_bytes_unref);
    const Tenant *tenant = catalogue_tenant(store, job->tenant_id, NULL);
    CancelRequest request;
    Site site;
    g_auto(Doubts) doubts = {0};
    if (!holds_read_doubts(store, &doubts, error) ||
        !cancellations_read_request(store, job, &request, error) ||
        !sites_read_one(store, job->tenant_id, &site, error))
        return false;
    if (tenant == NULL || request.uuid[0] == '\0' ||
        doubts_stop_cancellations(&doubts, job->tenant_id, &site))
        return true;
    g_autoptr(GBytes) plain = cancel_request_format(&request);
    *command = site_order_seal(tenant, &site, plain);
    return true;
}

bool follow_cancellations_declined(Store *store, const char *tenant_id, const Declining *declining,
                                   GError **error)
{
    CancelJob job = {.reply_id = declining->request_id};
    g_strlcpy(job.tenant_id, tenant_id, sizeof job.tenant_id);
    Cancellation cancellation;
    if (!cancellations_lock(store, &job, &cancellation, error))
        return false;
    return cancellation.outcome != REPLY_CANCELLING ||
           cancellations_set_outcome(store, &job, cancellation_outcome_of(declining->why),
                                     declining->detail, error);
}
