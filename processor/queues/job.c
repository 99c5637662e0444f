#include "processor/queues/job.h"

#include "common/base/json.h"
#include "common/base/text.h"

GBytes *job_format(const Job *job)
{
    return text_to_bytes(json_format_fields(
        FIELDS({"version", as_int(JOB_VERSION)}, {"messageId", as_text(job->message_id.text)},
               {"appointmentId", as_text(job->appointment_id.text)},
               {"tenantId", as_text(job->tenant_id)})));
}

Json *job_open(GBytes *body, int known_version, GError **error)
{
    g_autoptr(Json) object = json_parse_object(body, error);
    int64_t version = 0;
    if (object == NULL || !json_read_count(object, "version", G_MAXINT, &version, error))
        return NULL;
    if (version == known_version)
        return g_steal_pointer(&object);
    error_set(error, ERROR_INVALID, "version: this release reads %d only; upgrade it",
              known_version);
    return NULL;
}

bool job_parse(GBytes *body, Job *job, GError **error)
{
    g_autoptr(Json) object = job_open(body, JOB_VERSION, error);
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

bool jobs_publish(Broker *broker, const char *queue, const GArray *jobs, GError **error)
{
    for (guint i = 0; i < jobs->len; i++) {
        g_autoptr(GBytes) body = job_format(&g_array_index(jobs, Job, i));
        if (!broker_publish(broker, "", queue, body, 0, error))
            return false;
    }
    return broker_flush(broker, error);
}
