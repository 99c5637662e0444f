/* The commands that show something, or look after the machine. Actions add their own. */
#pragma once

#include "common/cli/command.h"

/* clang-format off */
#define EACH_COMMAND(DO)                                                                           \
    DO(INIT) DO(RUN) DO(CHECK) DO(KEY_ROTATE) DO(KEY_STATUS) DO(RESTORED) DO(BROKER_SAVE)          \
    DO(STATUS) DO(HOLDS) DO(PHONES) DO(REJECTED_LIST) DO(REJECTED_SHOW) DO(IMPORT) DO(IMPORTS)     \
    DO(TENANT_LIST) DO(TENANT_SHOW) DO(TENANT_EXPORT) DO(PROVIDER_LIST) DO(PROVIDER_SHOW)          \
    DO(PROGRAMME_LIST) DO(PROGRAMME_SHOW) DO(TRIAL_LIST) DO(PEOPLE_LIST) DO(TOKEN_LIST) DO(AUDIT)  \
    DO(APPOINTMENTS) DO(WHY) DO(PREVIEW) DO(MESSAGES) DO(DLQ_LIST) DO(ANNOUNCE_LIST)               \
    DO(REPLIES) DO(OPTOUT_LIST) DO(OVERDUE) DO(REPORT) DO(REPORT_ATTENDANCE)                       \
    DO(PATIENT_SHOW) DO(PATIENT_EXPORT) DO(ALERTS) DO(DISCHARGES) DO(FINDINGS)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const Command COMMAND_##name;
EACH_COMMAND(DECLARE_COMMAND)
