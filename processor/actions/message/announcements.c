/* Giving an announcement to a day's patients, and taking it back. Each step can be repeated. */
#include "processor/actions/action.h"

#include "processor/actions/tenant/tenant_edit.h"
#include "processor/rules/plan/plan.h"
#include "processor/rules/sending/price.h"
#include "processor/store/appointment/appointments.h"
#include "processor/store/appointment/search.h"
#include "processor/store/hold/holds.h"
#include "processor/store/message/announcements.h"
#include "processor/transactions/plan/replan.h"
#include "processor/views/message/announcement_forecast.h"

#include <inttypes.h>

#define RECENT_RESTORE (7 * DAY)

typedef struct {
    Announcement *announcement;
    GPtrArray *visit_ids; /* the day's, as the preview found them */
    Forecast forecast;
} Announcing;

static void announcing_free(void *data)
{
    Announcing *plan = data;
    g_clear_pointer(&plan->announcement, announcement_unref);
    g_clear_pointer(&plan->visit_ids, g_ptr_array_unref);
    forecast_clear(&plan->forecast);
    g_free(plan);
}

static bool read_texts(const Args *args, Announcement *announcement, GError **error)
{
    if (!announcement_set_text(announcement, NULL, args_flag(args, "text"), error))
        return args_blame(args, "text", error);
    for (const char *const *given = args_flag_values(args, "text-in"); *given != NULL; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        if (g_strv_length(parts) != 2)
            return fail(error, ERROR_USAGE, "write --text-in like sw=\"Kliniki imefungwa kesho.\"");
        if (!announcement_set_text(announcement, parts[0], parts[1], error))
            return args_blame(args, "text-in", error);
    }
    return true;
}

/* An empty one, as from a variable that was not set, must not come to mean every service. */
static bool read_service(const Args *args, Announcement *announcement, GError **error)
{
    const char *given = args_flag(args, "service");
    if (given == NULL)
        return true;
    g_autofree char *printable = text_printable(given);
    announcement->service = text_trimmed(printable);
    return announcement->service != NULL ||
           fail(error, ERROR_USAGE, "--service is empty; leave it out to mean every service");
}

static void say_texts(Act *act, const Announcement *announcement)
{
    act_say(act, "Text:       %s", announcement->text);
    g_autoptr(GPtrArray) codes = text_sorted_keys(announcement->translations);
    for (guint i = 0; i < codes->len; i++)
        act_say(act, "In %-8s %s", (char *)codes->pdata[i],
                (char *)g_hash_table_lookup(announcement->translations, codes->pdata[i]));
}

static void say_costs(Act *act, const Forecast *forecast)
{
    RowSink costs = json_put_rows(act->answer, "costs");
    g_autoptr(GPtrArray) currencies = text_sorted_keys(forecast->costs);
    for (guint i = 0; i < currencies->len; i++) {
        const char *currency = currencies->pdata[i];
        const int64_t *cost = g_hash_table_lookup(forecast->costs, currency);
        g_autofree char *amount = amount_format(*cost, currency);
        SINK_ROW(costs, {"cost", as_text(amount)}, {"currency", as_text(currency)});
        act_say(act, "Cost:       %s %s", amount, currency);
    }
    if (forecast->unpriced > 0)
        act_say(act, "Cost:       not known for %" PRId64 ", since their provider has no `price`",
                forecast->unpriced);
}

static void say_forecast(Act *act, const Forecast *forecast)
{
    Json *answer = act->answer;
    json_put(answer, "visits", as_int(forecast->visits));
    json_put(answer, "recipients", as_int(forecast->recipients));
    json_put(answer, "alreadyTold", as_int(forecast->told));
    json_put(answer, "segments", as_int(forecast->segments));
    json_put(answer, "unpriced", as_int(forecast->unpriced));
    json_put(answer, "goesAt", as_time(forecast->goes_at));
    json_put(answer, "exceedsBudget", as_bool(forecast->exceeds_budget));
    act_say(act, "Visits:     %" PRId64, forecast->visits);
    act_say(act, "Recipients: %" PRId64, forecast->recipients);
    act_say(act, "Segments:   %" PRId64, forecast->segments);
    say_costs(act, forecast);
    if (forecast->told > 0)
        act_say(act,
                "Already:    %" PRId64 " have this text or may have it, and will not get it again",
                forecast->told);
    RowSink left_out = json_put_rows(answer, "leftOut");
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        int64_t visits = forecast->left_out[reason];
        if (visits == 0)
            continue;
        SINK_ROW(left_out, {"reason", as_text(reason_name(reason))}, {"visits", as_int(visits)});
        act_say(act, "Left out:   %" PRId64 ", because %s (%s)", visits, reason_in_words(reason),
                reason_name(reason));
    }
}

