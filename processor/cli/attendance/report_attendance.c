
#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/programme/trials.h"
#include "processor/views/programme/trial_report.h"
#include "processor/views/tenant/selection.h"

#include <inttypes.h>
#include <stdio.h>

static const Reader OPERATOR = {.sees_all = true};

/* Beside JSON or CSV it goes to standard error, so that a program reads only rows. */
static FILE *notes_stream(const Args *args)
{
    return args_switch(args, "json") || args_switch(args, "csv") ? stderr : stdout;
}

static bool print_trial(const Centre *centre, const GPtrArray *tenant_ids, GError **error)
{
    static const char *const NOT_FOR_TRIALS[] = {"by", "month", "since", "until", "programme"};
    const Args *args = centre->args;
    for (size_t i = 0; i < G_N_ELEMENTS(NOT_FOR_TRIALS); i++)
        if (args_flag(args, NOT_FOR_TRIALS[i]) != NULL)
            return fail(error, ERROR_USAGE, "a trial is reported whole; leave out --%s",
                        NOT_FOR_TRIALS[i]);
    Trial trial;
    g_autoptr(Listing) listing = centre_table_or_csv(args, TRIAL_COLUMNS, "", error);
    if (listing == NULL || !trials_find(centre->store, args_flag(args, "trial"), &trial, error) ||
        !trial_report(centre->store, &trial, tenant_ids, OPERATOR, listing_sink(listing), error))
        return false;
    listing_finish(listing);
    (void)fprintf(notes_stream(args),
                  "\nThe rate is of those who came, on time or late. Low and high bound its "
                  "difference from the first arm, with 95%% confidence.\n"
                  "It is too early to tell until each arm has %" PRId64 " visits due.\n",
                  trial.size);
    return true;
}

static bool read_months(const Args *args, CountFilter *filter, GError **error)
{
    const char *month = args_flag(args, "month");
    const char *since = args_flag(args, "since");
    const char *until = args_flag(args, "until");
    if (month != NULL && (since != NULL || until != NULL))
        return fail(error, ERROR_USAGE, "give --month without --since or --until");
    return month_parse(month != NULL ? month : since, &filter->first_month, error) &&
           month_parse(month != NULL ? month : until, &filter->last_month, error);
}

static bool print_counts(const Centre *centre, const GPtrArray *tenant_ids, GError **error)
{
    const Args *args = centre->args;
    AttendanceQuery query = {.filter.tenant_ids = tenant_ids,
                             .programme = args_flag(args, "programme"),
                             .reader = OPERATOR};
    if (!breakdown_parse(args_flag(args, "by"), &query.by, error) ||
        !read_months(args, &query.filter, error)) {
        error_reclass(error, ERROR_USAGE);
        return false;
    }
    g_autofree char *columns =
        g_strconcat(query.by.group ? "group," : "", query.by.tenant ? "tenantId," : "",
                    query.by.programme ? "programme," : "", query.by.month ? "month," : "",
                    ATTENDANCE_COLUMNS, NULL);
    g_autoptr(Listing) listing =
        centre_table_or_csv(args, columns, "No visit was due in that period.", error);
    if (listing == NULL || !centre_check_programme(centre, error))
        return false;
    progress_show("Counting", 0, 0);
    bool counted = attendance_report(centre->store, &query, listing_sink(listing), error);
    progress_end();
    if (!counted)
        return false;
    listing_finish(listing);
    (void)fputs("\n" NOT_A_FAIR_COMPARISON "\n", notes_stream(args));
    return true;
}

static bool report(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(Selection) selection = {0};
    if (centre == NULL ||
        !selection_read(&selection, centre->store, centre->args, centre->tenant_id, error))
        return false;
    const GPtrArray *tenant_ids = selection.is_narrowed ? selection.ids : NULL;
    return args_flag(args, "trial") != NULL ? print_trial(centre, tenant_ids, error)
                                            : print_counts(centre, tenant_ids, error);
}

const Command COMMAND_REPORT_ATTENDANCE = {
    .name = "report attendance",
    .summary =
        "Count who came, who did not, and who returned after a text or a call.\n"
        "A visit counts in the month in which it was due. `pending` is not yet part of `due`.",
    .example = "report attendance --by tenant,programme,month --since 2027-01",
    .flags = FLAGS(TENANT_FLAG, GROUP_FLAGS, PROGRAMME_FLAG,
                   {"by", "LIST", "Any of tenant, group, programme and month (default: tenant)"},
                   {"month", "YYYY-MM", "One calendar month"},
                   {"since", "YYYY-MM", "From this month on"},
                   {"until", "YYYY-MM", "Up to the end of this month"},
                   {"trial", "NAME", "Compare this trial's arms instead"}, JSON_FLAG, CSV_FLAG),
    .run = report,
};
