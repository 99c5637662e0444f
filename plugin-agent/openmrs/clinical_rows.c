#include "plugin-agent/openmrs/clinical_rows.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/detail_columns.h"
#include "plugin-agent/openmrs/merges.h"
#include "plugin-agent/openmrs/patient_columns.h"

#include <inttypes.h>

#define LONGEST_ITEM 100
/* Clerks type in old paper records, and nobody should be paged for those. */
#define NOT_BACKDATED(column) " AND r." column " > r.date_created - INTERVAL 3 DAY"

typedef struct {
    const char *table;
    const char *person;
    const char *time;
    const char *location;
    ClinicalType type;
} Source;

static Source source_of(Workflow workflow)
{
    if (workflow == WORKFLOW_PAGING)
        return (Source){"obs", "r.person_id", "r.obs_datetime",
                        "COALESCE(r.location_id, (SELECT location_id FROM encounter WHERE "
                        "encounter_id = r.encounter_id))",
                        CLINICAL_CRITICAL_RESULT};
    if (workflow == WORKFLOW_DISCHARGE)
        return (Source){"encounter", "r.patient_id", "r.encounter_datetime", "r.location_id",
                        CLINICAL_DISCHARGE};
    return (Source){"orders", "r.patient_id", "COALESCE(r.scheduled_date, r.date_activated)",
                    "NULL", CLINICAL_ORDER_PENDING};
}

static const char *key_of(Workflow workflow)
{
    if (workflow == WORKFLOW_RECONCILIATION)
        return "r.order_id";
    return workflow == WORKFLOW_PAGING ? "r.obs_id" : "r.encounter_id";
}

/* The patient's own limit where OpenMRS 2.7 has recorded one, and otherwise the concept's. */
static char *critical_limit(const Layout *layout, const char *obs, const char *column)
{
    g_autofree char *general = g_strdup_printf(
        "(SELECT n.%s FROM concept_numeric n WHERE n.concept_id = %s.concept_id)", column, obs);
    if (!layout_has(layout, "obs_reference_range"))
        return g_steal_pointer(&general);
    return g_strdup_printf("COALESCE((SELECT own.%s FROM obs_reference_range own"
                           " WHERE own.obs_id = %s.obs_id LIMIT 1), %s)",
                           column, obs, general);
}

/* A milder interpretation excuses nothing: Bahmni writes ABNORMAL on critical values too. */
static void append_critical(GString *query, const Layout *layout, const char *obs)
{
    g_autofree char *high = critical_limit(layout, obs, "hi_critical");
    g_autofree char *low = critical_limit(layout, obs, "low_critical");
    g_string_append_printf(query, " AND (%s.value_numeric >= %s OR %s.value_numeric <= %s", obs,
                           high, obs, low);
    if (layout_has(layout, "obs.interpretation"))
        g_string_append_printf(query, " OR %s.interpretation LIKE 'CRITICALLY%%'", obs);
    g_string_append_c(query, ')');
}

/*
 * An edit makes a new row, and so does a merge. The old one counts if it was critical too, said the
 * same of the same patient, and has not since been given a critical interpretation.
 */
bool clinical_rows_same_result_before(Snapshot *snapshot, int64_t id, ClinicalRow *before,
                                      GError **error)
{
    const Layout *layout = snapshot->layout;
    g_autofree char *patient_then = merges_winner(layout, "was.person_id");
    g_autofree char *patient_now = merges_winner(layout, "r.person_id");
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query,
                    "SELECT was.obs_id, was.uuid FROM obs r"
                    " JOIN obs was ON was.obs_id = r.previous_version WHERE r.obs_id = %" PRId64
                    " AND %s = %s AND was.value_numeric <=> r.value_numeric"
                    " AND was.value_coded <=> r.value_coded AND was.value_text <=> r.value_text",
                    id, patient_then, patient_now);
    append_critical(query, layout, "was");
    if (layout_has(layout, "obs.interpretation"))
        g_string_append(query, " AND (was.interpretation <=> r.interpretation"
                               " OR COALESCE(r.interpretation, '') NOT LIKE 'CRITICALLY%')");
    g_autoptr(SqlRows) row = sql_query(snapshot->sql, query->str, NULL, error);
    *before = (ClinicalRow){0};
    if (row != NULL && sql_next(row)) {
        before->id = sql_take_int(row);
        before->uuid = cell_take_uuid(row);
    }
    return row != NULL;
}

