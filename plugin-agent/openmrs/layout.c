#include "plugin-agent/openmrs/layout.h"

#include "common/base/text.h"

#define OBS_DETAIL_COLUMNS \
    "obs_id,person_id,concept_id,obs_datetime,value_coded,value_numeric,value_text,voided"

static const char COLUMNS_QUERY[] =
    "SELECT table_name, column_name, COALESCE(collation_name, '')"
    " FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN"
    " ('patient_appointment', 'patient_appointment_audit', 'appointment_service',"
    " 'appointmentscheduling_appointment', 'appointmentscheduling_appointment_type',"
    " 'person_merge_log', 'patient_identifier', 'global_property', 'concept', 'concept_name',"
    " 'obs', 'obs_reference_range', 'orders', 'drug_order', 'encounter_diagnosis', 'location',"
    " 'visit', 'encounter', 'encounter_type', 'person', 'person_attribute_type', 'form',"
    " 'visit_type', 'relationship', 'relationship_type', 'scheduler_task_config')";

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

bool layout_has_any_module(const Layout *layout)
{
    return layout_has_module(layout, MODULE_APPOINTMENTS) ||
           layout_has_module(layout, MODULE_SCHEDULING);
}

const char *module_name(Module module)
{
    return module == MODULE_APPOINTMENTS ? "appointments" : "appointmentscheduling";
}

static bool read_columns(GHashTable *columns, Sql *sql, GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(sql, COLUMNS_QUERY, NULL, error);
    if (rows == NULL)
        return false;
    while (sql_next(rows)) {
        const char *table = sql_take_text(rows);
        char *column = g_strconcat(table, ".", sql_take_text(rows), NULL);
        g_hash_table_insert(columns, column, g_strdup(sql_take_text(rows)));
        g_hash_table_insert(columns, g_strdup(table), g_strdup(""));
    }
    return true;
}

bool layout_is_made_up_time(const Layout *layout, Duration time_of_day)
{
    g_autoptr(GPtrArray) times = dictionary_known(layout->dictionary, TOPIC_MADE_UP_TIMES);
    for (guint i = 0; i < times->len; i++)
        if (((const Known *)times->pdata[i])->time_of_day == time_of_day)
            return true;
    return false;
}

char *layout_encounter_type_ids(const Layout *layout, const char *name_or_uuid)
{
    GString *ids = g_string_new(NULL);
    catalogue_add_ids(layout->dictionary->encounter_types,
                      (Reference){.word = (char *)name_or_uuid}, ids);
    return g_string_free(ids, FALSE);
}

const CatalogueRow *layout_encounter_type(const Layout *layout, int64_t id)
{
    g_autoptr(GPtrArray) rows =
        catalogue_find(layout->dictionary->encounter_types, (Reference){.id = id});
    return rows->len > 0 ? rows->pdata[0] : NULL;
}

/* Adds every attribute type that `wanted` names. False if there is none. */
static bool add_types(Detail *detail, const Dictionary *dictionary, Reference wanted)
{
    g_autoptr(GPtrArray) types = catalogue_find(dictionary->attribute_types, wanted);
    for (guint i = 0; i < types->len; i++) {
        const CatalogueRow *type = types->pdata[i];
        if (!id_list_add(detail->type_ids, type->id))
            continue;
        g_string_append_printf(detail->names, "%s%s", detail->names->len > 0 ? ", " : "",
                               type->name != NULL ? type->name : type->uuid);
        detail->coded = detail->coded || type->coded;
    }
    return types->len > 0;
}

static void add_known_types(Detail *detail, const Dictionary *dictionary, Topic topic)
{
    g_autoptr(GPtrArray) items = dictionary_known(dictionary, topic);
    for (guint i = 0; i < items->len; i++)
        add_types(detail, dictionary, ((const Known *)items->pdata[i])->row);
}

/* Some modules have a global property that points at the phone's attribute type. */
static void add_pointed_phones(Detail *detail, const Dictionary *dictionary)
{
    g_autoptr(GPtrArray) items = dictionary_known(dictionary, TOPIC_PHONE_PROPERTIES);
    for (guint i = 0; i < items->len; i++) {
        const Known *known = items->pdata[i];
        g_autofree char *pointer = g_strdup(dictionary_property(dictionary, known->row.word));
        if (pointer != NULL)
            add_types(detail, dictionary, reference_from_setting(pointer));
    }
}

static bool find_attribute(Detail *detail, const Dictionary *dictionary, const char *key,
                           const char *setting, GError **error)
{
    g_autoptr(GPtrArray) wanted = text_split_list(text_alike(setting, "none") ? NULL : setting);
    for (guint i = 0; i < wanted->len; i++)
        if (!add_types(detail, dictionary, reference_from_setting(wanted->pdata[i])))
            return fail(error, ERROR_MISSING,
                        "%s: OpenMRS has no person attribute \"%s\"; give its name or uuid as "
                        "Manage Person Attribute Types shows it",
                        key, (const char *)wanted->pdata[i]);
    return true;
}

