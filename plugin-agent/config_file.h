/* Reading and changing single lines of the installed config, which people edit too. */
#pragma once

#include "common/crypto/crypto.h"

#define EXCLUDE_SERVICES "exclude_services"
#define EXCLUDE_LOCATIONS "exclude_locations"
#define EXCLUSION_KEY_COUNT 2

extern const char *const EXCLUSION_KEYS[EXCLUSION_KEY_COUNT];

/* Pinning an exclusion does not change it. Empty for a pipe, which can be read only once. */
Id config_file_digest(const char *path);
/* NULL if the file does not give the key, or cannot be read. */
char *config_file_value(const char *path, const char *key);
/*
 * Changes one value, all at once and durably, and keeps the file's other lines, owner and mode.
 * An empty `new_value` removes the line. Fails unless the file gives `old_value`, which may be
 * NULL.
 */
MUST_USE bool config_file_replace(const char *path, const char *key, const char *old_value,
                                  const char *new_value, GError **error);
