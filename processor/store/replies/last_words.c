#include "processor/store/replies/last_words.h"

#include "processor/store/database/journalled_rows.h"
#include "processor/store/database/lookup_key.h"
#include "processor/store/database/records.h"

#include <inttypes.h>

static const Column WORD[] = {
    {"written_at", MEMBER(WordTime, written_at), COLUMN_NUMBER},
    {"received_at", MEMBER(WordTime, received_at), COLUMN_NUMBER},
    {0},
};

static bool take(Store *store, Value topic, WordTime word, bool is_stop, WordOrder *order,
                 GError **error)
{
    WordTime last = {0};
    /* The first two words on a topic may come at once, so there must be a row to lock. */
    if (!sql_run(store->sql,
                 "INSERT INTO last_word (topic, written_at, received_at) VALUES (?, 0, 0)"
                 " ON DUPLICATE KEY UPDATE topic = topic",
                 VALUES(topic), error) ||
        !record_read(store->sql, WORD, &last, "FROM last_word WHERE topic = ? FOR UPDATE",
                     VALUES(topic), error))
        return false;
    *order = word_order(word, last);
    return !word_is_heeded(*order, is_stop) ||
           record_update(store->sql, "last_word", (Field){"topic", topic}, WORD, &word, error);
}

bool last_words_take_consent(Store *store, const char *phone, const char *sender, WordTime word,
                             bool is_stop, WordOrder *order, GError **error)
{
    g_autofree char *topic =
        g_strdup_printf("%" PRId64 " %s", lookup_key_of_phone(store, phone), sender);
    return take(store, as_text(topic), word, is_stop, order, error);
}

bool last_words_take_answer(Store *store, const Id *appointment_id, WordTime word, WordOrder *order,
                            GError **error)
{
    Value topic = as_text(appointment_id->text);
    return take(store, topic, word, false, order, error) &&
           (*order != WORD_NEWEST || journal_rows(store, "last_word", "topic = ?", topic, error));
}
