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
    if (error_is(error, ERROR_STALE))
        return web_error(409, error->message);
    LOG_WARNING("request.failed", {"problem", as_text(error->message)});
    if (error_is(error, ERROR_REFUSED))
        return web_error(500, "the centre's database refused this; its operator's log says why");
    return web_error(503, "the centre cannot do this now; try again shortly");
}
