#pragma once

#include "common/command.h"

extern const Command COMMAND_INIT;
extern const Command COMMAND_RUN;
extern const Command COMMAND_STATUS;
extern const Command COMMAND_CHECK;
extern const Command COMMAND_PROVIDER_ADD;
extern const Command COMMAND_PROVIDER_LIST;
extern const Command COMMAND_PROVIDER_SHOW;
extern const Command COMMAND_PROVIDER_SET;
extern const Command COMMAND_PROVIDER_TEST;
extern const Command COMMAND_PROVIDER_PAUSE;
extern const Command COMMAND_PROVIDER_RESUME;
extern const Command COMMAND_PROVIDER_REMOVE;
extern const Command COMMAND_TENANT_ADD;
extern const Command COMMAND_TENANT_APPLY;
extern const Command COMMAND_TENANT_LIST;
extern const Command COMMAND_TENANT_SHOW;
extern const Command COMMAND_TENANT_SET;
extern const Command COMMAND_TENANT_PAUSE;
extern const Command COMMAND_TENANT_RESUME;
extern const Command COMMAND_TENANT_CONFIG;
extern const Command COMMAND_TENANT_ROTATE;
extern const Command COMMAND_TENANT_RESYNC;
extern const Command COMMAND_TENANT_REMOVE;
extern const Command COMMAND_APPOINTMENTS;
extern const Command COMMAND_MESSAGES;
extern const Command COMMAND_MESSAGES_RESEND;
extern const Command COMMAND_WHY;
extern const Command COMMAND_PREVIEW;
extern const Command COMMAND_REJECTED_LIST;
extern const Command COMMAND_REJECTED_SHOW;
extern const Command COMMAND_REJECTED_REPLAY;
extern const Command COMMAND_DLQ_LIST;
extern const Command COMMAND_DLQ_REPLAY;
extern const Command COMMAND_FORGET;
extern const Command COMMAND_KEY_ROTATE;
extern const Command COMMAND_RESTORED;
extern const Command COMMAND_AUDIT;
