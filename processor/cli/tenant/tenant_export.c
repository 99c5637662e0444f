
#include "processor/cli/centre.h"
#include "processor/rules/onboarding/tenant_ini.h"
#include "processor/rules/onboarding/tenant_sheet.h"
#include "processor/store/tenant/catalogue.h"
#include "processor/views/tenant/selection.h"

#include <errno.h>
#include <stdio.h>

/* Borrowed, without those that `tenant apply` would refuse. */
static GPtrArray *sound_tenants(const Store *store, const GPtrArray *ids)
{
    GPtrArray *tenants = g_ptr_array_new();
    for (guint i = 0; i < ids->len; i++) {
        const Tenant *tenant = catalogue_tenant(store, ids->pdata[i], NULL);
        if (tenant != NULL && !tenant->removing)
            g_ptr_array_add(tenants, (Tenant *)tenant);
        else
            (void)fprintf(stderr, "Left out %s, which is %s.\n", (char *)ids->pdata[i],
                          tenant == NULL ? "set aside" : "half removed");
    }
    return tenants;
}

static bool export(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    g_auto(Selection) selection = {0};
    if (centre == NULL || !selection_read(&selection, centre->store, centre->args, NULL, error))
        return false;
    g_autoptr(GPtrArray) tenants = sound_tenants(centre->store, selection.ids);
    g_autofree char *text =
        args_switch(args, "csv") ? tenant_sheet_write(tenants) : tenant_ini_write(tenants, error);
    if (text == NULL)
        return fail_advising(error, "add --csv");
    return fputs(text, stdout) != EOF ||
           fail(error, ERROR_UNAVAILABLE, "cannot write the output: %s", g_strerror(errno));
}

const Command COMMAND_TENANT_EXPORT = {
    .name = "tenant export",
    .summary = "Print the clinics' settings as a file that `tenant apply` reads.\n"
               "It has no passwords or keys.",
    .example = "tenant export --csv > tenants.csv",
    .flags = FLAGS({"csv", NULL, "Print CSV, for a spreadsheet, instead of INI"}, GROUP_FLAGS),
    .run = export,
};
