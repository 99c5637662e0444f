#pragma once

#include "common/cli/command.h"

extern const Command COMMAND_INIT;
extern const Command COMMAND_RUN;
extern const Command COMMAND_STATUS;
extern const Command COMMAND_CHECK;
extern const Command COMMAND_HOLDS;
extern const Command COMMAND_PHONES;
extern const Command COMMAND_PROVIDER_LIST;
extern const Command COMMAND_PROVIDER_SHOW;
extern const Command COMMAND_TENANT_EXPORT;
extern const Command COMMAND_TENANT_LIST;
extern const Command COMMAND_TENANT_SHOW;
extern const Command COMMAND_PROGRAMME_LIST;
extern const Command COMMAND_PROGRAMME_SHOW;
extern const Command COMMAND_APPOINTMENTS;
extern const Command COMMAND_MESSAGES;
extern const Command COMMAND_ANNOUNCE_LIST;
extern const Command COMMAND_WHY;
extern const Command COMMAND_PREVIEW;
extern const Command COMMAND_REPLIES;
extern const Command COMMAND_OPTOUT_LIST;
extern const Command COMMAND_REPORT;
extern const Command COMMAND_REPORT_ATTENDANCE;
extern const Command COMMAND_OVERDUE;
extern const Command COMMAND_TRIAL_LIST;
extern const Command COMMAND_ALERTS;
extern const Command COMMAND_DISCHARGES;
extern const Command COMMAND_FINDINGS;
extern const Command COMMAND_IMPORT;
extern const Command COMMAND_IMPORTS;
extern const Command COMMAND_REJECTED_LIST;
extern const Command COMMAND_REJECTED_SHOW;
extern const Command COMMAND_DLQ_LIST;
extern const Command COMMAND_PEOPLE_LIST;
extern const Command COMMAND_TOKEN_LIST;
extern const Command COMMAND_KEY_ROTATE;
extern const Command COMMAND_KEY_STATUS;
extern const Command COMMAND_BROKER_SAVE;
extern const Command COMMAND_RESTORED;
extern const Command COMMAND_AUDIT;