static void say_warnings(Act *act, const Tenant *tenant, const Forecast *forecast)
{
    Instant now = instant_now();
    if (forecast->goes_at > now)
        act_say(act, "It waits for quiet hours to end, at %s.",
                zone_format(tenant->zone, forecast->goes_at).text);
    if (forecast->exceeds_budget)
        act_say(act,
                "Warning:    the monthly budget will run out first; raise it with `tenant set`.");
    if (act->store->restored_at != NEVER && now - act->store->restored_at < RECENT_RESTORE)
        act_say(act, "Warning:    the database was restored. Repeating an earlier announcement "
                     "sends nothing, "
                     "or sends it twice if the journal was lost too. New words always go.");
}

static bool day_is_closed(const Tenant *tenant, const Announcement *announcement)
{
    Instant noon = zone_from_wall(tenant->zone, announcement->day + DAY / 2);
    return tenant_closed_until(tenant, noon) != NEVER;
}

/* Words that once said that the day is closed still do when they are repeated. */
static bool was_made_to_close(Store *store, const Announcement *announcement)
{
    g_autoptr(Announcement) stored = announcements_find(store, announcement->id.text, NULL);
    return stored != NULL && stored->says_closed;
}

/* A visit that is erased, or waits to be mapped, may be private, and so is not counted for staff.
 */
static bool forecast_for_reader(Act *act, const Tenant *tenant, Announcing *plan, GError **error)
{
    Instant day = plan->announcement->day;
    plan->visit_ids = search_ids_of_day(act->store, tenant, day, NULL, error);
    if (plan->visit_ids == NULL)
        return false;
    g_autoptr(GPtrArray) shown =
        act->hidden != NULL ? search_ids_of_day(act->store, tenant, day, act->hidden, error)
                            : g_ptr_array_ref(plan->visit_ids);
    return shown != NULL &&
           announcement_forecast(act->store, plan->announcement, shown, &plan->forecast, error);
}

static bool preview(Act *act, GError **error)
{
    const Tenant *tenant = act_tenant(act, error);
    Announcing *plan = act_plan(act, g_new0(Announcing, 1), announcing_free);
    Announcement *announcement = plan->announcement = announcement_new(act->tenant_id, NEVER);
    if (tenant == NULL || !tenant_read_day(act, tenant, &announcement->day, error) ||
        !read_service(act->args, announcement, error) ||
        !read_texts(act->args, announcement, error)) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    bool is_closed = day_is_closed(tenant, announcement);
    if (act_is(act, "close-day") && announcement->service != NULL && !is_closed)
        return fail(
            error, ERROR_USAGE,
            "--close-day closes the whole clinic, so leave out --service, and tell everyone");
    announcement->announced_at = instant_now();
    announcement->id = announcements_id_of(act->store, announcement);
    bool says_closed = act_is(act, "close-day") || was_made_to_close(act->store, announcement);
    /* The forecast is made before --close-day has closed the day. */
    announcement->day_was_closed = says_closed && !act_is(act, "close-day");
    if (!forecast_for_reader(act, tenant, plan, error))
        return false;
    if (plan->forecast.visits == 0 && announcement->service != NULL)
        return fail(error, ERROR_MISSING,
                    "no visit on that day is of that service; give its name as OpenMRS has it");
    json_put(act->answer, "id", as_text(announcement->id.text));
    say_texts(act, announcement);
    say_forecast(act, &plan->forecast);
    say_warnings(act, tenant, &plan->forecast);
    if (act_is(act, "close-day"))
        act_say(act, "Closes:     the whole clinic on %s", day_format(announcement->day).text);
    json_put(act->answer, "staysListed", as_bool(is_closed && !says_closed));
    if (is_closed && !says_closed)
        act_say(act, "That day is closed, and its patients stay on the call list. If this text "
                     "tells them so, add --close-day.");
    act_ask(act, act_is(act, "close-day") ? "Close the day, and send it?" : "Send it?");
    act->tenant_ids = text_split_list(act_is(act, "close-day") ? act->tenant_id : NULL);
    act->is_idle = plan->forecast.visits == 0 && !act_is(act, "close-day");
    if (act->is_dry_run || act->is_idle)
        act_say(act, "Nothing was sent.");
    return true;
}

/* The day is closed in the same commit, so if the rest fails, its patients are on the call list. */
static bool save(Act *act, GError **error)
{
    const Announcing *plan = act->plan;
    Announcement *announcement = plan->announcement;
    const Tenant *tenant = act_tenant(act, error);
    if (tenant == NULL)
        return false;
    if (tenant->removing)
        return fail(error, ERROR_INVALID, "%s is being removed, and sends nothing", tenant->id);
    bool closes = act_is(act, "close-day");
    announcement->says_closed = closes || was_made_to_close(act->store, announcement);
    announcement->day_was_closed = announcement->says_closed || day_is_closed(tenant, announcement);
    g_autofree char *detail = g_strdup_printf(
        "%s, for %s: %" PRId64 " recipients, %" PRId64 " segments", announcement->id.text,
        day_format(announcement->day).text, plan->forecast.recipients, plan->forecast.segments);
    act_audit(act, tenant->id, detail);
    return (!closes || tenant_edit_each(act, tenant_close_day, error)) &&
           announcements_save(act->store, announcement, error);
}

