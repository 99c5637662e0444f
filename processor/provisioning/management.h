/* RabbitMQ's management API, for what AMQP cannot do: users, rights and policies. */
#pragma once

#include "processor/config/centre_config.h"

typedef struct {
    const BrokerConfig *broker;
    const char *ca_file;
    Endpoint *api;
    const char *vhost;
} Management;

/* The parts of a path under /api/. Each is escaped. */
#define API_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

Management *management_new(const CentreConfig *config, const BrokerConfig *broker, GError **error);
void management_free(Management *management);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Management, management_free)

/* *found stays NULL if there is no such thing. `query` may be NULL. */
MUST_USE bool management_get(const Management *management, const char *const *path,
                             const char *query, Json **found, GError **error);
/* Takes ownership of the body. */
MUST_USE bool management_put(const Management *management, const char *const *path, Json *body,
                             GError **error);
/* What is gone already counts as deleted. */
MUST_USE bool management_delete(const Management *management, const char *const *path,
                                const char *query, GError **error);
