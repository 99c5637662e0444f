#include "plugin-agent/openmrs/merges.h"

#include "common/base/text.h"
#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/cell.h"

/* A winner may be merged away in its turn. This many merges in a row are followed. */
#define LONGEST_CHAIN 5

char *merges_winner(const Layout *layout, const char *person)
{
    if (!layout_has(layout, "person_merge_log"))
        return g_strdup(person);
    GString *winner = g_string_new("COALESCE((SELECT COALESCE(");
    for (int link = LONGEST_CHAIN; link > 1; link--)
        g_string_append_printf(winner, "m%d.winner_person_id, ", link);
    g_string_append(winner, "m1.winner_person_id) FROM person_merge_log m1");
    for (int link = 2; link <= LONGEST_CHAIN; link++)
        g_string_append_printf(winner,
                               " LEFT JOIN person_merge_log m%d"
                               " ON m%d.loser_person_id = m%d.winner_person_id AND NOT m%d.voided",
                               link, link, link - 1, link);
    g_string_append_printf(winner,
                           " WHERE m1.loser_person_id = %s AND NOT m1.voided"
                           " ORDER BY m1.person_merge_log_id DESC LIMIT 1), %s)",
                           person, person);
    return g_string_free(winner, FALSE);
}

/*
 * Joins the loser of the merge `m1` as `l1`, and so on, if that merge still stands. Staff undo one
 * by restoring the voided record, which they may then merge into somebody else.
 */
static void append_loser(GString *query, int link)
{
    g_autoptr(GString) join = g_string_new(
        " LEFT JOIN person l# ON l#.person_id = m#.loser_person_id AND NOT m#.voided"
        " AND (l#.voided OR (SELECT voided FROM patient WHERE patient_id = l#.person_id))"
        " AND NOT EXISTS (SELECT 1 FROM person_merge_log later"
        " WHERE later.loser_person_id = m#.loser_person_id AND NOT later.voided"
        " AND later.person_merge_log_id > m#.person_merge_log_id)");
    g_string_append(query, g_strdelimit(join->str, "#", (char)('0' + link)));
}

/* For a patient who was never merged, this costs one look in the log's index. */
char *merges_into(const Layout *layout, const char *person)
{
    if (!layout_has(layout, "person_merge_log"))
        return g_strdup("NULL");
    GString *query = g_string_new("(SELECT GROUP_CONCAT(CONCAT_WS(','");
    for (int link = 1; link <= LONGEST_CHAIN; link++)
        g_string_append_printf(query, ", l%d.uuid", link);
    for (int link = 1; link <= LONGEST_CHAIN; link++)
        g_string_append_printf(query, "%s m%d.person_merge_log_id DESC",
                               link == 1 ? ") ORDER BY" : ",", link);
    g_string_append(query, ") FROM person_merge_log m1");
    append_loser(query, 1);
    for (int link = 2; link <= LONGEST_CHAIN; link++) {
        g_string_append_printf(
            query, " LEFT JOIN person_merge_log m%d ON m%d.winner_person_id = l%d.person_id", link,
            link, link - 1);
        append_loser(query, link);
    }
    g_string_append_printf(query, " WHERE m1.winner_person_id = %s)", person);
    return g_string_free(query, FALSE);
}

GPtrArray *merges_take_uuids(SqlRows *rows)
{
    g_autofree char *list = cell_take_text(rows);
    if (list == NULL)
        return NULL;
    g_autoptr(GPtrArray) all = text_split_list(list);
    g_autoptr(GPtrArray) uuids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len && uuids->len < MERGED_LIMIT; i++)
        if (uuid_check("", all->pdata[i], NULL) &&
            !g_ptr_array_find_with_equal_func(uuids, all->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(uuids, g_strdup(all->pdata[i]));
    return uuids->len > 0 ? g_steal_pointer(&uuids) : NULL;
}
