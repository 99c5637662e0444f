/*
 * Who came. The visits are more columns of the appointments' own SELECT, so that a status and the
 * visit that belies it are always read together. Only days are read out of the database.
 */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/visit_sources.h"

/* The entry delay is measured over at most so many of the newest encounters. */
#define ENTRY_DELAY_SAMPLE 20000

/* No visit or encounter with a lower id counts. All zeroes rules out none. */
typedef struct {
    int64_t visit;
    int64_t encounter;
    int64_t stay; /* the same for a visit that is a stay on a ward */
} VisitFloors;

/* Expressions about an appointment, each a day's number. `typed` may be NULL in SQL. */
typedef struct {
    const char *own;
    const char *typed;
    bool has_audit; /* it is a row `a` of the appointments module */
} VisitSubject;

typedef struct Visits Visits;

/* Borrows all but `sql`. The sources must have no problem. `asked_types` are the centre's. */
Visits *visits_open(Sql *sql, const Layout *layout, const VisitSources *sources,
                    const AgentConfig *config, const GPtrArray *asked_types, Instant now,
                    GError **error);
void visits_free(Visits *visits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visits, visits_free)

/* For reading many appointments from `since` on: it spares the server each patient's old rows. */
MUST_USE bool visits_find_floors(const Visits *visits, Sql *sql, Instant since, VisitFloors *floors,
                                 GError **error);
/* For a query in which the patient is `p`. */
char *visits_columns(const Visits *visits, VisitSubject subject, VisitFloors floors);
/* Takes those columns, once the start is in `facts`. */
void visits_take(const Visits *visits, SqlRows *rows, Facts *facts);
/* Whether the centre may count the patient as missing, once the day has passed. */
bool visits_may_be_missed(const Facts *facts, const AgentConfig *config);
/* Nine encounters in ten, of those typed in lately, were typed within this of their day's end. */
MUST_USE bool visits_measure_entry_delay(const Visits *visits, Sql *sql, Duration *delay,
                                         GError **error);