static void append_active(GString *query, const Snapshot *snapshot)
{
    TimeText now = zone_format(snapshot->config->openmrs_zone, instant_now());
    sql_append(
        snapshot->sql, query,
        " AND r.date_stopped IS NULL AND r.order_action <> 'DISCONTINUE'"
        " AND (r.auto_expire_date IS NULL OR r.auto_expire_date > ?)"
        " AND NOT EXISTS (SELECT 1 FROM obs WHERE obs.order_id = r.order_id AND NOT obs.voided)",
        VALUES(as_text(now.text)));
    if (layout_has(snapshot->layout, "orders.fulfiller_status"))
        g_string_append(query,
                        " AND COALESCE(r.fulfiller_status, '') NOT IN ('COMPLETED', 'DECLINED')");
}

static void append_wanted(GString *query, const Snapshot *snapshot, Workflow workflow)
{
    g_autoptr(GPtrArray) types = text_split_list(snapshot->config->discharge_types);
    g_string_append(query, " AND NOT r.voided");
    if (workflow == WORKFLOW_PAGING) {
        append_critical(query, snapshot->layout, "r");
        g_string_append(query, NOT_BACKDATED("obs_datetime"));
    }
    if (workflow == WORKFLOW_DISCHARGE)
        sql_append(snapshot->sql, query,
                   " AND EXISTS (SELECT 1 FROM encounter_type t WHERE t.encounter_type_id = "
                   "r.encounter_type"
                   " AND (t.uuid IN (?) OR t.name IN (?)))",
                   VALUES(as_texts(types), as_texts(types)));
    if (workflow != WORKFLOW_RECONCILIATION)
        return;
    append_active(query, snapshot);
    /* A prescription stays active while it is taken, and awaits no result. */
    if (layout_has(snapshot->layout, "drug_order"))
        g_string_append(
            query, " AND NOT EXISTS (SELECT 1 FROM drug_order d WHERE d.order_id = r.order_id)");
}

bool clinical_rows_newest(Snapshot *snapshot, Workflow workflow, int64_t *id, GError **error)
{
    g_autofree char *query =
        g_strdup_printf("SELECT max(%s) FROM %s r", key_of(workflow), source_of(workflow).table);
    return sql_query_int(snapshot->sql, query, NULL, id, error);
}

GPtrArray *clinical_rows_discharge_types(Snapshot *snapshot, const GPtrArray *wanted,
                                         GError **error)
{
    return sql_query_texts(
        snapshot->sql,
        "SELECT name FROM encounter_type WHERE uuid IN (?) OR name IN (?) ORDER BY name",
        VALUES(as_texts(wanted), as_texts(wanted)), error);
}

void clinical_row_clear(ClinicalRow *row)
{
    g_free(row->uuid);
}

GArray *clinical_rows_above(Snapshot *snapshot, Workflow workflow, int64_t id, GError **error)
{
    const char *key = key_of(workflow);
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query, "SELECT %s, r.uuid FROM %s r FORCE INDEX (PRIMARY) WHERE %s > %" PRId64,
                    key, source_of(workflow).table, key, id);
    append_wanted(query, snapshot, workflow);
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query->str, NULL, error);
    if (rows == NULL)
        return NULL;

    GArray *found = g_array_new(FALSE, FALSE, sizeof(ClinicalRow));
    g_array_set_clear_func(found, (GDestroyNotify)clinical_row_clear);
    while (sql_next(rows)) {
        ClinicalRow row = {.id = sql_take_int(rows)};
        row.uuid = cell_take_uuid(rows);
        if (row.uuid != NULL)
            g_array_append_val(found, row);
    }
    return found;
}

