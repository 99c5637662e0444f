#include "common/protocol/clinical.h"

#include "common/base/text.h"
#include "common/protocol/event.h"

static const char *const WORKFLOWS[] = {"paging", "discharge", "reconciliation", "sync"};

static const struct {
    const char *name;
    const char *id_field;
    Workflow workflow;
} TYPES[] = {
    [CLINICAL_CRITICAL_RESULT] = {"CRITICAL_RESULT", "alertId", WORKFLOW_PAGING},
    [CLINICAL_DISCHARGE] = {"DISCHARGE", "encounterId", WORKFLOW_DISCHARGE},
    [CLINICAL_ORDER_PENDING] = {"ORDER_PENDING", "orderId", WORKFLOW_RECONCILIATION},
    [CLINICAL_ORDER_CLOSED] = {"ORDER_CLOSED", "orderId", WORKFLOW_RECONCILIATION},
};

bool setting_workflows(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                       GError **error)
{
    Workflows workflows = 0;
    g_autoptr(GPtrArray) names = text_split_list(text_alike(text, "none") ? NULL : text);
    for (guint i = 0; i < names->len; i++) {
        int index = text_index(WORKFLOWS, G_N_ELEMENTS(WORKFLOWS), names->pdata[i]);
        if (index < 0)
            return fail(error, ERROR_INVALID,
                        "\"%s\" is not paging, discharge, reconciliation or sync",
                        (char *)names->pdata[i]);
        workflows |= 1U << index;
    }
    *(Workflows *)member = workflows;
    return true;
}

const char *workflow_name(Workflow workflow)
{
    return WORKFLOWS[g_bit_nth_lsf(workflow, -1)];
}

const char *clinical_type_name(ClinicalType type)
{
    return TYPES[type].name;
}

ClinicalType clinical_type_from_name(const char *name)
{
    for (ClinicalType type = CLINICAL_CRITICAL_RESULT; type < G_N_ELEMENTS(TYPES); type++)
        if (text_index(&TYPES[type].name, 1, name) == 0)
            return type;
    return CLINICAL_NONE;
}

Workflow clinical_workflow(ClinicalType type)
{
    return TYPES[type].workflow;
}

ClinicalEvent *clinical_event_new(ClinicalType type)
{
    ClinicalEvent *event = g_new0(ClinicalEvent, 1);
    event->type = type;
    event->diagnoses = g_ptr_array_new_with_free_func(g_free);
    event->orders = g_ptr_array_new_with_free_func(g_free);
    return event;
}

static bool read_type(ClinicalEvent *event, const Json *object, GError **error)
{
    ClinicalType named = clinical_type_from_name(json_string(json_member(object, "eventType")));
    if (event->type == CLINICAL_NONE)
        event->type = named;
    if (event->type == CLINICAL_NONE)
        return fail(error, ERROR_INVALID,
                    "eventType: must be CRITICAL_RESULT, DISCHARGE, ORDER_PENDING or ORDER_CLOSED");
    return named == event->type || !json_has(object, "eventType") ||
           fail(error, ERROR_INVALID, "eventType: is not the routing key's");
}

static bool read_event(ClinicalEvent *event, const Json *object, GError **error)
{
    const char *id_field = TYPES[event->type].id_field;
    if (!json_read_text(object, id_field, &event->id, error) ||
        !uuid_check(id_field, event->id, error) ||
        !json_read_time(object, "timestamp", &event->timestamp, error))
        return false;
    if (event->timestamp.at == NEVER)
        return fail(error, ERROR_INVALID, "timestamp: is missing");
    return json_read_text(object, "patientUuid", &event->patient_uuid, error) &&
           json_read_text(object, "patientName", &event->patient_name, error) &&
           json_read_text(object, "patientIdentifier", &event->patient_identifier, error) &&
           json_read_text(object, "locationName", &event->location, error) &&
           json_read_text(object, "result", &event->result, error) &&
           json_read_time(object, "visitStart", &event->visit_start, error) &&
           json_read_time(object, "visitEnd", &event->visit_end, error) &&
           json_read_texts(object, "diagnoses", CLINICAL_LIST_LIMIT, event->diagnoses, error) &&
           json_read_texts(object, "orders", CLINICAL_LIST_LIMIT, event->orders, error);
}

ClinicalEvent *clinical_event_parse(GBytes *body, const char *tenant, ClinicalType type,
                                    GError **error)
{
    int64_t version = 0;
    g_autoptr(Json) object = event_open(body, tenant, &version, error);
    g_autoptr(ClinicalEvent) event = clinical_event_new(type);
    if (object == NULL || !read_type(event, object, error) || !read_event(event, object, error))
        return NULL;
    return g_steal_pointer(&event);
}

static void put_time(Json *object, const char *name, WrittenTime time)
{
    if (time.at != NEVER)
        json_put(object, name, as_text(written_time_format(time).text));
}

GBytes *clinical_event_format(const ClinicalEvent *event)
{
    g_autoptr(Json) object =
        json_from_fields(FIELDS({"schemaVersion", as_int(EVENT_SCHEMA_VERSION)},
                                {"eventType", as_text(TYPES[event->type].name)},
                                {TYPES[event->type].id_field, as_text(event->id)}));
    put_time(object, "timestamp", event->timestamp);
    json_put_present(object, "patientUuid", as_text(event->patient_uuid));
    json_put_present(object, "patientName", as_text(event->patient_name));
    json_put_present(object, "patientIdentifier", as_text(event->patient_identifier));
    json_put_present(object, "locationName", as_text(event->location));
    json_put_present(object, "result", as_text(event->result));
    put_time(object, "visitStart", event->visit_start);
    put_time(object, "visitEnd", event->visit_end);
    json_put_present(object, "diagnoses",
                     as_texts(event->diagnoses->len > 0 ? event->diagnoses : NULL));
    json_put_present(object, "orders", as_texts(event->orders->len > 0 ? event->orders : NULL));
    return text_to_bytes(json_format(object));
}

void clinical_event_free(ClinicalEvent *event)
{
    if (event == NULL)
        return;
    g_free(event->id);
    g_free(event->patient_uuid);
    g_free(event->patient_name);
    g_free(event->patient_identifier);
    g_free(event->location);
    g_free(event->result);
    g_ptr_array_unref(event->diagnoses);
    g_ptr_array_unref(event->orders);
    g_free(event);
}
