/* A job on the internal broker. It holds ids only; the database has the rest. */
#pragma once

#include "common/amqp/broker.h"
#include "common/crypto/crypto.h"
#include "common/base/json.h"
#include "common/protocol/routing.h"

#define JOB_VERSION 1

typedef struct {
    Id message_id;
    Id appointment_id;
    char tenant_id[TENANT_ID_LIMIT + 1];
} Job;

GBytes *job_format(const Job *job);
/* Any message of ours on that broker, if it has this version. */
Json *job_open(GBytes *body, int known_version, GError **error);
MUST_USE bool job_parse(GBytes *body, Job *job, GError **error);

/* Publishes a GArray of Jobs, and waits for the confirms. */
MUST_USE bool jobs_publish(Broker *broker, const char *queue, const GArray *jobs, GError **error);
