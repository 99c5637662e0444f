#include "processor/cli/commands.h"

#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/schema.h"

#include <stdio.h>

static bool rotate(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    const char *key_file = centre->config->key_file;
    g_autofree char *retired = g_strdup_printf(
        "%s.retired-%.10s-%.4s", key_file, instant_format(instant_now()).text, id_random().text);
    if (!schema_lock(centre->store->sql, error) ||
        !vault_rotate(centre->store->sql, key_file, retired, error) ||
        !audit_add(centre->store, "key rotate", NULL, NULL, error))
        return false;
    printf("%s holds the new key. Back it up, and copy it to the centre's other machines:\n"
           "running roles carry on, but none can start with the old one.\n"
           "Backups made before now need %s. Move it off this machine.\n",
           key_file, retired);
    return true;
}

const Command COMMAND_KEY_ROTATE = {
    .name = "key rotate",
    .summary = "Replace the master key, while the centre runs.",
    .example = "key rotate",
    .run = rotate,
};
