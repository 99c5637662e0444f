#include "plugin-agent/openmrs/return_leads.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/return_fates.h"

#include <inttypes.h>

/* A form that was still being saved during a scan may have ids this far below the newest. */
#define LATE_COMMIT_MARGIN 10000

ReturnLeads *return_leads_new(void)
{
    ReturnLeads *leads = g_atomic_rc_box_new0(ReturnLeads);
    leads->all = g_array_new(FALSE, FALSE, sizeof(ReturnLead));
    return leads;
}

ReturnLeads *return_leads_ref(ReturnLeads *leads)
{
    return g_atomic_rc_box_acquire(leads);
}

static void clear(void *data)
{
    ReturnLeads *leads = data;
    g_array_unref(leads->all);
    g_free(leads->concept_ids);
}

void return_leads_unref(ReturnLeads *leads)
{
    if (leads != NULL)
        g_atomic_rc_box_release_full(leads, clear);
}

void return_leads_expire(ReturnLeads *leads)
{
    text_replace(&leads->concept_ids, NULL);
}

static int by_patient_and_type(const void *a, const void *b)
{
    const ReturnLead *first = a;
    const ReturnLead *second = b;
    return first->patient != second->patient ? first->patient - second->patient
                                             : first->encounter_type - second->encounter_type;
}

static void merge_repeats(GArray *all)
{
    g_array_sort(all, by_patient_and_type);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        const ReturnLead lead = g_array_index(all, ReturnLead, i);
        ReturnLead *last = kept > 0 ? &g_array_index(all, ReturnLead, kept - 1) : NULL;
        if (last == NULL || by_patient_and_type(last, &lead) != 0) {
            g_array_index(all, ReturnLead, kept++) = lead;
            continue;
        }
        last->first_encounter = MIN(last->first_encounter, lead.first_encounter);
        last->first_day = MIN(last->first_day, lead.first_day);
        last->first_due_on = MIN(last->first_due_on, lead.first_due_on);
        last->last_due_on = MAX(last->last_due_on, lead.last_due_on);
        last->last_unvoided_on = MAX(last->last_unvoided_on, lead.last_unvoided_on);
    }
    g_array_set_size(all, kept);
}

/* Paper that was typed in late may have a higher id than the forms that came after it. */
static bool scan(ReturnLeads *leads, Sql *sql, const char *concept_ids, int64_t above,
                 GError **error)
{
    g_autofree char *query = g_strdup_printf(
        "SELECT e.patient_id, e.encounter_type,"
        " MIN(IF(DATE(e.date_created) = DATE(e.encounter_datetime), e.encounter_id, 0)),"
        " MIN(TO_DAYS(e.encounter_datetime)), MIN(TO_DAYS(r.value_datetime)),"
        " MAX(TO_DAYS(r.value_datetime)), MAX(IF(r.voided, 0, TO_DAYS(r.value_datetime)))"
        " FROM obs r STRAIGHT_JOIN encounter e ON e.encounter_id = r.encounter_id"
        " WHERE r.concept_id IN (%s) AND r.obs_id > %" PRId64
        " AND TO_DAYS(r.value_datetime) >= %" PRId64 " AND NOT e.voided"
        " AND DATEDIFF(r.value_datetime, e.encounter_datetime) <= %d GROUP BY 1, 2",
        concept_ids, above, leads->since_day - 1, FURTHEST_RETURN_DAYS + 1);
    g_autoptr(SqlRows) rows = sql_stream(sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        ReturnLead lead;
        lead.patient = (int32_t)sql_take_int(rows);
        lead.encounter_type = (int32_t)sql_take_int(rows);
        lead.first_encounter = (int32_t)sql_take_int(rows);
        lead.first_day = (int32_t)sql_take_int(rows);
        lead.first_due_on = (int32_t)sql_take_int(rows);
        lead.last_due_on = (int32_t)sql_take_int(rows);
        lead.last_unvoided_on = (int32_t)sql_take_int(rows);
        g_array_append_val(leads->all, lead);
    }
    merge_repeats(leads->all);
    return rows != NULL && sql_rows_complete(rows, error);
}

bool return_leads_update(ReturnLeads *leads, Sql *sql, const Layout *layout, int64_t since_day,
                         GError **error)
{
    const char *concept_ids = layout->return_date_ids->str;
    int64_t newest = 0;
    if (!sql_query_int(sql, "SELECT MAX(obs_id) FROM obs", NULL, &newest, error))
        return false;
    /* The ids of a database that has been restored go back. */
    if (text_equal(leads->concept_ids, concept_ids) && since_day >= leads->since_day &&
        newest >= leads->newest_obs)
        return scan(leads, sql, concept_ids, leads->newest_obs - LATE_COMMIT_MARGIN, error);

    return_leads_expire(leads);
    g_array_set_size(leads->all, 0);
    leads->since_day = since_day;
    leads->newest_obs = newest;
    if (!scan(leads, sql, concept_ids, 0, error))
        return false;
    leads->concept_ids = g_strdup(concept_ids);
    return true;
}

int64_t return_leads_count_patients(const ReturnLeads *leads, int64_t since_day)
{
    int64_t count = 0;
    int32_t counted = 0;
    for (guint i = 0; i < leads->all->len; i++) {
        const ReturnLead *lead = &g_array_index(leads->all, ReturnLead, i);
        if (lead->last_unvoided_on >= since_day && lead->patient != counted) {
            counted = lead->patient;
            count++;
        }
    }
    return count;
}
