#include "common/crypto/tls.h"

#include "common/base/metrics.h"
#include "common/base/text.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

static bool fail_ca_file(const char *path, GError **error)
{
    ERR_clear_error();
    return fail(error, ERROR_SETUP,
                "ca_file: %s is missing, unreadable or holds no PEM certificate", path);
}

static Instant expiry_of(const X509 *certificate)
{
    struct tm end;
    return ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) == 1 ? timegm(&end) * SECOND
                                                                       : NEVER;
}

static void note_expiry(const X509 *certificate)
{
    static const Metric EXPIRY = {"clinicwire_certificate_expiry_timestamp_seconds",
                                  "When each certificate that this process has met expires."};
    char subject[100];
    X509_NAME_oneline(X509_get_subject_name(certificate), subject, sizeof subject);
    metrics_set(metrics_of_process(), &EXPIRY, FIELDS({"subject", as_text(subject)}),
                (double)expiry_of(certificate) / SECOND);
}

static int note_refusal(int accepted, X509_STORE_CTX *chain)
{
    const SSL *connection = X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx());
    int *refusal = SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection));
    if (accepted)
        note_expiry(X509_STORE_CTX_get_current_cert(chain));
    else
        *refusal = X509_STORE_CTX_get_error(chain);
    return accepted;
}

static bool trust_given_certificates(SSL_CTX *context, const char *list, GError **error)
{
    g_autoptr(GPtrArray) items = text_split_list(list);
    for (guint i = 0; i < items->len; i++) {
        gsize size = 0;
        g_autofree guchar *der = g_base64_decode(items->pdata[i], &size);
        const guchar *cursor = der;
        g_autoptr(X509) certificate = d2i_X509(NULL, &cursor, (long)size);
        if (certificate == NULL ||
            X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate) != 1)
            return fail(error, ERROR_SETUP,
                        "ca_certificates: damaged; install the config file again as it was sent");
    }
    return true;
}

static bool load_trust(SSL_CTX *context, const Trust *trust, GError **error)
{
    if (trust->ca_file != NULL)
        return SSL_CTX_load_verify_locations(context, trust->ca_file, NULL) == 1 ||
               fail_ca_file(trust->ca_file, error);
    if (trust->ca_certificates != NULL)
        return trust_given_certificates(context, trust->ca_certificates, error);
    SSL_CTX_set_default_verify_paths(context);
    return true;
}

bool tls_demand(void *context, const Trust *trust, const char *host, int *refusal, GError **error)
{
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_app_data(context, refusal);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, note_refusal);
    X509_VERIFY_PARAM *demands = SSL_CTX_get0_param(context);
    if (X509_VERIFY_PARAM_set1_ip_asc(demands, host) != 1 &&
        X509_VERIFY_PARAM_set1_host(demands, host, 0) != 1)
        return fail(error, ERROR_SETUP, "%s is not a host name", host);
    return load_trust(context, trust, error);
}

char *tls_explain(int refusal, const char *host)
{
    switch (refusal) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return g_strdup_printf("its certificate is not for the name %s; connect by a name that the "
                               "certificate lists, or have it issued again with this one",
                               host);
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return g_strdup("its certificate has expired; check this machine's clock, then have the "
                        "certificate renewed");
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return g_strdup("its certificate is not valid yet; check this machine's clock");
    default:
        return g_strdup_printf("its certificate is not trusted (%s); set ca_file to the CA that "
                               "signed it",
                               X509_verify_cert_error_string(refusal));
    }
}

char *tls_export_certificates(const char *path, GError **error)
{
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    while (file != NULL) {
        g_autoptr(X509) certificate = PEM_read_bio_X509(file, NULL, NULL, NULL);
        unsigned char *der = NULL;
        int size = certificate != NULL ? i2d_X509(certificate, &der) : 0;
        if (size <= 0)
            break;
        g_ptr_array_add(items, g_base64_encode(der, (gsize)size));
        OPENSSL_free(der);
    }
    ERR_clear_error();
    if (items->len > 0)
        return text_join(items, ",");
    fail_ca_file(path, error);
    return NULL;
}

Instant tls_check_own(const char *certificate_pem, const char *key_pem, GError **error)
{
    g_autoptr(BIO) certificate_text = BIO_new_mem_buf(certificate_pem, -1);
    g_autoptr(BIO) key_text = BIO_new_mem_buf(key_pem, -1);
    g_autoptr(X509) certificate = PEM_read_bio_X509(certificate_text, NULL, NULL, NULL);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(key_text, NULL, NULL, (void *)"");
    bool pair = certificate != NULL && key != NULL && X509_check_private_key(certificate, key) == 1;
    EVP_PKEY_free(key);
    ERR_clear_error();
    if (!pair) {
        error_set(error, ERROR_SETUP,
                  "tls_cert_file and tls_key_file must be a PEM certificate and its own key, with "
                  "no passphrase");
        return NEVER;
    }
    note_expiry(certificate);
    return expiry_of(certificate);
}
