#include "plugin-agent/openmrs/clinical_rows.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/query.h"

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

static void append_critical(GString *query, const Layout *layout)
{
    /* Since 2.7 OpenMRS judges by the patient's own reference range, and then its word counts. */
    const char *judged = layout_has(layout, "obs.interpretation") ? "r.interpretation" : "NULL";
    g_string_append_printf(
        query,
        " AND IF(%s IS NOT NULL, %s LIKE 'CRITICALLY%%', EXISTS (SELECT 1 FROM concept_numeric n"
        " WHERE n.concept_id = r.concept_id"
        " AND (r.value_numeric >= n.hi_critical OR r.value_numeric <= n.low_critical)))",
        judged, judged);
    g_string_append(query, NOT_BACKDATED("obs_datetime"));
}

/* An edit makes a new row. This joins the old one as `was`, if it said the same of the same
 * patient. */
static void append_unchanged_version(GString *query, const Layout *layout)
{
    g_string_append(query,
                    " LEFT JOIN obs was ON was.obs_id = r.previous_version"
                    " AND was.person_id = r.person_id AND was.value_numeric <=> r.value_numeric"
                    " AND was.value_coded <=> r.value_coded AND was.value_text <=> r.value_text");
    if (layout_has(layout, "obs.interpretation"))
        g_string_append(query, " AND was.interpretation <=> r.interpretation");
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
    if (workflow == WORKFLOW_PAGING)
        append_critical(query, snapshot->layout);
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

static void row_clear(void *row)
{
    g_free(((ClinicalRow *)row)->uuid);
    g_free(((ClinicalRow *)row)->same_as_uuid);
}

GArray *clinical_rows_above(Snapshot *snapshot, Workflow workflow, int64_t id, GError **error)
{
    const char *key = key_of(workflow);
    g_autoptr(GString) query = g_string_new(NULL);
    bool has_versions = workflow == WORKFLOW_PAGING;
    g_string_printf(query, "SELECT %s, r.uuid, %s FROM %s r FORCE INDEX (PRIMARY)", key,
                    has_versions ? "was.obs_id, was.uuid" : "NULL, NULL",
                    source_of(workflow).table);
    if (has_versions)
        append_unchanged_version(query, snapshot->layout);
    g_string_append_printf(query, " WHERE %s > %" PRId64, key, id);
    append_wanted(query, snapshot, workflow);
    g_autoptr(SqlRows) rows = sql_query(snapshot->sql, query->str, NULL, error);
    if (rows == NULL)
        return NULL;

    GArray *found = g_array_new(FALSE, FALSE, sizeof(ClinicalRow));
    g_array_set_clear_func(found, row_clear);
    while (sql_next(rows)) {
        ClinicalRow row = {.id = sql_take_int(rows)};
        row.uuid = cell_take_uuid(rows);
        row.same_as_id = sql_take_int(rows);
        row.same_as_uuid = cell_take_uuid(rows);
        if (row.uuid != NULL)
            g_array_append_val(found, row);
        else
            row_clear(&row);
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
    g_autofree char *name = query_concept_name(layout, column);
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
        if (item != NULL)
            g_ptr_array_add(items, text_shortened(item, LONGEST_ITEM));
    }
    return rows != NULL;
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
    if (!read_items(snapshot, query, event->orders, error))
        return false;

    g_autofree char *diagnosis = concept_words(snapshot->layout, "d.diagnosis_coded");
    g_string_printf(
        query,
        "SELECT DISTINCT COALESCE(%s, d.diagnosis_non_coded) FROM encounter e"
        " JOIN encounter same ON same.visit_id = e.visit_id OR same.encounter_id = e.encounter_id"
        " JOIN encounter_diagnosis d ON d.encounter_id = same.encounter_id WHERE e.encounter_id = "
        "%" PRId64 " AND same.patient_id = e.patient_id AND NOT same.voided AND NOT d.voided",
        diagnosis, id);
    return !layout_has(snapshot->layout, "encounter_diagnosis") ||
           read_items(snapshot, query, event->diagnoses, error);
}

ClinicalEvent *clinical_rows_describe(Snapshot *snapshot, Workflow workflow, const ClinicalRow *row,
                                      GError **error)
{
    Source source = source_of(workflow);
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query, "SELECT %s, (SELECT name FROM location WHERE location_id = %s), p.uuid",
                    source.time, source.location);
    query_append_name_and_identifier(query, snapshot->layout);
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
