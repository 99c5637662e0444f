/* A request to one of our HTTP servers, and its reply. */
#pragma once

#include "common/base/spool.h"
#include "common/base/value.h"

typedef struct {
    const char *method;
    const char *path;    /* decoded */
    const char *target;  /* the path and the query as they came */
    GHashTable *headers; /* by name in lower case */
    GBytes *body;
    Spool *upload; /* in place of the body, for a request that the service took as one */
    bool from_this_machine;
} WebRequest;

typedef struct {
    unsigned status;
    const char *type;
    char *body;       /* the server frees it, and the next */
    char *set_cookie; /* a cookie on each line, or NULL */
} WebReply;

typedef WebReply WebHandler(const WebRequest *request, void *context);

/* `name` is in lower case. */
const char *web_header(const WebRequest *request, const char *name);
/* What follows "Authorization: Bearer", or NULL. */
const char *web_bearer_token(const WebRequest *request);
/* A copy of its value, or NULL. */
char *web_cookie(const WebRequest *request, const char *name);
/* What follows the "?", still encoded. */
const char *web_query(const WebRequest *request);
bool web_request_is(const WebRequest *request, const char *method, const char *path);

WebReply web_json(unsigned status, const Field *fields);
WebReply web_error(unsigned status, const char *message);

/* Answers /health/live and /health/ready, and 404 to anything else. */
WebReply web_health(const WebRequest *request);
