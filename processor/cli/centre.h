/* What most commands begin with: the settings, the database, and the flags that they share. */
#pragma once

#include "common/cli/listing.h"
#include "processor/providers/provider.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/store.h"
#include "processor/views/site/setup_warnings.h"

/* clang-format off */
#define TENANT_FLAG {"tenant", "ID", "Only this tenant's"}
#define LIMIT_FLAG {"limit", "N", "At most so many rows"}
#define CSV_FLAG {"csv", NULL, "Print CSV, for a spreadsheet"}
#define PROGRAMME_FLAG {"programme", "NAME", "Only this programme's; default is for visits in none"}
/* clang-format on */

typedef struct {
    const Args *args;
    CentreConfig *config;
    Store *store;
    const char *tenant_id; /* from --tenant; or NULL */
    int64_t limit;         /* from --limit; or 0 */
} Centre;

Centre *centre_open(const Args *args, GError **error);
/* For lists in which --tenant may name one that was removed, or never existed. */
Centre *centre_open_for_any_tenant(const Args *args, GError **error);
void centre_free(Centre *centre);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Centre, centre_free)

/* For a Command's initializer: all that it does is list. See listing_new() for the two texts. */
#define LISTS(...) .run = centre_run_list, .context = (&(const ListCommand){.give = __VA_ARGS__})

typedef struct {
    bool (*give)(const Centre *centre, RowSink sink, GError **error);
    const char *columns;
    const char *if_empty;
    bool takes_any_tenant; /* --tenant may name one that was removed, or never existed */
} ListCommand;

MUST_USE bool centre_run_list(const Args *args, GError **error);
MUST_USE bool centre_list(const Args *args, ListCommand list, GError **error);

/* As listing_new(), by --json and --csv. */
Listing *centre_table_or_csv(const Args *args, const char *columns, const char *if_empty,
                             GError **error);
/* That --programme, if it is given, names one. */
MUST_USE bool centre_check_programme(const Centre *centre, GError **error);

/* The tenant that --tenant must name. It lasts until the next transaction. */
const Tenant *centre_required_tenant(const Centre *centre, GError **error);
/* A copy of the provider that the first argument names. */
Provider *centre_named_provider(const Centre *centre, GError **error);
/* The zone of --tenant, or else UTC. */
Zone *centre_zone(const Centre *centre);
/* A flag's date, time or age. Without an offset it is in the tenant's zone, or else in UTC. */
MUST_USE bool centre_read_time(const Centre *centre, const char *flag, Instant *at, GError **error);
/* A flag's number, read in the tenant's region if there is one. */
MUST_USE bool centre_read_phone(const Centre *centre, const char *flag, Phone *phone,
                                GError **error);
/* Prints it as a line. It takes no context. */
SetupWarningVisitor centre_say_warning;
