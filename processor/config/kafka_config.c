#include "processor/config/kafka_config.h"

#include "common/base/text.h"
#include "common/config/endpoint.h"
#include "common/protocol/routing.h"

static bool check_brokers(KafkaConfig *kafka, bool allow_plaintext, GError **error)
{
    g_autoptr(GPtrArray) brokers = text_split_list(kafka->brokers);
    for (guint i = 0; i < brokers->len; i++) {
        g_autofree char *url = g_strconcat("http://", brokers->pdata[i], NULL);
        g_autoptr(Endpoint) endpoint = endpoint_parse(url, "http", NULL);
        if (endpoint == NULL || endpoint->user != NULL || *endpoint->path != '\0')
            return fail(error, ERROR_INVALID,
                        "kafka_brokers: write host:port, with commas between");
        if (!endpoint_is_local(endpoint) && !allow_plaintext)
            kafka->tls = true;
    }
    return true;
}

static bool check_tenants(const KafkaConfig *kafka, GError **error)
{
    if ((kafka->tenant == NULL) == (kafka->tenants == NULL))
        return fail(error, ERROR_INVALID,
                    "kafka_brokers needs either kafka_tenant, whose all the records are, or "
                    "kafka_tenants, which the records may name");
    if (kafka->tenant != NULL)
        return tenant_id_check(kafka->tenant, error) || fail_within(error, "kafka_tenant: ");
    g_autoptr(GPtrArray) ids = text_split_list(kafka->tenants);
    for (guint i = 0; i < ids->len; i++)
        if (!tenant_id_check(ids->pdata[i], error))
            return fail_within(error, "kafka_tenants: ");
    return true;
}

bool kafka_config_finish(KafkaConfig *kafka, bool allow_plaintext, GError **error)
{
    if (kafka->brokers == NULL)
        return true;
    if ((kafka->user == NULL) != (kafka->password == NULL))
        return fail(error, ERROR_INVALID, "set both kafka_user and kafka_password, or neither");
    if (!text_list_has("SCRAM-SHA-512,SCRAM-SHA-256,PLAIN", kafka->sasl))
        return fail(error, ERROR_INVALID,
                    "kafka_sasl: must be SCRAM-SHA-512, SCRAM-SHA-256 or PLAIN");
    kafka->tls = kafka->tls || kafka->ca_file != NULL;
    return check_brokers(kafka, allow_plaintext, error) && check_tenants(kafka, error);
}
