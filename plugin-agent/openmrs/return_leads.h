/*
 * Which patients have return dates, and where their forms begin. OpenMRS has no index on an obs's
 * value, so finding them takes a scan of every return date ever written. The agent makes that scan
 * seldom, keeps what it found, and otherwise reads only the obs that have been added since.
 */
#pragma once

#include "plugin-agent/openmrs/layout.h"

/* One patient's forms of one encounter type. Days are stored ones, so they may be one out. */
typedef struct {
    int32_t patient;
    int32_t encounter_type;  /* 0 for any */
    int32_t first_encounter; /* no form that matters has a lower id, */
    int32_t first_day;       /* or an earlier day */
    int32_t first_due_on;    /* these two take in the days that dates had before an edit */
    int32_t last_due_on;
    int32_t last_unvoided_on;
} ReturnLead;

typedef struct {
    GArray *all; /* ReturnLeads, in order of patient */
    /* What the last whole scan looked for, and the newest obs that there was then. */
    char *concept_ids;
    int64_t since_day;
    int64_t newest_obs;
} ReturnLeads;

/* It is reference counted, since it outlives a snapshot in the running agent and not elsewhere. */
ReturnLeads *return_leads_new(void);
ReturnLeads *return_leads_ref(ReturnLeads *leads);
void return_leads_unref(ReturnLeads *leads);

/* The next update is then a whole scan, which also finds old rows that were edited in SQL. */
void return_leads_expire(ReturnLeads *leads);
/* Afterwards they lead to every return date from that day on. */
MUST_USE bool return_leads_update(ReturnLeads *leads, Sql *sql, const Layout *layout,
                                  int64_t since_day, GError **error);
/* How many patients have a date from that day on, which a later form may have replaced. */
int64_t return_leads_count_patients(const ReturnLeads *leads, int64_t since_day);
