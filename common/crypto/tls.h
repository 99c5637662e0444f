/* Whom to trust, and what a client demands of a broker's certificate. */
#pragma once

#include "common/base/error.h"
#include "common/base/instant.h"

/* A file overrides the certificates given in place. With neither, the system's CAs are trusted. */
typedef struct {
    const char *ca_file;
    const char *ca_certificates; /* base64 DER, comma-separated */
} Trust;

/*
 * Makes an SSL_CTX demand TLS 1.3 and a trusted certificate for `host`, a name or an address.
 * A certificate that is refused later leaves its reason in *refusal, which must outlive the
 * context.
 */
MUST_USE bool tls_demand(void *context, const Trust *trust, const char *host, int *refusal,
                         GError **error);
/* What a refusal means, and its fix. */
char *tls_explain(int refusal, const char *host);
/* The certificates of a PEM file in the form of Trust.ca_certificates. Never a private key. */
char *tls_export_certificates(const char *path, GError **error);

/* When a certificate that we serve expires, or NEVER if the two are not a pair. */
Instant tls_check_own(const char *certificate_pem, const char *key_pem, GError **error);
