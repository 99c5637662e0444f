#include "processor/web/failure.h"

#include "common/base/log.h"

WebReply failure_reply(const GError *error)
{
    if (error_is(error, ERROR_INVALID) || error_is(error, ERROR_USAGE))
        return web_error(400, error->message);
    if (error_is(error, ERROR_DENIED))
        return web_error(403, error->message);
    if (error_is(error, ERROR_MISSING))
        return web_error(404, error->message);
    LOG_WARNING("request.failed", {"problem", as_text(error->message)});
    return web_error(503, "the centre cannot reach its database; try again shortly");
}
