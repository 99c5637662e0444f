/* The S3-compatible bucket that discharge summaries go to. */
#pragma once

#include "processor/config/centre_config.h"

/* `key` must need no escaping. */
MUST_USE bool s3_put(const CentreConfig *config, const char *key, const char *text, GError **error);
/* For these two, an object that is not there is no failure. *text then stays NULL. */
MUST_USE bool s3_get(const CentreConfig *config, const char *key, char **text, GError **error);
MUST_USE bool s3_delete(const CentreConfig *config, const char *key, GError **error);
/* Whether the bucket is there and takes our login. */
MUST_USE bool s3_check(const CentreConfig *config, GError **error);
