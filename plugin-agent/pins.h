/*
 * An exclusion in the config may be pinned to the uuids that it matched. "ART Clinic = UUID UUID"
 * then holds even if the service is renamed and the state folder is lost.
 */
#pragma once

#include "common/base/error.h"

/* A setting's list, or one item of it, as it was before it was pinned. "" for NULL. */
char *pins_strip(const char *list);
/* The uuids to which one item is pinned. */
GPtrArray *pins_of(const char *item);
/* The item pinned to those uuids too. One that the syntax cannot hold is left out. */
char *pins_add(const char *item, const GPtrArray *uuids);
