/* The part of `check` that tests openmrs_timezone against what OpenMRS has stored. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/audit.h"
#include "plugin-agent/openmrs/date_zone.h"

#include <inttypes.h>

#define SUBJECT "time zone"

static void report_doubt(CheckReport *report, const Census *census, const char *zone)
{
    g_autofree char *uuids = text_join(census->uuids_in_doubt, ", ");
    check_report_add(
        report, SUBJECT, VERDICT_FAILED,
        "OpenMRS was running in another zone than %s, the openmrs_timezone, when it saved %" PRId64
        " of the coming bookings, so their times are held. Restart OpenMRS in %s, and save those "
        "bookings again with the time that each patient was given. `clinicwire-agent why UUID` "
        "shows each of them: %s%s",
        zone, census->in_doubt, zone, uuids,
        census->in_doubt > census->uuids_in_doubt->len ? ", and more" : "");
}

static bool check_by_return_dates(CheckReport *report, const Snapshot *snapshot,
                                  const Census *census, GError **error)
{
    Zone *zone = snapshot->config->openmrs_zone;
    Zone *clinic = agent_config_local_zone(snapshot->config);
    g_auto(DateSamples) samples = {0};
    if (!date_samples_read(&samples, snapshot->sql, snapshot->layout, error))
        return false;
    if (date_samples_support(&samples, zone, clinic))
        check_report_add(report, SUBJECT, VERDICT_OK, "%s agrees with the return dates",
                         zone_name(zone));
    else if (date_samples_support(&samples, zone_find("UTC", NULL), clinic))
        check_report_add(report, SUBJECT, VERDICT_FAILED,
                         "return dates show times stored in UTC, which is not %s, so reminders "
                         "could name the wrong day; correct openmrs_timezone",
                         zone_name(zone));
    else if (census->bookings == 0 && snapshot->return_dates_found > 0 && samples.timed->len == 0)
        check_report_add(report, SUBJECT, VERDICT_OK,
                         "%s cannot be tested, and no return date's day depends on it",
                         zone_name(zone));
    else
        check_report_add(report, SUBJECT, VERDICT_WARNING,
                         "OpenMRS has no audit rows to test %s against; compare one appointment's "
                         "time at the centre with OpenMRS's screen",
                         zone_name(zone));
    return true;
}

bool check_zone(CheckReport *report, const Snapshot *snapshot, const Census *census, GError **error)
{
    Zone *zone = snapshot->config->openmrs_zone;
    g_autoptr(GArray) samples = audit_read_samples(snapshot->sql, error);
    if (samples == NULL)
        return false;
    bool outvoted = samples->len > 0 && !audit_supports(samples, zone);
    if (census->in_doubt > 0)
        report_doubt(report, census, zone_name(zone));
    if (outvoted)
        check_report_add(report, SUBJECT, VERDICT_FAILED,
                         "the audit table shows times stored %+g hours from UTC, which is not %s, "
                         "so reminders would name the wrong hour; correct openmrs_timezone, unless "
                         "OpenMRS used to run in %s and should be restarted in it",
                         (double)audit_usual_offset(samples) / HOUR, zone_name(zone),
                         zone_name(zone));
    if (outvoted || census->in_doubt > 0)
        return true;
    if (samples->len == 0)
        return check_by_return_dates(report, snapshot, census, error);
    check_report_add(report, SUBJECT, VERDICT_OK, "%s agrees with the audit table",
                     zone_name(zone));
    return true;
}
