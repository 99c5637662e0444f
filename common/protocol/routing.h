/* Tenant ids, and the routing key appointment.<tenant>.<EVENT>, which says whose an event is. */
#pragma once

#include "common/base/error.h"

#define TENANT_ID_LIMIT 63
#define ROUTING_HEARTBEAT "HEARTBEAT"
#define ROUTING_DECLINED "DECLINED"
#define DEFAULT_APPOINTMENT_EXCHANGE "appointment.exchange"
#define DEFAULT_COMMANDS_PREFIX "commands."

typedef struct {
    char tenant[TENANT_ID_LIMIT + 1];
    char event[32];
    bool is_clinical; /* it begins with "clinical" in place of "appointment" */
} Route;

MUST_USE bool tenant_id_check(const char *id, GError **error);
char *routing_key_format(const char *tenant, const char *event);
/* Even when it fails, `route->tenant` is a valid id or empty. */
MUST_USE bool routing_key_parse(const char *key, Route *route, GError **error);
