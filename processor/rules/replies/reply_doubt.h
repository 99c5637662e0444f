/* Signs in a reply that may turn its words round, in any script. */
#pragma once

typedef enum {
    SIGN_NONE,
    SIGN_OTHER, /* a symbol that is not known to be friendly, such as a thumb down */
    SIGN_QUESTION,
} ReplySign;

/* The gravest in the text. */
ReplySign reply_doubt_sign(const char *text);
