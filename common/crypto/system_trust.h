/* Telling a public certificate from a private one. */
#pragma once

#include <stdbool.h>

/* Whether the first certificate leads, through the others, to a CA that this system trusts. */
bool system_trusts(const char *chain_pem);