GPtrArray *clinical_rows_still_pending(Snapshot *snapshot, const GPtrArray *uuids, GError **error)
{
    g_autoptr(GString) query = g_string_new(NULL);
    sql_append(snapshot->sql, query, "SELECT r.uuid FROM orders r WHERE r.uuid IN (?)",
               VALUES(as_texts(uuids)));
    append_wanted(query, snapshot, WORKFLOW_RECONCILIATION);
    return sql_query_texts(snapshot->sql, query->str, NULL, error);
}

/* The name, or else the number, of the concept that the column gives. */
static char *concept_words(const Layout *layout, const char *column)
{
    g_autofree char *name = detail_concept_name(layout, column);
    return g_strdup_printf("COALESCE(%s, CONCAT('concept ', %s))", name, column);
}

static bool read_result(Snapshot *snapshot, int64_t id, ClinicalEvent *event, GError **error)
{
    g_autofree char *test = concept_words(snapshot->layout, "r.concept_id");
    g_autofree char *answer = concept_words(snapshot->layout, "r.value_coded");
    g_autofree char *query = g_strdup_printf(
        "SELECT %s, r.value_numeric, n.units, %s, r.value_text FROM obs r"
        " LEFT JOIN concept_numeric n ON n.concept_id = r.concept_id WHERE r.obs_id = %" PRId64,
        test, answer, id);
    g_autoptr(SqlRows) row = sql_query(snapshot->sql, query, NULL, error);
    if (row == NULL || !sql_next(row))
        return row != NULL;

    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (int column = 0; column < 5; column++) {
        char *word = cell_take_text(row);
        if (word != NULL)
            g_ptr_array_add(words, word);
    }
    event->result = text_join(words, " ");
    return true;
}

static bool read_items(Snapshot *snapshot, GString *query, GPtrArray *items, GError **error)
{
    g_string_append(query, " LIMIT " G_STRINGIFY(CLINICAL_LIST_LIMIT));
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query->str, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        g_autofree char *item = cell_take_text(rows);
        g_autofree char *brief = text_shortened(item, LONGEST_ITEM);
        if (brief != NULL && items->len < CLINICAL_LIST_LIMIT &&
            !g_ptr_array_find_with_equal_func(items, brief, g_str_equal, NULL))
            g_ptr_array_add(items, g_steal_pointer(&brief));
    }
    return rows != NULL;
}

/* Selects from the table's rows, as `d`, in any encounter of the same visit as this one. */
static GString *diagnoses_query(const Layout *layout, int64_t encounter, const char *table,
                                const char *coded, const char *free_text)
{
    g_autofree char *name = concept_words(layout, coded);
    GString *query = g_string_new(NULL);
    g_string_printf(
        query,
        "SELECT DISTINCT COALESCE(%s, %s) FROM encounter e"
        " JOIN encounter same ON same.visit_id = e.visit_id OR same.encounter_id = e.encounter_id"
        " JOIN %s d ON d.encounter_id = same.encounter_id WHERE e.encounter_id = %" PRId64
        " AND same.patient_id = e.patient_id AND NOT same.voided AND NOT d.voided",
        name, free_text, table, encounter);
    return query;
}

static bool read_diagnosis_rows(Snapshot *snapshot, int64_t id, GPtrArray *items, GError **error)
{
    if (!layout_has(snapshot->layout, "encounter_diagnosis"))
        return true;
    g_autoptr(GString) query = diagnoses_query(snapshot->layout, id, "encounter_diagnosis",
                                               "d.diagnosis_coded", "d.diagnosis_non_coded");
    return read_items(snapshot, query, items, error);
}

#define IS_NAMED(column, names)                                                 \
    "EXISTS (SELECT 1 FROM concept_name named WHERE named.concept_id = " column \
    " AND NOT named.voided AND named.name IN (" names "))"

/*
 * Bahmni keeps each diagnosis as a group of obs, whose concepts have fixed names but no fixed ids.
 * One that is ruled out or revised is not voided: another member of its group says so.
 */
