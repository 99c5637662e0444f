/* The half of `check` that looks at OpenMRS. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "common/protocol/status_group.h"
#include "plugin-agent/openmrs/audit.h"
#include "plugin-agent/openmrs/snapshot.h"
#include "plugin-agent/state/excluded.h"

#include <inttypes.h>

typedef struct {
    int64_t upcoming;
    int64_t with_phone;
} Census;

static bool check_grants(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    g_autoptr(GPtrArray) grants = sql_query_texts(snapshot->sql, "SHOW GRANTS", NULL, error);
    if (grants == NULL)
        return false;
    bool select_only = true;
    for (guint i = 0; i < grants->len; i++)
        if (!g_regex_match_simple("^GRANT (USAGE|SELECT)( \\(.*\\))? ON ", grants->pdata[i], 0, 0))
            select_only = false;
    if (select_only)
        check_report_add(report, "grants", VERDICT_OK, "the account can only read");
    else
        check_report_add(report, "grants", VERDICT_WARNING,
                         "the account can do more than SELECT; give the agent one of its own, as "
                         "`clinicwire-agent setup` does");
    return true;
}

static void report_detail(CheckReport *report, const char *subject, const Detail *detail)
{
    if (detail->names->len > 0)
        check_report_add(report, subject, VERDICT_OK, "from %s", detail->names->str);
}

static void report_layout(CheckReport *report, const Layout *layout)
{
    for (Module module = 0; module < MODULE_COUNT; module++)
        if (layout_has_module(layout, module))
            check_report_add(report, "module", VERDICT_OK, "%s", module_name(module));
    if (layout->phone.names->len == 0)
        check_report_add(
            report, "phone", VERDICT_FAILED,
            "no known phone attribute was found; set phone_attribute to the name of the "
            "one that holds the patient's own number");
    report_detail(report, "phone", &layout->phone);
    report_detail(report, "alternate phone", &layout->alternate_phone);
    report_detail(report, "email", &layout->email);
    report_detail(report, "language", &layout->language);
    report_detail(report, "channel", &layout->channel);
    report_detail(report, "consent", &layout->consent);
    report_detail(report, "consent", &layout->form_consent);
    report_detail(report, "call only", &layout->call_only);
}

static bool count_appointment(SeenAppointment *seen, void *context, GError **error G_GNUC_UNUSED)
{
    Census *census = context;
    const Facts *facts = &seen->facts;
    if (!seen->voided && facts->start.at != NEVER &&
        !status_group_is_closed(status_group_of(facts->status))) {
        census->upcoming++;
        census->with_phone += facts->phone != NULL || facts->alternate_phone != NULL;
    }
    seen_appointment_free(seen);
    return true;
}

static bool check_appointments(CheckReport *report, Snapshot *snapshot, GError **error)
{
    Census census = {0};
    if (!snapshot_read_since(snapshot, instant_now(), count_appointment, &census, error))
        return false;
    const char *advice = "";
    if (census.upcoming == 0)
        advice = "; if there should be some, check the database's name and this machine's clock";
    else if (2 * census.with_phone < census.upcoming)
        advice = "; if staff record numbers elsewhere, name that attribute in phone_attribute";
    check_report_add(report, "appointments", *advice == '\0' ? VERDICT_OK : VERDICT_WARNING,
                     "%" PRId64 " of %" PRId64 " upcoming have a phone%s", census.with_phone,
                     census.upcoming, advice);
    if (snapshot->unusable_rows > 0)
        check_report_add(report, "appointments", VERDICT_WARNING,
                         "%" PRId64
                         " are passed over for want of a usable uuid; give each a new one",
                         snapshot->unusable_rows);
    return true;
}

static bool check_visits(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    g_autoptr(VisitSources) sources =
        visit_sources_discover(snapshot->sql, snapshot->layout, snapshot->config, error);
    if (sources == NULL)
        return false;
    if (sources->problem != NULL) {
        check_report_add(report, "visits", VERDICT_WARNING, "who came is unknown: %s",
                         sources->problem);
        return true;
    }
    g_autofree char *ignored = text_join(sources->ignored_names, ", ");
    check_report_add(report, "visits", VERDICT_OK, "every encounter type counts%s%s",
                     *ignored != '\0' ? " but " : "", ignored);
    for (guint i = 0; i < sources->unmatched->len; i++)
        check_report_add(report, "non_visit_types", VERDICT_WARNING,
                         "\"%s\" matches no encounter type; give its name or uuid",
                         (const char *)sources->unmatched->pdata[i]);
    return true;
}

static void report_exclusion(CheckReport *report, const Exclusion *exclusion)
{
    if (exclusion->unmatched)
        check_report_add(report, exclusion->setting, VERDICT_FAILED,
                         "OpenMRS has no \"%s\", so it leaves nothing out; correct the name, or "
                         "give the uuid if the name holds a comma",
                         exclusion->item);
    else if (exclusion->renamed != NULL)
        check_report_add(report, exclusion->setting, VERDICT_WARNING,
                         "%s has been renamed, and is left out only while the state folder lasts; "
                         "add its uuid, %s, to the setting",
                         exclusion->item, exclusion->renamed);
    else
        check_report_add(report, exclusion->setting, VERDICT_OK, "%s is left out", exclusion->item);
}

static bool check_exclusions(CheckReport *report, Snapshot *snapshot, GError **error)
{
    /* A state that cannot be opened has a finding of its own, or has matched nothing yet. */
    g_autoptr(State) state = state_open(snapshot->config, STATE_READ_ONLY, NULL);
    if (state != NULL) {
        state_begin(state);
        excluded_recall(state, snapshot->exclusions);
        if (!state_commit(state, error))
            return false;
    }
    if (!exclusions_match(snapshot->exclusions, snapshot->sql, snapshot->layout, error))
        return false;
    for (guint i = 0; i < snapshot->exclusions->len; i++)
        report_exclusion(report, snapshot->exclusions->pdata[i]);
    return true;
}

