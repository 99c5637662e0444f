/*
 * The patients whom words from a number may be from. What is stored about the number is filed
 * under their services, so that who may see it never depends on a visit that has changed or gone.
 */
#pragma once

#include "processor/rules/appointment/appointment.h"
#include "processor/store/store.h"

/* Every service is always found. Only the patients of a placeholder number are this many. */
#define WRITERS_PER_SERVICE 50

/* One patient in one service. */
typedef struct {
    const char *tenant_id;
    Id visit_id; /* the latest */
    int64_t addressee;
    int64_t service_key;
    int64_t programme_key;
    bool is_private;
    bool has_number;        /* otherwise a text went there before the visit changed */
    GPtrArray *person_keys; /* none if the visit has since been given to another patient */
} Writer;

/* An array that frees its Writers. */
GPtrArray *writers_new(void);
/* Adds the patient of a visit that has been placed. */
Writer *writers_add(GPtrArray *writers, const Store *store, const Appointment *visit);
/* Those whose visit has one of the numbers, or was sent a text there. `tenant_id` may be NULL. */
GPtrArray *writers_find(Store *store, const GPtrArray *phones, const char *tenant_id,
                        GError **error);
