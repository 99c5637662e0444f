/*
 * Sealing for what the database holds. The data keys are kept in the database, wrapped by the
 * master key, which is not. One hashes, and never changes. Each rotation adds one that seals, and
 * the earlier ones are kept to open what they sealed.
 */
#pragma once

#include "common/base/json.h"
#include "common/crypto/crypto.h"
#include "common/sql/sql.h"

typedef struct DataKey DataKey;

typedef struct {
    Key sealing;
    Key lookup;
    const DataKey *known; /* every key that this process has unwrapped */
    bool lacks_newest; /* a rotation has added a key that this machine's key file cannot unwrap */
} Vault;

/* The key file is read only for a key that the process lacks, so it runs on with an outdated one.
 * To lack the key that is in use is ERROR_SETUP. */
MUST_USE bool vault_load(Vault *vault, Sql *sql, const char *key_file, GError **error);
/* Makes the data keys if there are none, and then the master key too if it has no file. */
MUST_USE bool vault_create(Sql *sql, const char *key_file, bool *made_key_file, GError **error);
/* Replaces the master key, and adds a data key, whose purpose is *added. The old master key goes to
 * `retired_file`, for older backups. A crash at any point leaves a key that works. */
MUST_USE bool vault_rotate(Sql *sql, const char *key_file, const char *retired_file, Id *added,
                           GError **error);
/* It seals with a key that every backup has, whatever was rotated since. */
Vault vault_for_journal(const Vault *vault);

/* A sealed value opens only as the same `kind` of thing, of the same row. */
GBytes *vault_seal(const Vault *vault, const char *kind, const char *row, GBytes *plain);
GBytes *vault_open(const Vault *vault, const char *kind, const char *row, GBytes *sealed,
                   GError **error);
/* The same for a JSON object. `sealed` may be NULL, as erasure leaves it, which gives NULL. */
GBytes *vault_seal_fields(const Vault *vault, const char *kind, const char *row,
                          const Field *fields);
Json *vault_open_json(const Vault *vault, const char *kind, const char *row, GBytes *sealed,
                      GError **error);

Digest vault_hash(const Vault *vault, const char *kind, const char *scope, GBytes *value);
/* For an index. 0 if the text is NULL or empty. */
int64_t vault_key(const Vault *vault, const char *kind, const char *scope, const char *text);
