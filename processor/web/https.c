#include "processor/web/https.h"

#include "common/crypto/system_trust.h"

#define HTTPS_PORT 443
/* A week, which each visit renews. It is also the longest that a mistake can keep a browser out. */
#define STRICT_POLICY "max-age=604800"

bool https_is_used(const CentreConfig *config)
{
    return config->tls_cert_file != NULL ||
           (config->public_url != NULL && g_str_has_prefix(config->public_url, "https:"));
}

/* NULL unless it is an HTTPS address. */
static Endpoint *public_address(const CentreConfig *config)
{
    g_autofree char *url = config->public_url != NULL
                               ? g_strdup(config->public_url)
                               : g_strconcat("https://", config->http_listen, NULL);
    return endpoint_parse(url, "https", NULL);
}

bool https_is_used_at_root(const CentreConfig *config)
{
    g_autoptr(Endpoint) address = public_address(config);
    return https_is_used(config) && (address == NULL || *address->path == '\0');
}

/* The policy binds every port and path of a name. An address with either suggests a shared name. */
static bool has_name_to_itself(const CentreConfig *config)
{
    g_autoptr(Endpoint) address = public_address(config);
    return address != NULL && address->port == HTTPS_PORT && *address->path == '\0';
}

const char *https_strict_policy(const CentreConfig *config, const char *certificate)
{
    /* Under the policy nobody can pass a warning, which a private CA's users may need to do. */
    bool is_private = certificate != NULL && !system_trusts(certificate);
    return https_is_used(config) && has_name_to_itself(config) && !is_private ? STRICT_POLICY
                                                                              : NULL;
}
