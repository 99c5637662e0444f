
#include "processor/cli/centre.h"
#include "processor/store/access/audit.h"
#include "processor/store/database/resealing.h"
#include "processor/store/database/schema.h"

#include <inttypes.h>
#include <stdio.h>

static bool rotate(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    if (centre == NULL)
        return false;
    const char *key_file = centre->config->key_file;
    g_autofree char *retired = g_strdup_printf(
        "%s.retired-%.10s-%.4s", key_file, instant_format(instant_now()).text, id_random().text);
    Store *store = centre->store;
    Id added;
    if (!schema_lock(store->sql, error) ||
        !vault_rotate(store->sql, key_file, retired, &added, error) ||
        !STORE_RECONFIGURE(store, error, resealing_request, &added) ||
        !audit_add(store, "key rotate", NULL, NULL, error))
        return fail_advising(error, "then run this again");
    printf(
        "%s holds the new key. Back it up, and copy it to the centre's other machines:\n"
        "running roles carry on, but none can start with the old one.\n"
        "Backups made before now need %s. Move it off this machine.\n"
        "The scheduler now reseals the database. `clinicwire key status` says when it is done.\n",
        key_file, retired);
    return true;
}

static bool status(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    Resealing resealing;
    if (centre == NULL || !resealing_read(centre->store, &resealing, error))
        return false;
    if (resealing.is_waiting && resealing.is_lacked)
        puts("Resealing waits until no role has been without the new key for ten seconds.\n"
             "If this lasts, copy the key file to the centre's other machines.");
    else if (resealing.is_waiting)
        puts("Resealing waits for a scheduler. Start one.");
    else if (resealing.table[0] != '\0')
        printf("Resealing has reached the table %s. It goes on while a scheduler runs.\n",
               resealing.table);
    else
        puts("Resealing is done. Every row is sealed with the newest data key.");
    if (!resealing.is_waiting && resealing.damaged > 0)
        printf("The exception is %" PRId64 " damaged values, which no key opens.\n",
               resealing.damaged);
    return true;
}

const Command COMMAND_KEY_ROTATE = {
    .name = "key rotate",
    .summary = "Replace the master key and the data key that seals rows, while the centre runs.",
    .example = "key rotate",
    .run = rotate,
};

const Command COMMAND_KEY_STATUS = {
    .name = "key status",
    .summary = "Say whether the database has been resealed since `key rotate`.",
    .example = "key status",
    .run = status,
};
