/* The commands that actions have. */
#pragma once

#include "common/cli/command.h"

/* A Command for each, which the array owns. */
GPtrArray *action_commands_new(void);
