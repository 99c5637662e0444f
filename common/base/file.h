/* Reading files that people hand us, and writing files that hold secrets. */
#pragma once

#include "common/base/error.h"

/* The whole of a file, or of standard input for "-". A NUL follows the data. */
GBytes *file_read(const char *path, size_t limit, GError **error);
/* The same for UTF-8, without its byte-order mark. */
char *file_read_text(const char *path, size_t limit, GError **error);
/* A file that holds one value, such as a secret, without the line end after it. */
char *file_read_secret(const char *path, GError **error);
/* Replaces the file durably and all at once, with mode 0600. */
MUST_USE bool file_write_private(const char *path, const char *contents, GError **error);
/* Makes a file's new name, or its removal, durable. On failure, errno says why. */
MUST_USE bool file_sync_folder_of(const char *path);
