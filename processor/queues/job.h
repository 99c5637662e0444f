/* Jobs on the internal broker. They hold ids only; the database has the rest. */
#pragma once

#include "common/amqp/broker.h"
#include "common/crypto/crypto.h"
#include "common/protocol/routing.h"

#define JOB_VERSION 1

/* A message that is due. */
typedef struct {
    Id message_id;
    Id appointment_id;
    char tenant_id[TENANT_ID_LIMIT + 1];
} SendJob;

/* A patient's request to cancel, on its way to their site. */
typedef struct {
    Id reply_id;
    Id appointment_id;
    char tenant_id[TENANT_ID_LIMIT + 1];
} CancelJob;

MUST_USE bool send_job_parse(GBytes *body, SendJob *job, GError **error);
MUST_USE bool cancel_job_parse(GBytes *body, CancelJob *job, GError **error);

/* Each publishes a GArray of its jobs, and waits for the confirms. */
MUST_USE bool send_jobs_publish(Broker *broker, const char *queue, const GArray *jobs,
                                GError **error);
MUST_USE bool cancel_jobs_publish(Broker *broker, const char *queue, const GArray *jobs,
                                  GError **error);
