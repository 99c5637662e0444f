/* One request to the API, from a known visitor, and the handlers that answer it. */
#pragma once

#include "processor/store/access/hidden.h"
#include "processor/views/site/centre_figures.h"
#include "processor/web/row_page.h"
#include "processor/web/visitor.h"

typedef struct {
    Store *store;
    const WebRequest *request;
    const GPtrArray *query;
    Visitor visitor;
    /* The one that was asked for, or the visitor's only one. NULL means all that they cover. */
    char *tenant_id;
    const Tenant *tenant; /* until the next transaction */
    const Hidden *hidden; /* of that tenant's, from this visitor */
    RowPage page;
    Json *answer;
    char *set_cookie;
} ApiRequest;

typedef bool ApiHandler(ApiRequest *api, GError **error);

/* The answer's `rows`, paged and filtered. The query may give a value for each of `fields`. */
RowSink api_rows(ApiRequest *api, const char *fields, int64_t usual_limit);
/* In place of what the answer has so far. */
MUST_USE bool api_answer_with(ApiRequest *api, CentreFigure figure, GError **error);
/* The `rows` of an answer that has the form of such a figure, and is counted now. */
RowSink api_figure_rows(ApiRequest *api);
/* Leaves *number alone if the query has no such field. */
MUST_USE bool api_read_number(const ApiRequest *api, const char *name, int64_t most,
                              int64_t *number, GError **error);
bool api_query_is(const ApiRequest *api, const char *name, const char *value);

/* A text that the body must have. */
char *api_read_member(const ApiRequest *api, const char *name, GError **error);

/* Notes in the audit list that patients' details were looked at. */
MUST_USE bool api_note_look(const ApiRequest *api, const char *action, const char *detail,
                            GError **error);
/* The ids of the tenants in scope, or of those of them in the query's `group`; borrowed. */
GPtrArray *api_tenant_ids(const ApiRequest *api);

/* api_people.c */
ApiHandler api_me;
ApiHandler api_sign_in;
ApiHandler api_sign_out;
ApiHandler api_people;

/* api_centre.c */
ApiHandler api_overview;
ApiHandler api_sites;
ApiHandler api_holds;
ApiHandler api_activity;

/* api_set_aside.c */
ApiHandler api_unreached;
ApiHandler api_dead_letters;
ApiHandler api_rejected;

/* api_visits.c */
ApiHandler api_appointments;
ApiHandler api_calls;
ApiHandler api_search;
ApiHandler api_timeline;
ApiHandler api_announcements;

/* api_replies.c */
ApiHandler api_replies;
ApiHandler api_threads;
ApiHandler api_opt_outs;
ApiHandler api_check_opt_out;

/* api_attendance.c */
ApiHandler api_overdue;
ApiHandler api_attendance;
ApiHandler api_trials;

/* api_clinical.c */
ApiHandler api_alerts;
ApiHandler api_findings;
ApiHandler api_raise;
ApiHandler api_import;
