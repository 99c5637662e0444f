#include "processor/actions/tenant/closure_notes.h"

#include "common/base/text.h"
#include "processor/rules/appointment/reminder_status.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"

#define WEEKDAYS_COUNTED_FOR (90 * DAY)

/* What a patient of a closed day knows. */
typedef enum {
    CLOSURE_NOT_REMINDED,
    CLOSURE_TOLD_TO_COME,
    CLOSURE_KNOWN,
    CLOSURE_COUNT,
} Closure;

/* Sets of patients, since one may have several visits and pauses may overlap. */
typedef struct {
    GHashTable *by_closure[CLOSURE_COUNT];
    GHashTable *not_to_be_rung;
} ClosedDay;

static GHashTable *set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static ClosedDay *closed_day_new(void)
{
    ClosedDay *day = g_new(ClosedDay, 1);
    for (Closure closure = 0; closure < CLOSURE_COUNT; closure++)
        day->by_closure[closure] = set_new();
    day->not_to_be_rung = set_new();
    return day;
}

static void closed_day_free(void *data)
{
    ClosedDay *day = data;
    for (Closure closure = 0; closure < CLOSURE_COUNT; closure++)
        g_hash_table_unref(day->by_closure[closure]);
    g_hash_table_unref(day->not_to_be_rung);
    g_free(day);
}

static bool note_visit(const Appointment *appointment, void *days, GError **error G_GNUC_UNUSED)
{
    ReminderStatus status = reminder_status_of(appointment, instant_now());
    if (!status.closed)
        return true;
    Closure closure = told_of(appointment).has_truth ? CLOSURE_KNOWN : CLOSURE_NOT_REMINDED;
    if (status.untrue.tells != TELLS_NOTHING)
        closure = CLOSURE_TOLD_TO_COME;
    g_autofree char *date = g_strdup_printf(
        "%.10s", zone_format(appointment->tenant->zone, appointment_start(appointment)).text);
    if (!g_hash_table_contains(days, date))
        g_hash_table_insert(days, g_strdup(date), closed_day_new());
    const ClosedDay *day = g_hash_table_lookup(days, date);
    const char *uuid = appointment->facts.patient_uuid;
    const char *patient = uuid != NULL ? uuid : appointment->id.text;
    g_hash_table_add(day->by_closure[closure], g_strdup(patient));
    if (closure == CLOSURE_TOLD_TO_COME && !status.needs_call)
        g_hash_table_add(day->not_to_be_rung, g_strdup(patient));
    return true;
}

/* `walls` runs from one midnight to another. */
static bool note_visits(Store *store, const Tenant *tenant, Period walls, GHashTable *days,
                        GError **error)
{
    Instant today = calendar_wall_midnight(tenant->zone, instant_now());
    const Search search = {
        .tenant_id = tenant->id,
        .since = zone_from_wall(tenant->zone, MAX(walls.from, today)),
        .until = zone_from_wall(tenant->zone, walls.until),
    };
    g_autoptr(GPtrArray) ids = search_appointment_ids(store, &search, error);
    return (ids != NULL && appointments_read_each(store, ids, note_visit, days, error)) ||
           fail_advising(error, "the pause is saved, and the call list has its patients");
}

static void say_day(Act *act, const char *tenant_id, const char *date, const ClosedDay *day)
{
    guint told = g_hash_table_size(day->by_closure[CLOSURE_TOLD_TO_COME]);
    guint others = g_hash_table_size(day->by_closure[CLOSURE_NOT_REMINDED]);
    guint aware = g_hash_table_size(day->by_closure[CLOSURE_KNOWN]);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%u %s already told to come", told,
                    told == 1 ? "patient was" : "patients were");
    if (told > 0)
        g_string_append_printf(line, " (%u now on the call list)",
                               told - g_hash_table_size(day->not_to_be_rung));
    if (others > 0)
        g_string_append_printf(line, "; %u booked and not reminded", others);
    if (aware > 0)
        g_string_append_printf(line, "; %u told that it is closed, and not listed", aware);
    act_say(act, "%s, %s: %s. To tell them:", tenant_id, date, line->str);
    act_say(act, "  clinicwire announce --tenant %s --on %s --close-day --text \"...\"", tenant_id,
            date);
}

bool closure_notes_say(Act *act, const Tenant *tenant, bool weekdays_too, GError **error)
{
    g_autoptr(GHashTable) days =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, closed_day_free);
    const DaySpans *dated = &tenant->pause_dates.dated;
    for (int i = 0; i < dated->count; i++)
        if (!note_visits(act->store, tenant, (Period){dated->spans[i].from, dated->spans[i].until},
                         days, error))
            return false;
    Instant today = calendar_wall_midnight(tenant->zone, instant_now());
    for (Instant day = today; weekdays_too && day < today + WEEKDAYS_COUNTED_FOR; day += DAY)
        if (calendar_is_weekly_pause(&tenant->pause_dates, day) &&
            !note_visits(act->store, tenant, (Period){day, day + DAY}, days, error))
            return false;
    g_autoptr(GPtrArray) dates = text_sorted_keys(days);
    for (guint i = 0; i < dates->len; i++)
        say_day(act, tenant->id, dates->pdata[i], g_hash_table_lookup(days, dates->pdata[i]));
    return true;
}
