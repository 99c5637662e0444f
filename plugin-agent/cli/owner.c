#include "plugin-agent/cli/commands.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

bool become_state_owner(const AgentConfig *config, GError **error)
{
    struct stat folder;
    if (geteuid() != 0 || stat(config->state_dir, &folder) != 0 || folder.st_uid == 0)
        return true;
    if (setgroups(0, NULL) != 0 || setgid(folder.st_gid) != 0 || setuid(folder.st_uid) != 0)
        return fail(error, ERROR_DENIED, "cannot become the owner of %s: %s", config->state_dir,
                    g_strerror(errno));
    return true;
}
