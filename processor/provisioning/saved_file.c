#include "processor/provisioning/saved_file.h"

#include "common/base/file.h"
#include "common/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SEALED_KIND "saved message"
#define FIRST_WORDS "clinicwire-saved-queues"

struct SavedFile {
    const Vault *vault;
    char *path;
    char *unfinished_path; /* while it is being written */
    FILE *stream;
    Id id;
    int64_t lines;
};

void saved_message_free(SavedMessage *message)
{
    if (message == NULL)
        return;
    g_free(message->broker);
    g_free(message->queue);
    g_free(message->routing_key);
    g_bytes_unref(message->body);
    g_free(message);
}

char *saved_file_path(const CentreConfig *config)
{
    g_autofree char *folder = g_path_get_dirname(config->key_file);
    return g_build_filename(folder, "saved-queues", NULL);
}

bool saved_file_exists(const CentreConfig *config)
{
    g_autofree char *path = saved_file_path(config);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool fail_to(const char *action, const char *path, GError **error)
{
    return fail(error, ERROR_UNAVAILABLE,
                "cannot %s %s: %s; check its disk and your right to it, and run this again", action,
                path, g_strerror(errno));
}

bool saved_file_remove(const CentreConfig *config, GError **error)
{
    g_autofree char *path = saved_file_path(config);
    return (unlink(path) == 0 && file_sync_folder_of(path)) || fail_to("remove", path, error);
}

static SavedFile *saved_file_new(const Store *store)
{
    SavedFile *file = g_new0(SavedFile, 1);
    file->vault = &store->vault;
    file->path = saved_file_path(store->config);
    return file;
}

void saved_file_free(SavedFile *file)
{
    if (file == NULL)
        return;
    if (file->stream != NULL)
        (void)fclose(file->stream);
    if (file->unfinished_path != NULL)
        unlink(file->unfinished_path);
    g_free(file->unfinished_path);
    g_free(file->path);
    g_free(file);
}

static char *take_next_place(SavedFile *file)
{
    return g_strdup_printf("%s %" PRId64, file->id.text, ++file->lines);
}

static char *encode(GBytes *bytes)
{
    return g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static GBytes *decode(const char *text)
{
    gsize size = 0;
    guchar *data = g_base64_decode(text != NULL ? text : "", &size);
    return g_bytes_new_take(data, size);
}

SavedFile *saved_file_create(const Store *store, GError **error)
{
    g_autoptr(SavedFile) file = saved_file_new(store);
    file->id = id_random();
    file->unfinished_path = g_strconcat(file->path, ".part", NULL);
    file->stream = fopen(file->unfinished_path, "we");
    bool begun = (file->stream != NULL && fprintf(file->stream, FIRST_WORDS " %d %s\n",
                                                  SAVED_FILE_VERSION, file->id.text) > 0) ||
                 fail_to("write", file->path, error);
    return begun ? g_steal_pointer(&file) : NULL;
}

static bool write_line(SavedFile *file, const Field *fields, GError **error)
{
    g_autofree char *place = take_next_place(file);
    g_autoptr(GBytes) sealed = vault_seal_fields(file->vault, SEALED_KIND, place, fields);
    g_autofree char *line = encode(sealed);
    return fprintf(file->stream, "%s\n", line) > 0 || fail_to("write", file->path, error);
}

bool saved_file_add(SavedFile *file, const SavedMessage *message, GError **error)
{
    /* A site chooses these bytes, and they need not be text. */
    g_autoptr(GBytes) key_bytes = text_to_bytes(g_strdup(message->routing_key));
    g_autofree char *key = encode(key_bytes);
    g_autofree char *body = encode(message->body);
    return write_line(file,
                      FIELDS({"broker", as_text(message->broker)},
                             {"queue", as_text(message->queue)}, {"routingKey", as_text(key)},
                             {"body", as_text(body)}),
                      error);
}

bool saved_file_finish(SavedFile *file, GError **error)
{
    if (!write_line(file, FIELDS({"end", as_bool(true)}), error))
        return false;
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0 ||
        rename(file->unfinished_path, file->path) != 0)
        return fail_to("write", file->path, error);
    g_clear_pointer(&file->unfinished_path, g_free);
    return file_sync_folder_of(file->path) || fail_to("write", file->path, error);
}

static bool fail_damaged(const SavedFile *file, GError **error)
{
    return fail(error, ERROR_SETUP,
                "%s is damaged at line %" PRId64 ", or is another centre's; put back a whole copy, "
                "or move it away and run `clinicwire init --" WITHOUT_SAVED_FLAG "`",
                file->path, file->lines + 1);
}

/* "" at the end of the file. */
static char *read_line(SavedFile *file)
{
    char *line = NULL;
    size_t capacity = 0;
    char *copy = g_strdup(getline(&line, &capacity, file->stream) > 0 ? line : "");
    free(line);
    return g_strchomp(copy);
}

static bool read_first_line(SavedFile *file, GError **error)
{
    g_autofree char *line = read_line(file);
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    guint64 version = 0;
    if (g_strv_length(words) < 3 || !text_equal(words[0], FIRST_WORDS) ||
        !g_ascii_string_to_unsigned(words[1], 10, 1, G_MAXINT, &version, NULL))
        return fail_damaged(file, error);
    if (version > SAVED_FILE_VERSION)
        return fail(error, ERROR_SETUP, "%s is from a newer release; install that release",
                    file->path);
    file->id = id_from_text(words[2]);
    return true;
}

static SavedFile *saved_file_open(const Store *store, GError **error)
{
    g_autoptr(SavedFile) file = saved_file_new(store);
    file->stream = fopen(file->path, "re");
    bool opened = (file->stream != NULL || fail_to("read", file->path, error)) &&
                  read_first_line(file, error);
    return opened ? g_steal_pointer(&file) : NULL;
}

/* *message stays NULL at the end. */
static bool saved_file_next(SavedFile *file, SavedMessage **message, GError **error)
{
    g_autofree char *line = read_line(file);
    g_autofree char *place = take_next_place(file);
    g_autoptr(GBytes) sealed = decode(line);
    g_autoptr(Json) object = vault_open_json(file->vault, SEALED_KIND, place, sealed, NULL);
    if (object == NULL)
        return ferror(file->stream) ? fail_to("read", file->path, error)
                                    : fail_damaged(file, error);
    if (json_has(object, "end"))
        return true;
    g_autoptr(GBytes) key = decode(json_string(json_member(object, "routingKey")));
    *message = g_new(SavedMessage, 1);
    **message = (SavedMessage){
        .broker = g_strdup(json_string(json_member(object, "broker"))),
        .queue = g_strdup(json_string(json_member(object, "queue"))),
        .routing_key = text_from_bytes(key),
        .body = decode(json_string(json_member(object, "body"))),
    };
    return true;
}

bool saved_file_read(const Store *store, SavedFileVisitor *visit, void *context, GError **error)
{
    g_autoptr(SavedFile) file = saved_file_open(store, error);
    while (file != NULL) {
        g_autoptr(SavedMessage) message = NULL;
        if (!saved_file_next(file, &message, error))
            return false;
        if (message == NULL)
            return true;
        if (visit != NULL && !visit(context, message, error))
            return false;
    }
    return false;
}
