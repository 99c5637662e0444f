#include "plugin-agent/config.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/routing.h"
#include "plugin-agent/config_file.h"

#include <string.h>

#define KIB ((int64_t)1024)
#define TIB (KIB * KIB * KIB * KIB)
#define SLOWEST_QUERY (10 * MINUTE)
#define METERED_HEARTBEAT_INTERVAL (6 * MINUTE)
#define AT(member) offsetof(AgentConfig, member)

static bool parse_tenant(const Setting *setting, const char *text, void *member, GError **error)
{
    return (text == NULL || tenant_id_check(text, error)) &&
           setting_text(setting, text, member, error);
}

static bool parse_key(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                      GError **error)
{
    SealingKey *sealing = member;
    sealing->present = text != NULL;
    return text == NULL || key_parse(text, &sealing->key, error);
}

/* clang-format off */
const Setting AGENT_SETTINGS[] = {
    {"tenant", parse_tenant, AT(tenant), .required = true,
     .help = "this site's id at the centre"},
    {"broker_url", setting_text, AT(broker_url), .secret = true, .required = true,
     .help = "amqps://tenant:password@host:port/vhost; several are tried in order"},
    {"ca_certificates", setting_text, AT(trust.ca_certificates),
     .help = "the CA that signed the broker's certificate, as the centre wrote it"},
    {"ca_file", setting_text, AT(trust.ca_file),
     .help = "a PEM file to trust in place of ca_certificates"},
    {"sealing_key", parse_key, AT(sealing), .secret = true,
     .help = "the key that seals events, as the centre wrote it"},
    {"config_id", setting_text, AT(config_id), .most = 32,
     .help = "tells the centre which issue of the config is installed"},
    {"clinic_timezone", setting_zone, AT(clinic_zone),
     .help = "the clinic's zone at the centre, which setup proposes"},
    {"appointment_exchange", setting_text, AT(appointment_exchange), DEFAULT_APPOINTMENT_EXCHANGE,
     .help = "the exchange to publish to", .most = 200},
    {"commands_prefix", setting_text, AT(commands_prefix), DEFAULT_COMMANDS_PREFIX,
     .help = "with the tenant id, the queue of the centre's requests", .most = 150},

    {"state_dir", setting_text, AT(state_dir), "/var/lib/clinicwire-agent",
     .help = "where the outbox is kept, on a local disk"},
    {"disk_limit", setting_size, AT(disk_limit), "500MB", .least = 128 * KIB, .most = TIB,
     .help = "the size at which the state folder stops growing"},
    {"disk_floor", setting_size, AT(disk_floor), "100MB", .most = 1024 * TIB,
     .help = "free space to leave on its disk"},
    {"poll_interval", setting_duration, AT(poll_interval), .least = 10 * MILLISECOND, .most = DAY,
     .help = "the pause between reads; unset, 5s or as much longer as a slow database needs"},
    {"metered", setting_switch, AT(broker.metered), "no",
     .help = "the link is paid by the megabyte; an unset heartbeat_interval is then 6m"},
    {"heartbeat_interval", setting_duration, AT(heartbeat_interval), "30s",
     .least = 100 * MILLISECOND, .most = HOUR, .help = "how often to report to the centre"},
    {"reconnect_limit", setting_duration, AT(reconnect_limit), "30s",
     .least = 200 * MILLISECOND, .most = HOUR, .help = "the longest wait between tries to connect"},
    {"http_listen", setting_text, AT(http_listen),
     .help = "host:port for health, metrics and POST /events"},
    {"intake_token", setting_text, AT(intake_token), .secret = true,
     .help = "the bearer token for POST /events; unset, only this machine may post"},
    {"log_format", setting_log_format, AT(log_json), "text",
     .help = "text or json"},
    {"allow_plaintext", setting_switch, AT(allow_plaintext), "no",
     .help = "allow a link without TLS to another machine"},

    {"openmrs_database_url", setting_text, AT(openmrs_database_url), .secret = true,
     .help = "mariadb://user:password@host:port/name, for a SELECT-only account"},
    {"openmrs_database_tls", setting_switch, AT(openmrs_database_tls), "no",
     .help = "demand TLS to the database even where plain text is allowed"},
    {"openmrs_ca_file", setting_text, AT(openmrs_ca_file),
     .help = "the CA that signed the database's certificate, and OpenMRS's"},
    {"openmrs_timezone", setting_zone, AT(openmrs_zone),
     .help = "the zone in which OpenMRS stores its times"},
    {"openmrs_url", setting_text, AT(openmrs_url),
     .help = "such as http://localhost:8080/openmrs; lets patients cancel by reply"},
    {"openmrs_user", setting_text, AT(openmrs_user),
     .help = "an OpenMRS user of the agent's own, who may manage appointments"},
    {"openmrs_password", setting_text, AT(openmrs_password), .secret = true,
     .help = "that user's password"},
    {"distribution", setting_text, AT(distribution),
     .help = "which distribution of OpenMRS this is; unset, the agent finds out"},
    {"distributions_file", setting_text, AT(distributions_file),
     .help = "a file of up to 64 KB that adds to what the agent knows of distributions"},
    {"return_date_concepts", setting_text, AT(return_date_concepts),
     .help = "concepts, by uuid or id, that hold a return date; auto for the known ones, or none"},
    {"centre_reads_return_dates", setting_switch, AT(centre_reads_return_dates), "no",
     .help = "for a site with no link, which cannot ask: the centre has release 0.3.0 or later"},
    {"phone_attribute", setting_text, AT(phone_attribute),
     .help = "person attributes, by name or uuid, that hold the phone; unset, the known ones"},
    {"alternate_phone_attribute", setting_text, AT(alternate_phone_attribute),
     .help = "the same for a second phone; none turns it off"},
    {"email_attribute", setting_text, AT(email_attribute),
     .help = "the same for email"},
    {"language_attribute", setting_text, AT(language_attribute),
     .help = "the person attribute that holds the patient's language"},
    {"language_concept", setting_text, AT(language_concept),
     .help = "or the concept, by name, uuid or id, whose latest obs holds it"},
    {"channel_attribute", setting_text, AT(channel_attribute),
     .help = "the person attribute that holds the patient's preferred channel, such as WhatsApp"},
    {"channel_concept", setting_text, AT(channel_concept),
     .help = "or the concept whose latest obs holds it"},
    {"consent_attribute", setting_text, AT(consent_attribute),
     .help = "the person attribute that holds consent to reminders"},
    {"consent_concept", setting_text, AT(consent_concept),
     .help = "or the concept whose latest obs holds it"},
    {"consent_yes", setting_text, AT(consent_yes), "yes,y,true,1,1065,oui,si,sim,ndiyo,ja",
     .help = "the answers, or concept ids, that give consent; any other refuses it"},
    {"call_only_attribute", setting_text, AT(call_only_attribute),
     .help = "the person attribute that, with one of those answers, marks a patient to be rung and not texted"},
    {"exclude_services", setting_text, AT(exclude_services),
     .help = "services, encounter types or forms, by name or uuid, whose appointments never leave the site"},
    {"exclude_locations", setting_text, AT(exclude_locations),
     .help = "the same for locations"},
    {"send_comments", setting_switch, AT(send_comments), "no",
     .help = "send staff comments as the patient's instructions"},
    {"send_guardians", setting_switch, AT(send_guardians), "no",
     .help = "for a child with no phone, send a parent's or guardian's number and the child's age"},
    {"send_supporters", setting_switch, AT(send_supporters), "no",
     .help = "for a patient who has not come, send their treatment supporter's number"},
    {"watch_days", setting_count, AT(watch_days), G_STRINGIFY(USUAL_WATCH_DAYS),
     .least = 1, .most = MOST_WATCH_DAYS,
     .help = "for how many days after its own an appointment is watched for a visit"},
    {"early_days", setting_count, AT(early_days), "3", .most = 30,
     .help = "how many days early a visit still counts for an appointment"},
    {"non_visit_types", setting_text, AT(non_visit_types),
     .help = "encounter types, by name or uuid, that are no visit, besides the known ones"},
    {"exit_concepts", setting_text, AT(exit_concepts),
     .help = "obs that mean a transfer or an exit, each CONCEPT or CONCEPT=ANSWER, by uuid or id"},
    {"clinical", setting_workflows, AT(workflows),
     .help = "the clinical workflows to read OpenMRS for, as the centre wrote them"},
    {"discharge_types", setting_text, AT(discharge_types),
     "Discharge,181820aa-88c9-479b-9077-af92f5364329,7e618d13-ffdb-4650-9a97-10ccd16ca36d",
     .help = "the encounter types, by name or uuid, that are discharges"},
    {0},
};
/* clang-format on */

