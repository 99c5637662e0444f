/* Records have come from Kafka: each is taken as a clinical event, or kept as rejected. */
#pragma once

#include "processor/store/store.h"

typedef struct {
    GBytes *body;
    char *tenant_header; /* or NULL */
} TopicRecord;

/* Of TopicRecords. Doing it twice changes nothing more than doing it once. */
MUST_USE bool take_records(Store *store, const GArray *records, GError **error);
