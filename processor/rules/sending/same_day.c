#include "processor/rules/sending/same_day.h"

#include "common/base/text.h"
#include "processor/rules/appointment/audience.h"
#include "processor/rules/appointment/visit_time.h"

#include <inttypes.h>

#define RECHECK SECOND

char *same_day_group(const Appointment *appointment, const Message *message)
{
    const Announcement *announcement = appointment_announcement(appointment, message);
    if (announcement != NULL) {
        g_autofree char *recipient = audience_recipient(appointment);
        return g_strdup_printf("%s %" PRId64 " %s", recipient, announcement->day,
                               announcement->text);
    }
    const char *patient = appointment->facts.patient_uuid;
    if (patient == NULL || kind_traits(message->kind)->is_answer)
        return NULL;
    GString *group = g_string_new(NULL);
    g_string_printf(group, "%s %s %" PRId64 " %" PRId64, patient, kind_name(message->kind),
                    message->start, message->offset);
    if (appointment->placement.programme != NULL)
        g_string_append_printf(group, " in %s", appointment->placement.programme->name);
    if (!visit_time_goes_by_day(appointment) && appointment->facts.location != NULL)
        g_string_append_printf(group, " at %s", appointment->facts.location);
    const char *link = appointment->facts.video_link;
    if (visit_time_is_remote(appointment))
        g_string_append_printf(group, " remotely %s", link != NULL ? link : "");
    return g_string_free(group, FALSE);
}

bool same_day_may_be_shared(const Appointment *appointment, const Message *message)
{
    /* Visits that were called off together are no longer each other's companions. */
    return visit_time_goes_by_day(appointment) || appointment->companions->len > 0 ||
           message->kind != KIND_REMINDER;
}

static bool may_have_gone(const Message *message)
{
    return message->state != STATE_SKIPPED && message_was_told(message);
}

static bool takes_back(const AppointmentMessage *later, const AppointmentMessage *earlier)
{
    const Message *news = &later->message;
    const Message *old = &earlier->message;
    if (!may_have_gone(news) || news->attempted_at <= old->attempted_at ||
        kind_traits(news->kind)->is_answer || kind_traits(news->kind)->is_free_text ||
        kind_traits(old->kind)->is_free_text)
        return false;
    if (news->start == old->start)
        return (message_tells(news) == TELLS_IT_IS_OFF) != (message_tells(old) == TELLS_IT_IS_OFF);
    return news->kind == KIND_CHANGED &&
           text_equal(later->appointment_id.text, earlier->appointment_id.text);
}

static bool still_stands(const AppointmentMessage *told, const GArray *patients)
{
    for (guint i = 0; i < patients->len; i++)
        if (takes_back(&g_array_index(patients, AppointmentMessage, i), told))
            return false;
    return true;
}

GroupState same_day_state(const GArray *group, const GArray *patients, Instant contradicted_at)
{
    GroupState state = GROUP_FREE;
    for (guint i = 0; i < group->len; i++) {
        const AppointmentMessage *other = &g_array_index(group, AppointmentMessage, i);
        if (!may_have_gone(&other->message) || other->message.attempted_at < contradicted_at ||
            !still_stands(other, patients))
            continue;
        if (other->message.state != STATE_SENDING)
            return GROUP_TOLD;
        state = GROUP_SENDING;
    }
    return state;
}

void same_day_combine(Message *message, GroupState state, bool day_is_on, Instant now)
{
    if (state == GROUP_TOLD || day_is_on) {
        message_skip(message, REASON_COMBINED);
        message->attempted_at = now;
    } else if (state == GROUP_SENDING) {
        message_defer(message, REASON_NONE, now + RECHECK);
    }
}
