#include "processor/clinical/s3.h"

#include "common/http/http_client.h"

#include <string.h>

/* Under the broker's heartbeat, since the caller's connection waits meanwhile. */
#define TIMEOUT (10 * SECOND)

/* *body, if it is wanted, stays NULL where there is no such object. */
static bool send_request(const CentreConfig *config, const char *method, const char *path,
                         const char *text, char **body, GError **error)
{
    if (config->s3_url == NULL)
        return fail(error, ERROR_UNAVAILABLE, "there is no storage; set s3_url and its keys");
    g_autofree char *url = g_build_path("/", config->s3_url, path, NULL);
    g_autoptr(HttpRequest) request = http_request_new(method, url);
    request->user = g_strdup(config->s3_access_key);
    request->password = g_strdup(config->s3_secret_key);
    request->ca_file = g_strdup(config->s3_ca_file);
    request->aws_scope = g_strdup_printf("aws:amz:%s:s3", config->s3_region);
    request->timeout = TIMEOUT;
    /* S3 demands this header, and libcurl before 8.0 leaves it out. */
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text != NULL ? text : "", -1);
    http_request_add_header(request, "x-amz-content-sha256", hash);
    if (text != NULL)
        http_request_set_body(request, "text/plain; charset=utf-8", g_strdup(text));

    g_autoptr(HttpResponse) response = http_perform(request);
    long status = response->status;
    if (status == 0)
        return fail(error, ERROR_UNAVAILABLE, "storage does not answer (%s); check s3_url",
                    response->failure);
    if (status == 404 && text == NULL && strstr(response->body->str, "<Code>NoSuchKey<") != NULL)
        return true;
    if (status == 404)
        return fail(error, ERROR_MISSING,
                    "storage has no such bucket; create it, or correct s3_url");
    if (status / 100 != 2)
        return fail(error, ERROR_UNAVAILABLE,
                    "storage refused (HTTP %ld); check s3_access_key, s3_secret_key and s3_region, "
                    "and that the key may %s",
                    status, method);
    if (body != NULL)
        *body = g_strdup(response->body->str);
    return true;
}

bool s3_put(const CentreConfig *config, const char *key, const char *text, GError **error)
{
    return send_request(config, "PUT", key, text, NULL, error);
}

bool s3_get(const CentreConfig *config, const char *key, char **text, GError **error)
{
    return send_request(config, "GET", key, NULL, text, error);
}

bool s3_delete(const CentreConfig *config, const char *key, GError **error)
{
    return send_request(config, "DELETE", key, NULL, NULL, error);
}

bool s3_check(const CentreConfig *config, GError **error)
{
    return send_request(config, "GET", "?max-keys=0", NULL, NULL, error);
}
