/* The centre's exchanges and queues. Roles declare them on each connect. */
#pragma once

#include "common/amqp/broker_link.h"
#include "processor/config/centre_config.h"

/* Each takes the CentreConfig. */
BrokerGreeting topology_declare_external;
BrokerGreeting topology_declare_internal;
BrokerGreeting topology_declare_clinical; /* on the internal broker too */

/* Where a queue's undeliverable messages go, unless the contract names another place. */
char *topology_dead_queue(const char *queue);
char *topology_commands_queue(const CentreConfig *config, const char *tenant_id);
/* For all tenants' commands. Its dot keeps it apart from any tenant's queue. */
char *topology_dead_commands_queue(const CentreConfig *config);
/* Holds the mark of how far the database has got. */
char *topology_generation_queue(const CentreConfig *config);
/* Holds what workers could not record. */
char *topology_endings_queue(const CentreConfig *config);

BrokerLink topology_link(const CentreConfig *config, const BrokerConfig *broker, const char *role,
                         BrokerGreeting *greet);
