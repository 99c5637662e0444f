/* The agent's settings. */
#pragma once

#include "common/amqp/broker.h"
#include "common/base/zone.h"
#include "common/cli/command.h"
#include "common/crypto/crypto.h"
#include "common/protocol/clinical.h"
#include "common/sql/sql.h"
#include "plugin-agent/openmrs/distributions.h"

#define AGENT_ENVIRONMENT_PREFIX "CLINICWIRE_AGENT_"
#define AGENT_DEFAULT_CONFIG "/etc/clinicwire/agent.ini"

/* Those for which the agent reads OpenMRS. */
#define WATCHING_WORKFLOWS (WORKFLOW_PAGING | WORKFLOW_DISCHARGE | WORKFLOW_RECONCILIATION)

typedef struct {
    bool present;
    Key key;
} SealingKey;

typedef struct {
    const char *tenant;
    const char *broker_url;
    Trust trust;
    SealingKey sealing;
    const char *config_id;
    Zone *clinic_zone;
    const char *appointment_exchange;
    const char *commands_prefix;

    const char *state_dir;
    int64_t disk_limit;
    int64_t disk_floor;
    Duration poll_interval; /* 0: follow the database's speed */
    Duration heartbeat_interval;
    Duration reconnect_limit;
    const char *http_listen;
    const char *intake_token;
    bool allow_plaintext;
    bool openmrs_database_tls;
    bool log_json;

    const char *openmrs_database_url;
    const char *openmrs_ca_file;
    Zone *openmrs_zone;
    const char *openmrs_url; /* with the next two, write-back is on */
    const char *openmrs_user;
    const char *openmrs_password;
    const char *distribution;
    const char *distributions_file;
    const char *return_date_concepts;
    const char *phone_attribute;
    const char *alternate_phone_attribute;
    const char *email_attribute;
    const char *language_attribute;
    const char *language_concept;
    const char *channel_attribute;
    const char *channel_concept;
    const char *consent_attribute;
    const char *consent_concept;
    const char *consent_yes;
    const char *call_only_attribute;
    const char *exclude_services;
    const char *exclude_locations;
    int64_t watch_days;
    int64_t early_days;
    const char *non_visit_types;
    const char *exit_concepts;
    bool centre_reads_return_dates;
    bool send_comments;
    bool send_guardians;
    bool send_supporters;
    Workflows workflows;
    const char *discharge_types;

    Settings *settings;
    const char *path; /* of the file that it was loaded from, or NULL */
    Id file_digest;   /* of that file, as it was then */
    BrokerTarget broker;
    Distributions *distributions;
    Id distributions_digest; /* of the operator's file */
    Endpoint *openmrs;       /* NULL if the agent reads no database */
} AgentConfig;

extern const Setting AGENT_SETTINGS[];

/* With defaults only. */
AgentConfig *agent_config_new(void);
AgentConfig *agent_config_load(const Args *args, GError **error);
/* Whether that file, or the distributions_file, can be read and differs from what was loaded. */
bool agent_config_has_changed(const AgentConfig *config);
/* Checks the settings against each other, and takes their URLs apart. */
MUST_USE bool agent_config_finish(AgentConfig *config, GError **error);
/* The part of that which reads distributions_file, for a caller that needs it sooner. */
MUST_USE bool agent_config_read_distributions(AgentConfig *config, GError **error);
void agent_config_free(AgentConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgentConfig, agent_config_free)

/* The clinic's zone, whose days are the ones that count. */
Zone *agent_config_local_zone(const AgentConfig *config);
/* When the local day began that is so many days before that of `now`. */
Instant agent_config_midnight(const AgentConfig *config, Instant now, int64_t days_back);
/* The earliest start that is watched. */
Instant agent_config_watched_since(const AgentConfig *config, Instant now);

/* Connects to OpenMRS's database, as `login` says, with the TLS that the settings demand. */
Sql *agent_config_connect(const AgentConfig *config, const Endpoint *login, GError **error);
/* The body to publish: sealed if there is a key. */
GBytes *agent_config_seal(const AgentConfig *config, const char *event_name, GBytes *plain);
