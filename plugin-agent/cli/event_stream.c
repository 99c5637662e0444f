#include "plugin-agent/cli/event_stream.h"

#include "common/base/json.h"
#include "common/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Far over an event's limit, so that one which is too large is refused without its neighbours. */
#define VALUE_LIMIT ((size_t)1024 * 1024)
#define BUFFER_SIZE (2 * VALUE_LIMIT)

struct EventStream {
    const char *path;
    FILE *file;
    GError *failure;
    int64_t line;
    const char *at;
    char *end;
    char buffer[BUFFER_SIZE + 1];
};

/* Puts VALUE_LIMIT bytes in view, or all that the file has left. False if there are none. */
static bool look_ahead(EventStream *stream)
{
    size_t kept = (size_t)(stream->end - stream->at);
    if (kept < VALUE_LIMIT && stream->failure == NULL && !feof(stream->file)) {
        memmove(stream->buffer, stream->at, kept);
        size_t added = fread(stream->buffer + kept, 1, BUFFER_SIZE - kept, stream->file);
        stream->at = stream->buffer;
        stream->end = stream->buffer + kept + added;
        *stream->end = '\0';
        if (ferror(stream->file))
            error_set(&stream->failure, ERROR_INVALID, "cannot read %s: %s", stream->path,
                      g_strerror(errno));
        else if (strlen(stream->buffer) != kept + added)
            error_set(&stream->failure, ERROR_INVALID, "%s is not UTF-8 text; save it as UTF-8",
                      stream->path);
    }
    return stream->failure == NULL && stream->at < stream->end;
}

static void advance(EventStream *stream, size_t count)
{
    for (size_t i = 0; i < count; i++)
        stream->line += *stream->at++ == '\n';
}

/* Passes over what `span`, strspn or strcspn, counts. False if nothing follows. */
static bool skip(EventStream *stream, size_t (*span)(const char *, const char *), const char *set)
{
    while (look_ahead(stream)) {
        size_t count = span(stream->at, set);
        if (count == 0)
            return true;
        advance(stream, count);
    }
    return false;
}

EventStream *event_stream_open(const char *path, GError **error)
{
    FILE *file = text_equal(path, "-") ? stdin : fopen(path, "re");
    if (file == NULL) {
        error_set(error, errno == ENOENT ? ERROR_MISSING : ERROR_DENIED, "cannot open %s: %s", path,
                  g_strerror(errno));
        return NULL;
    }
    g_autoptr(EventStream) stream = g_new0(EventStream, 1);
    stream->path = path;
    stream->file = file;
    stream->line = 1;
    stream->at = stream->buffer;
    stream->end = stream->buffer;
    if (look_ahead(stream))
        stream->at = text_skip_bom(stream->at);
    return event_stream_check(stream, error) ? g_steal_pointer(&stream) : NULL;
}

void event_stream_free(EventStream *stream)
{
    if (stream == NULL)
        return;
    if (stream->file != stdin)
        (void)fclose(stream->file);
    g_clear_error(&stream->failure);
    g_free(stream);
}

bool event_stream_next(EventStream *stream, int64_t *line)
{
    /* Passing over an array's punctuation lets one loop read an object, an array or lines. */
    bool found = skip(stream, strspn, " \t\r\n[],");
    *line = stream->line;
    return found;
}

/* After broken JSON, the next event is taken to begin at the next line that opens an object. */
static void skip_broken(EventStream *stream)
{
    bool more = true;
    do
        more = skip(stream, strcspn, "\n") && skip(stream, strspn, " \t\n");
    while (more && *stream->at != '{');
}

GBytes *event_stream_take(EventStream *stream, GError **error)
{
    const char *start = stream->at;
    const char *after = start;
    size_t in_view = MIN((size_t)(stream->end - start), VALUE_LIMIT);
    g_autoptr(GError) invalid = NULL;
    g_autoptr(Json) syntax = json_parse_next(&after, start + in_view, &invalid);
    size_t size = (size_t)(after - start);
    if (syntax != NULL) {
        advance(stream, size);
        return g_bytes_new(start, size);
    }
    if (size == VALUE_LIMIT)
        error_set(error, ERROR_INVALID,
                  "too large; the size limit is 64 KiB, and the rest of this line was not read");
    else
        g_propagate_error(error, g_steal_pointer(&invalid));
    skip_broken(stream);
    return NULL;
}

bool event_stream_check(EventStream *stream, GError **error)
{
    return stream->failure == NULL || fail_with(error, &stream->failure);
}
