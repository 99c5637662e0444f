/* One reply, as it is stored. */
#pragma once

#include "common/crypto/crypto.h"
#include "processor/rules/replies/reply.h"

typedef struct {
    Id id;
    const char *provider;
    const char *phone;
    const char *text;
    const char *tenant_id; /* NULL unless it is clearly one tenant's */
    Id appointment_id;
    ReplyOutcome outcome;
    bool helped;
    Instant start; /* these two are the appointment's, when the reply came */
    int64_t addressee;

    /* Of one that has been read from the database. */
    Instant received_at;
    const char *detail;
    const char *appointment_uuid;
    bool needs_staff;
    const char *closed_by;
} Reply;