static bool add_messages(Store *store, const Act *act, const GPtrArray *appointment_ids,
                         BatchCounts *counts G_GNUC_UNUSED, GError **error)
{
    const Id *id = &((Announcing *)act->plan)->announcement->id;
    g_autoptr(Appointments) appointments = appointments_lock(store, appointment_ids, error);
    /* As it is now, since someone may have withdrawn it between two batches. */
    g_autoptr(Announcement) announcement =
        appointments != NULL ? announcements_find(store, id->text, error) : NULL;
    g_auto(Doubts) doubts = {0};
    if (announcement == NULL || !holds_read_doubts(store, &doubts, error))
        return false;
    const GPtrArray *all = appointments_all(appointments);
    for (guint i = 0; i < all->len; i++)
        plan_announce(all->pdata[i], announcement, doubts_planning_time(&doubts));
    return appointments_save(appointments, error);
}

static bool send_to_all(Act *act, GError **error)
{
    const Announcing *plan = act->plan;
    const Id *id = &plan->announcement->id;
    if (!act_in_batches(act, plan->visit_ids, APPOINTMENT_BATCH, add_messages, &(BatchCounts){0},
                        error))
        return false;
    act_say(act, "Announced. To stop what has not gone yet:");
    act_say(act, "  clinicwire announce withdraw %s", id->text);
    return !act_is(act, "close-day") || act_replan(act, act->tenant_id, error);
}

static bool say_progress(Act *act, GError **error)
{
    AnnouncementProgress progress;
    if (!announcements_count(act->store, &((Announcement *)act->plan)->id, act->hidden, &progress,
                             error))
        return false;
    act_say(act,
            "%" PRId64 " of its messages are waiting. %" PRId64
            " have gone, and cannot be taken back.",
            progress.waiting, progress.sent);
    return true;
}

static bool preview_withdrawal(Act *act, GError **error)
{
    g_autofree char *id = text_printable(act->subject);
    const Announcement *found = act_plan(act, announcements_find(act->store, id, error),
                                         (GDestroyNotify)announcement_unref);
    if (found == NULL)
        return false;
    /* The name of a service may be a private programme's. */
    if ((act->tenant_id != NULL && !text_equal(found->tenant_id, act->tenant_id)) ||
        (found->service != NULL && act->hidden != NULL))
        return fail(error, ERROR_MISSING, NO_SUCH_ANNOUNCEMENT);
    say_texts(act, found);
    act_ask(act, "Withdraw it?");
    return say_progress(act, error);
}

/* No attempt begins after this, since each plans its appointment again. */
static bool withdraw(Act *act, GError **error)
{
    const Announcement *announcement = act->plan;
    act_audit(act, announcement->tenant_id, announcement->id.text);
    act_say(act, "Withdrawn.");
    return announcements_mark_withdrawn(act->store, &announcement->id, error);
}

static bool plan_again(Store *store, const Act *act G_GNUC_UNUSED, const GPtrArray *ids,
                       BatchCounts *counts G_GNUC_UNUSED, GError **error)
{
    return replan_ids(store, ids, error);
}

static bool skip_messages(Act *act, GError **error)
{
    g_autoptr(GPtrArray) ids =
        announcements_appointment_ids(act->store, &((Announcement *)act->plan)->id, error);
    return ids != NULL &&
           act_in_batches(act, ids, APPOINTMENT_BATCH, plan_again, &(BatchCounts){0}, error) &&
           say_progress(act, error);
}

const Action ANNOUNCEMENT_ACTIONS[] = {
    {"announce", ROLE_LEAD, SCOPE_ONE, CHANGES_TENANTS, .route = "announcements",
     .summary = "Send one free text to the patients of a day, once for each phone.\n"
                "It goes as typed, so name the clinic in it. Repeating it sends nothing twice.",
     .example = "announce --tenant hospital-nairobi --on 2027-12-24 \\\n"
                "      --text \"Nairobi Hospital is closed on 24 December. We will call you.\"",
     PARAMETERS(
         TENANT("The clinic"), {"on", "DATE", NEEDED, "The day of their visits"},
         {"text", "TEXT", NEEDED, "For every patient who has none in their own language"},
         {"text-in", "CODE=TEXT...", OPTIONAL, "For patients of this language; give one for each"},
         {"close-day", NULL, OPTIONAL, "The text says that the clinic is closed; close it too"},
         /* A private programme's patients are counted if their service is named. */
         {"service", "NAME", COMMAND_ONLY, "Only this service's patients"}),
     .preview = preview, .run = save, .finish = send_to_all},
    {"announce withdraw", ROLE_LEAD, SCOPE_ANY, .route = "announcements/withdraw",
     .summary = "Stop what has not yet gone of an announcement.",
     .example = "announce withdraw 5f0c1e9a7b3d4c2e8a6f1b0d9c7e5a34",
     PARAMETERS({"id", "ID", SUBJECT | NEEDED, "The announcement"}), .preview = preview_withdrawal,
     .run = withdraw, .finish = skip_messages},
    {0},
};
