#include "common/crypto/system_trust.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509_vfy.h>

static STACK_OF(X509) * read_chain(const char *pem)
{
    STACK_OF(X509) *chain = sk_X509_new_null();
    BIO *text = BIO_new_mem_buf(pem, -1);
    for (X509 *each; (each = PEM_read_bio_X509(text, NULL, NULL, NULL)) != NULL;)
        sk_X509_push(chain, each);
    BIO_free(text);
    return chain;
}

bool system_trusts(const char *chain_pem)
{
    STACK_OF(X509) *chain = read_chain(chain_pem);
    X509_STORE *authorities = X509_STORE_new();
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    bool is_trusted =
        sk_X509_num(chain) > 0 && X509_STORE_set_default_paths(authorities) == 1 &&
        X509_STORE_CTX_init(check, authorities, sk_X509_value(chain, 0), chain) == 1 &&
        X509_verify_cert(check) == 1;
    X509_STORE_CTX_free(check);
    X509_STORE_free(authorities);
    sk_X509_pop_free(chain, X509_free);
    ERR_clear_error();
    return is_trusted;
}
