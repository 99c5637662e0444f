/* What the words of a reply mean. */
#pragma once

#include "common/crypto/crypto.h"

#define REPLY_CODE_DIGITS 3

typedef enum {
    INTENT_UNCLEAR,
    INTENT_CONFIRM,
    INTENT_CANCEL,
    INTENT_STOP,
    INTENT_START,
    INTENT_ACKNOWLEDGE, /* of a page */
} Intent;

typedef struct {
    char text[REPLY_CODE_DIGITS + 1]; /* or empty */
} ReplyCode;

typedef struct {
    Intent intent;
    ReplyCode code;
} Meaning;

/* It has no 1 or 2, so it is never taken for an answer, and no 0, which looks like a letter. */
ReplyCode reply_code_of(const Id *id);

/* By the words that any of the Tenants has set, and ours where one has set none. */
Meaning reply_parse(const char *text, const GPtrArray *tenants);