AgentConfig *agent_config_new(void)
{
    AgentConfig *config = g_new0(AgentConfig, 1);
    config->settings = settings_new(AGENT_SETTINGS, config);
    config->distributions = distributions_built_in();
    return config;
}

bool agent_config_read_distributions(AgentConfig *config, GError **error)
{
    config->distributions_digest = config_file_digest(config->distributions_file);
    distributions_free(config->distributions);
    config->distributions = distributions_built_in();
    if (config->distributions_file != NULL &&
        !distributions_extend(config->distributions, config->distributions_file, error))
        return fail_within(error, "distributions_file: ");
    if (config->distribution == NULL || text_alike(config->distribution, "none") ||
        distributions_find(config->distributions, config->distribution) != NULL)
        return true;
    g_autofree char *names = text_join(config->distributions->names, ", ");
    return fail(error, ERROR_INVALID,
                "distribution: \"%s\" is not known; give one of %s, or none, or describe it in a "
                "distributions_file",
                config->distribution, names);
}

static bool finish_openmrs(AgentConfig *config, GError **error)
{
    config->openmrs = endpoint_parse(config->openmrs_database_url, "mariadb,mysql", error);
    if (config->openmrs == NULL)
        return fail_within(error, "openmrs_database_url: ");
    if (*config->openmrs->path == '\0')
        return fail(error, ERROR_INVALID, "openmrs_database_url: end it with /NAME, the database");
    if (config->openmrs_zone == NULL)
        return fail(error, ERROR_USAGE,
                    "openmrs_timezone is not set; give the zone in which OpenMRS stores its times, "
                    "such as Africa/Nairobi or UTC");
    if (config->consent_attribute != NULL && config->consent_concept != NULL)
        return fail(error, ERROR_INVALID, "set consent_attribute or consent_concept, not both");
    if (config->language_attribute != NULL && config->language_concept != NULL)
        return fail(error, ERROR_INVALID, "set language_attribute or language_concept, not both");
    if (config->channel_attribute != NULL && config->channel_concept != NULL)
        return fail(error, ERROR_INVALID, "set channel_attribute or channel_concept, not both");
    return agent_config_read_distributions(config, error);
}

