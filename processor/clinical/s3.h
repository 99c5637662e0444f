/* The S3-compatible bucket that discharge summaries go to. */
#pragma once

#include "processor/config/centre_config.h"

/* `key` must need no escaping. */
MUST_USE bool s3_put(const CentreConfig *config, const char *key, const char *text, GError **error);
/* Whether the bucket is there and takes our login. */
MUST_USE bool s3_check(const CentreConfig *config, GError **error);
