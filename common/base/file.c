#include "common/base/file.h"

#include "common/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECRET_LIMIT 65536

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    FILE *file = text_equal(path, "-") ? stdin : fopen(path, "re");
    if (file == NULL) {
        error_set(error, errno == ENOENT ? ERROR_MISSING : ERROR_DENIED, "cannot open %s: %s", path,
                  g_strerror(errno));
        return NULL;
    }
    /* Clearing the whole buffer would make a small file cost as much memory as the limit. */
    g_autofree char *contents = g_malloc(limit + 2);
    size_t size = fread(contents, 1, limit + 1, file);
    contents[size] = '\0';
    int cause = ferror(file) ? errno : 0;
    if (file != stdin)
        (void)fclose(file);
    if (cause != 0)
        error_set(error, ERROR_INVALID, "cannot read %s: %s", path, g_strerror(cause));
    else if (size > limit)
        error_set(error, ERROR_INVALID, "%s is over the limit of %zu KiB", path, limit / 1024);
    else
        return g_bytes_new_take(g_steal_pointer(&contents), size);
    return NULL;
}

char *file_read_text(const char *path, size_t limit, GError **error)
{
    g_autoptr(GBytes) contents = file_read(path, limit, error);
    if (contents == NULL)
        return NULL;
    const char *text = g_bytes_get_data(contents, NULL);
    if (g_utf8_validate_len(text, g_bytes_get_size(contents), NULL))
        return g_strdup(text_skip_bom(text));
    error_set(error, ERROR_INVALID,
              "%s is not UTF-8 text; save it as UTF-8 (a sheet as \"CSV UTF-8\")", path);
    return NULL;
}

char *file_read_secret(const char *path, GError **error)
{
    char *secret = file_read_text(path, SECRET_LIMIT, error);
    return secret != NULL ? g_strchomp(secret) : NULL;
}

static bool sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool synced = fsync(fd) == 0;
    close(fd);
    return synced;
}

bool file_sync_folder_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return sync_path(folder);
}

bool file_write_private(const char *path, const char *contents, GError **error)
{
    /* A key file that is lost in a power cut takes the database with it, so sync everything. */
    if (!g_file_set_contents_full(path, contents, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0600, error))
        return fail_advising(error, "check that its folder exists and that you may write there");
    if (chmod(path, 0600) != 0 || !sync_path(path) || !file_sync_folder_of(path))
        return fail(error, ERROR_UNAVAILABLE, "cannot write %s: %s", path, g_strerror(errno));
    return true;
}
