/* Alerts: their rows, and each way of acknowledging one. */
#pragma once

#include "processor/rules/clinical/alert.h"
#include "processor/rules/replies/reply_parser.h"
#include "processor/store/store.h"

#define ACK_PATH "/ack/"
/* In SQL: an alert that still needs someone. */
#define UNACKNOWLEDGED "acknowledged_at IS NULL AND erased = 0"

/* *event is NULL if the alert is gone or erased. `event` may be NULL. */
MUST_USE bool alerts_lock(Store *store, const ClinicalTask *task, Alert *alert,
                          ClinicalEvent **event, GError **error);
MUST_USE bool alerts_save(Store *store, const ClinicalTask *task, const Alert *alert,
                          GError **error);
/* Ids to Alerts, for those that are there. */
GHashTable *alerts_read(Store *store, const GPtrArray *ids, GError **error);

/* A receipt says that the page with this id did not arrive. */
MUST_USE bool alerts_hear_undelivered(Store *store, const Id *id, GError **error);

typedef struct {
    const char *tenant_id;
    const char *alert_id;
} Acknowledging;

/* In the name of the store's actor. Takes an Acknowledging. */
StoreWork alerts_acknowledge;
typedef struct {
    bool was_paged;
    bool acknowledged;
    const Tenant *tenant; /* NULL unless it is clearly one tenant's */
} PagedPhone;

/* Acknowledges the one alert that the phone was paged for, or that the code picks. */
MUST_USE bool alerts_acknowledge_reply(Store *store, const char *phone, ReplyCode code,
                                       PagedPhone *paged, GError **error);

/* NULL without a public_url. */
char *alerts_link(const Store *store, const Id *id);
/* From what follows ACK_PATH. It acknowledges only if told to, and gives the state after that. */
MUST_USE bool alerts_follow_link(Store *store, const char *signed_id, bool acknowledges,
                                 AlertState *state, GError **error);

/* Newest first: those that nobody has acknowledged, or all. */
MUST_USE bool alerts_list(Store *store, const char *tenant_id, bool all, int64_t limit,
                          RowSink sink, GError **error);
