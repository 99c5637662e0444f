/* A job on the internal broker. It holds ids only; the database has the rest. */
#pragma once

#include "common/amqp/broker.h"
#include "common/crypto/crypto.h"
#include "common/protocol/routing.h"

#define JOB_VERSION 1

typedef struct {
    Id message_id;
    Id appointment_id;
    char tenant_id[TENANT_ID_LIMIT + 1];
} SendJob;

GBytes *send_job_format(const SendJob *job);
MUST_USE bool send_job_parse(GBytes *body, SendJob *job, GError **error);

/* Publishes a GArray of Jobs, and waits for the confirms. */
MUST_USE bool send_jobs_publish(Broker *broker, const char *queue, const GArray *jobs,
                                GError **error);
