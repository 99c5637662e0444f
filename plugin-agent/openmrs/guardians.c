#include "plugin-agent/openmrs/guardians.h"

#include "plugin-agent/openmrs/cell.h"
#include "plugin-agent/openmrs/detail_columns.h"

#include <string.h>

#define SHORTEST_NUMBER 6

bool guardians_can_be_read(const Layout *layout)
{
    return layout->guardian_relationship_ids->len > 0 &&
           layout_has_columns(layout, "person", "birthdate,gender") &&
           layout_has_columns(layout, "relationship",
                              "person_a,relationship,person_b,start_date,end_date,voided");
}

static bool are_read(const Layout *layout, const AgentConfig *config)
{
    return config->send_guardians && guardians_can_be_read(layout);
}

void guardians_append_columns(GString *query, const Layout *layout, const AgentConfig *config)
{
    if (!are_read(layout, config))
        return;
    g_string_append(query, ", p.birthdate");
    detail_append_text(query, &layout->phone, "guardian");
    detail_append_text(query, &layout->alternate_phone, "guardian");
    detail_append_consent(query, layout, "guardian");
    detail_append_answer(query, layout, &layout->call_only, "guardian");
}

/* Of the living guardians who have a number, a woman comes first, and then the newest. */
void guardians_append_join(GString *query, const Layout *layout, const AgentConfig *config)
{
    if (!are_read(layout, config))
        return;
    g_autofree char *phone = detail_value(&layout->phone, "g");
    g_autofree char *alternate = detail_value(&layout->alternate_phone, "g");
    TimeText now = zone_format(config->openmrs_zone, instant_now());
    g_string_append_printf(
        query,
        " LEFT JOIN person guardian ON guardian.person_id = IF(p.birthdate > '%s:00' - INTERVAL %d"
        " YEAR, (SELECT g.person_id FROM relationship x STRAIGHT_JOIN person g"
        " ON g.person_id = x.person_a WHERE x.person_b = p.person_id AND NOT x.voided"
        " AND x.relationship + 0 IN (%s) AND COALESCE(x.start_date <= '%s:59', 1)"
        " AND COALESCE(x.end_date > '%s:59', 1) AND NOT g.voided AND NOT g.dead"
        " AND CONCAT_WS('', %s, %s) REGEXP '[1-9]'"
        " ORDER BY g.gender = 'F' DESC, x.relationship_id DESC LIMIT 1), NULL)",
        now.text, ADULT_AGE + 1, layout->guardian_relationship_ids->str, now.text, now.text, phone,
        alternate);
}

/* Clerks fill a required field with "none" or zeroes. The centre judges a number more closely. */
static bool may_be_number(const char *typed)
{
    int digits = 0;
    bool all_zeroes = true;
    for (const char *at = typed; at != NULL && *at != '\0'; at = g_utf8_next_char(at)) {
        int digit = g_unichar_digit_value(g_utf8_get_char(at));
        digits += digit >= 0;
        all_zeroes = all_zeroes && digit <= 0;
    }
    return digits >= SHORTEST_NUMBER && !all_zeroes;
}

/* Both begin 2027-03-10. */
static int64_t years_between(const char *born, const char *day)
{
    int64_t years = g_ascii_strtoll(day, NULL, 10) - g_ascii_strtoll(born, NULL, 10);
    return years - (strncmp(day + strlen("2027-"), born + strlen("2027-"), strlen("03-10")) < 0);
}

void guardians_take(SqlRows *rows, const Layout *layout, const AgentConfig *config, Facts *facts)
{
    if (!are_read(layout, config))
        return;
    g_autofree char *born = cell_take_text(rows);
    g_autofree char *phone = cell_take_text(rows);
    g_autofree char *alternate = cell_take_text(rows);
    Answer consent = detail_take_consent(rows, layout, config);
    Answer call_only = detail_take_answer(rows, layout, config, &layout->call_only);
    const char *number = may_be_number(phone) ? phone : alternate;
    if (born == NULL || facts->start.at == NEVER || !may_be_number(number) ||
        consent == ANSWER_NO || call_only == ANSWER_YES || may_be_number(facts->phone) ||
        may_be_number(facts->alternate_phone))
        return;
    int64_t age =
        years_between(born, zone_format(agent_config_local_zone(config), facts->start.at).text);
    if (age < 0 || age >= ADULT_AGE)
        return;
    facts->guardian_phone = g_strdup(number);
    facts->child_age = g_strdup_printf("%d", (int)age);
}
