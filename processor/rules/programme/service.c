#include "processor/rules/programme/service.h"

#include "common/base/text.h"

Service *service_new(const char *uuid, const char *name, bool is_new)
{
    Service *service = g_new(Service, 1);
    *service = (Service){g_strdup(uuid), g_strdup(name), mapping_fold(uuid), mapping_fold(name),
                         .is_new = is_new};
    return service;
}

void service_free(Service *service)
{
    if (service == NULL)
        return;
    g_free(service->uuid);
    g_free(service->name);
    g_free(service->folded_uuid);
    g_free(service->folded_name);
    g_free(service);
}

char *service_identity(const Service *service)
{
    if (service->uuid == NULL)
        return g_strdup(service->folded_name);
    return g_strjoin(" ", "uuid", service->folded_uuid, service->folded_name, NULL);
}

static bool is_guarded(const Mapping *mapping, const Tenant *tenant)
{
    const TenantProgramme *used = tenant_programme(tenant, mapping->programme);
    return used != NULL && programme_is_guarded(used->programme);
}

MappingMatch service_match(const Mapping *mapping, const Tenant *tenant, const GPtrArray *seen)
{
    bool is_assumed = false;
    for (guint i = 0; i < seen->len; i++) {
        const Service *service = seen->pdata[i];
        if (!text_equal(mapping->folded, service->folded_uuid) &&
            !text_equal(mapping->folded, service->folded_name))
            continue;
        if (!service->is_assumed)
            return MATCH_FOUND;
        is_assumed = true;
    }
    if (mapping_is_listed(mapping, tenant->absent_services))
        return MATCH_ABSENT;
    if (!is_guarded(mapping, tenant))
        return MATCH_HARMLESS;
    return is_assumed ? MATCH_ASSUMED : MATCH_DOUBTFUL;
}

static bool any_guarded_match_is(MappingMatch match, const Tenant *tenant, const GPtrArray *seen)
{
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const Mapping *mapping = tenant->mappings->pdata[i];
        if (is_guarded(mapping, tenant) && service_match(mapping, tenant, seen) == match)
            return true;
    }
    return false;
}

/* Its own, or else the one that its name has come with. */
static const char *uuid_of(const Service *service, const GPtrArray *seen)
{
    const char *uuid = service->folded_uuid;
    for (guint i = 0; i < seen->len && uuid == NULL && service->name != NULL; i++) {
        const Service *other = seen->pdata[i];
        if (text_equal(other->folded_name, service->folded_name))
            uuid = other->folded_uuid;
    }
    return uuid;
}

/* By uuid, then by name, then by the other names that the uuid has had. */
static const Mapping *mapping_of(const Service *service, const char *uuid,
                                 const GPtrArray *mappings, const GPtrArray *seen)
{
    const Mapping *mapping = mapping_find(mappings, uuid);
    if (mapping == NULL)
        mapping = mapping_find(mappings, service->folded_name);
    for (guint i = 0; i < seen->len && mapping == NULL && uuid != NULL; i++) {
        const Service *other = seen->pdata[i];
        if (text_equal(other->folded_uuid, uuid))
            mapping = mapping_find(mappings, other->folded_name);
    }
    return mapping;
}

static bool is_new_name(const char *folded, const GPtrArray *seen)
{
    for (guint i = 0; i < seen->len; i++) {
        const Service *other = seen->pdata[i];
        if (text_equal(other->folded_name, folded) && !other->is_new && !other->is_assumed)
            return false;
    }
    return folded != NULL;
}

static bool has_form(const Programme *programme, const Tenant *tenant, const GPtrArray *seen)
{
    for (guint i = 0; i < seen->len; i++) {
        const Service *service = seen->pdata[i];
        const Mapping *mapping =
            service->is_return_date
                ? mapping_of(service, uuid_of(service, seen), tenant->mappings, seen)
                : NULL;
        if (mapping != NULL && text_equal(mapping->programme, programme->name))
            return true;
    }
    return false;
}

const Programme *service_programme_without_form(const Tenant *tenant, const GPtrArray *seen)
{
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Programme *programme =
            g_array_index(tenant->programmes, TenantProgramme, i).programme;
        if (programme_is_guarded(programme) && !has_form(programme, tenant, seen))
            return programme;
    }
    return NULL;
}

/* All the visits of one service are placed alike, since replies are filed by the service. */
static bool has_come_as_return_date(const Service *service, const GPtrArray *seen)
{
    for (guint i = 0; i < seen->len && !service->is_return_date; i++) {
        const Service *other = seen->pdata[i];
        if (other->is_return_date && text_equal(other->folded_uuid, service->folded_uuid) &&
            text_equal(other->folded_name, service->folded_name))
            return true;
    }
    return service->is_return_date;
}

Placement service_place(const Service *service, const Tenant *tenant, const GPtrArray *seen)
{
    const char *uuid = uuid_of(service, seen);
    const Mapping *mapping = mapping_of(service, uuid, tenant->mappings, seen);
    const TenantProgramme *used =
        mapping != NULL ? tenant_programme(tenant, mapping->programme) : NULL;
    if (used != NULL)
        return (Placement){.mapping = mapping, .programme = used->programme};
    if (mapping != NULL || (service->uuid == NULL && service->name == NULL))
        return (Placement){.mapping = mapping};
    bool may_be_renamed = uuid == NULL && is_new_name(service->folded_name, seen) &&
                          tenant_has_guarded_programme(tenant);
    bool may_be_guarded_form = has_come_as_return_date(service, seen) &&
                               service_programme_without_form(tenant, seen) != NULL;
    return (Placement){.awaits_mapping = may_be_renamed || may_be_guarded_form ||
                                         any_guarded_match_is(MATCH_DOUBTFUL, tenant, seen)};
}

bool service_waits(const Service *service, const Tenant *tenant, const GPtrArray *seen)
{
    return !service->is_assumed && service_place(service, tenant, seen).awaits_mapping;
}

bool service_any_waits(const Tenant *tenant, const GPtrArray *seen)
{
    for (guint i = 0; i < seen->len; i++)
        if (service_waits(seen->pdata[i], tenant, seen))
            return true;
    return false;
}

bool service_needs_review(const Tenant *tenant, const GPtrArray *seen)
{
    return service_any_waits(tenant, seen) || any_guarded_match_is(MATCH_ASSUMED, tenant, seen);
}
