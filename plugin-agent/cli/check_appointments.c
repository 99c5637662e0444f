/* The part of `check` that asks whether anyone would be reminded, by bookings or return dates. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/local_time.h"
#include "plugin-agent/openmrs/query.h"
#include "plugin-agent/standing.h"

#include <inttypes.h>

#define SUBJECT "return dates"
#define WEEK_DAYS 7
#define MONTH_DAYS 28

static void report_kinds_of_care(CheckReport *report, const Census *census)
{
    g_autoptr(GPtrArray) kinds = text_sorted_keys(census->kinds_of_care);
    for (guint i = 0; i < kinds->len; i++)
        check_report_add(
            report, "kind of care", VERDICT_OK, "%s, with %d coming", (const char *)kinds->pdata[i],
            GPOINTER_TO_INT(g_hash_table_lookup(census->kinds_of_care, kinds->pdata[i])));
}

static const char *why_absent(const Snapshot *snapshot)
{
    if (text_alike(snapshot->config->return_date_concepts, "none"))
        return "return_date_concepts is none";
    if (!snapshot->layout->dictionary->has_concepts ||
        !layout_has(snapshot->layout, "obs.value_datetime"))
        return "the account cannot read both obs and concept";
    return "OpenMRS has none of the known concepts for them";
}

static void report_return_dates(CheckReport *report, const Snapshot *snapshot)
{
    g_autofree char *found =
        g_strdup_printf("%" PRId64 " patients have a coming one, in concept %s",
                        snapshot->return_dates_found, snapshot->layout->return_date_ids->str);
    switch (snapshot->return_dates_use) {
    case RETURN_DATES_ABSENT:
        check_report_add(report, SUBJECT, VERDICT_OK, "not read, because %s", why_absent(snapshot));
        break;
    case RETURN_DATES_READ:
        check_report_add(report, SUBJECT, VERDICT_OK, "read; %s", found);
        break;
    case RETURN_DATES_AWAIT_CENTRE:
        check_report_add(report, SUBJECT, VERDICT_OK,
                         "read; %s. They leave once the centre has answered the agent, unless it "
                         "knew this site under an older release; `status` will say",
                         found);
        break;
    case RETURN_DATES_OFF:
        check_report_add(
            report, SUBJECT, snapshot->return_dates_found > 0 ? VERDICT_WARNING : VERDICT_OK,
            "off, because %s; %s. Exclude any kind of care that must stay at the "
            "site, have the centre map any that is private, and then " TO_TURN_ON_RETURN_DATES,
            snapshot->return_dates_why_off, found);
        break;
    }
}

/* The month is for a clinic whose paper is typed in a week late. */
static bool has_visits_most_days(const Snapshot *snapshot, bool *is_busy, GError **error)
{
    if (snapshot->visits == NULL)
        return true;
    const AgentConfig *config = snapshot->config;
    Instant now = instant_now();
    TimeText since =
        zone_format(config->openmrs_zone, agent_config_midnight(config, now, MONTH_DAYS));
    g_autofree char *encounter_day = local_day_of(config, "encounter_datetime", now);
    g_autofree char *visit_day = local_day_of(config, "date_started", now);
    g_autofree char *query = g_strdup_printf(
        "SELECT %s FROM encounter WHERE encounter_datetime >= '%s:00' AND NOT voided"
        " AND encounter_type + 0 NOT IN (%s)"
        " UNION SELECT %s FROM visit WHERE date_started >= '%s:00' AND NOT voided",
        encounter_day, since.text, snapshot->visit_sources->ignored_ids->str, visit_day,
        since.text);
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query, NULL, error);
    int in_week = 0;
    int in_month = 0;
    while (rows != NULL && sql_next(rows)) {
        int64_t days_ago = local_day_number(config, now) - sql_take_int(rows);
        in_week += days_ago >= 0 && days_ago < WEEK_DAYS;
        in_month += days_ago >= 0 && days_ago < MONTH_DAYS;
    }
    *is_busy = 2 * in_week > WEEK_DAYS || 2 * in_month > MONTH_DAYS;
    return rows != NULL;
}

static char *describe_search(const Snapshot *snapshot, const Census *census)
{
    const Layout *layout = snapshot->layout;
    GString *text = g_string_new("It looked");
    for (Module module = 0; module < MODULE_COUNT; module++)
        if (layout_has_module(layout, module))
            g_string_append_printf(text, " in the table %s, and", query_table(module));
    if (snapshot->return_dates_use == RETURN_DATES_ABSENT)
        g_string_append_printf(text, " for return dates in obs, but %s", why_absent(snapshot));
    else
        g_string_append_printf(text, " for return dates in obs of concept %s",
                               layout->return_date_ids->str);
    if (census->excluded > 0)
        g_string_append_printf(text, ". The exclusions keep %" PRId64 " at the site",
                               census->excluded);
    if (snapshot->return_dates_use == RETURN_DATES_OFF && snapshot->return_dates_found > 0)
        g_string_append_printf(text,
                               ". %" PRId64 " patients have a return date, but those are off; "
                               "to read them, " TO_TURN_ON_RETURN_DATES,
                               snapshot->return_dates_found);
    else
        g_string_append(text, ". If staff write the next visit on a form, name that date's concept "
                              "in return_date_concepts");
    return g_string_free(text, FALSE);
}

static void report_upcoming(CheckReport *report, const Census *census)
{
    const char *advice = "";
    if (census->upcoming == 0)
        advice = "; if there should be some, check the database's name and this machine's clock";
    else if (2 * census->with_phone < census->upcoming)
        advice = "; if staff record numbers elsewhere, name that attribute in phone_attribute";
    check_report_add(report, "appointments", *advice == '\0' ? VERDICT_OK : VERDICT_WARNING,
                     "%" PRId64 " of %" PRId64 " upcoming have a phone%s", census->with_phone,
                     census->upcoming, advice);
}

bool check_appointments(CheckReport *report, const Snapshot *snapshot, const Census *census,
                        GError **error)
{
    report_return_dates(report, snapshot);
    report_kinds_of_care(report, census);
    if (snapshot->reads_return_dates && exclusions_name_only_booked_services(snapshot->exclusions))
        check_report_add(report, SUBJECT, VERDICT_WARNING, EXCLUSION_NAMES_NO_FORM);
    bool is_busy = false;
    if (census->upcoming == 0 && !has_visits_most_days(snapshot, &is_busy, error))
        return false;
    if (is_busy) {
        g_autofree char *search = describe_search(snapshot, census);
        check_report_add(report, "appointments", VERDICT_FAILED,
                         "patients come on most days, but the agent found no coming appointments "
                         "to send, so nobody would be reminded. %s",
                         search);
    } else {
        report_upcoming(report, census);
    }
    if (snapshot->unusable_rows > 0)
        check_report_add(report, "appointments", VERDICT_WARNING,
                         "%" PRId64
                         " are passed over for want of a usable uuid; give each a new one",
                         snapshot->unusable_rows);
    return true;
}
