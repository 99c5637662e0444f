#include "processor/transactions/site/rejected_mentions.h"

#include "common/base/text.h"
#include "processor/rules/appointment/appointment.h"
#include "processor/store/site/rejected.h"
#include "processor/transactions/site/inspection.h"

#define SHORTEST_IDENTIFYING_DETAIL 5

static void add_identifying_details(GPtrArray *details, const Facts *facts)
{
    const char *const candidates[] = {facts->patient_uuid, facts->patient_identifier,
                                      facts->patient_name, facts->phone, facts->email};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (candidates[i] != NULL && strlen(candidates[i]) >= SHORTEST_IDENTIFYING_DETAIL)
            g_ptr_array_add(details, g_strdup_printf("\"%s\"", candidates[i]));
}

static bool mentions(GBytes *body, const GPtrArray *details)
{
    g_autofree char *text = text_from_bytes(body);
    for (guint i = 0; i < details->len; i++)
        if (strstr(text, details->pdata[i]) != NULL)
            return true;
    return false;
}

GPtrArray *rejected_mentions_find(Store *store, const char *tenant_id, const char *identifier,
                                  const GPtrArray *visits, GError **error)
{
    g_autoptr(GPtrArray) details = g_ptr_array_new_with_free_func(g_free);
    add_identifying_details(details, &(Facts){.patient_identifier = (char *)identifier});
    for (guint i = 0; i < visits->len; i++)
        add_identifying_details(details, &((const Appointment *)visits->pdata[i])->facts);
    g_autoptr(GPtrArray) ids = rejected_ids(store, (RejectedFilter){.tenant_id = tenant_id}, error);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; ids != NULL && i < ids->len; i++) {
        g_autoptr(GPtrArray) one = text_slice(ids, i, 1);
        g_autoptr(GPtrArray) arrivals = rejected_read(store, one, error);
        if (arrivals == NULL)
            return NULL;
        g_autoptr(GBytes) body =
            arrivals->len > 0 ? arrival_readable_body(store, arrivals->pdata[0]) : NULL;
        if (body != NULL && mentions(body, details))
            g_ptr_array_add(found, g_strdup(ids->pdata[i]));
    }
    return ids != NULL ? g_steal_pointer(&found) : NULL;
}
