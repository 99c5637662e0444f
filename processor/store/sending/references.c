#include "processor/store/sending/references.h"

#include "common/base/text.h"
#include "processor/store/tenant/catalogue.h"

#define HASHED "hashed:"
#define IS_PLAIN " reference LIKE 'wamid.%' "
#define BATCH 1000

static char *hash_of(const Store *store, const char *reference)
{
    g_autoptr(GBytes) plain = text_to_bytes(g_strdup(reference));
    return g_strconcat(HASHED, digest_id(vault_hash(&store->vault, "reference", "", plain)).text,
                       NULL);
}

char *reference_as_stored(const Store *store, const char *provider, const char *reference)
{
    if (text_or_null(reference) == NULL)
        return NULL;
    const StoredProvider *stored = catalogue_provider(store, provider, NULL);
    g_autofree char *printable = text_printable(reference);
    if (stored == NULL || channel_traits(stored->channel)->ids_hold_numbers)
        return hash_of(store, printable);
    return g_steal_pointer(&printable);
}

const char *reference_as_shown(const char *stored)
{
    return stored != NULL && !g_str_has_prefix(stored, HASHED) ? stored : NULL;
}

/* `query` gives up to ? references, and `update` replaces one. */
static bool hash_some(Store *store, const char *query, const char *update, bool *more,
                      GError **error)
{
    g_autoptr(GPtrArray) plain = sql_query_texts(store->sql, query, VALUES(as_int(BATCH)), error);
    for (guint i = 0; plain != NULL && i < plain->len; i++) {
        g_autofree char *hash = hash_of(store, plain->pdata[i]);
        if (!sql_run(store->sql, update, VALUES(as_text(hash), as_text(plain->pdata[i])), error))
            return false;
        *more = true;
    }
    return plain != NULL;
}

bool references_hash_plain(Store *store, bool *more, GError **error)
{
    *more = false;
    return hash_some(store, "SELECT reference FROM attempt WHERE" IS_PLAIN "LIMIT ?",
                     "UPDATE attempt SET reference = ? WHERE reference = ?", more, error) &&
           hash_some(store,
                     "SELECT reference FROM receipt WHERE match_at > 0 AND" IS_PLAIN "LIMIT ?",
                     "UPDATE receipt SET reference = ? WHERE match_at > 0 AND reference = ?", more,
                     error);
}
