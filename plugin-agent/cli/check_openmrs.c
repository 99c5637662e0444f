/* The half of `check` that looks at OpenMRS. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/guardians.h"
#include "plugin-agent/reading.h"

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

static void report_distribution(CheckReport *report, const Layout *layout,
                                const AgentConfig *config)
{
    if (layout->distribution != NULL)
        check_report_add(report, "distribution", VERDICT_OK, "%s%s", layout->distribution,
                         config->distribution != NULL ? ", as the settings say" : "");
    else
        check_report_add(report, "distribution", VERDICT_OK, "%s",
                         config->distribution != NULL
                             ? "none, as the settings say"
                             : "none was recognised; if this is a national one, set distribution");
}

/* A misspelt name would otherwise do nothing, and nobody would know. */
static void report_own_file(CheckReport *report, const Dictionary *dictionary)
{
    const GPtrArray *items = dictionary->distributions->items;
    for (guint i = 0; i < items->len; i++) {
        const Known *known = items->pdata[i];
        bool is_for_this_site =
            known->distribution == NULL || known->distribution == dictionary->distribution;
        if (known->own_line == 0 || !is_for_this_site || topic_is_sign(known->topic) ||
            !dictionary_lacks(dictionary, known))
            continue;
        g_autofree char *id = g_strdup_printf("id:%" G_GINT64_FORMAT, known->row.id);
        check_report_add(report, "distributions_file", VERDICT_WARNING,
                         "line %d: in %s, the item with \"%s\" matches nothing at this site; check "
                         "its spelling",
                         known->own_line, topic_key(known->topic),
                         known->row.word != NULL ? known->row.word : id);
    }
}

static bool forms_ask_for_consent(const Layout *layout)
{
    g_autoptr(GPtrArray) items = dictionary_known(layout->dictionary, TOPIC_CONSENT);
    for (guint i = 0; i < items->len; i++) {
        const Known *known = items->pdata[i];
        bool is_this_distribution = text_equal(known->distribution, layout->distribution);
        if (dictionary_concept_id(layout->dictionary, known->row) != 0 ||
            (is_this_distribution && !layout->dictionary->has_concepts))
            return true;
    }
    return false;
}

static void report_consent(CheckReport *report, const Layout *layout)
{
    report_detail(report, "consent", &layout->consent);
    report_detail(report, "consent", &layout->form_consent);
    if (layout->form_consent.concept_ids->len == 0 && forms_ask_for_consent(layout))
        check_report_add(report, "consent", VERDICT_FAILED,
                         "this OpenMRS's forms ask whether a patient wants reminders, and those "
                         "who said no would be texted; GRANT SELECT on obs and concept");
}

static void report_relatives(CheckReport *report, const Layout *layout, const AgentConfig *config)
{
    if (config->send_guardians && guardians_can_be_read(layout))
        check_report_add(report, "guardians", VERDICT_OK, "from relationships of type %s",
                         layout->guardian_relationship_ids->str);
    else if (config->send_guardians)
        check_report_add(report, "guardians", VERDICT_WARNING,
                         "none can be found; GRANT SELECT on relationship and relationship_type, "
                         "or name this site's type as guardians in a distributions_file");
    if (config->send_supporters && layout->supporter.names->len > 0)
        report_detail(report, "supporters", &layout->supporter);
    else if (config->send_supporters)
        check_report_add(report, "supporters", VERDICT_WARNING,
                         "none can be found; name their phone as supporter_concepts or "
                         "supporter_attributes in a distributions_file");
}

static void report_layout(CheckReport *report, const Layout *layout, const AgentConfig *config)
{
    report_distribution(report, layout, config);
    report_own_file(report, layout->dictionary);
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
    report_consent(report, layout);
    report_detail(report, "call only", &layout->call_only);
    report_relatives(report, layout, config);
}

static void report_visits(CheckReport *report, const VisitSources *sources)
{
    if (sources->problem != NULL) {
        check_report_add(report, "visits", VERDICT_WARNING, "who came is unknown: %s",
                         sources->problem);
        return;
    }
    g_autofree char *ignored = text_join(sources->ignored_names, ", ");
    check_report_add(report, "visits", VERDICT_OK, "every encounter type counts%s%s",
                     *ignored != '\0' ? " but " : "", ignored);
    for (guint i = 0; i < sources->unmatched->len; i++)
        check_report_add(report, "non_visit_types", VERDICT_WARNING,
                         "\"%s\" matches no encounter type; give its name or uuid",
                         (const char *)sources->unmatched->pdata[i]);
}

static void report_exclusion(CheckReport *report, const Exclusion *exclusion)
{
    if (exclusion->unmatched)
        check_report_add(report, exclusion->setting, VERDICT_FAILED,
                         "OpenMRS has no \"%s\", so it leaves nothing out; run `clinicwire-agent "
                         "exclude` to mend it",
                         exclusion->item);
    else if (exclusion->renamed != NULL)
        check_report_add(report, exclusion->setting, VERDICT_WARNING,
                         "%s has been renamed, and is left out only while the state folder lasts; "
                         "pin it to its uuid, %s",
                         exclusion->item, exclusion->renamed);
    else
        check_report_add(report, exclusion->setting, VERDICT_OK, "%s is left out", exclusion->item);
}

static bool check_database(CheckReport *report, const AgentConfig *config, GError **error)
{
    /* A state that cannot be opened has a finding of its own, or there is none yet. */
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, NULL);
    g_autoptr(Snapshot) snapshot = reading_open(config, state, instant_now(), error);
    if (snapshot == NULL)
        return false;
    check_report_add(report, "database", VERDICT_OK, "%s at %s", config->openmrs->path,
                     config->openmrs->label);
    report_layout(report, snapshot->layout, config);
    for (guint i = 0; i < snapshot->exclusions->len; i++)
        report_exclusion(report, snapshot->exclusions->pdata[i]);
    report_visits(report, snapshot->visit_sources);
    g_auto(Census) census = {0};
    return check_grants(report, snapshot, error) && census_take(&census, snapshot, error) &&
           check_appointments(report, snapshot, &census, error) &&
           check_zone(report, snapshot, &census, error) && check_own_sms(report, snapshot, error);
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
