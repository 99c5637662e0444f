/* OpenMRS's appointments at one moment, read without locks, a row at a time. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/exclusions.h"
#include "plugin-agent/openmrs/visits.h"

/* One appointment as it was read. */
typedef struct {
    char *uuid;
    Module module;
    int64_t row_id;
    bool voided; /* or excluded, in which case its only fact is the status that says so */
    const char *excluded_by; /* the setting, or NULL */
    Instant excluded_start;  /* for the site's own people: it is no fact, so it never leaves */
    Facts facts;
} SeenAppointment;

/* Whether it starts at or after `since`, or is undated and open. */
bool seen_appointment_matters_since(const SeenAppointment *seen, Instant since);
void seen_appointment_free(SeenAppointment *seen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeenAppointment, seen_appointment_free)

/* Takes ownership of `seen`. False ends the read. */
typedef bool SeenVisitor(SeenAppointment *seen, void *context, GError **error);

typedef struct {
    const AgentConfig *config;
    Sql *sql;
    Layout *layout;
    VisitSources *visit_sources;
    Visits *visits;                    /* NULL unless they are watched */
    GPtrArray *exclusions;             /* which the caller tells what they have matched before */
    int64_t unusable_rows;             /* passed over for want of a uuid */
    int64_t newest_rows[MODULE_COUNT]; /* their ids, as the last whole read began */
} Snapshot;

/* Each has its own connection, so that none is held between reads. */
Snapshot *snapshot_open(const AgentConfig *config, GError **error);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* From now on each appointment that is read tells who came, unless `visit_sources` has a problem.
 */
MUST_USE bool snapshot_watch_visits(Snapshot *snapshot, Instant now, GError **error);

/* Those that start at or after `since` and before `until`. */
MUST_USE bool snapshot_read_between(Snapshot *snapshot, Instant since, Instant until,
                                    SeenVisitor *visit, void *context, GError **error);
/* Those that start at or after `since`, and those with no date. */
MUST_USE bool snapshot_read_since(Snapshot *snapshot, Instant since, SeenVisitor *visit,
                                  void *context, GError **error);
/* The same of one patient, by identifier or uuid. ERROR_MISSING if there is no such patient. */
MUST_USE bool snapshot_read_patient(Snapshot *snapshot, const char *identifier, Instant since,
                                    SeenVisitor *visit, void *context, GError **error);
MUST_USE bool snapshot_look_up(Snapshot *snapshot, const GPtrArray *uuids, SeenVisitor *visit,
                               void *context, GError **error);
