/*
 * A site's events in a file, for a site with no link. It is text: a heading with the version and
 * the tenant, a line for each sealed event, and a last line that seals the hash of all the others.
 */
#pragma once

#include "common/crypto/crypto.h"
#include "common/protocol/routing.h"

#include <stdio.h>

#define SYNC_FILE_VERSION 1
#define SYNC_FILE_LIMIT ((size_t)256 * 1024 * 1024)

typedef struct SyncWriter SyncWriter;

/* The caller closes the file, and checks it for errors. */
SyncWriter *sync_writer_new(FILE *file, const char *tenant, const Key *key);
void sync_writer_add(SyncWriter *writer, const char *event_name, GBytes *body);
/* Writes the last line, and frees the writer. */
void sync_writer_finish(SyncWriter *writer);

#define SYNC_LINE_LIMIT ((size_t)256 * 1024)

typedef struct {
    char tenant[TENANT_ID_LIMIT + 1];
    Id id; /* the same for the same contents */
    int64_t events;
    int64_t bad_line; /* the number of the first that cannot be an event, or 0 */
    char *hash;
    GBytes *seal;
} SyncFile;

/* Reads to the end, keeping a line at a time. Trust nothing until sync_file_verify() passes it. */
MUST_USE bool sync_file_scan(FILE *stream, SyncFile *file, GError **error);
MUST_USE bool sync_file_verify(const SyncFile *file, const GArray *keys, GError **error);
void sync_file_clear(SyncFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SyncFile, sync_file_clear)

/* The next line that is not blank, trimmed, and cut just past the limit. False at the end. */
bool sync_file_next_line(FILE *stream, GString *line);
/* The body of one of its lines. *event_name is the caller's to free. */
GBytes *sync_file_read_line(const char *line, char **event_name);