static bool check_write_back(const AgentConfig *config, GError **error)
{
    g_autoptr(Endpoint) server = endpoint_parse(config->openmrs_url, "https,http", error);
    if (server == NULL || !endpoint_check_secure(server, config->allow_plaintext, error))
        return fail_within(error, "openmrs_url: ");
    if (config->openmrs_database_url == NULL || config->openmrs_user == NULL ||
        config->openmrs_password == NULL)
        return fail(error, ERROR_USAGE,
                    "openmrs_url needs openmrs_user, openmrs_password and openmrs_database_url");
    if (strchr(config->openmrs_password, ':') != NULL)
        return fail(error, ERROR_INVALID,
                    "openmrs_password: OpenMRS cannot take one with a colon; choose another");
    return true;
}

bool agent_config_finish(AgentConfig *config, GError **error)
{
    if (config->broker.metered && settings_given(config->settings, "heartbeat_interval") == NULL)
        config->heartbeat_interval = METERED_HEARTBEAT_INTERVAL;
    if (config->openmrs_url != NULL && !check_write_back(config, error))
        return false;
    if (!broker_target_init(&config->broker, config->broker_url, config->trust,
                            config->allow_plaintext, error))
        return fail_within(error, "broker_url: ");
    return config->openmrs_database_url == NULL || finish_openmrs(config, error);
}

static bool file_has_changed(const char *path, Id loaded)
{
    Id now = config_file_digest(path);
    return now.text[0] != '\0' && strcmp(now.text, loaded.text) != 0;
}

bool agent_config_has_changed(const AgentConfig *config)
{
    return file_has_changed(config->path, config->file_digest) ||
           (config->openmrs != NULL &&
            file_has_changed(config->distributions_file, config->distributions_digest));
}

AgentConfig *agent_config_load(const Args *args, GError **error)
{
    g_autoptr(AgentConfig) config = agent_config_new();
    config->path = args_config_path(args, AGENT_ENVIRONMENT_PREFIX, AGENT_DEFAULT_CONFIG);
    config->file_digest = config_file_digest(config->path);
    if (!args_load_settings(args, config->settings, AGENT_ENVIRONMENT_PREFIX, AGENT_DEFAULT_CONFIG,
                            error) ||
        !agent_config_finish(config, error))
        return NULL;
    return g_steal_pointer(&config);
}

void agent_config_free(AgentConfig *config)
{
    if (config == NULL)
        return;
    broker_target_clear(&config->broker);
    endpoint_free(config->openmrs);
    distributions_free(config->distributions);
    settings_free(config->settings);
    g_free(config);
}

Zone *agent_config_local_zone(const AgentConfig *config)
{
    return config->clinic_zone != NULL ? config->clinic_zone : config->openmrs_zone;
}

Instant agent_config_midnight(const AgentConfig *config, Instant now, int64_t days_back)
{
    Zone *zone = agent_config_local_zone(config);
    Instant wall = zone_to_wall(zone, now);
    return zone_from_wall(zone, wall - wall % DAY - days_back * DAY);
}

Instant agent_config_watched_since(const AgentConfig *config, Instant now)
{
    return agent_config_midnight(config, now, config->watch_days);
}

Sql *agent_config_connect(const AgentConfig *config, const Endpoint *login, GError **error)
{
    bool plain_allowed = config->allow_plaintext || endpoint_is_local(login);
    const SqlTarget target = {
        .endpoint = login,
        .tls = config->openmrs_database_tls || !plain_allowed,
        .ca_file = config->openmrs_ca_file,
        .patience = SLOWEST_QUERY,
    };
    Sql *sql = sql_connect(&target, error);
    if (sql == NULL && !plain_allowed)
        error_advise(error, "another machine needs TLS (see openmrs_ca_file) or allow_plaintext");
    return sql;
}

GBytes *agent_config_seal(const AgentConfig *config, const char *event_name, GBytes *plain)
{
    if (!config->sealing.present)
        return g_bytes_ref(plain);
    g_autofree char *routing_key = routing_key_format(config->tenant, event_name);
    return envelope_seal(&config->sealing.key, routing_key, plain);
}
