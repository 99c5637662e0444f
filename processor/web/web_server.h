/* The centre's HTTP server: health and metrics in every role, and the rest in `web`. */
#pragma once

#include "processor/config/centre_config.h"

typedef struct Front Front;

/* `roles` are those that this process runs, with commas between. */
Front *front_open(const CentreConfig *config, const char *roles, GError **error);
void front_free(Front *front);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Front, front_free)

/* Whether the web role could listen as it is set to. *expires is its certificate's end, if it has
 * one. */
MUST_USE bool front_check(const CentreConfig *config, Instant *expires, GError **error);
