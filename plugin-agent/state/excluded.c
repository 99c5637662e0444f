#include "plugin-agent/state/excluded.h"

#include "common/base/text.h"

/* Stands in the place of a uuid for as long as an exclusion matches nothing. */
#define UNMATCHED ""

/* Letter case does not count in a setting, so a change of it must forget nothing. */
static char *key_of(const Exclusion *exclusion)
{
    g_autofree char *folded = g_utf8_casefold(exclusion->item, -1);
    return g_strconcat(exclusion->setting, " ", folded, NULL);
}

void excluded_recall(State *state, GPtrArray *exclusions)
{
    for (guint i = 0; i < exclusions->len; i++) {
        Exclusion *exclusion = exclusions->pdata[i];
        g_autofree char *key = key_of(exclusion);
        g_autoptr(SqliteRows) rows = sqlite_query(
            state->sqlite, "SELECT uuid FROM excluded WHERE exclusion = ?", VALUES(as_text(key)));
        while (sqlite_next(rows)) {
            const char *uuid = sqlite_take_text(rows);
            if (text_equal(uuid, UNMATCHED))
                exclusion->unmatched = true;
            else
                g_ptr_array_add(exclusion->uuids, g_strdup(uuid));
        }
    }
}

static void add_row(State *state, const char *key, const char *uuid)
{
    sqlite_run(state->sqlite, "INSERT OR IGNORE INTO excluded (exclusion, uuid) VALUES (?, ?)",
               VALUES(as_text(key), as_text(uuid)));
}

static GHashTable *read_keys(State *state)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(SqliteRows) rows =
        sqlite_query(state->sqlite, "SELECT DISTINCT exclusion FROM excluded", NULL);
    while (sqlite_next(rows))
        g_hash_table_add(keys, g_strdup(sqlite_take_text(rows)));
    return keys;
}

void excluded_save(State *state, const GPtrArray *exclusions)
{
    g_autoptr(GHashTable) ended = read_keys(state);
    for (guint i = 0; i < exclusions->len; i++) {
        const Exclusion *exclusion = exclusions->pdata[i];
        g_autofree char *key = key_of(exclusion);
        g_hash_table_remove(ended, key);
        for (guint j = 0; j < exclusion->uuids->len; j++)
            add_row(state, key, exclusion->uuids->pdata[j]);
        if (exclusion->unmatched)
            add_row(state, key, UNMATCHED);
        else
            sqlite_run(state->sqlite, "DELETE FROM excluded WHERE exclusion = ? AND uuid = ?",
                       VALUES(as_text(key), as_text(UNMATCHED)));
    }
    g_autoptr(GPtrArray) keys = text_sorted_keys(ended);
    for (guint i = 0; i < keys->len; i++)
        sqlite_run(state->sqlite, "DELETE FROM excluded WHERE exclusion = ?",
                   VALUES(as_text(keys->pdata[i])));
}

GPtrArray *excluded_list_unmatched(State *state)
{
    GPtrArray *unmatched = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) exclusions = exclusions_from_config(state->config);
    excluded_recall(state, exclusions);
    for (guint i = 0; i < exclusions->len; i++) {
        const Exclusion *exclusion = exclusions->pdata[i];
        if (exclusion->unmatched)
            g_ptr_array_add(unmatched,
                            g_strdup_printf("%s = %s", exclusion->setting, exclusion->item));
    }
    return unmatched;
}
