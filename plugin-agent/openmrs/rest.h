/*
 * OpenMRS's REST API. Seven wrong passwords lock an account, so a login that was refused is noted
 * in the state folder, and not tried again until it is changed or `check` finds it good.
 */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/* ERROR_UNAVAILABLE means "ask again later". Any other error is a refusal. */
MUST_USE bool rest_cancel(const AgentConfig *config, Module module, const char *uuid,
                          GError **error);
MUST_USE bool rest_check_login(const AgentConfig *config, GError **error);