static bool find_concept(Detail *detail, Sql *sql, const char *key, const char *wanted,
                         GError **error)
{
    if (wanted == NULL)
        return true;
    g_string_printf(detail->names, "the latest obs of %s", wanted);
    detail->coded = true;
    int64_t id = 0;
    if (!g_ascii_string_to_signed(wanted, 10, 1, G_MAXINT, &id, NULL)) {
        g_autoptr(GPtrArray) ids =
            sql_query_texts(sql,
                            "SELECT concept_id FROM concept WHERE uuid = ? UNION"
                            " SELECT concept_id FROM concept_name WHERE name = ? AND voided = 0",
                            VALUES(as_text(wanted), as_text(wanted)), error);
        if (ids == NULL)
            return fail_within(error, "%s: ", key);
        if (ids->len != 1)
            return fail(error, ERROR_MISSING,
                        "%s: OpenMRS has %u concepts \"%s\"; give its uuid or id", key, ids->len,
                        wanted);
        id = g_ascii_strtoll(ids->pdata[0], NULL, 10);
    }
    id_list_add(detail->concept_ids, id);
    return true;
}

static bool find_set_details(Layout *layout, Sql *sql, const AgentConfig *config, GError **error)
{
    const Dictionary *dictionary = layout->dictionary;
    return find_attribute(&layout->phone, dictionary, "phone_attribute", config->phone_attribute,
                          error) &&
           find_attribute(&layout->alternate_phone, dictionary, "alternate_phone_attribute",
                          config->alternate_phone_attribute, error) &&
           find_attribute(&layout->email, dictionary, "email_attribute", config->email_attribute,
                          error) &&
           find_attribute(&layout->language, dictionary, "language_attribute",
                          config->language_attribute, error) &&
           find_attribute(&layout->consent, dictionary, "consent_attribute",
                          config->consent_attribute, error) &&
           find_attribute(&layout->call_only, dictionary, "call_only_attribute",
                          config->call_only_attribute, error) &&
           find_attribute(&layout->channel, dictionary, "channel_attribute",
                          config->channel_attribute, error) &&
           find_concept(&layout->channel, sql, "channel_concept", config->channel_concept, error) &&
           find_concept(&layout->language, sql, "language_concept", config->language_concept,
                        error) &&
           find_concept(&layout->consent, sql, "consent_concept", config->consent_concept, error);
}

static void add_known_concepts(Detail *detail, const Layout *layout, Topic topic)
{
    g_autoptr(GString) ids = dictionary_known_concepts(layout->dictionary, topic);
    if (ids->len == 0 || !layout_has_columns(layout, "obs", OBS_DETAIL_COLUMNS))
        return;
    g_string_assign(detail->concept_ids, ids->str);
    g_string_printf(detail->names, "the latest obs of concept %s", ids->str);
}

static Detail detail_nowhere(void)
{
    return (Detail){.type_ids = g_string_new(NULL),
                    .names = g_string_new(NULL),
                    .concept_ids = g_string_new(NULL),
                    .ignored_answer_ids = g_string_new(NULL)};
}

static void detail_clear(Detail *detail)
{
    g_string_free(detail->type_ids, TRUE);
    g_string_free(detail->names, TRUE);
    g_string_free(detail->concept_ids, TRUE);
    g_string_free(detail->ignored_answer_ids, TRUE);
}

static void find_form_consent(Layout *layout)
{
    Detail *detail = &layout->form_consent;
    add_known_concepts(detail, layout, TOPIC_CONSENT);
    g_autoptr(GString) ignored =
        dictionary_known_concepts(layout->dictionary, TOPIC_CONSENT_IGNORED);
    g_string_assign(detail->ignored_answer_ids, ignored->str);
    /* If consent_concept names the same question, the distribution knows its answers better. */
    if (text_list_has(detail->concept_ids->str, layout->consent.concept_ids->str)) {
        detail_clear(&layout->consent);
        layout->consent = detail_nowhere();
    }
}

static void find_known_details(Layout *layout, const AgentConfig *config)
{
    const Dictionary *dictionary = layout->dictionary;
    if (config->phone_attribute == NULL) {
        add_known_types(&layout->phone, dictionary, TOPIC_PHONES);
        add_pointed_phones(&layout->phone, dictionary);
    }
    if (config->alternate_phone_attribute == NULL)
        add_known_types(&layout->alternate_phone, dictionary, TOPIC_ALTERNATE_PHONES);
    if (config->email_attribute == NULL)
        add_known_types(&layout->email, dictionary, TOPIC_EMAILS);
    add_known_types(&layout->supporter, dictionary, TOPIC_SUPPORTER_ATTRIBUTES);
    if (layout->supporter.type_ids->len == 0)
        add_known_concepts(&layout->supporter, layout, TOPIC_SUPPORTER_CONCEPTS);
    find_form_consent(layout);
}

