#include "processor/store/access/secret.h"

#include "common/crypto/crypto.h"

char *secret_new(const char *prefix)
{
    return g_strconcat(prefix, id_random().text, id_random().text, NULL);
}

char *secret_hash(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret != NULL ? secret : "", -1);
}
