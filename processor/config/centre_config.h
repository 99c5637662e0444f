/* The centre's settings. */
#pragma once

#include "common/amqp/broker.h"
#include "common/cli/command.h"
#include "processor/config/kafka_config.h"
#include "processor/rules/clinical/clinical_task.h"

#define CENTRE_ENVIRONMENT_PREFIX "CLINICWIRE_"
#define CENTRE_DEFAULT_CONFIG "/etc/clinicwire/clinicwire.ini"
#define CENTRE_RECONNECT_LIMIT (5 * SECOND)

typedef struct {
    const char *name; /* "external" or "internal" */
    const char *url;
    const char *admin_url;
    BrokerTarget target; /* has no endpoints if the url is unset */
} BrokerConfig;

typedef struct {
    const char *database_url;
    bool database_tls;
    BrokerConfig external;
    BrokerConfig internal;
    const char *agent_broker_address;
    const char *public_url;
    const char *ca_file;
    const char *key_file;
    const char *numbering_file;
    const char *http_listen;
    const char *tls_cert_file;
    const char *tls_key_file;
    bool behind_proxy;
    Duration idle_limit;
    Duration request_timeout;
    int64_t connections_per_address;
    bool log_json;
    bool allow_plaintext;

    int64_t max_attempts;
    Duration retry_wait;
    int64_t worker_concurrency;
    Duration requeue_after;
    int64_t rejected_quota;
    Duration detail_retention;
    Duration record_retention;
    Duration journal_retention;
    Duration broker_patience;

    const char *appointment_exchange;
    const char *inbound_queue;
    const char *commands_prefix;
    const char *notification_queue;
    const char *notification_dlq;
    const char *cancellation_queue;
    const char *journal_queue;
    const char *clinical_queue;
    const char *clinical_exchange;
    const char *task_queues[TASK_KIND_COUNT];
    const char *paging_dlq;

    Duration paging_timeout;
    Duration escalation_delay;
    int64_t paging_prefetch;
    Duration reconcile_interval;
    const char *s3_url;
    const char *s3_region;
    const char *s3_access_key;
    const char *s3_secret_key;
    const char *s3_ca_file;

    KafkaConfig kafka;

    Settings *settings;
    Endpoint *database;
    char *usual_journal_queue;
} CentreConfig;

extern const Setting CENTRE_SETTINGS[];

CentreConfig *centre_config_load(const Args *args, GError **error);
void centre_config_free(CentreConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CentreConfig, centre_config_free)

/* Commands that only read the database run without the brokers' settings. */
MUST_USE bool broker_config_require(const BrokerConfig *broker, GError **error);
