#include "processor/config/centre_config.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "processor/rules/contact/numbering_changes.h"

#define AT(member) offsetof(CentreConfig, member)
#define NAME_LIMIT 150

/* clang-format off */
const Setting CENTRE_SETTINGS[] = {
    {"database_url", setting_text, AT(database_url), .secret = true, .required = true,
     .help = "mariadb://user:password@host:port/name"},
    {"database_tls", setting_switch, AT(database_tls), "no",
     .help = "demand TLS to the database even where plain text is allowed"},
    {"external_broker_url", setting_text, AT(external.url), .secret = true,
     .help = "amqps://user:password@host:port/vhost of the broker that sites reach; several for a cluster"},
    {"internal_broker_url", setting_text, AT(internal.url), .secret = true,
     .help = "the same for the broker of jobs; unset, the external one is both"},
    {"external_admin_url", setting_text, AT(external.admin_url), .secret = true,
     .help = "https://user:password@host:port of its management API, for init and tenant"},
    {"internal_admin_url", setting_text, AT(internal.admin_url), .secret = true,
     .help = "the same for the internal broker, for init"},
    {"agent_broker_address", setting_text, AT(agent_broker_address),
     .help = "host:port at which sites reach the external broker, or several; unset, its own"},
    {"public_url", setting_text, AT(public_url),
     .help = "where providers and browsers reach the web role, such as https://reminders.example.org"},
    {"ca_file", setting_text, AT(ca_file),
     .help = "the CA of the brokers and the database; unset, the system's"},
    {"key_file", setting_text, AT(key_file), "/etc/clinicwire/master.key",
     .help = "the master key, which init creates"},
    {"numbering_file", setting_text, AT(numbering_file),
     .help = "ranges and rewrites of phone numbers, beyond those shipped"},
    {"http_listen", setting_text, AT(http_listen),
     .help = "host:port for health, metrics and, in the web role, everything else"},
    {"tls_cert_file", setting_text, AT(tls_cert_file),
     .help = "the web role's certificate and its chain, in PEM"},
    {"tls_key_file", setting_text, AT(tls_key_file),
     .help = "that certificate's key"},
    {"behind_proxy", setting_switch, AT(behind_proxy), "no",
     .help = "a proxy provides TLS, so the web role may listen without it beyond loopback"},
    {"idle_limit", setting_duration, AT(idle_limit), "14d", .least = 5 * MINUTE, .most = 365 * DAY,
     .help = "a device on which nobody has used the dashboard for so long is signed out"},
    {"request_timeout", setting_duration, AT(request_timeout), "15s", .least = SECOND,
     .most = 5 * MINUTE, .help = "how long a request to the web role may take to arrive"},
    {"connections_per_address", setting_count, AT(connections_per_address), "200", .least = 1,
     .most = 1000, .help = "the most HTTP connections from one address, unless it is loopback or behind_proxy is set"},
    {"log_format", setting_log_format, AT(log_json), "text",
     .help = "text or json"},
    {"allow_plaintext", setting_switch, AT(allow_plaintext), "no",
     .help = "allow a link without TLS to a broker or database on another machine"},

    {"max_attempts", setting_count, AT(max_attempts), "3", .least = 1, .most = 20,
     .help = "attempts at each provider for a failure that is safe to retry"},
    {"retry_wait", setting_duration, AT(retry_wait), "1s", .least = 10 * MILLISECOND, .most = HOUR,
     .help = "the wait before the second attempt; each later one doubles, up to an hour"},
    {"worker_concurrency", setting_count, AT(worker_concurrency), "2000", .least = 1, .most = 10000,
     .help = "the most requests that one worker has in flight, to all providers together"},
    {"requeue_after", setting_duration, AT(requeue_after), "15s", .least = SECOND, .most = HOUR,
     .help = "how long a job may be missing from an empty queue before it is queued again"},
    {"rejected_quota", setting_count, AT(rejected_quota), "10000", .least = 1, .most = 1000000,
     .help = "the most refused events kept for each tenant, and for all unknown tenants together"},
    {"detail_retention", setting_duration, AT(detail_retention), "14d", .least = SECOND,
     .most = 3650 * DAY, .help = "how long patient details and rejected events are kept"},
    {"record_retention", setting_duration, AT(record_retention), "365d", .least = SECOND,
     .most = 36500 * DAY, .help = "how long send records, without patient details, are kept"},
    {"journal_retention", setting_duration, AT(journal_retention), "45d", .least = DAY, .most = 3650 * DAY,
     .help = "how long the broker keeps what people enter, for a restore; older backups miss some"},
    {"broker_patience", setting_duration, AT(broker_patience), "15m", .least = SECOND, .most = 30 * DAY,
     .help = "how long the external broker may be unreachable before messages go as last known"},

    /* RabbitMQ closes a channel that holds a message for 30 minutes. */
    {"paging_timeout", setting_duration, AT(paging_timeout), "5m", .least = SECOND,
     .most = 25 * MINUTE, .help = "how long a page waits for its acknowledgment"},
    {"escalation_delay", setting_duration, AT(escalation_delay), .least = SECOND, .most = DAY,
     .help = "how long it then waits in the dead-letter queue; unset, the same again"},
    {"paging_prefetch", setting_count, AT(paging_prefetch), "5000", .least = 1, .most = 65535,
     .help = "the most alerts that one process waits on at once"},
    {"reconcile_interval", setting_duration, AT(reconcile_interval), "1m", .least = SECOND,
     .most = DAY, .help = "how often to look for safety findings"},
    {"s3_url", setting_text, AT(s3_url),
     .help = "the bucket for discharge summaries, such as https://s3.example.org/summaries"},
    {"s3_region", setting_text, AT(s3_region), "us-east-1", .help = "its region"},
    {"s3_access_key", setting_text, AT(s3_access_key), .help = "its access key"},
    {"s3_secret_key", setting_text, AT(s3_secret_key), .secret = true, .help = "its secret key"},
    {"s3_ca_file", setting_text, AT(s3_ca_file), .help = "its CA; unset, the system's"},

    {"kafka_brokers", setting_text, AT(kafka.brokers),
     .help = "host:port of Kafka's brokers; when set, `run` has the kafka role too"},
    {"kafka_topic", setting_text, AT(kafka.topic), "alert.generated", .most = 249,
     .help = "the topic of clinical events"},
    {"kafka_group", setting_text, AT(kafka.group), "clinicwire", .most = 249,
     .help = "the consumer group; a new one begins at the topic's end"},
    {"kafka_tenant", setting_text, AT(kafka.tenant), .help = "the tenant of every record"},
    {"kafka_tenants", setting_text, AT(kafka.tenants), .help = "or the tenants that a record may name"},
    {"kafka_tenant_key", setting_text, AT(kafka.tenant_key), "tenantId",
     .help = "the header, or else the field, in which it names one"},
    {"kafka_tls", setting_switch, AT(kafka.tls), "no",
     .help = "demand TLS to Kafka even where plain text is allowed"},
    {"kafka_ca_file", setting_text, AT(kafka.ca_file),
     .help = "its CA, which demands TLS too; unset, the system's"},
    {"kafka_user", setting_text, AT(kafka.user), .help = "for SASL; unset, there is no login"},
    {"kafka_password", setting_text, AT(kafka.password), .secret = true, .help = "that user's password"},
    {"kafka_sasl", setting_text, AT(kafka.sasl), "SCRAM-SHA-512",
     .help = "SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN"},

    {"appointment_exchange", setting_text, AT(appointment_exchange), DEFAULT_APPOINTMENT_EXCHANGE,
     .most = NAME_LIMIT, .help = "the exchange that sites publish to"},
    {"inbound_queue", setting_text, AT(inbound_queue), "appointment.inbound",
     .most = NAME_LIMIT, .help = "the queue of sites' events"},
    {"commands_prefix", setting_text, AT(commands_prefix), DEFAULT_COMMANDS_PREFIX,
     .most = NAME_LIMIT, .help = "with a tenant's id, the queue of requests for its site"},
    {"notification_queue", setting_text, AT(notification_queue), "notification.queue",
     .most = NAME_LIMIT, .help = "the queue of jobs for workers"},
    {"notification_dlq", setting_text, AT(notification_dlq), "notification.dlq",
     .most = NAME_LIMIT, .help = "the queue of jobs whose attempts ran out"},
    {"cancellation_queue", setting_text, AT(cancellation_queue), "cancellation.queue",
     .most = NAME_LIMIT, .help = "the queue of patients' cancellations"},
    {"journal_queue", setting_text, AT(journal_queue), .most = NAME_LIMIT,
     .help = "the queue of what must outlast a restore; unset, notification_queue and .journal"},
    {"clinical_queue", setting_text, AT(clinical_queue), "clinical.inbound",
     .most = NAME_LIMIT, .help = "the queue of sites' clinical events"},
    {"clinical_exchange", setting_text, AT(clinical_exchange), "clinical.notifications.exchange",
     .most = NAME_LIMIT, .help = "the exchange for clinical work"},
    {"paging_queue", setting_text, AT(task_queues[TASK_PAGE]), "alerts.paging.queue",
     .most = NAME_LIMIT, .help = "the queue of alerts to page for"},
    {"paging_dlq", setting_text, AT(paging_dlq), "alerts.paging.dlq",
     .most = NAME_LIMIT, .help = "the queue in which unanswered alerts wait"},
    {"escalation_queue", setting_text, AT(task_queues[TASK_ESCALATE]), "alerts.escalation.queue",
     .most = NAME_LIMIT, .help = "the queue of alerts for the backup"},
    {"discharge_queue", setting_text, AT(task_queues[TASK_DISCHARGE]), "notifications.discharge.queue",
     .most = NAME_LIMIT, .help = "the queue of summaries to write"},
    {"reconciliation_queue", setting_text, AT(task_queues[TASK_FINDING]), "notifications.reconciliation.queue",
     .most = NAME_LIMIT, .help = "the queue of findings to report"},
    {"sync_queue", setting_text, AT(task_queues[TASK_SYNC]), "clinical.sync.batch_received",
     .most = NAME_LIMIT, .help = "the queue of sync files to apply"},
    {0},
};
/* clang-format on */

