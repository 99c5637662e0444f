#include "common/http/http_client.h"
#include "common/sql/sql.h"
#include "processor/cli/action_commands.h"
#include "processor/cli/commands.h"
#include "processor/config/centre_config.h"

#include <sys/stat.h>

/* Those that only show something, and those that look after the machine. Actions add their own. */
static const Command *const COMMANDS[] = {
    &COMMAND_INIT,
    &COMMAND_RUN,
    &COMMAND_STATUS,
    &COMMAND_CHECK,
    &COMMAND_HOLDS,
    &COMMAND_PHONES,
    &COMMAND_PROVIDER_LIST,
    &COMMAND_PROVIDER_SHOW,
    &COMMAND_TENANT_EXPORT,
    &COMMAND_TENANT_LIST,
    &COMMAND_TENANT_SHOW,
    &COMMAND_PROGRAMME_LIST,
    &COMMAND_PROGRAMME_SHOW,
    &COMMAND_APPOINTMENTS,
    &COMMAND_MESSAGES,
    &COMMAND_ANNOUNCE_LIST,
    &COMMAND_WHY,
    &COMMAND_PREVIEW,
    &COMMAND_REPLIES,
    &COMMAND_OPTOUT_LIST,
    &COMMAND_REPORT,
    &COMMAND_REPORT_ATTENDANCE,
    &COMMAND_OVERDUE,
    &COMMAND_TRIAL_LIST,
    &COMMAND_ALERTS,
    &COMMAND_DISCHARGES,
    &COMMAND_FINDINGS,
    &COMMAND_IMPORT,
    &COMMAND_IMPORTS,
    &COMMAND_REJECTED_LIST,
    &COMMAND_REJECTED_SHOW,
    &COMMAND_DLQ_LIST,
    &COMMAND_PEOPLE_LIST,
    &COMMAND_TOKEN_LIST,
    &COMMAND_KEY_ROTATE,
    &COMMAND_KEY_STATUS,
    &COMMAND_RESTORED,
    &COMMAND_BROKER_SAVE,
    &COMMAND_AUDIT,
};

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const Command *const *)a)->name, (*(const Command *const *)b)->name);
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) of_actions = action_commands_new();
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    g_ptr_array_extend(commands, of_actions, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        g_ptr_array_add(commands, (Command *)COMMANDS[i]);
    g_ptr_array_sort(commands, by_name);
    g_ptr_array_add(commands, NULL);
    const Program program = {
        .name = "clinicwire",
        .summary = "The Clinicwire centre: takes sites' appointments, and reminds the patients.",
        .commands = (const Command *const *)commands->pdata,
        .settings = CENTRE_SETTINGS,
    };
    umask(0077);
    sql_init();
    http_client_init();
    return program_main(&program, argc, argv);
}
