#pragma once

#include "common/cli/check_report.h"
#include "plugin-agent/config.h"

extern const Command COMMAND_SETUP;
extern const Command COMMAND_CHECK;
extern const Command COMMAND_RUN;
extern const Command COMMAND_STATUS;
extern const Command COMMAND_WHY;
extern const Command COMMAND_SUBMIT;
extern const Command COMMAND_RELEASE;
extern const Command COMMAND_EXPORT;

/* Prints each finding with its fix. False if any is a failure. */
MUST_USE bool check_site(const AgentConfig *config, bool json, GError **error);
void check_openmrs(CheckReport *report, const AgentConfig *config);
/* Adds the database settings to `config`, asking for what flags have not said. */
MUST_USE bool setup_database(const Args *args, AgentConfig *config, GError **error);
/* Sets openmrs_timezone, if it is unset, from what `login` can read and the user can see. */
MUST_USE bool setup_zone(const Args *args, AgentConfig *config, const Endpoint *login,
                         GError **error);
/* When run as root, becomes the state folder's owner, so that the agent can use what is created. */
MUST_USE bool become_state_owner(const AgentConfig *config, GError **error);
