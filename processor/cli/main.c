#include "common/http/http_client.h"
#include "common/sql/sql.h"
#include "processor/cli/action_commands.h"
#include "processor/cli/commands.h"
#include "processor/config/centre_config.h"

#include <sys/stat.h>

#define ADDRESS_OF_COMMAND(name) &COMMAND_##name,
static const Command *const COMMANDS[] = {EACH_COMMAND(ADDRESS_OF_COMMAND)};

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
