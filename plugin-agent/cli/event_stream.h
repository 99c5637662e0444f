/* The JSON values of a file of any length: one, an array of them, or one a line. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

typedef struct EventStream EventStream;

/* "-" is standard input. */
EventStream *event_stream_open(const char *path, GError **error);
void event_stream_free(EventStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventStream, event_stream_free)

/* Moves to the next value, and gives its line. False at the end, or if reading has failed. */
bool event_stream_next(EventStream *stream, int64_t *line);
/* That value's text. If it is not JSON, NULL, and the stream passes over it. */
GBytes *event_stream_take(EventStream *stream, GError **error);
/* Whether all of the file so far could be read. */
MUST_USE bool event_stream_check(EventStream *stream, GError **error);
