/* A job on notification.queue or notification.dlq. It holds ids only; the database has the rest. */
#pragma once

#include "common/crypto.h"
#include "common/routing.h"

#define JOB_VERSION 1

typedef struct {
    Id message_id;
    Id appointment_id;
    char tenant_id[TENANT_ID_LIMIT + 1];
} Job;

GBytes *job_format(const Job *job);
MUST_USE bool job_parse(GBytes *body, Job *job, GError **error);
