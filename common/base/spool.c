#include "common/base/spool.h"

#include "common/base/text.h"

#include <errno.h>
#include <unistd.h>

static bool fail_spooling(GError **error)
{
    return fail(error, ERROR_UNAVAILABLE,
                "cannot write a temporary file in %s; make room there, or set TMPDIR",
                g_get_tmp_dir());
}

Spool *spool_new(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("clinicwire-XXXXXX", &path, NULL);
    Spool *spool = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
    if (spool != NULL)
        return spool;
    if (fd >= 0)
        close(fd);
    fail_spooling(error);
    return NULL;
}

static bool fill(Spool *spool, FILE *source, const char *path, size_t limit, GError **error)
{
    char block[BUFSIZ];
    size_t total = 0;
    while (total <= limit && !feof(source) && !ferror(source)) {
        size_t size = fread(block, 1, sizeof block, source);
        if (fwrite(block, 1, size, spool) != size)
            return fail_spooling(error);
        total += size;
    }
    if (ferror(source))
        return fail(error, ERROR_INVALID, "cannot read %s: %s", path, g_strerror(errno));
    if (total > limit)
        return fail(error, ERROR_INVALID, "%s is over the limit of %zu KiB", path, limit / 1024);
    return spool_rewind(spool, error);
}

Spool *spool_copy(const char *path, size_t limit, GError **error)
{
    FILE *source = text_equal(path, "-") ? stdin : fopen(path, "re");
    if (source == NULL) {
        error_set(error, errno == ENOENT ? ERROR_MISSING : ERROR_DENIED, "cannot open %s: %s", path,
                  g_strerror(errno));
        return NULL;
    }
    g_autoptr(Spool) spool = spool_new(error);
    bool filled = spool != NULL && fill(spool, source, path, limit, error);
    if (source != stdin)
        (void)fclose(source);
    return filled ? g_steal_pointer(&spool) : NULL;
}

bool spool_rewind(Spool *spool, GError **error)
{
    return (!ferror(spool) && fseek(spool, 0, SEEK_SET) == 0) || fail_spooling(error);
}

void spool_free(Spool *spool)
{
    if (spool != NULL)
        (void)fclose(spool);
}
