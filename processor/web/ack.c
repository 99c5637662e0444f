#include "processor/web/ack.h"

#include "common/base/text.h"
#include "processor/store/alerts.h"

#include <string.h>

typedef struct {
    const WebRequest *request;
    AlertState state;
} Following;

static bool follow(Store *store, void *context, GError **error)
{
    Following *following = context;
    const WebRequest *request = following->request;
    return alerts_follow_link(store, request->path + strlen(ACK_PATH),
                              text_equal(request->method, "POST"), &following->state, error);
}

/* It shows nothing of the patient: whoever should have the link has the message too. */
static WebReply page(unsigned status, const char *markup)
{
    return (WebReply){
        status, "text/html; charset=utf-8",
        g_strdup_printf(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
            "<title>Critical result</title><link rel=\"stylesheet\" href=\"../style.css\">"
            "<main><h1>Critical result</h1>%s</main></html>\n",
            markup)};
}

WebReply ack_serve(StorePool *pool, const WebRequest *request)
{
    Following following = {.request = request};
    g_autoptr(GError) error = NULL;
    if (store_pool_transact(pool, follow, &following, &error))
        return page(200, following.state == ALERT_ACKNOWLEDGED
                             ? "<p>It is acknowledged. Nobody else will be paged.</p>"
                             : "<p>Acknowledge it if you are dealing with it.</p>"
                               "<form method=\"post\"><button>Acknowledge</button></form>");
    if (error_is(error, ERROR_MISSING))
        return page(404, "<p>This link is not valid, or its alert is too old.</p>");
    return page(503,
                "<p>Nothing was recorded, as the centre cannot reach its database. Try again.</p>");
}
