/* The centre's HTTP server: health and metrics in every role, and the rest in `web`. */
#pragma once

#include "processor/config/centre_config.h"

typedef struct WebServer WebServer;

/* `roles` are those that this process runs, with commas between. */
WebServer *web_server_open(const CentreConfig *config, const char *roles, GError **error);
void web_server_free(WebServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebServer, web_server_free)

/* Whether the web role could listen as it is set to. *expires is its certificate's end, if it has
 * one. */
MUST_USE bool web_server_check(const CentreConfig *config, Instant *expires, GError **error);