static bool check_zone(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    Zone *zone = snapshot->config->openmrs_zone;
    g_autoptr(GArray) samples = audit_read_samples(snapshot->sql, error);
    if (samples == NULL)
        return false;
    if (samples->len == 0)
        check_report_add(report, "time zone", VERDICT_WARNING,
                         "OpenMRS has no audit rows to test %s against; compare one appointment's "
                         "time at the centre with OpenMRS's screen",
                         zone_name(zone));
    else if (audit_supports(samples, zone))
        check_report_add(report, "time zone", VERDICT_OK, "%s agrees with the audit table",
                         zone_name(zone));
    else
        check_report_add(
            report, "time zone", VERDICT_FAILED,
            "the audit table shows times stored %+g hours from UTC, which is not %s, so "
            "reminders would name the wrong hour; correct openmrs_timezone",
            (double)audit_usual_offset(samples) / HOUR, zone_name(zone));
    return true;
}

static void check_sms_properties(CheckReport *report, const Dictionary *dictionary)
{
    g_autoptr(GPtrArray) switches = dictionary_known(dictionary, TOPIC_SMS_PROPERTIES);
    for (guint i = 0; i < switches->len; i++) {
        const char *name = ((const Known *)switches->pdata[i])->row.word;
        if (text_alike(dictionary_property(dictionary, name), "true"))
            check_report_add(report, "OpenMRS's own SMS", VERDICT_FAILED,
                             "it is on, so patients would hear twice; set the global property %s "
                             "to false",
                             name);
        else
            check_report_add(report, "OpenMRS's own SMS", VERDICT_OK, "%s is off", name);
    }
}

/* A task that is stopped, and starts with OpenMRS, would be back after the next power cut. */
static bool check_sms_tasks(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    if (!layout_has_columns(snapshot->layout, "scheduler_task_config",
                            "name,schedulable_class,started,start_on_startup"))
        return true;
    g_autoptr(GPtrArray) tasks = dictionary_known(snapshot->layout->dictionary, TOPIC_SMS_TASKS);
    for (guint i = 0; i < tasks->len; i++) {
        const Value class = as_text(((const Known *)tasks->pdata[i])->row.word);
        g_autoptr(GPtrArray) names = sql_query_texts(
            snapshot->sql,
            "SELECT name FROM scheduler_task_config WHERE (started OR start_on_startup)"
            " AND ? IN (schedulable_class, SUBSTRING_INDEX(schedulable_class, '.', -1))",
            VALUES(class), error);
        if (names == NULL)
            return false;
        for (guint n = 0; n < names->len; n++)
            check_report_add(report, "OpenMRS's own SMS", VERDICT_FAILED,
                             "it is on, so patients would hear twice; in Manage Scheduler, stop "
                             "the task \"%s\" and untick its Start on startup",
                             (const char *)names->pdata[n]);
    }
    return true;
}

static bool check_own_sms(CheckReport *report, const Snapshot *snapshot, GError **error)
{
    check_sms_properties(report, snapshot->layout->dictionary);
    return check_sms_tasks(report, snapshot, error);
}

static bool check_database(CheckReport *report, const AgentConfig *config, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_open(config, error);
    if (snapshot == NULL)
        return false;
    check_report_add(report, "database", VERDICT_OK, "%s at %s", config->openmrs->path,
                     config->openmrs->label);
    report_layout(report, snapshot->layout);
    return check_grants(report, snapshot, error) && check_exclusions(report, snapshot, error) &&
           check_appointments(report, snapshot, error) && check_visits(report, snapshot, error) &&
           check_zone(report, snapshot, error) && check_own_sms(report, snapshot, error);
}

void check_openmrs(CheckReport *report, const AgentConfig *config)
{
    if (config->openmrs == NULL) {
        check_report_add(report, "database", VERDICT_WARNING,
                         "openmrs_database_url is not set, so only pushed events are sent");
        return;
    }
    g_autoptr(GError) error = NULL;
    if (check_database(report, config, &error))
        return;
    if (error_is(error, ERROR_DENIED)) {
        g_autofree char *database = sql_identifier(config->openmrs->path);
        error_advise(&error, "check the password, and GRANT SELECT ON %s.* to the account",
                     database);
    } else if (error_is(error, ERROR_UNAVAILABLE)) {
        error_advise(&error, "check that it runs, and the host and port in openmrs_database_url");
    }
    check_report_add(report, "database", VERDICT_FAILED, "%s", error->message);
}
