/* Tokens, invitations and sign-ins: 256 random bits, so a quick hash is as good as a slow one. */
#pragma once

char *secret_new(const char *prefix);
/* NULL has the hash of "", which is no secret's. */
char *secret_hash(const char *secret);
