/* One free text for the patients of a day. It is shared by reference, within one thread. */
#pragma once

#include "common/base/instant.h"
#include "common/crypto/crypto.h"

#define TRANSLATION_LIMIT 20

typedef struct {
    Id id; /* a keyed hash of the tenant, the day, the service and the texts */
    char *tenant_id;
    Instant day;   /* the wall time at which it begins */
    char *service; /* NULL for all */
    char *text;
    GHashTable *translations; /* texts by their language's code */
    Instant announced_at;
    Instant restored_at; /* of a restore since then, which may have lost its messages; or NEVER */
    bool day_was_closed; /* when it was last made, so it may say that */
    bool says_closed;    /* whoever made it said that it does; the day was then closed */
    bool withdrawn;
} Announcement;

Announcement *announcement_new(const char *tenant_id, Instant day);
Announcement *announcement_ref(Announcement *announcement);
void announcement_unref(Announcement *announcement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Announcement, announcement_unref)

/* `language` is a code, or NULL for the text of those who have none in theirs. */
MUST_USE bool announcement_set_text(Announcement *announcement, const char *language,
                                    const char *text, GError **error);
/* `said` names a language in any way, or is NULL. */
const char *announcement_text_in(const Announcement *announcement, const char *said);
