#include "common/http/http_client.h"
#include "common/sql/sql.h"
#include "processor/cli/commands.h"
#include "processor/config/centre_config.h"

#include <sys/stat.h>

static const Command *const COMMANDS[] = {
    &COMMAND_INIT,
    &COMMAND_RUN,
    &COMMAND_STATUS,
    &COMMAND_CHECK,
    &COMMAND_HOLDS,
    &COMMAND_HOLDS_RELEASE,
    &COMMAND_PHONES,
    &COMMAND_PHONES_ALLOW,
    &COMMAND_PROVIDER_ADD,
    &COMMAND_PROVIDER_LIST,
    &COMMAND_PROVIDER_SHOW,
    &COMMAND_PROVIDER_SET,
    &COMMAND_PROVIDER_TEST,
    &COMMAND_PROVIDER_PAUSE,
    &COMMAND_PROVIDER_RESUME,
    &COMMAND_PROVIDER_REMOVE,
    &COMMAND_TENANT_ADD,
    &COMMAND_TENANT_APPLY,
    &COMMAND_TENANT_EXPORT,
    &COMMAND_TENANT_LIST,
    &COMMAND_TENANT_SHOW,
    &COMMAND_TENANT_SET,
    &COMMAND_TENANT_PAUSE,
    &COMMAND_TENANT_RESUME,
    &COMMAND_TENANT_CONFIG,
    &COMMAND_TENANT_ROTATE,
    &COMMAND_TENANT_RESYNC,
    &COMMAND_TENANT_REMOVE,
    &COMMAND_PROGRAMME_ADD,
    &COMMAND_PROGRAMME_LIST,
    &COMMAND_PROGRAMME_SHOW,
    &COMMAND_PROGRAMME_SET,
    &COMMAND_PROGRAMME_REMOVE,
    &COMMAND_APPOINTMENTS,
    &COMMAND_MESSAGES,
    &COMMAND_MESSAGES_RESEND,
    &COMMAND_WHY,
    &COMMAND_PREVIEW,
    &COMMAND_REPLIES,
    &COMMAND_REPLIES_CLOSE,
    &COMMAND_OPTOUT_LIST,
    &COMMAND_OPTOUT_ADD,
    &COMMAND_OPTOUT_LIFT,
    &COMMAND_REPORT,
    &COMMAND_ALERTS,
    &COMMAND_ALERTS_ACK,
    &COMMAND_DISCHARGES,
    &COMMAND_FINDINGS,
    &COMMAND_IMPORT,
    &COMMAND_IMPORTS,
    &COMMAND_REJECTED_LIST,
    &COMMAND_REJECTED_SHOW,
    &COMMAND_REJECTED_REPLAY,
    &COMMAND_DLQ_LIST,
    &COMMAND_DLQ_REPLAY,
    &COMMAND_FORGET,
    &COMMAND_TOKEN_ADD,
    &COMMAND_TOKEN_SET,
    &COMMAND_TOKEN_LIST,
    &COMMAND_TOKEN_REVOKE,
    &COMMAND_KEY_ROTATE,
    &COMMAND_RESTORED,
    &COMMAND_AUDIT,
    NULL,
};

int main(int argc, char **argv)
{
    const Program program = {
        .name = "clinicwire",
        .summary = "The Clinicwire centre: takes sites' appointments, and reminds the patients.",
        .commands = COMMANDS,
        .settings = CENTRE_SETTINGS,
    };
    umask(0077);
    sql_init();
    http_client_init();
    return program_main(&program, argc, argv);
}
