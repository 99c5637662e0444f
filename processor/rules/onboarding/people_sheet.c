#include "processor/rules/onboarding/people_sheet.h"

#include "common/base/text.h"
#include "processor/rules/onboarding/headed_sheet.h"

static const char *key_of(const char *heading)
{
    static const char *const KEYS[][2] = {
        {"name", "name,fullname,nom"},
        {"role", "role"},
        {"tenants", "tenant,tenantid,clinic,clinique"},
        {"groups", "group,groupe"},
        {"programmes", "programme,program"},
    };
    g_autofree char *name = sheet_bare_heading(heading);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        if (text_list_has(KEYS[i][1], name))
            return KEYS[i][0];
    return NULL;
}

static const SheetLayout LAYOUT = {
    .key_of = key_of,
    .needed = "name",
    .least_columns = 1,
    .example = "name,role,tenants",
    .unknown = "is not name, role, tenants, groups or programmes",
};

static Access *read_person(const HeadedSheet *sheet, const SheetRow *row, const char *usual_tenant,
                           GError **error)
{
    TypedAccess typed = {
        .name = headed_sheet_cell(sheet, row, "name"),
        .role = headed_sheet_cell(sheet, row, "role"),
        .tenants = headed_sheet_cell(sheet, row, "tenants"),
        .groups = headed_sheet_cell(sheet, row, "groups"),
        .programmes = headed_sheet_cell(sheet, row, "programmes"),
    };
    Role role = ROLE_DESK;
    if (*typed.tenants == '\0' && *typed.groups == '\0' && role_parse(typed.role, &role, NULL) &&
        role != ROLE_OPERATOR)
        typed.tenants = usual_tenant;
    Access *person = access_parse(typed, error);
    if (person == NULL)
        g_prefix_error(error, "row %d: ", row->number);
    return person;
}

static bool read_people(const HeadedSheet *sheet, const char *usual_tenant, GPtrArray *people,
                        GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sheet->rows->len; i++) {
        const SheetRow *row = sheet->rows->pdata[i];
        Access *person = read_person(sheet, row, usual_tenant, error);
        if (person == NULL)
            return false;
        g_ptr_array_add(people, person);
        if (!g_hash_table_add(seen, access_name_key(person->name)))
            return fail(error, ERROR_INVALID,
                        "row %d: %s is there twice; if they are two people, add to one's name",
                        row->number, person->name);
    }
    if (people->len > PEOPLE_FILE_LIMIT)
        return fail(error, ERROR_INVALID, "has over %d people; split it", PEOPLE_FILE_LIMIT);
    return people->len > 0 || fail(error, ERROR_INVALID, "has nobody below its header");
}

GPtrArray *people_sheet_read(const char *text, const char *usual_tenant, GError **error)
{
    g_auto(HeadedSheet) sheet = {0};
    g_autoptr(GPtrArray) people = g_ptr_array_new_with_free_func((GDestroyNotify)access_free);
    if (headed_sheet_read(&sheet, text, &LAYOUT, error) &&
        read_people(&sheet, usual_tenant, people, error))
        return g_steal_pointer(&people);
    error_reclass(error, ERROR_INVALID);
    return NULL;
}