static bool find_return_dates(Layout *layout, const char *setting, GError **error)
{
    g_autoptr(GPtrArray) items = text_split_list(text_alike(setting, "none") ? NULL : setting);
    bool readable = layout_has(layout, "obs.value_datetime");
    if (readable && (setting == NULL || text_list_has(setting, "auto"))) {
        g_autoptr(GString) ids = dictionary_known_concepts(layout->dictionary, TOPIC_RETURN_DATES);
        g_string_assign(layout->return_date_ids, ids->str);
    }
    for (guint i = 0; i < items->len; i++) {
        char *item = items->pdata[i];
        if (text_alike(item, "auto"))
            continue;
        int64_t id = dictionary_concept_id(layout->dictionary, reference_from_setting(item));
        if (!readable || (id == 0 && !layout->dictionary->has_concepts))
            return fail(error, ERROR_MISSING,
                        "return_date_concepts: the account cannot read both obs and concept; "
                        "GRANT SELECT on those tables");
        if (id == 0)
            return fail(error, ERROR_MISSING,
                        "return_date_concepts: OpenMRS has no concept \"%s\"; give its uuid or id, "
                        "or auto for the known ones",
                        item);
        id_list_add(layout->return_date_ids, id);
    }
    return true;
}

static GString *find_discharge_types(const Dictionary *dictionary, const char *setting)
{
    GString *ids = g_string_new(NULL);
    g_autoptr(GPtrArray) items = text_split_list(setting);
    for (guint i = 0; i < items->len; i++)
        catalogue_add_ids(dictionary->encounter_types, (Reference){.word = items->pdata[i]}, ids);
    return ids;
}

static bool check_has_source(const Layout *layout, GError **error)
{
    return layout_has_any_module(layout) || layout->return_date_ids->len > 0 ||
           fail(error, ERROR_MISSING,
                "this database shows neither patient_appointment nor "
                "appointmentscheduling_appointment, nor a concept for return dates; check that it "
                "is OpenMRS's and that the account may SELECT from it, and then install an "
                "appointments module or name the concept in return_date_concepts");
}

/* Without this, every patient would seem to have lost their number. */
static bool check_has_attributes(const Layout *layout, GError **error)
{
    return layout_has(layout, "person_attribute_type.name") ||
           fail(error, ERROR_DENIED, "the account cannot read person_attribute_type");
}

/* Takes both, and adds what needs no more than the dictionary. */
static Layout *layout_new(GHashTable *columns, Dictionary *dictionary, const AgentConfig *config)
{
    Layout *layout = g_new(Layout, 1);
    *layout = (Layout){
        .columns = columns,
        .dictionary = dictionary,
        .distribution = dictionary->distribution,
        .phone = detail_nowhere(),
        .alternate_phone = detail_nowhere(),
        .email = detail_nowhere(),
        .language = detail_nowhere(),
        .channel = detail_nowhere(),
        .consent = detail_nowhere(),
        .form_consent = detail_nowhere(),
        .call_only = detail_nowhere(),
        .supporter = detail_nowhere(),
        .true_concept = dictionary_property(dictionary, "concept.true"),
        .return_date_ids = g_string_new(NULL),
        .consent_given_ids = dictionary_known_concepts(dictionary, TOPIC_CONSENT_GIVEN),
        .consent_refused_ids = dictionary_known_concepts(dictionary, TOPIC_CONSENT_REFUSED),
        .general_type_ids = dictionary_known_ids(dictionary, TOPIC_GENERAL_TYPES),
        .admission_type_ids = dictionary_known_ids(dictionary, TOPIC_ADMISSIONS),
        .discharge_type_ids = find_discharge_types(dictionary, config->discharge_types),
        .ward_visit_type_ids = dictionary_known_ids(dictionary, TOPIC_WARD_VISITS),
        .guardian_relationship_ids = dictionary_known_ids(dictionary, TOPIC_GUARDIANS),
    };
    return layout;
}

Layout *layout_discover(Sql *sql, const AgentConfig *config, GError **error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!read_columns(columns, sql, error))
        return NULL;
    Dictionary *dictionary = dictionary_read(sql, columns, config, error);
    if (dictionary == NULL)
        return NULL;
    g_autoptr(Layout) layout = layout_new(g_steal_pointer(&columns), dictionary, config);
    if (!find_return_dates(layout, config->return_date_concepts, error) ||
        !check_has_source(layout, error) || !check_has_attributes(layout, error) ||
        !find_set_details(layout, sql, config, error))
        return NULL;
    find_known_details(layout, config);
    return g_steal_pointer(&layout);
}

void layout_free(Layout *layout)
{
    if (layout == NULL)
        return;
    Detail *details[] = {&layout->phone,        &layout->alternate_phone, &layout->email,
                         &layout->language,     &layout->channel,         &layout->consent,
                         &layout->form_consent, &layout->call_only,       &layout->supporter};
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        detail_clear(details[i]);
    GString *lists[] = {layout->return_date_ids,     layout->consent_given_ids,
                        layout->consent_refused_ids, layout->general_type_ids,
                        layout->admission_type_ids,  layout->discharge_type_ids,
                        layout->ward_visit_type_ids, layout->guardian_relationship_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_string_free(lists[i], TRUE);
    dictionary_free(layout->dictionary);
    g_hash_table_unref(layout->columns);
    g_free(layout);
}