static bool finish_broker(const CentreConfig *config, BrokerConfig *broker, const char *name,
                          GError **error)
{
    broker->name = name;
    const Trust trust = {.ca_file = config->ca_file};
    return broker->url == NULL ||
           broker_target_init(&broker->target, broker->url, trust, config->allow_plaintext,
                              error) ||
           fail_within(error, "%s_broker_url: ", name);
}

static bool check_web_url(const CentreConfig *config, const char *url, GError **error)
{
    g_autoptr(Endpoint) endpoint = endpoint_parse(url, "https,http", error);
    return endpoint != NULL && endpoint_check_secure(endpoint, config->allow_plaintext, error);
}

static bool load_numbering(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, NUMBERING_FILE_LIMIT, error);
    return text != NULL && numbering_changes_set(text, error);
}

static bool finish(CentreConfig *config, GError **error)
{
    config->database = endpoint_parse(config->database_url, "mariadb,mysql", error);
    if (config->database == NULL)
        return fail_within(error, "database_url: ");
    if (*config->database->path == '\0')
        return fail(error, ERROR_INVALID, "database_url: end it with /NAME, the database");
    if (config->record_retention < config->detail_retention)
        return fail(error, ERROR_INVALID, "record_retention must be at least detail_retention");
    if (config->public_url != NULL && !check_web_url(config, config->public_url, error))
        return fail_within(error, "public_url: ");
    if (config->s3_url != NULL && !check_web_url(config, config->s3_url, error))
        return fail_within(error, "s3_url: ");
    if (config->s3_url != NULL && (config->s3_access_key == NULL || config->s3_secret_key == NULL))
        return fail(error, ERROR_INVALID, "s3_url needs s3_access_key and s3_secret_key");
    if (config->numbering_file != NULL && !load_numbering(config->numbering_file, error))
        return fail_within(error, "numbering_file: ");
    /* So that a centre whose queues all have other names keeps this one apart too. */
    config->usual_journal_queue = g_strconcat(config->notification_queue, ".journal", NULL);
    if (config->journal_queue == NULL)
        config->journal_queue = config->usual_journal_queue;
    if (config->escalation_delay == 0)
        config->escalation_delay = config->paging_timeout;
    if ((config->tls_cert_file == NULL) != (config->tls_key_file == NULL))
        return fail(error, ERROR_INVALID, "set both tls_cert_file and tls_key_file, or neither");
    if (config->internal.url == NULL)
        config->internal.url = config->external.url;
    if (config->internal.admin_url == NULL &&
        text_equal(config->internal.url, config->external.url))
        config->internal.admin_url = config->external.admin_url;
    return kafka_config_finish(&config->kafka, config->allow_plaintext, error) &&
           finish_broker(config, &config->external, "external", error) &&
           finish_broker(config, &config->internal, "internal", error);
}

CentreConfig *centre_config_load(const Args *args, GError **error)
{
    g_autoptr(CentreConfig) config = g_new0(CentreConfig, 1);
    config->settings = settings_new(CENTRE_SETTINGS, config);
    if (!args_load_settings(args, config->settings, CENTRE_ENVIRONMENT_PREFIX,
                            CENTRE_DEFAULT_CONFIG, error) ||
        !finish(config, error))
        return NULL;
    return g_steal_pointer(&config);
}

void centre_config_free(CentreConfig *config)
{
    if (config == NULL)
        return;
    broker_target_clear(&config->external.target);
    broker_target_clear(&config->internal.target);
    endpoint_free(config->database);
    g_free(config->usual_journal_queue);
    settings_free(config->settings);
    g_free(config);
}

bool broker_config_require(const BrokerConfig *broker, GError **error)
{
    return broker->url != NULL ||
           fail(error, ERROR_USAGE, "%s_broker_url is not set (amqps://user:password@host:port)",
                broker->name);
}
