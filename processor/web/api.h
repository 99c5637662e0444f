/* The JSON API under the dashboard, which /openapi.json describes. */
#pragma once

#include "common/http/web.h"
#include "processor/actions/action.h"
#include "processor/store/database/pool.h"
#include "processor/web/api_request.h"

#define API_ROOT "/api/v1/"

typedef enum {
    ONLY_READS, /* apart from noting the look */
    IN_ONE_TRANSACTION,
    IN_ITS_OWN, /* it is long, or an action, and so makes transactions itself */
} Work;

typedef struct {
    const char *method;
    const char *path;
    Role least;
    Scope scope;
    Work work;
    ApiHandler *handle;
} ApiRoute;

/* The routes that are not actions. The table ends with an empty one. */
extern const ApiRoute API_ROUTES[];

WebReply api_serve(StorePool *pool, const WebRequest *request);
bool api_is_operator(StorePool *pool, const WebRequest *request);
/* A sync file, from someone with a token. Nobody else may send so much. */
bool api_is_upload(StorePool *pool, const WebRequest *request);
