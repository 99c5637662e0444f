/* A person opens the link that they were sent. */
#pragma once

#include "processor/store/store.h"

/* ERROR_DENIED unless the invitation is good. *secret is for the device to keep. */
MUST_USE bool accept_invitation(Store *store, const char *code, char **secret, GError **error);
