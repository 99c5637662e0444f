/* Someone acknowledges an alert by a reply, or by the link in its page. */
#pragma once

#include "processor/rules/clinical/alert.h"
#include "processor/rules/replies/reply_parser.h"
#include "processor/store/store.h"

#define ACK_PATH "/ack/"

typedef struct {
    bool was_paged;
    bool acknowledged;
    const Tenant *tenant; /* NULL unless it is clearly one tenant's */
} PagedPhone;

/* The one alert that the phone was paged for, or that the code picks. */
MUST_USE bool acknowledge_by_reply(Store *store, const char *phone, ReplyCode code,
                                   PagedPhone *paged, GError **error);
/* NULL without a public_url. */
char *acknowledge_link(const Store *store, const Id *id);
/* From what follows ACK_PATH. It acknowledges only if told to, and gives the state after that. */
MUST_USE bool acknowledge_by_link(Store *store, const char *signed_id, bool acknowledges,
                                  AlertState *state, GError **error);
