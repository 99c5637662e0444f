#include "processor/transactions/clinical/take_records.h"

#include "common/base/text.h"
#include "common/protocol/envelope.h"
#include "processor/queues/arrival.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/site/ingest_storable.h"

/* No replay takes this key for a tenant's, and staff are warned of it as of a critical result. */
#define STRAY_KEY "kafka..CRITICAL_RESULT"
#define TYPE_REFUSAL "eventType: must be CRITICAL_RESULT, DISCHARGE, ORDER_PENDING or ORDER_CLOSED"
#define TENANT_REFUSAL                                                                       \
    "tenantId: the record names none of kafka_tenants, or is not JSON; put that right, and " \
    "produce it again"

static char *tenant_of(const KafkaConfig *kafka, const TopicRecord *record, const Json *object)
{
    if (kafka->tenant != NULL)
        return g_strdup(kafka->tenant);
    const char *header = record->tenant_header;
    g_autofree char *named =
        text_trimmed(header != NULL ? header : json_string(json_member(object, kafka->tenant_key)));
    return text_list_has(kafka->tenants, named) ? g_ascii_strdown(named, -1) : NULL;
}

static Arrival *stray(const TopicRecord *record, const char *refusal)
{
    Arrival *arrival = arrival_new(STRAY_KEY, record->body, instant_now());
    arrival->refusal = refusal;
    return arrival;
}

static Arrival *arrival_of(const Store *store, const TopicRecord *record)
{
    g_autoptr(Json) object = json_parse_object(record->body, NULL);
    g_autofree char *tenant_id = tenant_of(&store->config->kafka, record, object);
    if (tenant_id == NULL)
        return stray(record, TENANT_REFUSAL);
    ClinicalType type = clinical_type_from_name(json_string(json_member(object, "eventType")));
    if (type == CLINICAL_NONE && json_has(object, "eventType"))
        return stray(record, TYPE_REFUSAL);
    const char *name = clinical_type_name(type != CLINICAL_NONE ? type : CLINICAL_CRITICAL_RESULT);
    g_autofree char *key = g_strjoin(".", "clinical", tenant_id, name, NULL);
    const Tenant *tenant = catalogue_tenant(store, tenant_id, NULL);
    if (tenant == NULL || tenant->sealing != SEALING_REQUIRED)
        return arrival_new(key, record->body, instant_now());
    /* As its site would, so that it passes now, and again if it is kept and replayed. */
    g_autoptr(GBytes) sealed =
        envelope_seal(&g_array_index(tenant->credentials.keys, Key, 0), key, record->body);
    Arrival *arrival = arrival_new(key, sealed, instant_now());
    arrival->identity = record->body;
    return arrival;
}

bool take_records(Store *store, const GArray *records, GError **error)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func((GDestroyNotify)arrival_free);
    for (guint i = 0; i < records->len; i++)
        g_ptr_array_add(arrivals, arrival_of(store, &g_array_index(records, TopicRecord, i)));
    int64_t refused = 0;
    return ingest_storable(store, arrivals, INGEST_BEHIND, &refused, error);
}
