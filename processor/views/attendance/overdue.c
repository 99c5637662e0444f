#include "processor/views/attendance/overdue.h"

#include "common/base/text.h"
#include "common/protocol/heartbeat.h"
#include "processor/rules/appointment/booking.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/attendance/attendance.h"
#include "processor/rules/attendance/follow_up.h"
#include "processor/rules/attendance/missing.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/site/sites.h"
#include "processor/views/contact/patient_fields.h"

typedef struct {
    int64_t sent;
    Instant last_sent_at;
    Instant next_at;
} Texting;

static Texting texting_of(const Appointment *appointment)
{
    Texting texting = {0};
    for (guint i = 0; i < appointment->messages->len; i++) {
        const Message *message = appointment->messages->pdata[i];
        if (message->kind != KIND_MISSED || message->expires_at < appointment_start(appointment))
            continue;
        if (message_was_told(message)) {
            texting.sent++;
            texting.last_sent_at = MAX(texting.last_sent_at, message->attempted_at);
        } else if (message_is_waiting(message) &&
                   (texting.next_at == NEVER || message->due_at < texting.next_at)) {
            texting.next_at = message->due_at;
        }
    }
    return texting;
}

/* A number that cannot be read is shown as it was typed, since a person may still make it out. */
static char *supporter_phone(const Appointment *appointment)
{
    const Programme *programme = appointment->placement.programme;
    const char *typed = appointment->facts.supporter_phone;
    if (programme == NULL || !programme->shows_supporter || typed == NULL)
        return NULL;
    Phone phone = phone_read(typed, appointment->tenant->region.text);
    return g_strdup(phone.text[0] != '\0' ? phone.text : typed);
}

static void give_row(const Appointment *appointment, Instant now, RowSink sink)
{
    Instant today = calendar_wall_midnight(appointment->tenant->zone, now);
    Texting texting = texting_of(appointment);
    Reason unreachable = eligibility_of_patient(appointment);
    g_autofree char *supporter = supporter_phone(appointment);
    Instant next_day = appointment->evidence.next_day;
    TimeText next_visit = day_format(next_day);
    patient_fields_give(
        appointment,
        FIELDS({"daysOverdue", as_int((today - booking_last_day(appointment)) / DAY)},
               {"textsSent", as_int(texting.sent)}, {"lastTextAt", as_time(texting.last_sent_at)},
               {"nextTextAt", as_time(texting.next_at)},
               {"reason", as_text(reason_name(unreachable))},
               {"reasonInWords", as_text(reason_in_words(unreachable))},
               {"supporterPhone", as_text(supporter)},
               {"nextVisitOn", as_text(next_day != NEVER ? next_visit.text : NULL)},
               {"hiddenByCall", as_bool(follow_up_hidden_until(appointment) > now)}),
        sink);
}

static bool is_listed(const Appointment *appointment, OverdueFilter filter, Instant now)
{
    const char *programme = programme_name(appointment->placement.programme);
    return missing_is_overdue(appointment, now) &&
           (filter.with_called || follow_up_hidden_until(appointment) <= now) &&
           (filter.programme == NULL ||
            text_alike(filter.programme, programme != NULL ? programme : NO_PROGRAMME));
}

typedef struct {
    OverdueFilter filter;
    Instant now;
    GHashTable *patients; /* the uuids of those who are listed */
    RowSink sink;
} OverdueList;

static bool list_visit(const Appointment *appointment, void *context, GError **error G_GNUC_UNUSED)
{
    const OverdueList *list = context;
    const char *patient = appointment->facts.patient_uuid;
    if (is_listed(appointment, list->filter, list->now) &&
        (patient == NULL || g_hash_table_add(list->patients, g_strdup(patient))))
        give_row(appointment, list->now, list->sink);
    return true;
}

/* The first is that of a patient who is missing, and a call may give any of the others. */
static GPtrArray *attendances_to_list(OverdueFilter filter)
{
    static const Attendance LISTED[] = {ATTENDANCE_MISSED, ATTENDANCE_CAME_ELSEWHERE,
                                        ATTENDANCE_TRANSFERRED, ATTENDANCE_DIED};
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < (filter.with_called ? G_N_ELEMENTS(LISTED) : 1); i++)
        g_ptr_array_add(names, (char *)attendance_name(LISTED[i]));
    return names;
}

static GPtrArray *find_missed(Store *store, OverdueFilter filter, Instant now, GError **error)
{
    Site site;
    if (!sites_read_one(store, filter.tenant->id, &site, error))
        return NULL;
    g_autoptr(GPtrArray) attendances = attendances_to_list(filter);
    Duration watched = MAX(site.last.watch_days, USUAL_WATCH_DAYS) * DAY;
    const Search search = {.tenant_id = filter.tenant->id,
                           .attendances = attendances,
                           .since = now - MAX(watched, filter.tenant->keep_missing) - 2 * DAY,
                           .limit = OVERDUE_LIMIT + 1,
                           .hidden = filter.hidden};
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &search, error);
    if (ids == NULL || ids->len <= OVERDUE_LIMIT)
        return g_steal_pointer(&ids);
    error_set(
        error, ERROR_INVALID,
        "over %d visits are missed; check that the site records visits, or lower keep_missing",
        OVERDUE_LIMIT);
    return NULL;
}

bool overdue_list(Store *store, OverdueFilter filter, RowSink sink, GError **error)
{
    Instant now = instant_now();
    g_autoptr(GPtrArray) ids = find_missed(store, filter, now, error);
    g_autoptr(GHashTable) patients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return ids != NULL &&
           appointments_read_each(store, ids, list_visit,
                                  &(OverdueList){filter, now, patients, sink}, error);
}
