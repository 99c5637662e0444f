#include "plugin-agent/openmrs/detail_columns.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/consent.h"

/*
 * A patient may have thousands of obs. The last to be typed in is found without reading the rest,
 * and it is the latest unless it came from old paper.
 */
static char *latest_obs(const Detail *detail, const char *person)
{
    const GString *ignored = detail->ignored_answer_ids;
    g_autofree char *from =
        g_strdup_printf("FROM obs o WHERE o.person_id = %s.person_id AND o.concept_id + 0 IN (%s)"
                        " AND NOT o.voided AND COALESCE(o.value_coded, 0) NOT IN (%s)",
                        person, detail->concept_ids->str, ignored->len > 0 ? ignored->str : "-1");
    const char *value = "COALESCE(o.value_coded, o.value_numeric, o.value_text)";
    return g_strdup_printf("(SELECT IF(DATE(o.date_created) = DATE(o.obs_datetime), %s,"
                           " (SELECT %s %s ORDER BY o.obs_datetime DESC, o.obs_id DESC LIMIT 1))"
                           " %s ORDER BY o.person_id DESC, o.obs_id DESC LIMIT 1)",
                           value, value, from, from);
}

char *detail_value(const Detail *detail, const char *person)
{
    if (detail->concept_ids->len > 0)
        return latest_obs(detail, person);
    if (detail->type_ids->len == 0)
        return g_strdup("NULL");
    /* The + 0 keeps the server on the person's index: the type's would scan every patient. */
    return g_strdup_printf(
        "(SELECT t.value FROM person_attribute t WHERE t.person_id = %s.person_id"
        " AND t.person_attribute_type_id + 0 IN (%s) AND NOT t.voided AND t.value <> ''"
        " ORDER BY FIELD(t.person_attribute_type_id, %s), t.person_attribute_id DESC LIMIT 1)",
        person, detail->type_ids->str, detail->type_ids->str);
}

char *detail_concept_name(const Layout *layout, const char *id)
{
    if (!layout_has(layout, "concept_name"))
        return g_strdup("NULL");
    return g_strdup_printf("(SELECT c.name FROM concept_name c"
                           " WHERE c.concept_id = CAST(%s AS SIGNED) AND NOT c.voided"
                           " ORDER BY c.locale = 'en' DESC, c.locale_preferred DESC,"
                           " c.concept_name_id LIMIT 1)",
                           id);
}

void detail_append_text(GString *query, const Detail *detail, const char *person)
{
    g_autofree char *value = detail_value(detail, person);
    g_string_append_printf(query, ", %s", value);
}

/* The columns are what is stored, and the name of the concept that it stands for. */
void detail_append_answer(GString *query, const Layout *layout, const Detail *detail,
                          const char *person)
{
    g_autofree char *value = detail_value(detail, person);
    g_autofree char *name = detail_concept_name(layout, value);
    g_string_append_printf(query, ", %s, %s", value, detail->coded ? name : "NULL");
}

char *detail_take_choice(SqlRows *rows)
{
    g_autofree char *stored = cell_take_text(rows);
    char *concept_name = cell_take_text(rows);
    return concept_name != NULL ? concept_name : g_steal_pointer(&stored);
}

Answer detail_take_answer(SqlRows *rows, const Layout *layout, const AgentConfig *config,
                          const Detail *detail)
{
    g_autofree char *stored = cell_take_text(rows);
    g_autofree char *concept_name = cell_take_text(rows);
    if (stored == NULL)
        return ANSWER_UNSTATED;
    const char *yes = config->consent_yes;
    if (detail->coded && text_equal(stored, layout->true_concept))
        return ANSWER_YES;
    /* Concept ids differ between sites, so the concept's own word comes first. */
    if (text_list_has("no,false", concept_name))
        return ANSWER_NO;
    return text_list_has(yes, stored) || text_list_has(yes, concept_name) ? ANSWER_YES : ANSWER_NO;
}

void detail_append_consent(GString *query, const Layout *layout, const char *person)
{
    detail_append_answer(query, layout, &layout->consent, person);
    detail_append_text(query, &layout->form_consent, person);
}

Answer detail_take_consent(SqlRows *rows, const Layout *layout, const AgentConfig *config)
{
    Answer own = detail_take_answer(rows, layout, config, &layout->consent);
    g_autofree char *on_form = cell_take_text(rows);
    return consent_decide(layout, config, own, on_form);
}
