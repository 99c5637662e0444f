/*
 * The socket in the state folder through which commands reach a running agent, so that SQLite
 * keeps its one writer. Whoever may enter the folder may use it.
 */
#pragma once

#include "common/http/http_server.h"
#include "plugin-agent/agent.h"

#define CONTROL_BODY_LIMIT ((size_t)1024 * 1024)

HttpServer *control_listen(Agent *agent, GError **error);
/* The reply's text. ERROR_MISSING if no agent is listening. */
char *control_request(const AgentConfig *config, const char *path, const char *body,
                      GError **error);
