/* The one file that a site is sent: its login, its key, and the CA to trust. */
#pragma once

#include "processor/config/centre_config.h"
#include "processor/rules/tenant/tenant.h"

MUST_USE bool agent_file_write(const CentreConfig *config, const Tenant *tenant, const char *path,
                               GError **error);
