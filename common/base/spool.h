/* A private file with no name, in TMPDIR, for input that is too large to keep in memory. */
#pragma once

#include "common/base/error.h"

#include <stdio.h>

typedef FILE Spool;

Spool *spool_new(GError **error);
/* A copy of a file, or of standard input for "-", ready to be read. Nobody else can change it. */
Spool *spool_copy(const char *path, size_t limit, GError **error);
/* Goes back to the start. It fails if anything that was written has been lost. */
MUST_USE bool spool_rewind(Spool *spool, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)