/* clang-format off */
static const char STANDING_DIAGNOSIS[] =
    " AND " IS_NAMED("d.concept_id", "'Coded Diagnosis', 'Non-coded Diagnosis'")
    " AND EXISTS (SELECT 1 FROM obs g WHERE g.obs_id = d.obs_group_id AND NOT g.voided)"
    " AND NOT EXISTS (SELECT 1 FROM obs m WHERE m.obs_group_id = d.obs_group_id AND NOT m.voided"
    " AND (" IS_NAMED("m.concept_id", "'Bahmni Diagnosis Status'")
    " AND " IS_NAMED("m.value_coded", "'Ruled Out Diagnosis'")
    " OR " IS_NAMED("m.concept_id", "'Bahmni Diagnosis Revised'")
    " AND (m.value_coded = ? OR " IS_NAMED("m.value_coded", "'True', 'Yes'") ")))";
/* clang-format on */

static bool read_diagnosis_groups(Snapshot *snapshot, int64_t id, GPtrArray *items, GError **error)
{
    const Layout *layout = snapshot->layout;
    if (!layout_has(layout, "concept_name") || !layout_has(layout, "obs.obs_group_id"))
        return true;
    g_autoptr(GString) query = diagnoses_query(layout, id, "obs", "d.value_coded", "d.value_text");
    sql_append(snapshot->sql, query, STANDING_DIAGNOSIS, VALUES(as_text(layout->true_concept)));
    return read_items(snapshot, query, items, error);
}

static bool read_visit(Snapshot *snapshot, int64_t id, ClinicalEvent *event, GError **error)
{
    Zone *zone = snapshot->config->openmrs_zone;
    g_autoptr(SqlRows) visit = sql_query(snapshot->sql,
                                         "SELECT v.date_started, v.date_stopped FROM encounter e "
                                         "JOIN visit v ON v.visit_id = e.visit_id"
                                         " WHERE e.encounter_id = ?",
                                         VALUES(as_int(id)), error);
    if (visit == NULL)
        return false;
    if (sql_next(visit)) {
        event->visit_start = cell_take_time(visit, zone);
        event->visit_end = cell_take_time(visit, zone);
    }

    g_autofree char *ordered = concept_words(snapshot->layout, "r.concept_id");
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(
        query,
        "SELECT DISTINCT %s FROM encounter e JOIN orders r ON r.patient_id = e.patient_id"
        " WHERE e.encounter_id = %" PRId64 " AND NOT r.voided",
        ordered, id);
    append_active(query, snapshot);
    return read_items(snapshot, query, event->orders, error) &&
           read_diagnosis_rows(snapshot, id, event->diagnoses, error) &&
           read_diagnosis_groups(snapshot, id, event->diagnoses, error);
}

ClinicalEvent *clinical_rows_describe(Snapshot *snapshot, Workflow workflow, const ClinicalRow *row,
                                      GError **error)
{
    Source source = source_of(workflow);
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query, "SELECT %s, (SELECT name FROM location WHERE location_id = %s), p.uuid",
                    source.time, source.location);
    patient_columns_append_name_and_identifier(query, snapshot->layout);
    g_string_append_printf(query,
                           " FROM %s r LEFT JOIN person p ON p.person_id = %s WHERE %s = %" PRId64,
                           source.table, source.person, key_of(workflow), row->id);
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query->str, NULL, error);
    if (rows == NULL)
        return NULL;

    g_autoptr(ClinicalEvent) event = clinical_event_new(source.type);
    event->id = g_strdup(row->uuid);
    bool found = sql_next(rows);
    if (found)
        event->timestamp = cell_take_time(rows, snapshot->config->openmrs_zone);
    if (event->timestamp.at == NEVER)
        event->timestamp.at = instant_now();
    /* Reconciliation needs only an order's id and age, so nothing else of it leaves the site. */
    if (!found || workflow == WORKFLOW_RECONCILIATION)
        return g_steal_pointer(&event);

    event->location = cell_take_text(rows);
    event->patient_uuid = cell_take_text(rows);
    event->patient_name = cell_take_text(rows);
    event->patient_identifier = cell_take_text(rows);
    bool whole = workflow == WORKFLOW_PAGING ? read_result(snapshot, row->id, event, error)
                                             : read_visit(snapshot, row->id, event, error);
    return whole ? g_steal_pointer(&event) : NULL;
}
