#include "plugin-agent/openmrs/layout.h"

#include "common/base/text.h"

/*
 * By uuid or exact name only. Guessing from "phone" in a name would find a next of kin's or a
 * caregiver's number, and tell them of the appointment.
 */
#define KNOWN_PHONES                                                                              \
    "14d4f066-15f5-102d-96e4-000c29c2a5d7,b2c38640-2603-4629-aebd-3b54f33f1e3a,Telephone Number," \
    "Telephone contact,phoneNumber,c1f7fd17-3f10-11e4-adec-0800271c1b75"
#define KNOWN_ALTERNATE_PHONES                                                   \
    "8c44d411-285f-46c6-9f17-c2f919823b34,94614350-84c8-41e0-ac29-86bc107069be," \
    "Alternate Telephone Number,Alternate Phone Number,alternatePhoneNumber"
#define KNOWN_EMAILS "email,Email address"

static const char *const PHONE_PROPERTIES[] = {
    "fhir2.personContactPointAttributeTypeUuid",
    "emr.telephoneAttributeType",
    "appointmentscheduling.phoneNumberPersonAttributeTypeId",
};

static const char COLUMNS_QUERY[] =
    "SELECT table_name, column_name, COALESCE(collation_name, '')"
    " FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN"
    " ('patient_appointment', 'patient_appointment_audit', 'appointment_service',"
    " 'appointmentscheduling_appointment', 'appointmentscheduling_appointment_type',"
    " 'person_merge_log', 'patient_identifier', 'global_property', 'concept', 'concept_name',"
    " 'obs', 'obs_reference_range', 'orders', 'drug_order', 'encounter_diagnosis', 'location',"
    " 'visit', 'encounter', 'encounter_type')";

bool layout_has(const Layout *layout, const char *name)
{
    return g_hash_table_contains(layout->columns, name);
}

bool layout_has_columns(const Layout *layout, const char *table, const char *list)
{
    g_autoptr(GPtrArray) columns = text_split_list(list);
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *name = g_strconcat(table, ".", columns->pdata[i], NULL);
        if (!layout_has(layout, name))
            return false;
    }
    return true;
}

bool layout_has_module(const Layout *layout, Module module)
{
    return layout_has(layout, module == MODULE_APPOINTMENTS ? "patient_appointment"
                                                            : "appointmentscheduling_appointment");
}

const char *module_name(Module module)
{
    return module == MODULE_APPOINTMENTS ? "appointments" : "appointmentscheduling";
}

static bool read_columns(Layout *layout, Sql *sql, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(sql, COLUMNS_QUERY, NULL, error);
    if (rows == NULL)
        return false;
    while (sql_next(rows)) {
        const char *table = sql_take_text(rows);
        char *column = g_strconcat(table, ".", sql_take_text(rows), NULL);
        g_hash_table_insert(layout->columns, column, g_strdup(sql_take_text(rows)));
        g_hash_table_insert(layout->columns, g_strdup(table), g_strdup(""));
    }
    if (layout_has_module(layout, MODULE_APPOINTMENTS) ||
        layout_has_module(layout, MODULE_SCHEDULING))
        return true;
    return fail(error, ERROR_MISSING,
                "this database shows neither patient_appointment nor "
                "appointmentscheduling_appointment; check that it is OpenMRS's, that an "
                "appointments module is installed, and that the account may SELECT from it");
}

bool layout_read_property(const Layout *layout, Sql *sql, const char *name, char **value,
                          GError **error)
{
    if (!layout_has(layout, "global_property"))
        return true;
    g_autoptr(GPtrArray) values =
        sql_query_texts(sql, "SELECT property_value FROM global_property WHERE property = ?",
                        VALUES(as_text(name)), error);
    if (values != NULL && values->len > 0)
        *value = text_trimmed(values->pdata[0]);
    return values != NULL;
}

typedef struct {
    char *id;
    char *uuid;
    char *name;
    bool coded;
} AttributeType;

static void attribute_type_free(void *data)
{
    AttributeType *type = data;
    g_free(type->id);
    g_free(type->uuid);
    g_free(type->name);
    g_free(type);
}

static GPtrArray *read_attribute_types(Sql *sql, GError **error)
{
    g_autoptr(SqlRows) rows =
        sql_query(sql,
                  "SELECT person_attribute_type_id, uuid, name, format = 'org.openmrs.Concept'"
                  " FROM person_attribute_type ORDER BY retired, person_attribute_type_id",
                  NULL, error);
    if (rows == NULL)
        return NULL;
    GPtrArray *types = g_ptr_array_new_with_free_func(attribute_type_free);
    while (sql_next(rows)) {
        AttributeType *type = g_new(AttributeType, 1);
        type->id = g_strdup(sql_take_text(rows));
        type->uuid = text_trimmed(sql_take_text(rows));
        type->name = text_trimmed(sql_take_text(rows));
        type->coded = sql_take_bool(rows);
        g_ptr_array_add(types, type);
    }
    return types;
}

