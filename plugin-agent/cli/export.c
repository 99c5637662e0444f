#include "plugin-agent/cli/commands.h"

#include "common/cli/listing.h"
#include "common/protocol/sync_file.h"
#include "plugin-agent/control.h"
#include "plugin-agent/export.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* Goes through the agent if one is running, and takes the state folder for itself if not. */
static bool make_in_state_folder(const AgentConfig *config, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(State) state = state_open(config, STATE_FOR_A_TURN, &failure);
    _Atomic int64_t found = 0;
    if (state != NULL)
        return export_write(state, &found, error);
    if (!error_is(failure, ERROR_CONFLICT))
        return fail_with(error, &failure);
    g_autofree char *reply = control_request(config, "/export", "{}", error);
    return reply != NULL;
}

static bool copy_out(const char *made, int out, const char *path, GError **error)
{
    int in = open(made, O_RDONLY | O_CLOEXEC);
    ssize_t copied = in >= 0 && ftruncate(out, 0) == 0 ? 1 : -1;
    while (copied > 0)
        copied = sendfile(out, in, NULL, SYNC_FILE_LIMIT);
    /* It is probably on a memory stick, which is about to be pulled out. */
    bool whole = (copied == 0 && fsync(out) == 0) ||
                 fail(error, ERROR_UNAVAILABLE, "cannot write %s: %s", path, g_strerror(errno));
    if (in >= 0)
        close(in);
    return whole;
}

static bool export(const Args *args, GError **error)
{
    const char *path = args_at(args, 0);
    g_autoptr(AgentConfig) config = agent_config_load(args, error);
    if (config == NULL)
        return false;
    /* Opened first, since the state folder's owner may have no right to write there. */
    int out = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (out < 0)
        return fail(error, ERROR_INVALID, "cannot write %s: %s", path, g_strerror(errno));

    g_autofree char *made = export_path(config);
    progress_show("Reading OpenMRS", 0, 0);
    bool done = become_state_owner(config, error) && make_in_state_folder(config, error) &&
                copy_out(made, out, path, error);
    progress_end();
    if (!done && lseek(out, 0, SEEK_END) == 0)
        unlink(path);
    close(out);
    unlink(made);
    if (done)
        printf("Wrote %s. Take it to the centre, which runs `clinicwire import FILE`.\n", path);
    return done;
}

const Command COMMAND_EXPORT = {
    .name = "export",
    ONE_ARGUMENT("FILE"),
    .summary =
        "Write the site's whole state to a sealed file, for a site with no link.\n"
        "Each file has all that earlier ones had. It works whether or not the agent is running.",
    .example = "export /media/usb/hospital-nairobi.sync",
    .run = export,
};
