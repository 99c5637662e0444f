#include "processor/queues/job.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

/* Both kinds have this one released form, in which a reply's id is messageId too. */
static GBytes *format(const Id *id, const Id *appointment_id, const char *tenant_id)
{
    return text_to_bytes(json_format_fields(FIELDS(
        {"version", as_int(JOB_VERSION)}, {"messageId", as_text(id->text)},
        {"appointmentId", as_text(appointment_id->text)}, {"tenantId", as_text(tenant_id)})));
}

static bool parse(GBytes *body, Id *id, Id *appointment_id, char *tenant_id, GError **error)
{
    g_autoptr(Json) object = wire_open(body, "version", JOB_VERSION, error);
    if (object == NULL)
        return false;
    const char *subject = json_string(json_member(object, "messageId"));
    const char *appointment = json_string(json_member(object, "appointmentId"));
    const char *tenant = json_string(json_member(object, "tenantId"));
    if (subject == NULL || appointment == NULL || tenant == NULL || !g_str_is_ascii(appointment) ||
        !tenant_id_check(tenant, NULL))
        return fail(error, ERROR_INVALID, "it lacks messageId, appointmentId or tenantId");
    *id = id_from_text(subject);
    *appointment_id = id_from_text(appointment);
    g_strlcpy(tenant_id, tenant, TENANT_ID_LIMIT + 1);
    return true;
}

static GBytes *send_job_format(const SendJob *job)
{
    return format(&job->message_id, &job->appointment_id, job->tenant_id);
}

bool send_job_parse(GBytes *body, SendJob *job, GError **error)
{
    return parse(body, &job->message_id, &job->appointment_id, job->tenant_id, error);
}

bool cancel_job_parse(GBytes *body, CancelJob *job, GError **error)
{
    return parse(body, &job->reply_id, &job->appointment_id, job->tenant_id, error);
}

bool send_jobs_publish(Broker *broker, const char *queue, const GArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len; i++) {
        g_autoptr(GBytes) body = send_job_format(&g_array_index(jobs, SendJob, i));
        if (!broker_publish(broker, "", queue, body, 0, error))
            return false;
    }
    return broker_flush(broker, error);
}

bool cancel_jobs_publish(Broker *broker, const char *queue, const GArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len; i++) {
        const CancelJob *job = &g_array_index(jobs, CancelJob, i);
        g_autoptr(GBytes) body = format(&job->reply_id, &job->appointment_id, job->tenant_id);
        if (!broker_publish(broker, "", queue, body, 0, error))
            return false;
    }
    return broker_flush(broker, error);
}
