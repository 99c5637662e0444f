#include "plugin-agent/cli/commands.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

static bool switch_to_owner(const AgentConfig *config, int set_group(gid_t), int set_user(uid_t),
                            GError **error)
{
    struct stat folder;
    if (geteuid() != 0 || stat(config->state_dir, &folder) != 0 || folder.st_uid == 0)
        return true;
    if (setgroups(0, NULL) != 0 || set_group(folder.st_gid) != 0 || set_user(folder.st_uid) != 0)
        return fail(error, ERROR_DENIED, "cannot become the owner of %s: %s", config->state_dir,
                    g_strerror(errno));
    return true;
}

bool become_state_owner(const AgentConfig *config, GError **error)
{
    return switch_to_owner(config, setgid, setuid, error);
}

bool act_as_state_owner(const AgentConfig *config, GError **error)
{
    return switch_to_owner(config, setegid, seteuid, error);
}

void act_as_self(void)
{
    if (seteuid(getuid()) != 0 || setegid(getgid()) != 0)
        g_error("cannot return to the user who ran the command: %s", g_strerror(errno));
}
