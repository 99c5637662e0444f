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
} Sighting;

/* Whether it starts at or after `since`, or is undated and open. */
bool sighting_matters_since(const Sighting *sighting, Instant since);
void sighting_free(Sighting *sighting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sighting, sighting_free)

/* Takes ownership of the sighting. False ends the read. */
typedef bool SightingVisitor(Sighting *sighting, void *context, GError **error);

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

/* From now on sightings tell who came, unless `visit_sources` has a problem. */
MUST_USE bool snapshot_watch_visits(Snapshot *snapshot, Instant now, GError **error);

/* Those that start at or after `since` and before `until`. */
MUST_USE bool snapshot_read_between(Snapshot *snapshot, Instant since, Instant until,
                                    SightingVisitor *visit, void *context, GError **error);
/* Those that start at or after `since`, and those with no date. */
MUST_USE bool snapshot_read_since(Snapshot *snapshot, Instant since, SightingVisitor *visit,
                                  void *context, GError **error);
/* The same of one patient, by identifier or uuid. ERROR_MISSING if there is no such patient. */
MUST_USE bool snapshot_read_patient(Snapshot *snapshot, const char *identifier, Instant since,
                                    SightingVisitor *visit, void *context, GError **error);
MUST_USE bool snapshot_look_up(Snapshot *snapshot, const GPtrArray *uuids, SightingVisitor *visit,
                               void *context, GError **error);
