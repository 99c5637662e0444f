/* The reply for a request that failed. What a server said goes to the log, and not to the caller.
 */
#pragma once

#include "common/http/web.h"

WebReply failure_reply(const GError *error);
