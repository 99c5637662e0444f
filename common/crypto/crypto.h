/* AES-256-GCM, hashes and random bytes. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

#define KEY_SIZE 32
#define NONCE_SIZE 12
#define TAG_SIZE 16

typedef struct {
    uint8_t bytes[KEY_SIZE];
} Key;

typedef struct {
    uint8_t bytes[32];
} Digest;

/* 128 bits in hex. */
typedef struct {
    char text[33];
} Id;

Key key_generate(void);
/* Base64. */
char *key_format(const Key *key);
MUST_USE bool key_parse(const char *text, Key *key, GError **error);

/* Appends nonce, ciphertext and tag. `context` is authenticated, and not stored. */
void crypto_seal(const Key *key, const char *context, GBytes *plain, GByteArray *sealed);
/* NULL if the key or the context is another, or anything was altered. */
GBytes *crypto_open(const Key *key, const char *context, const uint8_t *sealed, size_t size);

Digest crypto_hash(const void *data, size_t size);
Digest crypto_hmac(const void *key, size_t key_size, const void *data, size_t size);
/* For Twilio, which signs with nothing newer. */
char *crypto_hmac_sha1_base64(const char *key, const char *text);
/* The first 63 bits. */
int64_t digest_number(Digest digest);
/* The same of a text's plain hash. */
int64_t digest_of_text(const char *text);
Id digest_id(Digest digest);
Id id_random(void);
Id id_from_text(const char *text);
/* Takes the same time wherever the two differ. */
bool crypto_same_text(const char *a, const char *b);
