#include "processor/store/database/journal_marks.h"

#include "common/base/text.h"
#include "processor/queues/journal_entry.h"
#include "processor/queues/topology.h"

/* Another process may have the mark in hand for a moment. */
#define LOOKS 20
#define BETWEEN_LOOKS (25 * MILLISECOND)

bool journal_marks_fetch(const Store *store, Broker *broker, JournalMarks *marks, GError **error)
{
    g_autofree char *queue = topology_generation_queue(store->config);
    for (;;) {
        g_autoptr(Delivery) delivery = NULL;
        g_auto(JournalRecord) mark = {0};
        if (!broker_fetch(broker, queue, &delivery, error))
            return false;
        if (delivery == NULL)
            return true;
        marks->last_tag = delivery->tag;
        if (journal_record_parse(delivery->body, &mark, NULL) &&
            text_equal(mark.centre_id.text, store->centre_id.text))
            marks->generation = MAX(marks->generation, mark.generation);
    }
}

static int64_t look_at_mark(const Store *store)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    const BrokerConfig *internal = &store->config->internal;
    g_autoptr(Broker) broker = broker_config_require(internal, NULL)
                                   ? broker_connect(&internal->target, "journal mark", NULL)
                                   : NULL;
    JournalMarks marks = {0};
    /* A database that has taken no turn is probably new, and then no mark is coming. */
    int looks = store->first_generation > 0 ? LOOKS : 1;
    while (broker != NULL && journal_marks_fetch(store, broker, &marks, NULL) &&
           marks.generation == 0 && --looks > 0)
        g_usleep(BETWEEN_LOOKS);
    return marks.generation;
}

bool journal_marks_show_restore(Store *store, bool *is_behind, GError **error)
{
    /* A turn since this connection was made has compared the two already. */
    int64_t found = store->is_compared;
    if (!found && !sql_query_int(store->sql, "SELECT generation > ? FROM journal_position",
                                 VALUES(as_int(store->first_generation)), &found, error))
        return false;
    int64_t mark = found ? 0 : look_at_mark(store);
    if (!sql_query_int(store->sql, "SELECT replay_wanted OR generation < ? FROM journal_position",
                       VALUES(as_int(mark)), &found, error))
        return false;
    *is_behind = found != 0;
    store->is_compared = !*is_behind;
    return true;
}

bool journal_marks_check(Store *store, GError **error)
{
    bool was_compared = store->is_compared;
    bool is_behind = false;
    int64_t revision = store->revision;
    if (!journal_marks_show_restore(store, &is_behind, error) ||
        (!was_compared &&
         !sql_query_int(store->sql, "SELECT revision FROM clinicwire", NULL, &revision, error)))
        return false;
    if (is_behind)
        return fail(error, ERROR_UNAVAILABLE,
                    "the database has gone back to a backup, and the journal has yet to be "
                    "replayed; run `clinicwire restored`");
    /* A replay may have ended since this transaction read the programmes, so it must run again. */
    return revision == store->revision ||
           fail(error, ERROR_CONFLICT, "the centre's settings have just changed; try again");
}
