/*
 * The sealed form of an event: "CWS", a version byte, the key's id, then nonce, ciphertext and tag.
 * It is bound to its routing key, which names the tenant. docs/security.md has a test vector.
 */
#pragma once

#include "common/crypto/crypto.h"

#define ENVELOPE_VERSION 1

/* Sixteen hex digits that name a key and reveal nothing of it. */
Id envelope_key_id(const Key *key);
GBytes *envelope_seal(const Key *key, const char *routing_key, GBytes *plain);
bool envelope_is_sealed(GBytes *body);
/* Opens it with whichever of `keys` it names. */
GBytes *envelope_open(const GArray *keys, const char *routing_key, GBytes *sealed, GError **error);
