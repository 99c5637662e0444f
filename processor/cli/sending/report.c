
#include "processor/views/sending/report.h"
#include "common/base/text.h"
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/rules/sending/price.h"
#include "processor/views/tenant/selection.h"

#define COLUMNS "tenantId,provider,state,reason,appointments,messages,segments,cost,currency"
#define TOTAL "(total)"

typedef struct {
    Listing *listing;
    GArray *totals; /* a ReportRow for each currency, and for none */
} Reporting;

static void add_row(Listing *listing, const ReportRow *row)
{
    g_autofree char *cost = amount_format(row->cost, row->currency);
    listing_add(listing,
                FIELDS({"tenantId", as_text(row->tenant_id)}, {"provider", as_text(row->provider)},
                       {"state", as_text(row->state)}, {"reason", as_text(row->reason)},
                       {"appointments", as_int(row->appointments)},
                       {"messages", as_int(row->messages)}, {"segments", as_int(row->segments)},
                       {"cost", as_text(cost)}, {"currency", as_text(row->currency)}));
}

static ReportRow *total_in(GArray *totals, const char *currency)
{
    for (guint i = 0; i < totals->len; i++)
        if (text_equal(g_array_index(totals, ReportRow, i).currency, currency))
            return &g_array_index(totals, ReportRow, i);
    const ReportRow total = {.tenant_id = TOTAL, .currency = g_intern_string(currency)};
    g_array_append_val(totals, total);
    return &g_array_index(totals, ReportRow, totals->len - 1);
}

static void take_row(const ReportRow *row, void *context)
{
    Reporting *reporting = context;
    add_row(reporting->listing, row);
    report_row_add(total_in(reporting->totals, row->currency), row);
}

/* A line for each currency, and one for what has none, unless one line can say it all. */
static void add_totals(Listing *listing, GArray *totals)
{
    ReportRow *rows = (ReportRow *)totals->data;
    if (totals->len == 2 && (rows[0].currency == NULL || rows[1].currency == NULL)) {
        guint unpriced = rows[0].currency == NULL ? 0 : 1;
        report_row_add(&rows[1 - unpriced], &rows[unpriced]);
        g_array_remove_index(totals, unpriced);
    }
    for (guint i = 0; i < totals->len; i++)
        add_row(listing, &rows[i]);
}

static bool read_month(const Centre *centre, ReportFilter *filter, GError **error)
{
    const char *month = args_flag(centre->args, "month");
    if (month == NULL)
        return true;
    g_autofree char *first_day = g_strconcat(month, "-01", NULL);
    Instant wall = NEVER;
    if (filter->since != NEVER || filter->until != NEVER ||
        !calendar_parse_date(first_day, &wall, NULL))
        return fail(error, ERROR_USAGE, "write --month like 2027-03, without --since or --until");

    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(wall / SECOND);
    g_autoptr(GDateTime) end = g_date_time_add_months(start, 1);
    filter->since = zone_from_wall(centre_zone(centre), wall);
    filter->until = zone_from_wall(centre_zone(centre), g_date_time_to_unix(end) * SECOND);
    return true;
}

static bool report(const Args *args, GError **error)
{
    g_autoptr(Listing) listing =
        centre_table_or_csv(args, COLUMNS, "Nothing in that period.", error);
    g_autoptr(Centre) centre = listing != NULL ? centre_open_for_any_tenant(args, error) : NULL;
    ReportFilter filter = {.provider = args_flag(args, "provider")};
    g_auto(Selection) selection = {0};
    if (centre == NULL ||
        !selection_read(&selection, centre->store, centre->args, centre->tenant_id, error) ||
        !centre_read_time(centre, "since", &filter.since, error) ||
        !centre_read_time(centre, "until", &filter.until, error) ||
        !read_month(centre, &filter, error))
        return false;

    filter.tenant_ids = selection.is_narrowed ? selection.ids : NULL;
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(ReportRow));
    Reporting reporting = {listing, totals};
    progress_show("Counting", 0, 0);
    bool counted = report_list(centre->store, filter, take_row, &reporting, error);
    progress_end();
    if (!counted)
        return false;

    /* A program or a spreadsheet would add a total in with the rest. */
    if (!args_switch(args, "json") && !args_switch(args, "csv"))
        add_totals(listing, totals);
    listing_finish(listing);
    return true;
}

const Command COMMAND_REPORT = {
    .name = "report",
    .summary = "Count appointments, messages, segments and cost, by tenant, provider and outcome.\n"
               "Each appointment counts once, when it first arrived, with the status that the\n"
               "dashboard gives it. Dates are in the zone of --tenant, or else in UTC.",
    .example = "report --month 2027-03 --csv > march.csv",
    .flags = FLAGS(TENANT_FLAG, GROUP_FLAGS,
                   {"provider", "NAME", "Only what was tried through this provider"},
                   {"month", "YYYY-MM", "One calendar month"},
                   {"since", "TIME", "From this date, time or age (30d) on"},
                   {"until", "TIME", "Up to this one"}, JSON_FLAG, CSV_FLAG),
    .run = report,
};
