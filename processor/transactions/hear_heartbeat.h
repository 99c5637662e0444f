/* A site's agent has spoken. */
#pragma once

#include "common/protocol/heartbeat.h"
#include "processor/store/store.h"

MUST_USE bool hear_heartbeat(Store *store, const char *tenant_id, const Heartbeat *heartbeat,
                             bool caught_up, GError **error);
