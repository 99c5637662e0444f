/* The API's routes about who is signed in, and who may be. */
#include "processor/web/api_request.h"

#include "common/base/text.h"
#include "processor/rules/tenant/pauses.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/access/accept_invitation.h"
#include "processor/views/access/people_list.h"
#include "processor/views/attendance/attendance_report.h"
#include "processor/web/sign_in_cookie.h"

/* What the visitor may choose among: the clinics, groups and programmes in their sight. */
static void put_choices(ApiRequest *api)
{
    const Access *access = api->visitor.access;
    const Reader reader = {access->role == ROLE_OPERATOR, access->programmes};
    g_autoptr(GPtrArray) ids = catalogue_ids_covered(api->store, access);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) programmes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) private_ones = g_hash_table_new(g_str_hash, g_str_equal);
    RowSink clinics = json_put_rows(api->answer, "tenants");
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(api->store, ids->pdata[i], NULL);
        if (tenant == NULL)
            continue;
        /* An operator has thousands, and finds them among the sites. */
        if (access->role != ROLE_OPERATOR)
            SINK_ROW(clinics, {"id", as_text(tenant->id)},
                     {"name", as_text(tenant_display_name(tenant))});
        g_autoptr(GPtrArray) its_groups = text_split_list(tenant->groups);
        for (guint j = 0; j < its_groups->len; j++)
            g_hash_table_add(groups, g_utf8_strdown(its_groups->pdata[j], -1));
        bool is_in_view = api->tenant == NULL || api->tenant == tenant;
        for (guint j = 0; is_in_view && j < tenant->programmes->len; j++) {
            const Programme *each = g_array_index(tenant->programmes, TenantProgramme, j).programme;
            if (reader_sees(reader, each))
                g_hash_table_add(programmes, each->name);
            if (reader_sees(reader, each) && programme_is_private(each))
                g_hash_table_add(private_ones, each->name);
        }
    }
    g_autoptr(GPtrArray) group_names = text_sorted_keys(groups);
    g_autoptr(GPtrArray) programme_names = text_sorted_keys(programmes);
    json_put(api->answer, "groups", as_texts(group_names));
    json_put(api->answer, "programmes", as_texts(programme_names));
    g_autoptr(GPtrArray) private_names = text_sorted_keys(private_ones);
    g_autoptr(GPtrArray) own_groups = text_split_list(access->groups);
    json_put(api->answer, "privateProgrammes", as_texts(private_names));
    json_put(api->answer, "ownGroups",
             as_texts(access->role == ROLE_OPERATOR ? group_names : own_groups));
}

static void put_clinic(Json *answer, const Tenant *tenant)
{
    Instant now = instant_now();
    bool has_one = tenant != NULL;
    TimeText today = day_format(has_one ? zone_to_wall(tenant->zone, now) : now);
    g_autoptr(GPtrArray) closed = has_one ? pauses_coming(tenant, now) : g_ptr_array_new();
    json_put(answer, "tenantId", as_text(has_one ? tenant->id : NULL));
    json_put(answer, "tenantName", as_text(has_one ? tenant_display_name(tenant) : NULL));
    json_put(answer, "timezone", as_text(has_one ? zone_name(tenant->zone) : NULL));
    json_put(answer, "today", as_text(today.text));
    json_put(answer, "closedDays", as_texts(closed));
    Phone phone = has_one ? tenant_phone(tenant) : (Phone){0};
    json_put(answer, "clinicPhone", as_text(text_or_null(phone.text)));
}

bool api_me(ApiRequest *api, GError **error G_GNUC_UNUSED)
{
    const Access *access = api->visitor.access;
    json_put(api->answer, "name", as_text(access->name));
    json_put(api->answer, "role", as_text(access->role == ROLE_OPERATOR ? "operator" : "staff"));
    json_put(api->answer, "access", as_text(role_name(access->role)));
    json_put(api->answer, "isPerson", as_bool(api->visitor.is_person));
    put_clinic(api->answer, api->tenant);
    put_choices(api);
    if (api->visitor.is_person)
        sign_in_cookie_move(api->store->config, api->request, &api->set_cookie);
    return true;
}

bool api_sign_in(ApiRequest *api, GError **error)
{
    g_autofree char *code = api_read_member(api, "invitation", error);
    g_autofree char *secret = NULL;
    return code != NULL && accept_invitation(api->store, code, &secret, error) &&
           sign_in_cookie_give(api->store, api->request, secret, &api->set_cookie, error);
}

bool api_sign_out(ApiRequest *api, GError **error)
{
    return sign_in_cookie_take(api->store, api->request, &api->set_cookie, error);
}

bool api_people(ApiRequest *api, GError **error)
{
    return people_list(api->store, api->visitor.access, api_rows(api, "role,state", 0), error);
}
