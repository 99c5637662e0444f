/* Texts that a person has typed, and that go as they are. */
#pragma once

#include "common/crypto/crypto.h"

#define ANSWERS_KEPT 30 /* for each appointment */

typedef struct {
    Id message_id;
    char *text;
    char *by;
} StaffAnswer;

/* Of a text that has been trimmed, or NULL. */
MUST_USE bool free_text_check(const char *text, GError **error);
void staff_answer_free(StaffAnswer *answer);
