/* A member of staff answers a patient's reply by text. */
#pragma once

#include "processor/store/replies/replies.h"

/*
 * The text goes to the number that wrote, as a message of one of its visits. The same text in
 * answer to the same reply goes once.
 */
MUST_USE bool answer_reply(Store *store, const char *id, ReplyFilter filter, const char *text,
                           GError **error);
