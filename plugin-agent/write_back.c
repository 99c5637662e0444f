#include "plugin-agent/write_back.h"

#include "common/base/log.h"
#include "common/protocol/day_only.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/rest.h"
#include "plugin-agent/openmrs/snapshot.h"

static bool keep_appointment(SeenAppointment *seen, void *slot, GError **error G_GNUC_UNUSED)
{
    seen_appointment_free(*(SeenAppointment **)slot);
    *(SeenAppointment **)slot = seen;
    return true;
}

/* *seen stays NULL if there is no such row. */
static bool look_up(const AgentConfig *config, const char *uuid, SeenAppointment **seen,
                    GError **error)
{
    g_autoptr(GPtrArray) uuids = g_ptr_array_new();
    g_ptr_array_add(uuids, (char *)uuid);
    g_autoptr(Snapshot) snapshot = snapshot_open(config, error);
    if (snapshot != NULL && snapshot_look_up(snapshot, uuids, keep_appointment, seen, error))
        return true;
    error_reclass(error, ERROR_UNAVAILABLE);
    return false;
}

static bool is_cancelled(const SeenAppointment *seen)
{
    return seen != NULL && status_group_of(seen->facts.status) == STATUS_CANCELLED;
}

static bool decline(Declined *slot, Declined why, const char *words, GError **error)
{
    *slot = why;
    return fail(error, ERROR_INVALID, "%s", words);
}

static bool cancel(const AgentConfig *config, const CancelRequest *request, Declined *why,
                   GError **error)
{
    if (config->openmrs_url == NULL)
        return decline(why, DECLINED_NO_WRITE_BACK, "openmrs_url is not set", error);
    g_autoptr(SeenAppointment) row = NULL;
    if (g_str_is_ascii(request->uuid) && !look_up(config, request->uuid, &row, error))
        return false;
    if (is_cancelled(row))
        return true;
    if (row == NULL || row->voided || row->facts.start.at / SECOND != request->start / SECOND)
        return decline(why, DECLINED_MOVED, "it has moved, or is gone", error);
    StatusGroup group = status_group_of(row->facts.status);
    Zone *zone = agent_config_local_zone(config);
    Instant due_by =
        day_only_applies(&row->facts, zone) ? day_only_end(zone, request->start) : request->start;
    if (due_by <= instant_now() || group == STATUS_ARRIVED || status_group_is_closed(group))
        return decline(why, DECLINED_BEGUN, "it has begun", error);

    /* The row decides, whatever the answer: Bahmni can commit, and then fail with a 500. */
    g_autoptr(GError) failure = NULL;
    bool agreed = rest_cancel(config, row->module, row->uuid, &failure);
    if (!look_up(config, request->uuid, &row, error))
        return false;
    if (is_cancelled(row))
        return true;
    if (!agreed)
        return fail_with(error, &failure);
    return fail(error, ERROR_INVALID,
                "OpenMRS agreed, but its database did not change; check openmrs_url");
}

WriteBack write_back_cancel(const AgentConfig *config, const CancelRequest *request)
{
    WriteBack result = {.declining.request_id = request->request_id};
    Value id = as_text(request->request_id.text);
    g_autoptr(GError) error = NULL;
    if (cancel(config, request, &result.declining.why, &error)) {
        LOG_INFO("cancellation.done", {"request", id});
        return result;
    }
    bool later = error_is(error, ERROR_UNAVAILABLE);
    g_autofree char *words = g_str_to_ascii(error->message, "C");
    g_strlcpy(result.declining.detail, words, sizeof result.declining.detail);
    result.end = later ? WRITE_BACK_LATER : WRITE_BACK_DECLINED;
    LOG_WARNING(later ? "cancellation.delayed" : "cancellation.declined", {"request", id},
                {"problem", as_text(error->message)});
    return result;
}
