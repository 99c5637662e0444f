#include "processor/web/ack.h"

#include "common/base/text.h"
#include "processor/transactions/clinical/acknowledge.h"

#include <string.h>

/* It shows nothing of the patient: whoever should have the link has the message too. */
static WebReply page(unsigned status, const char *markup)
{
    return (WebReply){
        status, "text/html; charset=utf-8",
        .body = g_strdup_printf(
            "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
            "<title>Critical result</title><link rel=\"stylesheet\" href=\"../style.css\">"
            "<main><h1>Critical result</h1>%s</main></html>\n",
            markup)};
}

WebReply ack_serve(StorePool *pool, const WebRequest *request)
{
    const char *signed_id = request->path + strlen(ACK_PATH);
    bool acknowledges = text_equal(request->method, "POST");
    AlertState state = ALERT_OPEN;
    g_autoptr(GError) error = NULL;
    g_autoptr(PooledStore) store = store_pool_take(pool, &error);
    if (store != NULL &&
        STORE_TRANSACT(store, &error, acknowledge_by_link, signed_id, acknowledges, &state))
        return page(200, state == ALERT_ACKNOWLEDGED
                             ? "<p>It is acknowledged. Nobody else will be paged.</p>"
                             : "<p>Acknowledge it if you are dealing with it.</p>"
                               "<form method=\"post\"><button>Acknowledge</button></form>");
    if (error_is(error, ERROR_MISSING))
        return page(404, "<p>This link is not valid, or its alert is too old.</p>");
    return page(503,
                "<p>Nothing was recorded, as the centre cannot reach its database. Try again.</p>");
}
