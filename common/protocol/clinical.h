/* Events for a clinic's staff, as docs/clinical.md defines them, and the workflows that use them.
 */
#pragma once

#include "common/config/settings.h"

/* Stored in the agent's state, so a value never changes. */
typedef enum {
    WORKFLOW_PAGING = 1,
    WORKFLOW_DISCHARGE = 2,
    WORKFLOW_RECONCILIATION = 4,
    WORKFLOW_SYNC = 8,
} Workflow;

typedef unsigned Workflows;
SettingParser setting_workflows; /* Workflows, from a list of names, or none */
const char *workflow_name(Workflow workflow);

/* Stored in the agent's state, so a value never changes. */
typedef enum {
    CLINICAL_NONE = 0,
    CLINICAL_CRITICAL_RESULT = 1,
    CLINICAL_DISCHARGE = 2,
    CLINICAL_ORDER_PENDING = 3,
    CLINICAL_ORDER_CLOSED = 4,
} ClinicalType;

#define CLINICAL_LIST_LIMIT 100

/* It owns its text. All but the first three may be absent. */
typedef struct {
    ClinicalType type;
    char *id;              /* the alert's, the encounter's or the order's */
    WrittenTime timestamp; /* when it happened */
    char *patient_uuid;
    char *patient_name;
    char *patient_identifier;
    char *location;
    char *result;
    WrittenTime visit_start;
    WrittenTime visit_end;
    GPtrArray *diagnoses;
    GPtrArray *orders;
} ClinicalEvent;

const char *clinical_type_name(ClinicalType type);
ClinicalType clinical_type_from_name(const char *name);
Workflow clinical_workflow(ClinicalType type);

ClinicalEvent *clinical_event_new(ClinicalType type);
/* `type` is the routing key's, or CLINICAL_NONE where the body must say. */
ClinicalEvent *clinical_event_parse(GBytes *body, const char *tenant, ClinicalType type,
                                    GError **error);
GBytes *clinical_event_format(const ClinicalEvent *event);
void clinical_event_free(ClinicalEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClinicalEvent, clinical_event_free)
