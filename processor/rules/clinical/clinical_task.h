/* A piece of clinical work, as a message on the internal broker. It holds ids only. */
#pragma once

#include "common/crypto/crypto.h"
#include "common/protocol/facts.h"
#include "common/protocol/routing.h"

#define TASK_VERSION 1

/* Stored by number. */
typedef enum {
    TASK_PAGE = 0,
    TASK_ESCALATE = 1,
    TASK_DISCHARGE = 2,
    TASK_FINDING = 3,
    TASK_SYNC = 4,
    TASK_KIND_COUNT,
} TaskKind;

typedef struct {
    TaskKind kind;
    char tenant_id[TENANT_ID_LIMIT + 1];
    char subject[4 * UUID_LIMIT +
                 1]; /* the alert's id, or the encounter's, the finding's or the batch's */
} ClinicalTask;

ClinicalTask clinical_task_make(TaskKind kind, const char *tenant_id, const char *subject);
/* The key of the subject's row in the database. */
Id clinical_task_row_id(const ClinicalTask *task);
const char *clinical_task_routing_key(TaskKind kind);

GBytes *clinical_task_format(const ClinicalTask *task);
/* The kind is that of the queue that it came from. */
MUST_USE bool clinical_task_parse(GBytes *body, TaskKind kind, ClinicalTask *task, GError **error);
