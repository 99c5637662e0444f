/* The clinical workflows: alerts, discharges, findings, import and imports. */

#include "common/cli/listing.h"
#include "processor/cli/centre.h"
#include "processor/store/clinical/alerts.h"
#include "processor/store/clinical/discharges.h"
#include "processor/store/clinical/findings.h"
#include "processor/store/site/sync_batches.h"
#include "processor/transactions/site/import_sync_file.h"

#include <inttypes.h>

static bool give_alerts(const Centre *centre, RowSink sink, GError **error)
{
    return alerts_list(centre->store, centre->tenant_id, args_switch(centre->args, "all"),
                       centre->limit, sink, error);
}

static bool give_discharges(const Centre *centre, RowSink sink, GError **error)
{
    return discharges_list(centre->store, centre->tenant_id, centre->limit, sink, error);
}

static bool give_findings(const Centre *centre, RowSink sink, GError **error)
{
    return findings_list(centre->store, centre->tenant_id, args_switch(centre->args, "all"),
                         centre->limit, sink, error);
}

static bool import_file(const Centre *centre, const char *path, GError **error)
{
    g_autoptr(Spool) contents = spool_copy(path, SYNC_FILE_LIMIT, error);
    Imported imported;
    if (contents == NULL)
        return false;
    if (!import_sync_file(centre->store, contents, centre->tenant_id, &imported, error))
        return fail_within(error, "%s: ", path);
    listing_say("%s: %" PRId64 " events from %s %s", path, imported.events, imported.task.tenant_id,
                imported.is_new ? "are queued for the clinical role."
                                : "had been imported already.");
    return true;
}

static bool import(const Args *args, GError **error)
{
    g_autoptr(Centre) centre = centre_open(args, error);
    int refused = 0;
    for (int i = 0; centre != NULL && args_at(args, i) != NULL; i++) {
        g_autoptr(GError) failure = NULL;
        if (import_file(centre, args_at(args, i), &failure))
            continue;
        (void)fprintf(stderr, "%s\n", failure->message);
        refused++;
    }
    return centre != NULL &&
           (refused == 0 || fail(error, ERROR_INVALID, "%d not imported; see above", refused));
}

static bool give_imports(const Centre *centre, RowSink sink, GError **error)
{
    return sync_batches_list(centre->store, centre->tenant_id, centre->limit, sink, error);
}

const Command COMMAND_ALERTS = {
    .name = "alerts",
    .summary = "List the critical results that nobody has acknowledged.",
    .example = "alerts --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, {"all", NULL, "The acknowledged ones too"}, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_alerts, "alertId,tenantId,happenedAt,state,page,backupPage,acknowledgedBy",
          "No alert is waiting."),
};

const Command COMMAND_DISCHARGES = {
    .name = "discharges",
    .summary = "List discharges, and whether each one's summary is stored or deleted.",
    .example = "discharges --limit 20",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_discharges, "encounterId,tenantId,state,receivedAt,storedAt,problem",
          "No discharges."),
};

const Command COMMAND_FINDINGS = {
    .name = "findings",
    .summary =
        "List the open safety findings: unanswered alerts, late orders, and sites in trouble.",
    .example = "findings --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, {"all", NULL, "Those that have closed too"}, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_findings, "tenantId,kind,subject,openedAt,closedAt", "No findings."),
};

const Command COMMAND_IMPORT = {
    .name = "import",
    .arguments = "FILE...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Take in files from `clinicwire-agent export`. Order and repeats do not matter.",
    .example = "import hospital-nairobi.sync",
    .flags = FLAGS({"tenant", "ID", "Refuse a file from any other"}),
    .run = import,
};

const Command COMMAND_IMPORTS = {
    .name = "imports",
    .summary = "List the imported files, and whether each has been applied.",
    .example = "imports --tenant hospital-nairobi",
    .flags = FLAGS(TENANT_FLAG, LIMIT_FLAG, JSON_FLAG),
    LISTS(give_imports, "batchId,tenantId,receivedAt,events,rejected,appliedAt",
          "Nothing has been imported."),
};
