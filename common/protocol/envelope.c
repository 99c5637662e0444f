#include "common/protocol/envelope.h"

#include "common/base/text.h"

#include <string.h>

#define MAGIC "CWS"
#define MAGIC_SIZE 3
#define KEY_ID_SIZE 8
#define HEADER_SIZE (MAGIC_SIZE + 1 + KEY_ID_SIZE)

static Digest key_digest(const Key *key)
{
    return crypto_hash(key->bytes, KEY_SIZE);
}

Id envelope_key_id(const Key *key)
{
    g_autofree char *hex = text_hex(key_digest(key).bytes, KEY_ID_SIZE);
    return id_from_text(hex);
}

static char *context_for(const char *routing_key)
{
    return g_strdup_printf(MAGIC "%d %s", ENVELOPE_VERSION, routing_key);
}

GBytes *envelope_seal(const Key *key, const char *routing_key, GBytes *plain)
{
    const uint8_t version = ENVELOPE_VERSION;
    g_autofree char *context = context_for(routing_key);
    GByteArray *sealed = g_byte_array_new();
    g_byte_array_append(sealed, (const uint8_t *)MAGIC, MAGIC_SIZE);
    g_byte_array_append(sealed, &version, 1);
    g_byte_array_append(sealed, key_digest(key).bytes, KEY_ID_SIZE);
    crypto_seal(key, context, plain, sealed);
    return g_byte_array_free_to_bytes(sealed);
}

bool envelope_is_sealed(GBytes *body)
{
    return g_bytes_get_size(body) >= HEADER_SIZE &&
           memcmp(g_bytes_get_data(body, NULL), MAGIC, MAGIC_SIZE) == 0;
}

GBytes *envelope_open(const GArray *keys, const char *routing_key, GBytes *sealed, GError **error)
{
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(sealed, &size);
    const uint8_t *key_id = data + MAGIC_SIZE + 1;
    if (data[MAGIC_SIZE] != ENVELOPE_VERSION) {
        error_set(error, ERROR_INVALID,
                  "envelope: version %d is not one this release reads; upgrade, then replay it",
                  data[MAGIC_SIZE]);
        return NULL;
    }
    for (guint i = 0; i < keys->len; i++) {
        const Key *key = &g_array_index(keys, Key, i);
        if (memcmp(key_digest(key).bytes, key_id, KEY_ID_SIZE) != 0)
            continue;
        g_autofree char *context = context_for(routing_key);
        GBytes *plain = crypto_open(key, context, data + HEADER_SIZE, size - HEADER_SIZE);
        if (plain == NULL)
            error_set(error, ERROR_INVALID,
                      "envelope: it was altered, or sealed for another routing key");
        return plain;
    }
    error_set(error, ERROR_INVALID, "envelope: sealed with a key that is not this tenant's");
    return NULL;
}
