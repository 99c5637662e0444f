#include "common/protocol/sync_file.h"

#include "common/protocol/envelope.h"
#include "common/base/text.h"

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

static GPtrArray *split_lines(GBytes *contents)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    gsize left = 0;
    const char *at = g_bytes_get_data(contents, &left);
    while (left > 0) {
        const char *end = memchr(at, '\n', left);
        gsize length = end != NULL ? (gsize)(end - at) + 1 : left;
        g_autofree char *raw = g_strndup(at, length);
        char *line = text_trimmed(text_skip_bom(raw));
        if (line != NULL)
            g_ptr_array_add(lines, line);
        at += length;
        left -= length;
    }
    return lines;
}

bool sync_file_parse(GBytes *contents, SyncFile *file, GError **error)
{
    GPtrArray *lines = split_lines(contents);
    *file = (SyncFile){.lines = lines};
    if (!read_heading(lines->len > 0 ? lines->pdata[0] : "", file, error))
        return false;
    g_autofree char *last = g_ptr_array_steal_index(lines, lines->len - 1);
    if (!g_str_has_prefix(last, ENDING))
        return fail(error, ERROR_INVALID, "it is cut off" COPY_AGAIN);

    g_autofree char *word = NULL;
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < lines->len; i++)
        hash_line(hash, lines->pdata[i]);
    file->seal = sync_file_read_line(last, &word);
    file->hash = g_strdup(g_checksum_get_string(hash));
    file->id = id_from_text(file->hash);
    g_ptr_array_remove_index(lines, 0);
    return true;
}

bool sync_file_verify(const SyncFile *file, const GArray *keys, GError **error)
{
    g_autofree char *sealed_as = routing_key_format(file->tenant, SEALED_AS);
    g_autoptr(GBytes) plain =
        envelope_is_sealed(file->seal) ? envelope_open(keys, sealed_as, file->seal, NULL) : NULL;
    g_autofree char *hash = plain != NULL ? text_from_bytes(plain) : NULL;
    return text_equal(hash, file->hash) ||
           fail(error, ERROR_INVALID,
                "it is cut off or altered, or was not sealed with the key of %s" COPY_AGAIN,
                file->tenant);
}

void sync_file_clear(SyncFile *file)
{
    g_clear_pointer(&file->lines, g_ptr_array_unref);
    g_clear_pointer(&file->seal, g_bytes_unref);
    g_clear_pointer(&file->hash, g_free);
}
