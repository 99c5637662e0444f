#include "processor/transactions/replies/reply_author.h"

#include "processor/store/contact/aliases.h"
#include "processor/store/sending/attempts.h"
#include "processor/store/sending/references.h"

static void add_phone(ReplyAuthor *author, const char *phone)
{
    if (*phone != '\0' &&
        !g_ptr_array_find_with_equal_func(author->phones, phone, g_str_equal, NULL))
        g_ptr_array_add(author->phones, g_strdup(phone));
}

static bool add_recipient(Store *store, const AttemptKey *attempt, ReplyAuthor *author,
                          GError **error)
{
    Phone phone = {0};
    if (!attempts_recipient(store, &attempt->message_id, attempt->number, &phone, error))
        return false;
    add_phone(author, phone.text);
    return true;
}

/* Whoever taps a button is who was sent it. */
static bool add_tapper(Store *store, const StoredProvider *provider, const Callback *reply,
                       ReplyAuthor *author, GError **error)
{
    const Receipt about = {.provider = provider->name,
                           .message_id = (char *)reply->message_id.text,
                           .number = reply->attempt};
    return reply->tapped == INTENT_UNCLEAR ||
           (receipts_find_attempt(store, &about, &author->tapped, error) &&
            add_recipient(store, &author->tapped, author, error));
}

/* Whoever quotes a message is who was sent it. */
static bool add_quoter(Store *store, const StoredProvider *provider, const Callback *reply,
                       ReplyAuthor *author, GError **error)
{
    g_autofree char *reference = reference_as_stored(store, provider->name, reply->quoted);
    const Receipt about = {.provider = provider->name, .reference = reference};
    AttemptKey quoted = {0};
    return reference == NULL || (receipts_find_attempt(store, &about, &quoted, error) &&
                                 add_recipient(store, &quoted, author, error));
}

static bool add_dialled(Store *store, const char *alias, ReplyAuthor *author, GError **error)
{
    g_autoptr(GArray) attempts = aliases_attempts(store, alias, error);
    for (guint i = 0; attempts != NULL && i < attempts->len; i++)
        if (!add_recipient(store, &g_array_index(attempts, AttemptKey, i), author, error))
            return false;
    return attempts != NULL;
}

bool reply_author_find(Store *store, const StoredProvider *provider, const Callback *reply,
                       const char *from, ReplyAuthor *author, GError **error)
{
    *author = (ReplyAuthor){.phones = g_ptr_array_new_with_free_func(g_free), .from = from};
    bool may_be_alias = *from != '\0' && channel_traits(provider->channel)->has_aliases;
    if (!add_tapper(store, provider, reply, author, error) ||
        !add_quoter(store, provider, reply, author, error) ||
        (may_be_alias && !add_dialled(store, from, author, error)))
        return false;
    add_phone(author, from);
    return true;
}

void reply_author_clear(ReplyAuthor *author)
{
    g_clear_pointer(&author->phones, g_ptr_array_unref);
}
