/* The next visits that clinicians write on their forms, read a few hundred patients at a time. */
#pragma once

#include "common/protocol/facts.h"
#include "plugin-agent/openmrs/return_fates.h"
#include "plugin-agent/openmrs/return_leads.h"

/* What a form's encounter is called, by its type and by its form, and where it took place. */
typedef struct {
    char *name;
    char *uuid;
} Named;

typedef struct {
    FormDate date;
    char *uuid; /* as an appointment */
    char *replaces_uuid;
    GArray *former_days; /* that it had before it was edited; or NULL */
    bool is_voided;      /* it is only such a day */
    int64_t patient;
    Named type;
    Named form;
    bool has_general_type; /* so that the form stands for the service */
    Named location;
} ReturnDate;

/* The uuid is made of the concept and the encounter, which an edit of the date leaves alone. */
bool return_date_uuid_is(const char *uuid);
/* The encounter's uuid, borrowed from a return date's. */
const char *return_date_encounter_of(const char *uuid);

/*
 * The ReturnDates that are visits, on the forms that the leads point to. `ignored_types`
 * lists the encounter types that are no visit.
 */
GPtrArray *return_dates_read(Sql *sql, const Layout *layout, const AgentConfig *config,
                             const char *ignored_types, const GArray *leads, GError **error);
/* Whether an edit has moved it away from that day. */
bool return_date_was_on(const ReturnDate *date, int64_t day);
/* Sets all but the facts about the patient and their visits. */
void return_date_describe(const ReturnDate *date, const AgentConfig *config, Facts *facts);
