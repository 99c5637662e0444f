#include "processor/provisioning/agent_file.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"

#include <string.h>

static GPtrArray *addresses_for_sites(const CentreConfig *config, GError **error)
{
    if (config->agent_broker_address == NULL)
        return g_ptr_array_ref(config->external.target.endpoints);
    g_autoptr(GPtrArray) given = text_split_list(config->agent_broker_address);
    g_autoptr(GString) urls = g_string_new(NULL);
    for (guint i = 0; i < given->len; i++) {
        const char *address = given->pdata[i];
        g_string_append_printf(urls, "%s%s%s", i > 0 ? "," : "",
                               strstr(address, "://") != NULL ? "" : "amqps://", address);
    }
    GPtrArray *endpoints = endpoint_parse_list(urls->str, "amqps,amqp", NULL);
    if (endpoints == NULL)
        error_set(error, ERROR_USAGE, "agent_broker_address: write it as host:port");
    return endpoints;
}

static void add_urls(GPtrArray *urls, const CentreConfig *config, const GPtrArray *addresses,
                     const char *user, const char *password)
{
    const Endpoint *ours = config->external.target.endpoints->pdata[0];
    g_autofree char *vhost = g_uri_escape_string(broker_vhost(ours), NULL, FALSE);
    for (guint i = 0; i < addresses->len && password != NULL; i++) {
        const Endpoint *address = addresses->pdata[i];
        g_ptr_array_add(urls, g_strdup_printf("%s://%s:%s@%s/%s", address->scheme, user, password,
                                              address->label, vhost));
    }
}

/* During a rotation the file has both passwords, so that it works before and after the switch. */
static char *broker_urls(const CentreConfig *config, const Tenant *tenant, GError **error)
{
    g_autoptr(GPtrArray) addresses = addresses_for_sites(config, error);
    if (addresses == NULL)
        return NULL;
    g_autoptr(GPtrArray) urls = g_ptr_array_new_with_free_func(g_free);
    add_urls(urls, config, addresses, tenant->id, tenant->credentials.next_password);
    add_urls(urls, config, addresses, tenant->id, tenant->credentials.password);
    return text_join(urls, ",");
}

bool agent_file_write(const CentreConfig *config, const Tenant *tenant, const char *path,
                      GError **error)
{
    if (!broker_config_require(&config->external, error))
        return false;
    g_autofree char *urls = broker_urls(config, tenant, error);
    if (urls == NULL)
        return false;
    g_autoptr(GString) text = g_string_new(
        "# For the Clinicwire agent. Keep this file secret: it is the site's login and key.\n"
        "# Install it with `sudo clinicwire-agent setup FILE`.\n");
    ini_append(text, "tenant", tenant->id);
    ini_append(text, "broker_url", urls);
    ini_append(text, "config_id", tenant->credentials.config_id.text);
    ini_append(text, "clinic_timezone", zone_name(tenant->zone));
    ini_append(text, "appointment_exchange", config->appointment_exchange);
    ini_append(text, "commands_prefix", config->commands_prefix);
    if (tenant->workflows != 0)
        ini_append(text, "clinical", settings_given(tenant->settings, "clinical"));
    if (tenant->sealing != SEALING_OFF) {
        g_autofree char *key = key_format(&g_array_index(tenant->credentials.keys, Key, 0));
        ini_append(text, "sealing_key", key);
    }
    if (config->ca_file != NULL) {
        g_autofree char *certificates = tls_export_certificates(config->ca_file, error);
        if (certificates == NULL)
            return fail_within(error, "ca_file: ");
        ini_append(text, "ca_certificates", certificates);
    }
    return file_write_private(path, text->str, error);
}
