/* Cancelling an appointment in OpenMRS for a patient who asked. It is safe to repeat. */
#pragma once

#include "common/protocol/site_command.h"
#include "plugin-agent/config.h"

typedef struct {
    enum {
        WRITE_BACK_DONE, /* the next read publishes it */
        WRITE_BACK_LATER,
        WRITE_BACK_DECLINED,
    } end;
    Declining declining;
} WriteBack;

WriteBack write_back_cancel(const AgentConfig *config, const CancelRequest *request);
