/* A free text for the patients of a day: announce, announce list and announce withdraw. */
#include "processor/cli/commands.h"

#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/actions/message/announcements.h"
#include "processor/cli/centre.h"
#include "processor/store/appointment/search.h"
#include "processor/store/message/announcements.h"
#include "processor/transactions/progress.h"
#include "processor/views/message/announcement_forecast.h"
#include "processor/views/message/announcement_list.h"

#include <inttypes.h>
#include <stdio.h>

#define RECENT_RESTORE (7 * DAY)

static bool read_texts(const Args *args, Announcement *announcement, GError **error)
{
    const char *text = args_required_flag(args, "text", error);
    if (text == NULL)
        return false;
    if (!announcement_set_text(announcement, NULL, text, error))
        return fail_within(error, "--text: ");
    for (const char *const *given = args_flag_values(args, "text-in"); *given != NULL; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        if (g_strv_length(parts) != 2)
            return fail(error, ERROR_USAGE, "write --text-in like sw=\"Kliniki imefungwa kesho.\"");
        if (!announcement_set_text(announcement, parts[0], parts[1], error))
            return fail_within(error, "--text-in: ");
    }
    return true;
}

static bool read_day(const Args *args, const Tenant *tenant, Instant *day, GError **error)
{
    const char *date = args_required_flag(args, "on", error);
    return date != NULL &&
           calendar_parse_coming_date(date, tenant->zone, instant_now(), day, error);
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

static Announcement *read_announcement(const Centre *centre, const Tenant *tenant, GError **error)
{
    g_autoptr(Announcement) announcement = announcement_new(tenant->id, NEVER);
    if (!read_day(centre->args, tenant, &announcement->day, error) ||
        !read_service(centre->args, announcement, error) ||
        !read_texts(centre->args, announcement, error)) {
        error_reclass(error, ERROR_USAGE);
        return NULL;
    }
    announcement->announced_at = instant_now();
    announcement->id = announcements_id_of(centre->store, announcement);
    return g_steal_pointer(&announcement);
}

static void print_texts(const Announcement *announcement)
{
    listing_say("Text:       %s", announcement->text);
    g_autoptr(GPtrArray) codes = text_sorted_keys(announcement->translations);
    for (guint i = 0; i < codes->len; i++)
        listing_say("In %-8s %s", (char *)codes->pdata[i],
                    (char *)g_hash_table_lookup(announcement->translations, codes->pdata[i]));
}

static void print_costs(const Forecast *forecast)
{
    g_autoptr(GPtrArray) currencies = text_sorted_keys(forecast->costs);
    for (guint i = 0; i < currencies->len; i++) {
        const char *currency = currencies->pdata[i];
        const int64_t *cost = g_hash_table_lookup(forecast->costs, currency);
        g_autofree char *amount = amount_format(*cost, currency);
        printf("Cost:       %s %s\n", amount, currency);
    }
    if (forecast->unpriced > 0)
        printf("Cost:       not known for %" PRId64 ", since their provider has no `price`\n",
               forecast->unpriced);
}

static void print_forecast(const Store *store, const Tenant *tenant, const Forecast *forecast)
{
    Instant now = instant_now();
    printf("Visits:     %" PRId64 "\nRecipients: %" PRId64 "\nSegments:   %" PRId64 "\n",
           forecast->visits, forecast->recipients, forecast->segments);
    print_costs(forecast);
    if (forecast->told > 0)
        printf("Already:    %" PRId64 " have this text, and will not get it again\n",
               forecast->told);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (forecast->left_out[reason] > 0)
            printf("Left out:   %" PRId64 ", because %s (%s)\n", forecast->left_out[reason],
                   reason_in_words(reason), reason_name(reason));
    if (forecast->goes_at > now)
        printf("It waits for quiet hours to end, at %s.\n",
               zone_format(tenant->zone, forecast->goes_at).text);
    if (forecast->exceeds_budget)
        puts("Warning:    the monthly budget will run out first; raise it with `tenant set`.");
    if (store->restored_at != NEVER && now - store->restored_at < RECENT_RESTORE)
        puts("Warning:    the database was restored, and knows of no announcement made since its "
             "backup. One of those would go again.");
}

static bool send_to_all(Store *store, const Announcement *announcement, const GPtrArray *ids,
                        const Forecast *forecast, GError **error)
{
    g_autofree char *detail = forecast_for_audit(announcement, forecast);
    if (!announce_to_all(store, announcement, ids, detail, error))
        return false;
    printf("Announced. To stop what has not gone yet:\n  clinicwire announce withdraw %s\n",
           announcement->id.text);
    return true;
}

static bool announce(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    const Tenant *tenant = centre != NULL ? centre_required_tenant(centre, error) : NULL;
    g_autoptr(Announcement) announcement =
        tenant != NULL ? read_announcement(centre, tenant, error) : NULL;
    if (announcement == NULL)
        return false;
    g_autoptr(GPtrArray) ids = search_ids_of_day(centre->store, tenant, announcement->day, error);
    g_auto(Forecast) forecast = {0};
    if (ids == NULL || !announcement_forecast(centre->store, announcement, ids, &forecast, error))
        return false;
    if (forecast.visits == 0 && announcement->service != NULL)
        return fail(error, ERROR_MISSING,
                    "no visit on that day is of that service; give its name as OpenMRS has it");
    print_texts(announcement);
    print_forecast(centre->store, tenant, &forecast);
    if (args_switch(args, "dry-run") || forecast.visits == 0) {
        puts("Nothing was sent.");
        return true;
    }
    return args_confirm(args, "Send it?", error) &&
           send_to_all(centre->store, announcement, ids, &forecast, error);
}

static bool list_rows(const Centre *centre, RowSink sink, GError **error)
{
    return announcement_list(centre->store, centre->tenant_id, centre->limit, true, sink, error);
}

static bool list(const Args *args, GError **error)
{
    return centre_list(args, list_rows,
                       "id,tenantId,on,service,withdrawn,waiting,sent,notSent,text",
                       "No announcements.", error);
}

static bool print_progress(Store *store, const Id *id, GError **error)
{
    AnnouncementProgress progress;
    if (!announcements_count(store, id, &progress, error))
        return false;
    printf("%" PRId64 " of its messages are waiting. %" PRId64
           " have gone, and cannot be taken back.\n",
           progress.waiting, progress.sent);
    return true;
}

static bool withdraw(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_autofree char *typed = text_printable(args_at(args, 0));
    g_autoptr(Announcement) announcement =
        centre != NULL ? announcements_find(centre->store, typed, error) : NULL;
    if (announcement == NULL)
        return false;
    Store *store = centre->store;
    print_texts(announcement);
    if (!print_progress(store, &announcement->id, error))
        return false;
    if (args_switch(args, "dry-run"))
        return true;
    if (!args_confirm(args, "Withdraw it?", error) ||
        !announce_withdraw(store, announcement, error))
        return false;
    puts("Withdrawn.");
    return print_progress(store, &announcement->id, error);
}

const Command COMMAND_ANNOUNCE = {
    .name = "announce",
    .summary = "Send one free text to the patients of a day, once for each phone.\n"
               "It goes as typed, so name the clinic in it. Repeating it sends nothing twice.",
    .example = "announce --tenant hospital-nairobi --on 2027-12-24 \\\n"
               "      --text \"Nairobi Hospital is closed on 24 December. We will call you.\"",
    .flags = FLAGS({"tenant", "ID", "The clinic"}, {"on", "DATE", "The day of their visits"},
                   {"text", "TEXT", "For every patient who has none in their own language"},
                   {"text-in", "CODE=TEXT...", "For patients of this language; give one for each"},
                   {"service", "NAME", "Only this service's patients"}, DRY_RUN_FLAG, YES_FLAG),
    .run = announce,
};

const Command COMMAND_ANNOUNCE_LIST = {
    .name = "announce list",
    .summary = "List announcements, and how far each has got.",
    .example = "announce list --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    .run = list,
};

const Command COMMAND_ANNOUNCE_WITHDRAW = {
    .name = "announce withdraw",
    ONE_ARGUMENT("ID"),
    .summary = "Stop what has not yet gone of an announcement.",
    .example = "announce withdraw 5f0c1e9a7b3d4c2e8a6f1b0d9c7e5a34",
    .flags = FLAGS(DRY_RUN_FLAG, YES_FLAG),
    .run = withdraw,
};
