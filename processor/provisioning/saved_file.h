/*
 * The file in which the brokers' messages wait while a broker is replaced. After a line with the
 * version, each line is one message, sealed together with its place, and the last line marks the
 * end. So a file that was cut short or altered is noticed.
 */
#pragma once

#include "processor/store/store.h"

#define SAVED_FILE_VERSION 1
#define WITHOUT_SAVED_FLAG "without-saved-messages"

typedef struct {
    char *broker; /* "external" or "internal" */
    char *queue;
    char *routing_key;
    GBytes *body;
} SavedMessage;

void saved_message_free(SavedMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SavedMessage, saved_message_free)

typedef struct SavedFile SavedFile;

/* The saved file is beside the master key. deploy/lib/broker_data.sh looks there too. */
char *saved_file_path(const CentreConfig *config);
bool saved_file_exists(const CentreConfig *config);
MUST_USE bool saved_file_remove(const CentreConfig *config, GError **error);

/* The file gets its name only from saved_file_finish(). */
SavedFile *saved_file_create(const Store *store, GError **error);
MUST_USE bool saved_file_add(SavedFile *file, const SavedMessage *message, GError **error);
MUST_USE bool saved_file_finish(SavedFile *file, GError **error);

typedef bool SavedFileVisitor(void *context, const SavedMessage *message, GError **error);
/* Reads the file through. With no visitor, that only checks it. */
MUST_USE bool saved_file_read(const Store *store, SavedFileVisitor *visit, void *context,
                              GError **error);

/* Removes a file that was created and not finished. */
void saved_file_free(SavedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SavedFile, saved_file_free)
