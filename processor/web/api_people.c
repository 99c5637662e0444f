/* The API's calls about who is signed in, and who may be. */
#include "processor/web/api_call.h"

#include "common/base/text.h"
#include "processor/rules/onboarding/people_sheet.h"
#include "processor/rules/tenant/pauses.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/transactions/access/manage_people.h"
#include "processor/views/access/people_list.h"
#include "processor/views/attendance/attendance_report.h"
#include "processor/web/sign_in_cookie.h"

/* What the visitor may choose among: the clinics, groups and programmes in their sight. */
static void put_choices(ApiCall *call)
{
    const Access *access = call->visitor.access;
    const Reader reader = {access->role == ROLE_OPERATOR, access->programmes};
    g_autoptr(GPtrArray) ids = catalogue_ids_covered(call->store, access);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) programmes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) private_ones = g_hash_table_new(g_str_hash, g_str_equal);
    RowSink clinics = json_put_rows(call->answer, "tenants");
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(call->store, ids->pdata[i], NULL);
        if (tenant == NULL)
            continue;
        /* An operator has thousands, and finds them among the sites. */
        if (access->role != ROLE_OPERATOR)
            SINK_ROW(clinics, {"id", as_text(tenant->id)},
                     {"name", as_text(tenant_display_name(tenant))});
        g_autoptr(GPtrArray) its_groups = text_split_list(tenant->groups);
        for (guint j = 0; j < its_groups->len; j++)
            g_hash_table_add(groups, g_utf8_strdown(its_groups->pdata[j], -1));
        bool is_in_view = call->tenant == NULL || call->tenant == tenant;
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
    json_put(call->answer, "groups", as_texts(group_names));
    json_put(call->answer, "programmes", as_texts(programme_names));
    g_autoptr(GPtrArray) private_names = text_sorted_keys(private_ones);
    g_autoptr(GPtrArray) own_groups = text_split_list(access->groups);
    json_put(call->answer, "privateProgrammes", as_texts(private_names));
    json_put(call->answer, "ownGroups",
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
}

bool api_me(ApiCall *call, GError **error G_GNUC_UNUSED)
{
    const Access *access = call->visitor.access;
    json_put(call->answer, "name", as_text(access->name));
    json_put(call->answer, "role", as_text(access->role == ROLE_OPERATOR ? "operator" : "staff"));
    json_put(call->answer, "access", as_text(role_name(access->role)));
    json_put(call->answer, "isPerson", as_bool(call->visitor.is_person));
    put_clinic(call->answer, call->tenant);
    put_choices(call);
    if (call->visitor.is_person)
        sign_in_cookie_move(call->store->config, call->request, &call->set_cookie);
    return true;
}

bool api_sign_in(ApiCall *call, GError **error)
{
    g_autofree char *code = api_read_member(call, "invitation", error);
    g_autofree char *secret = NULL;
    return code != NULL && accept_invitation(call->store, code, &secret, error) &&
           sign_in_cookie_give(call->store, call->request, secret, &call->set_cookie, error);
}

bool api_sign_out(ApiCall *call, GError **error)
{
    return sign_in_cookie_take(call->store, call->request, &call->set_cookie, error);
}

bool api_people(ApiCall *call, GError **error)
{
    return people_list(call->store, call->visitor.access, api_rows(call, "role,state", 0), error);
}

static GPtrArray *read_one_person(ApiCall *call, GError **error)
{
    g_autofree char *name = api_read_member(call, "name", error);
    g_autofree char *role = NULL;
    g_autofree char *tenants = NULL;
    g_autofree char *groups = NULL;
    g_autofree char *programmes = NULL;
    if (name == NULL || !api_read_optional(call, "role", &role, error) ||
        !api_read_optional(call, "tenants", &tenants, error) ||
        !api_read_optional(call, "groups", &groups, error) ||
        !api_read_optional(call, "programmes", &programmes, error))
        return NULL;
    Access *access = access_parse((TypedAccess){name, role, tenants, groups, programmes}, error);
    if (access == NULL)
        return NULL;
    GPtrArray *people = g_ptr_array_new_with_free_func((GDestroyNotify)access_free);
    g_ptr_array_add(people, access);
    return people;
}

bool api_invite(ApiCall *call, GError **error)
{
    Inviting inviting = {.manager = call->visitor.access, .lifetime = USUAL_INVITATION_LIFETIME};
    if (!api_read_flag(call, "dryRun", &inviting.is_dry_run, error))
        return false;
    const char *csv = json_string(json_member(call->body, "csv"));
    g_autoptr(GPtrArray) people =
        csv != NULL ? people_sheet_read(text_skip_bom(csv), call->tenant_id, error)
                    : read_one_person(call, error);
    if (people == NULL)
        return fail_within(error, "%s", csv != NULL ? "the file " : "");
    inviting.people = people;
    inviting.spares_signed_in = csv != NULL;
    g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func(g_free);
    if (!invite_people(call->store, &inviting, codes, error))
        return false;
    people_list_invitations(call->store->config, people, codes, inviting.lifetime,
                            json_put_rows(call->answer, "rows"));
    return true;
}

bool api_remove_person(ApiCall *call, GError **error)
{
    g_autofree char *name = api_read_member(call, "name", error);
    return name != NULL && remove_person(call->store, call->visitor.access, name, error);
}
