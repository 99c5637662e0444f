/* The kafka role's settings. */
#pragma once

#include "common/base/error.h"

typedef struct {
    const char *brokers; /* NULL if the role is not wanted */
    const char *topic;
    const char *group;
    const char *tenant;
    const char *tenants;
    const char *tenant_key;
    bool tls;
    const char *ca_file;
    const char *sasl;
    const char *user;
    const char *password;
} KafkaConfig;

/* Checks them, and turns `tls` on where plain text is not allowed. */
MUST_USE bool kafka_config_finish(KafkaConfig *kafka, bool allow_plaintext, GError **error);
