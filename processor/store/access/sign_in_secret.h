/* Changing the secret by which a device's sign-in is found. */
#pragma once

#include "processor/store/store.h"

/* The sign-in keeps its person and its time of last use. It does nothing if `from` finds none. */
MUST_USE bool sign_in_secret_replace(Store *store, const char *from, const char *to,
                                     GError **error);
