/* One request to the API, from a known bearer. All but an upload are within one transaction. */
#pragma once

#include "common/http/web.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/store/hidden.h"
#include "processor/store/tokens.h"

#define API_ROW_LIMIT 2000

typedef struct {
    Store *store;
    const WebRequest *request;
    const GPtrArray *query;
    Bearer bearer;
    /* A staff token's own, or the one that an operator asked for. NULL means all. */
    const Tenant *tenant;
    const char *tenant_id;
    const Hidden *hidden; /* of that tenant's, from this token */
    Json *answer;
} ApiCall;

typedef bool ApiHandler(ApiCall *call, GError **error);

/* Leaves *number alone if the query has no such field. */
MUST_USE bool api_read_number(const ApiCall *call, const char *name, int64_t most, int64_t *number,
                              GError **error);

/* A text that the JSON body must have. */
char *api_read_member(const ApiCall *call, const char *name, GError **error);

/* api_centre.c */
ApiHandler api_me;
ApiHandler api_overview;
ApiHandler api_sites;
ApiHandler api_holds;
ApiHandler api_activity;
ApiHandler api_dead_letters;
ApiHandler api_rejected;

/* api_clinic.c */
ApiHandler api_appointments;
ApiHandler api_calls;
ApiHandler api_search;
ApiHandler api_timeline;
ApiHandler api_replies;
ApiHandler api_close_reply;
ApiHandler api_opt_outs;
ApiHandler api_add_opt_out;
ApiHandler api_lift_opt_out;

/* api_attendance.c */
ApiHandler api_overdue;
ApiHandler api_record_call;
ApiHandler api_attendance;
ApiHandler api_trials;

/* api_clinical.c */
ApiHandler api_alerts;
ApiHandler api_acknowledge;
ApiHandler api_findings;
ApiHandler api_raise;
ApiHandler api_import;
