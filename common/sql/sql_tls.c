/*
 * Connector/C 3.3 and 3.4 differ in their defaults, and 3.4's also depend on how it was built.
 * Every choice is made here, and at run time, since a program built with one may run on the other.
 */
#include "common/sql/sql_private.h"

#include <errmsg.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

/* MARIADB_OPT_TLS_VERIFICATION_CALLBACK, which the headers of 3.3 lack. */
#define OPTION_VERIFICATION_CALLBACK ((enum mysql_option)(MARIADB_OPT_STATUS_CALLBACK + 3))

/* How the library's MARIADB_TLS begins. Its ma_tls.h needs other headers that are not installed. */
typedef struct {
    void *unused[2];
    SSL *ssl;
} LibraryTls;

static const char *from_environment(const char *name, const char *otherwise)
{
    const char *value = g_getenv(name);
    return value != NULL ? value : otherwise;
}

/*
 * Given no CA, 3.4 takes any certificate on loopback, and a self-signed one from any server that
 * knows the password. So the system's CAs are named to it, as OpenSSL would find them.
 */
static void trust_the_system(MYSQL *handle)
{
    const char *file =
        from_environment(X509_get_default_cert_file_env(), X509_get_default_cert_file());
    if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
        mysql_options(handle, MYSQL_OPT_SSL_CA, file);
    mysql_options(handle, MYSQL_OPT_SSL_CAPATH,
                  from_environment(X509_get_default_cert_dir_env(), X509_get_default_cert_dir()));
}

static const char *fault_of_certificate(const SSL *session, const char *host)
{
    X509 *certificate = SSL_get0_peer_certificate(session);
    long verdict = SSL_get_verify_result(session);
    if (certificate == NULL)
        return "the server showed no certificate";
    if (verdict != X509_V_OK)
        return X509_verify_cert_error_string(verdict);
    if (X509_check_host(certificate, host, 0, 0, NULL) != 1 &&
        X509_check_ip_asc(certificate, host, 0) != 1)
        return "the server's certificate is for another name";
    return NULL;
}

/* The library calls this before it sends the login. Anything but 0 refuses the server. */
static int verify_certificate(const LibraryTls *tls, unsigned library_checks G_GNUC_UNUSED)
{
    MYSQL *handle = SSL_get_app_data(tls->ssl);
    const char *fault = fault_of_certificate(tls->ssl, handle->host);
    if (fault == NULL)
        return 0;
    handle->net.last_errno = CR_SSL_CONNECTION_ERROR;
    g_snprintf(handle->net.last_error, sizeof handle->net.last_error, "TLS/SSL error: %s", fault);
    return 1;
}

static bool library_uses_openssl(void)
{
    const char *name = NULL;
    return mariadb_get_infov(NULL, MARIADB_TLS_LIBRARY, &name) == 0 && name != NULL &&
           g_str_has_prefix(name, "OpenSSL");
}

void sql_choose_tls(MYSQL *handle, const SqlTarget *target)
{
    const my_bool wanted = target->tls ? 1 : 0;
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &wanted);
    /* This option is what demands TLS. Without it the library falls back to plain text. */
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &wanted);
    if (!target->tls)
        return;
    if (target->ca_file != NULL)
        mysql_options(handle, MYSQL_OPT_SSL_CA, target->ca_file);
    else
        trust_the_system(handle);
    /*
     * 3.4 does not check the certificate's name on loopback, where a proxy may lead to another
     * machine. 3.3 checks it everywhere, and refuses this option.
     */
    if (endpoint_is_local(target->endpoint) && library_uses_openssl())
        mysql_optionsv(handle, OPTION_VERIFICATION_CALLBACK, verify_certificate);
}
