/* Who wrote a reply. On WhatsApp that is often not the number that it comes from. */
#pragma once

#include "processor/store/sending/receipts.h"

typedef struct {
    GPtrArray *phones; /* all of the author's that are known; the first is the one we write to */
    const char *from;  /* the number on the reply itself, borrowed; or "" */
    AttemptKey tapped; /* whose button it is, if it is one */
} ReplyAuthor;

/* `from` is the reply's own number, or "". */
MUST_USE bool reply_author_find(Store *store, const StoredProvider *provider, const Callback *reply,
                                const char *from, ReplyAuthor *author, GError **error);
void reply_author_clear(ReplyAuthor *author);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplyAuthor, reply_author_clear)
