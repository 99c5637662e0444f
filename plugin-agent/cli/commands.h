#pragma once

#include "common/cli/check_report.h"
#include "plugin-agent/cli/census.h"

extern const Command COMMAND_SETUP;
extern const Command COMMAND_CHECK;
extern const Command COMMAND_RUN;
extern const Command COMMAND_STATUS;
extern const Command COMMAND_WHY;
extern const Command COMMAND_EXCLUDE;
extern const Command COMMAND_SUBMIT;
extern const Command COMMAND_RELEASE;
extern const Command COMMAND_EXPORT;

#define EXCLUSION_NAMES_NO_FORM                                                                \
    "exclude_services names no form or encounter type, so the return dates of that same care " \
    "still leave the site; `clinicwire-agent exclude` lists the forms, and excludes one"

/* Pins the exclusions, and prints each finding with its fix. False if any is a failure. */
MUST_USE bool check_site(AgentConfig *config, bool json, GError **error);
void check_openmrs(CheckReport *report, const AgentConfig *config);
/* These three are parts of that, and fail only if the database does. */
MUST_USE bool check_appointments(CheckReport *report, const Snapshot *snapshot,
                                 const Census *census, GError **error);
MUST_USE bool check_zone(CheckReport *report, const Snapshot *snapshot, const Census *census,
                         GError **error);
MUST_USE bool check_own_sms(CheckReport *report, const Snapshot *snapshot, GError **error);
/* Changes both the file and `config`, or else warns. */
void pin_exclusions(CheckReport *report, AgentConfig *config);
/*
 * A site that reads return dates by default would stop if it lost its state folder while it had
 * such an exclusion. This writes the setting that keeps them on. It is true if they are being read.
 */
bool pin_return_dates(const AgentConfig *config);
/* Its exclusions are matched as the running agent's would be. Root stays root. */
Snapshot *open_with_exclusions(const AgentConfig *config, GError **error);
/* Adds the database settings to `config`, asking for what flags have not said. */
MUST_USE bool setup_database(const Args *args, AgentConfig *config, GError **error);
/* Sets openmrs_timezone, if it is unset, from what `login` can read and the user can see. */
MUST_USE bool setup_zone(const Args *args, AgentConfig *config, const Endpoint *login,
                         GError **error);
/* When run as root, becomes the state folder's owner, so that the agent can use what is created. */
MUST_USE bool become_state_owner(const AgentConfig *config, GError **error);
/* The same until act_as_self(), for a command that goes on to write the config. */
MUST_USE bool act_as_state_owner(const AgentConfig *config, GError **error);
void act_as_self(void);
