#include "common/http/http_client.h"
#include "plugin-agent/cli/commands.h"

#include <sys/stat.h>

static const Command *const COMMANDS[] = {
    &COMMAND_SETUP,   &COMMAND_CHECK,  &COMMAND_RUN,     &COMMAND_STATUS, &COMMAND_WHY,
    &COMMAND_EXCLUDE, &COMMAND_SUBMIT, &COMMAND_RELEASE, &COMMAND_EXPORT, NULL,
};

int main(int argc, char **argv)
{
    const Program program = {
        .name = "clinicwire-agent",
        .summary = "Sends an OpenMRS site's appointment changes to the Clinicwire centre.",
        .commands = COMMANDS,
        .settings = AGENT_SETTINGS,
    };
    umask(0077);
    sql_init();
    http_client_init();
    return program_main(&program, argc, argv);
}