/* Adds every type that `wanted` names. False if there is none. */
static bool add_types(Detail *detail, const GPtrArray *types, const char *wanted)
{
    bool found = false;
    for (guint i = 0; i < types->len; i++) {
        const AttributeType *type = types->pdata[i];
        if (!text_alike(wanted, type->name) && !text_alike(wanted, type->uuid) &&
            !text_equal(wanted, type->id))
            continue;
        found = true;
        if (text_list_has(detail->type_ids->str, type->id))
            continue;
        bool first = detail->type_ids->len == 0;
        g_string_append_printf(detail->type_ids, "%s%s", first ? "" : ",", type->id);
        g_string_append_printf(detail->names, "%s%s", first ? "" : ", ", type->name);
        detail->coded = detail->coded || type->coded;
    }
    return found;
}

static bool find_attribute(Detail *detail, const GPtrArray *types, const char *key,
                           const char *setting, const char *known, GError **error)
{
    if (text_alike(setting, "none"))
        return true;
    g_autoptr(GPtrArray) wanted = text_split_list(setting != NULL ? setting : known);
    for (guint i = 0; i < wanted->len; i++)
        if (!add_types(detail, types, wanted->pdata[i]) && setting != NULL)
            return fail(error, ERROR_MISSING,
                        "%s: OpenMRS has no person attribute \"%s\"; give its name or uuid as "
                        "Manage Person Attribute Types shows it",
                        key, (const char *)wanted->pdata[i]);
    return true;
}

static bool find_phone(Layout *layout, Sql *sql, const GPtrArray *types, const char *setting,
                       GError **error)
{
    if (!find_attribute(&layout->phone, types, "phone_attribute", setting, KNOWN_PHONES, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(PHONE_PROPERTIES) && setting == NULL; i++) {
        g_autofree char *pointer = NULL;
        if (!layout_read_property(layout, sql, PHONE_PROPERTIES[i], &pointer, error))
            return false;
        if (pointer != NULL)
            add_types(&layout->phone, types, pointer);
    }
    return true;
}

static bool find_concept(Detail *detail, Sql *sql, const char *key, const char *wanted,
                         GError **error)
{
    if (wanted == NULL)
        return true;
    g_string_printf(detail->names, "the latest obs of %s", wanted);
    detail->coded = true;
    if (g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT, &detail->concept_id, NULL))
        return true;
    g_autoptr(GPtrArray) ids =
        sql_query_texts(sql,
                        "SELECT concept_id FROM concept WHERE uuid = ? UNION"
                        " SELECT concept_id FROM concept_name WHERE name = ? AND voided = 0",
                        VALUES(as_text(wanted), as_text(wanted)), error);
    if (ids == NULL)
        return fail_within(error, "%s: ", key);
    if (ids->len != 1)
        return fail(error, ERROR_MISSING, "%s: OpenMRS has %u concepts \"%s\"; give its uuid or id",
                    key, ids->len, wanted);
    detail->concept_id = g_ascii_strtoll(ids->pdata[0], NULL, 10);
    return true;
}

static bool find_details(Layout *layout, Sql *sql, const AgentConfig *config, GError **error)
{
    g_autoptr(GPtrArray) types = read_attribute_types(sql, error);
    return types != NULL && find_phone(layout, sql, types, config->phone_attribute, error) &&
           find_attribute(&layout->alternate_phone, types, "alternate_phone_attribute",
                          config->alternate_phone_attribute, KNOWN_ALTERNATE_PHONES, error) &&
           find_attribute(&layout->email, types, "email_attribute", config->email_attribute,
                          KNOWN_EMAILS, error) &&
           find_attribute(&layout->language, types, "language_attribute",
                          config->language_attribute, NULL, error) &&
           find_attribute(&layout->consent, types, "consent_attribute", config->consent_attribute,
                          NULL, error) &&
           find_attribute(&layout->call_only, types, "call_only_attribute",
                          config->call_only_attribute, NULL, error) &&
           find_attribute(&layout->channel, types, "channel_attribute", config->channel_attribute,
                          NULL, error) &&
           find_concept(&layout->channel, sql, "channel_concept", config->channel_concept, error) &&
           find_concept(&layout->language, sql, "language_concept", config->language_concept,
                        error) &&
           find_concept(&layout->consent, sql, "consent_concept", config->consent_concept, error) &&
           layout_read_property(layout, sql, "concept.true", &layout->true_concept, error);
}

static Detail detail_nowhere(void)
{
    return (Detail){.type_ids = g_string_new(NULL), .names = g_string_new(NULL)};
}

static void detail_clear(Detail *detail)
{
    g_string_free(detail->type_ids, TRUE);
    g_string_free(detail->names, TRUE);
}

Layout *layout_discover(Sql *sql, const AgentConfig *config, GError **error)
{
    g_autoptr(Layout) layout = g_new0(Layout, 1);
    layout->columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    layout->phone = detail_nowhere();
    layout->alternate_phone = detail_nowhere();
    layout->email = detail_nowhere();
    layout->language = detail_nowhere();
    layout->channel = detail_nowhere();
    layout->consent = detail_nowhere();
    layout->call_only = detail_nowhere();
    if (!read_columns(layout, sql, error) || !find_details(layout, sql, config, error))
        return NULL;
    return g_steal_pointer(&layout);
}

void layout_free(Layout *layout)
{
    if (layout == NULL)
        return;
    g_hash_table_unref(layout->columns);
    detail_clear(&layout->phone);
    detail_clear(&layout->alternate_phone);
    detail_clear(&layout->email);
    detail_clear(&layout->language);
    detail_clear(&layout->channel);
    detail_clear(&layout->consent);
    detail_clear(&layout->call_only);
    g_free(layout->true_concept);
    g_free(layout);
}
