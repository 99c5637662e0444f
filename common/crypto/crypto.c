#include "common/crypto/crypto.h"

#include "common/base/text.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

/* These calls fail only when OpenSSL itself is broken, and going on would be unsafe. */
static void require(int outcome)
{
    if (outcome != 1)
        g_error("OpenSSL failed in a basic operation");
}

typedef struct {
    EVP_CIPHER *aes_gcm;
    EVP_MD *sha256;
    EVP_MAC *hmac;
} Algorithms;

/* OpenSSL 3 would otherwise look each one up on every use, which takes longer than the use. */
static const Algorithms *algorithms(void)
{
    static Algorithms fetched;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        fetched =
            (Algorithms){EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL),
                         EVP_MD_fetch(NULL, "SHA256", NULL), EVP_MAC_fetch(NULL, "HMAC", NULL)};
        g_once_init_leave(&ready, 1);
    }
    return &fetched;
}

Key key_generate(void)
{
    Key key;
    require(RAND_bytes(key.bytes, KEY_SIZE));
    return key;
}

char *key_format(const Key *key)
{
    return g_base64_encode(key->bytes, KEY_SIZE);
}

bool key_parse(const char *text, Key *key, GError **error)
{
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &size);
    if (size != KEY_SIZE)
        return fail(error, ERROR_INVALID, "not a key of 32 bytes in base64; it may be cut short");
    memcpy(key->bytes, bytes, KEY_SIZE);
    return true;
}

static EVP_CIPHER_CTX *begin_cipher(const Key *key, const uint8_t *nonce, const char *context,
                                    bool sealing)
{
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    int length = 0;
    require(EVP_CipherInit_ex(cipher, algorithms()->aes_gcm, NULL, key->bytes, nonce, sealing));
    require(
        EVP_CipherUpdate(cipher, NULL, &length, (const uint8_t *)context, (int)strlen(context)));
    return cipher;
}

void crypto_seal(const Key *key, const char *context, GBytes *plain, GByteArray *sealed)
{
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(plain, &size);
    guint start = sealed->len;
    g_byte_array_set_size(sealed, start + NONCE_SIZE + (guint)size + TAG_SIZE);
    uint8_t *nonce = sealed->data + start;
    uint8_t *tag = nonce + NONCE_SIZE + size;
    require(RAND_bytes(nonce, NONCE_SIZE));

    g_autoptr(EVP_CIPHER_CTX) cipher = begin_cipher(key, nonce, context, true);
    int length = 0;
    if (size > 0)
        require(EVP_CipherUpdate(cipher, nonce + NONCE_SIZE, &length, data, (int)size));
    require(EVP_CipherFinal_ex(cipher, tag, &length));
    require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, tag));
}

GBytes *crypto_open(const Key *key, const char *context, const uint8_t *sealed, size_t size)
{
    if (size < NONCE_SIZE + TAG_SIZE)
        return NULL;
    size_t plain_size = size - NONCE_SIZE - TAG_SIZE;
    g_autofree uint8_t *plain = g_malloc0(plain_size + 1);
    uint8_t tag[TAG_SIZE];
    memcpy(tag, sealed + size - TAG_SIZE, TAG_SIZE);

    g_autoptr(EVP_CIPHER_CTX) cipher = begin_cipher(key, sealed, context, false);
    int length = 0;
    require(EVP_CipherUpdate(cipher, plain, &length, sealed + NONCE_SIZE, (int)plain_size));
    require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, tag));
    if (EVP_CipherFinal_ex(cipher, plain + length, &length) != 1)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&plain), plain_size);
}

Digest crypto_hash(const void *data, size_t size)
{
    Digest digest;
    require(EVP_Digest(data, size, digest.bytes, NULL, algorithms()->sha256, NULL));
    return digest;
}

Digest crypto_hmac(const void *key, size_t key_size, const void *data, size_t size)
{
    Digest digest;
    static GPrivate kept = G_PRIVATE_INIT((GDestroyNotify)EVP_MAC_CTX_free);
    EVP_MAC_CTX *mac = g_private_get(&kept);
    if (mac == NULL) {
        const OSSL_PARAM sha256[] = {
            OSSL_PARAM_construct_utf8_string("digest", (char *)"SHA256", 0), OSSL_PARAM_END};
        mac = EVP_MAC_CTX_new(algorithms()->hmac);
        require(EVP_MAC_CTX_set_params(mac, sha256));
        g_private_set(&kept, mac);
    }
    require(EVP_MAC_init(mac, key, key_size, NULL));
    require(EVP_MAC_update(mac, data, size));
    require(EVP_MAC_final(mac, digest.bytes, NULL, sizeof digest.bytes));
    return digest;
}

char *crypto_hmac_sha1_base64(const char *key, const char *text)
{
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    require(HMAC(EVP_sha1(), key, (int)strlen(key), (const uint8_t *)text, strlen(text), digest,
                 &size) != NULL);
    return g_base64_encode(digest, size);
}

int64_t digest_number(Digest digest)
{
    uint64_t number = 0;
    memcpy(&number, digest.bytes, sizeof number);
    return (int64_t)(GUINT64_FROM_BE(number) >> 1);
}

Id digest_id(Digest digest)
{
    g_autofree char *hex = text_hex(digest.bytes, sizeof(Id) / 2);
    return id_from_text(hex);
}

Id id_random(void)
{
    Digest random;
    require(RAND_bytes(random.bytes, sizeof random.bytes));
    return digest_id(random);
}

Id id_from_text(const char *text)
{
    Id id = {0};
    if (text != NULL)
        g_strlcpy(id.text, text, sizeof id.text);
    return id;
}

bool crypto_same_text(const char *a, const char *b)
{
    Digest of_a = crypto_hash(a, strlen(a));
    Digest of_b = crypto_hash(b, strlen(b));
    return CRYPTO_memcmp(of_a.bytes, of_b.bytes, sizeof of_a.bytes) == 0;
}

int64_t digest_of_text(const char *text)
{
    return digest_number(crypto_hash(text, strlen(text)));
}
