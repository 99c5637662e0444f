/* Whether browsers reach the web role over HTTPS, and whether they are told to insist on it. */
#pragma once

#include "processor/config/centre_config.h"

/* By the role's own certificate, or through a proxy. */
bool https_is_used(const CentreConfig *config);
/* The same, but false under a path, as at https://example.org/reminders. */
bool https_is_used_at_root(const CentreConfig *config);
/* The value for Strict-Transport-Security, or NULL. `certificate` is the role's own, or NULL. */
const char *https_strict_policy(const CentreConfig *config, const char *certificate);
