/*
 * The cookie that keeps a device signed in. Over HTTPS its name has the __Host- prefix, so no other
 * host can plant one in a browser. Each `set_cookie` is for a WebReply, and is replaced.
 */
#pragma once

#include "common/http/web.h"
#include "processor/store/access/people.h"

/* Leaves `person` NULL unless the request's cookie is a live sign-in. */
MUST_USE bool sign_in_cookie_find(Store *store, const WebRequest *request, bool is_active,
                                  Person **person, GError **error);
bool sign_in_cookie_is_sent(const CentreConfig *config, const WebRequest *request);

/*
 * These three are only for routes directly under the API's root. A browser keeps the plain name
 * for the folder of the route that set it, and only a route of that folder can take it away.
 */

/* Gives the device a new sign-in's secret, and ends any sign-in that it had. */
MUST_USE bool sign_in_cookie_give(Store *store, const WebRequest *request, const char *secret,
                                  char **set_cookie, GError **error);
/* Ends the device's sign-in, under either name. */
MUST_USE bool sign_in_cookie_take(Store *store, const WebRequest *request, char **set_cookie,
                                  GError **error);
/* Moves a device that is signed in under the plain name to the prefixed one, if HTTPS allows. */
void sign_in_cookie_move(const CentreConfig *config, const WebRequest *request, char **set_cookie);
