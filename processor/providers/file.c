/* Appends each message to a file, for trials. */
#include "processor/providers/provider.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const Setting SETTINGS[] = {
    {"path", setting_text, PROVIDER_AT(path), .required = true, .help = "the file to append to"},
    PROVIDER_LIMITS("400"),
};

static bool check(const Provider *provider, GError **error)
{
    return g_path_is_absolute(provider->path) ||
           fail(error, ERROR_INVALID, "path: give it from /, since workers run in another folder");
}

static SendResult append(const Provider *provider, const Outgoing *outgoing)
{
    g_autofree char *json = provider_json(outgoing);
    g_autofree char *line = g_strconcat(json, "\n", NULL);
    int fd = open(provider->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (fd < 0)
        return send_result(OUTCOME_ACCOUNT, "cannot open its file: %s", g_strerror(errno));
    /* One write, so that two workers' lines never mix. */
    ssize_t written = write(fd, line, strlen(line));
    int cause = errno;
    close(fd);
    if (written < 0)
        return send_result(OUTCOME_RETRY, "cannot write its file: %s", g_strerror(cause));
    if ((size_t)written < strlen(line))
        return send_result(OUTCOME_UNKNOWN, "only part of the line was written; check the disk");
    return send_result(OUTCOME_ACCEPTED, "written");
}

const ProviderType PROVIDER_FILE = {
    .name = "file",
    .summary = "appends each message to a file as a line of JSON, for trials",
    .channel = CHANNEL_SMS,
    .settings = SETTINGS,
    .check = check,
    .send_now = append,
};
