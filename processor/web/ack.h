/* The link in a page. Only a POST acknowledges, since phones and mail filters fetch links unasked.
 */
#pragma once

#include "common/http/web.h"
#include "processor/store/database/pool.h"

WebReply ack_serve(StorePool *pool, const WebRequest *request);
