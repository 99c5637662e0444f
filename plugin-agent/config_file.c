#include "plugin-agent/config_file.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"
#include "plugin-agent/pins.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const EXCLUSION_KEYS[EXCLUSION_KEY_COUNT] = {EXCLUDE_SERVICES, EXCLUDE_LOCATIONS};

static char *read_regular(const char *path, GError **error)
{
    if (path != NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return file_read_text(path, INI_FILE_LIMIT, error);
    error_set(error, ERROR_MISSING, "the settings do not come from a file");
    return NULL;
}

/* The numbers of the lines that give the key. *value is what the last of them gives, if any does.
 */
static GArray *find_lines(const char *text, const char *key, char **value)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GPtrArray) entries = ini_read_text(text, false, NULL);
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (!text_equal(entry->key, key))
            continue;
        g_array_append_val(numbers, entry->line);
        text_replace(value, text_or_null(entry->value));
    }
    return numbers;
}

static char *value_in(const char *text, const char *key)
{
    char *value = NULL;
    g_array_unref(find_lines(text, key, &value));
    return value;
}

/* With no line end. */
static char *format_line(const char *key, const char *value)
{
    GString *line = g_string_new(NULL);
    if (text_or_null(value) != NULL)
        ini_append(line, key, value);
    return g_strchomp(g_string_free(line, FALSE));
}

static char *with_value(const char *text, const char *key, const char *value)
{
    g_autofree char *line = format_line(key, value);
    g_autofree char *before = NULL;
    g_autoptr(GArray) numbers = find_lines(text, key, &before);
    /* The pieces are each line, and then its line end. */
    g_auto(GStrv) pieces = g_regex_split_simple("(\r\n|\r|\n)", text, G_REGEX_RAW, 0);
    if (numbers->len == 0) {
        const char *end = g_strv_length(pieces) > 1 ? pieces[1] : "\n";
        bool is_ended = *text == '\0' || g_str_has_suffix(text, end);
        return g_strconcat(text, is_ended ? "" : end, line, end, NULL);
    }
    for (guint i = 0; i < numbers->len; i++) {
        size_t at = 2 * (size_t)(g_array_index(numbers, int, i) - 1);
        text_replace(&pieces[at], line);
        if (*line == '\0' && pieces[at + 1] != NULL)
            text_replace(&pieces[at + 1], "");
    }
    return g_strjoinv("", pieces);
}

Id config_file_digest(const char *path)
{
    g_autofree char *text = read_regular(path, NULL);
    if (text == NULL)
        return (Id){0};
    for (size_t i = 0; i < EXCLUSION_KEY_COUNT; i++) {
        g_autofree char *value = value_in(text, EXCLUSION_KEYS[i]);
        if (value == NULL)
            continue;
        g_autofree char *unpinned = pins_strip(value);
        g_autofree char *earlier = text;
        text = with_value(earlier, EXCLUSION_KEYS[i], unpinned);
    }
    return digest_id(crypto_hash(text, strlen(text)));
}

char *config_file_value(const char *path, const char *key)
{
    g_autofree char *text = read_regular(path, NULL);
    return text != NULL ? value_in(text, key) : NULL;
}

/* The copy has its owner before it has the name, so a power cut leaves a file the agent can read.
 */
static bool write_like(const char *path, const struct stat *original, const char *text)
{
    g_autofree char *copy = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(copy, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool written = dprintf(fd, "%s", text) == (int)strlen(text) &&
                   fchown(fd, original->st_uid, original->st_gid) == 0 &&
                   fchmod(fd, original->st_mode & ALLPERMS) == 0 && fsync(fd) == 0 &&
                   rename(copy, path) == 0;
    int cause = errno;
    close(fd);
    if (!written)
        unlink(copy);
    errno = cause;
    return written && file_sync_folder_of(path);
}

static bool replace_locked(const char *path, const char *key, const char *old_value,
                           const char *new_value, GError **error)
{
    g_autofree char *text = read_regular(path, error);
    if (text == NULL)
        return false;
    g_autofree char *value = value_in(text, key);
    if (text_equal(value, text_or_null(new_value)))
        return true;
    if (!text_equal(value, old_value))
        return fail(error, ERROR_STALE,
                    "%s comes from a flag or the environment, or %s has just changed", key, path);
    if (strlen(key) + strlen(new_value) + sizeof " = \"\"" > INI_LINE_LIMIT)
        return fail(error, ERROR_INVALID, "the line would be over %d bytes", INI_LINE_LIMIT);
    struct stat original;
    if (stat(path, &original) != 0 || (original.st_mode & S_IWUSR) == 0)
        return fail(error, ERROR_DENIED, "%s is read-only", path);
    g_autofree char *changed = with_value(text, key, new_value);
    return write_like(path, &original, changed) ||
           fail(error, ERROR_DENIED, "cannot write %s (%s), which may need sudo", path,
                g_strerror(errno));
}

bool config_file_replace(const char *path, const char *key, const char *old_value,
                         const char *new_value, GError **error)
{
    /* A link to the file stays a link. */
    g_autofree char *target = realpath(path, NULL);
    if (target == NULL)
        return fail(error, ERROR_MISSING, "the settings do not come from a file");
    /* The lock is on the folder, because the file is replaced. It keeps two commands in turn. */
    g_autofree char *folder = g_path_get_dirname(target);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        (void)flock(lock, LOCK_EX);
    bool replaced = replace_locked(target, key, old_value, new_value, error);
    if (lock >= 0)
        close(lock);
    return replaced;
}
