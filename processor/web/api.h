/* The JSON API under the dashboard, which files/openapi.json describes. */
#pragma once

#include "common/http/web.h"
#include "processor/store/database/pool.h"

#define API_ROOT "/api/v1/"

WebReply api_serve(StorePool *pool, const WebRequest *request);
bool api_is_operator(StorePool *pool, const WebRequest *request);
/* A sync file, from someone with a token. Nobody else may send so much. */
bool api_is_upload(StorePool *pool, const WebRequest *request);
