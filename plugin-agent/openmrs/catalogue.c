#include "plugin-agent/openmrs/catalogue.h"

#include "common/base/text.h"
#include "plugin-agent/openmrs/cell.h"

static void row_free(void *data)
{
    CatalogueRow *row = data;
    g_free(row->uuid);
    g_free(row->name);
    g_free(row->folded_uuid);
    g_free(row->folded_name);
    g_free(row);
}

static char *folded(const char *text)
{
    return text != NULL ? g_utf8_casefold(text, -1) : NULL;
}

GPtrArray *catalogue_new(void)
{
    return g_ptr_array_new_with_free_func(row_free);
}

bool catalogue_read(GPtrArray *catalogue, Sql *sql, const char *query, const Value *values,
                    GError **error)
{
    g_autoptr(SqlRows) rows = sql_query(sql, query, values, error);
    while (rows != NULL && sql_next(rows)) {
        CatalogueRow *row = g_new(CatalogueRow, 1);
        row->id = sql_take_int(rows);
        row->uuid = cell_take_text(rows);
        row->name = cell_take_text(rows);
        row->coded = sql_take_bool(rows);
        row->folded_uuid = folded(row->uuid);
        row->folded_name = folded(row->name);
        g_ptr_array_add(catalogue, row);
    }
    return rows != NULL;
}

GPtrArray *catalogue_find(const GPtrArray *catalogue, Reference reference)
{
    GPtrArray *found = g_ptr_array_new();
    g_autofree char *word = folded(reference.word);
    for (guint i = 0; i < catalogue->len; i++) {
        CatalogueRow *row = catalogue->pdata[i];
        bool named = word != NULL &&
                     (text_equal(word, row->folded_uuid) || text_equal(word, row->folded_name));
        if (named || (reference.id != 0 && reference.id == row->id))
            g_ptr_array_add(found, row);
    }
    return found;
}

bool catalogue_add_ids(const GPtrArray *catalogue, Reference reference, GString *ids)
{
    g_autoptr(GPtrArray) rows = catalogue_find(catalogue, reference);
    for (guint i = 0; i < rows->len; i++)
        id_list_add(ids, ((const CatalogueRow *)rows->pdata[i])->id);
    return rows->len > 0;
}

bool reference_is_given(Reference reference)
{
    return reference.word != NULL || reference.id != 0;
}

Reference reference_from_setting(char *item)
{
    int64_t id = 0;
    if (g_ascii_string_to_signed(item, 10, 1, G_MAXINT, &id, NULL))
        return (Reference){.id = id};
    return (Reference){.word = item};
}

bool id_list_has(const GString *ids, int64_t id)
{
    for (char *at = ids->str; *at != '\0'; at += *at == ',')
        if (g_ascii_strtoll(at, &at, 10) == id)
            return true;
    return false;
}

bool id_list_add(GString *ids, int64_t id)
{
    if (id_list_has(ids, id))
        return false;
    g_string_append_printf(ids, "%s%" G_GINT64_FORMAT, ids->len > 0 ? "," : "", id);
    return true;
}
