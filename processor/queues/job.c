#include "processor/queues/job.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

GBytes *send_job_format(const SendJob *job)
{
    return text_to_bytes(json_format_fields(
        FIELDS({"version", as_int(JOB_VERSION)}, {"messageId", as_text(job->message_id.text)},
               {"appointmentId", as_text(job->appointment_id.text)},
               {"tenantId", as_text(job->tenant_id)})));
}

bool send_job_parse(GBytes *body, SendJob *job, GError **error)
{
    g_autoptr(Json) object = wire_open(body, "version", JOB_VERSION, error);
    if (object == NULL)
        return false;
    const char *message_id = json_string(json_member(object, "messageId"));
    const char *appointment_id = json_string(json_member(object, "appointmentId"));
    const char *tenant_id = json_string(json_member(object, "tenantId"));
    if (message_id == NULL || appointment_id == NULL || tenant_id == NULL ||
        !g_str_is_ascii(appointment_id) || !tenant_id_check(tenant_id, NULL))
        return fail(error, ERROR_INVALID, "it lacks messageId, appointmentId or tenantId");
    job->message_id = id_from_text(message_id);
    job->appointment_id = id_from_text(appointment_id);
    g_strlcpy(job->tenant_id, tenant_id, sizeof job->tenant_id);
    return true;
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
