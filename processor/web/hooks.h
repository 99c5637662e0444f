/* Providers' callbacks, at /hooks/PROVIDER/HOOK. The answer is 2xx only once one is stored. */
#pragma once

#include "common/http/web.h"
#include "processor/store/database/pool.h"

WebReply hooks_serve(StorePool *pool, const WebRequest *request);
