/* OpenMRS's appointments at one moment, read without locks, a row at a time. */
#pragma once

#include "common/protocol/heartbeat.h"
#include "plugin-agent/openmrs/exclusions.h"
#include "plugin-agent/openmrs/return_leads.h"
#include "plugin-agent/openmrs/seen.h"
#include "plugin-agent/openmrs/visits.h"

typedef struct {
    const AgentConfig *config;
    Sql *sql;
    Layout *layout;
    VisitSources *visit_sources;
    Visits *visits;        /* NULL unless they are watched */
    GPtrArray *exclusions; /* which the caller tells what they have matched before */
    Memory memory;

    /* reading_open() sets these. The leads are NULL where the site has no return dates. */
    ReturnLeads *leads;
    bool reads_return_dates; /* the functions below give them too, if there are leads */
    ReturnDateUse return_dates_use;
    const char *return_dates_why_off; /* for RETURN_DATES_OFF: what follows "because" */
    int64_t return_dates_found;       /* patients who have a coming one */
    int64_t missing_days;             /* as the centre's terms give them */

    int64_t unusable_rows;             /* passed over for want of a uuid */
    int64_t newest_rows[MODULE_COUNT]; /* their ids, as the last whole read began */
} Snapshot;

/* Each has its own connection, so that none is held between reads. */
Snapshot *snapshot_open(const AgentConfig *config, GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/*
 * From now on each appointment that is read tells who came, unless `visit_sources` has a problem.
 * It also tells of encounters of the `asked_types`, but for those that the site excludes.
 */
MUST_USE bool snapshot_watch_visits(Snapshot *snapshot, const GPtrArray *asked_types, Instant now,
                                    GError **error);

/* Those that start at or after `since` and before `until`. */
MUST_USE bool snapshot_read_between(Snapshot *snapshot, Instant since, Instant until,
                                    SeenVisitor *visit, void *context, GError **error);
/* Those that start at or after `since`, and those with no date. */
MUST_USE bool snapshot_read_since(Snapshot *snapshot, Instant since, SeenVisitor *visit,
                                  void *context, GError **error);
/* The same of one patient, by identifier or uuid. ERROR_MISSING if there is no such patient. */
MUST_USE bool snapshot_read_patient(Snapshot *snapshot, const char *identifier, Instant since,
                                    SeenVisitor *visit, void *context, GError **error);
/* A return date that is no longer a visit comes as voided, as long as its form is there. */
MUST_USE bool snapshot_look_up(Snapshot *snapshot, const GPtrArray *uuids, SeenVisitor *visit,
                               void *context, GError **error);
