/* The command that copies the brokers' messages to a file, before a broker is replaced. */
#pragma once

#include "common/cli/command.h"

extern const Command COMMAND_BROKER_SAVE;
