#include "common/protocol/sync_file.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define HEADING "clinicwire-sync "
#define ENDING "end "
#define SEALED_AS "SYNC"
#define COPY_AGAIN "; copy it again, or export a new one"

struct SyncWriter {
    FILE *file;
    GChecksum *hash;
    char *sealed_as;
    const Key *key;
};

/* Line ends are left out, so that a mail program which changes them does no harm. */
static void hash_line(GChecksum *hash, const char *line)
{
    g_checksum_update(hash, (const guchar *)line, (gssize)strlen(line) + 1);
}

static void write_line(SyncWriter *writer, const char *start, GBytes *data)
{
    g_autofree char *encoded =
        data != NULL ? g_base64_encode(g_bytes_get_data(data, NULL), g_bytes_get_size(data)) : NULL;
    g_autofree char *line = g_strconcat(start, encoded, NULL);
    hash_line(writer->hash, line);
    (void)fprintf(writer->file, "%s\n", line);
}

SyncWriter *sync_writer_new(FILE *file, const char *tenant, const Key *key)
{
    SyncWriter *writer = g_new(SyncWriter, 1);
    *writer = (SyncWriter){file, g_checksum_new(G_CHECKSUM_SHA256),
                           routing_key_format(tenant, SEALED_AS), key};
    g_autofree char *heading = g_strdup_printf(HEADING "%d %s", SYNC_FILE_VERSION, tenant);
    write_line(writer, heading, NULL);
    return writer;
}

void sync_writer_add(SyncWriter *writer, const char *event_name, GBytes *body)
{
    g_autofree char *start = g_strconcat(event_name, " ", NULL);

    write_line(writer, start, body);
}

void sync_writer_finish(SyncWriter *writer)
{
    g_autoptr(GBytes) hash = text_to_bytes(g_strdup(g_checksum_get_string(writer->hash)));
    g_autoptr(GBytes) seal = envelope_seal(writer->key, writer->sealed_as, hash);
    g_checksum_reset(writer->hash);
    write_line(writer, ENDING, seal);
    g_checksum_free(writer->hash);
    g_free(writer->sealed_as);
    g_free(writer);
}

GBytes *sync_file_read_line(const char *line, char **event_name)
{
    size_t length = strcspn(line, " ");
    *event_name = g_strndup(line, length);
    gsize size = 0;
    guchar *data = g_base64_decode(line + length, &size);
    return g_bytes_new_take(data, size);
}

static bool read_heading(const char *line, SyncFile *file, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    if (!g_str_has_prefix(line, HEADING) || g_strv_length(words) != 3 ||
        !tenant_id_check(words[2], NULL))
        return fail(error, ERROR_INVALID, "it is not a file from `clinicwire-agent export`");
    if (!text_equal(words[1], G_STRINGIFY(SYNC_FILE_VERSION)))
        return fail(error, ERROR_INVALID,
                    "its format is newer than this release reads; upgrade the centre");
    g_strlcpy(file->tenant, words[2], sizeof file->tenant);
    return true;
}

bool sync_file_next_line(FILE *stream, GString *line)
{
    for (int byte = 0; byte != EOF;) {
        g_string_truncate(line, 0);
        while ((byte = getc_unlocked(stream)) != EOF && byte != '\n')
            if (line->len <= SYNC_LINE_LIMIT)
                g_string_append_c(line, (char)byte);
        if (line->len > SYNC_LINE_LIMIT)
            return true;
        g_string_erase(line, 0, text_skip_bom(line->str) - line->str);
        g_string_truncate(line, strlen(g_strstrip(line->str)));
        if (line->len > 0)
            return true;
    }
    return false;
}

bool sync_file_scan(FILE *stream, SyncFile *file, GError **error)
{
    *file = (SyncFile){0};
    g_autoptr(GString) last = g_string_new(NULL);
    g_autoptr(GString) next = g_string_new(NULL);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    sync_file_next_line(stream, last);
    if (!read_heading(last->str, file, error))
        return false;
    int64_t hashed = 0;
    while (sync_file_next_line(stream, next)) {
        hash_line(hash, last->str);
        hashed++;
        if (file->bad_line == 0 && (last->len > SYNC_LINE_LIMIT || !g_str_is_ascii(last->str)))
            file->bad_line = hashed;
        g_string_assign(last, next->str);
    }
    if (ferror(stream))
        return fail(error, ERROR_UNAVAILABLE, "it cannot be read: %s", g_strerror(errno));
    if (!g_str_has_prefix(last->str, ENDING))
        return fail(error, ERROR_INVALID, "it is cut off" COPY_AGAIN);

    g_autofree char *word = NULL;
    file->events = hashed - 1;
    file->seal = sync_file_read_line(last->str, &word);
    file->hash = g_strdup(g_checksum_get_string(hash));
    file->id = id_from_text(file->hash);
    return true;
}

bool sync_file_verify(const SyncFile *file, const GArray *keys, GError **error)
{
    g_autofree char *sealed_as = routing_key_format(file->tenant, SEALED_AS);
    g_autoptr(GBytes) plain =
        envelope_is_sealed(file->seal) ? envelope_open(keys, sealed_as, file->seal, NULL) : NULL;
    g_autofree char *hash = plain != NULL ? text_from_bytes(plain) : NULL;
    if (!text_equal(hash, file->hash))
        return fail(error, ERROR_INVALID,
                    "it is cut off or altered, or was not sealed with the key of %s" COPY_AGAIN,
                    file->tenant);
    return file->bad_line == 0 ||
           fail(error, ERROR_INVALID, "line %" PRId64 " is not an event; export a new file",
                file->bad_line);
}

void sync_file_clear(SyncFile *file)
{
    g_clear_pointer(&file->seal, g_bytes_unref);
    g_clear_pointer(&file->hash, g_free);
}
