#include "processor/transactions/database/keep_journal.h"

#include "processor/queues/topology.h"
#include "processor/store/database/journal.h"
#include "processor/store/database/journal_marks.h"
#include "processor/store/hold/holds.h"
#include "processor/transactions/database/replay_journal.h"

/* Another process may have the mark in hand for a moment. After so many, the broker is blank. */
#define EMPTY_TURNS_OF_BLANK_BROKER 3

/* *turned is false if the missing mark must be waited for. */
static bool advance(Store *store, int64_t mark, bool broker_is_blank, JournalPosition *position,
                    bool *turned, GError **error)
{
    if (!journal_lock_position(store, position, error))
        return false;
    *turned = mark > 0 || broker_is_blank || position->generation == 0;
    if (!*turned)
        return true;
    bool has_gone_back = mark > position->generation;
    if (has_gone_back && !position->restore_announced &&
        !holds_raise(store, HOLD_OF_CENTRE, HOLD_RESTORE, error))
        return false;
    position->generation = MAX(position->generation, mark) + 1;
    position->replay_wanted = position->replay_wanted || has_gone_back;
    position->restore_announced = false;
    return journal_save_position(store, position, error);
}

static bool publish(Broker *broker, const char *queue, const JournalRecord *record, GError **error)
{
    g_autoptr(GPtrArray) bodies = journal_record_format(record);
    for (guint i = 0; i < bodies->len; i++)
        if (!broker_publish(broker, "", queue, bodies->pdata[i], 0, error))
            return false;
    return true;
}

static bool copy_entries(Store *store, Broker *broker, bool to_replay, GError **error)
{
    for (;;) {
        g_autoptr(GArray) records = journal_read_unpublished(store, error);
        if (records == NULL || records->len == 0)
            return records != NULL;
        for (guint i = 0; i < records->len; i++)
            if (!publish(broker, store->config->journal_queue,
                         &g_array_index(records, JournalRecord, i), error))
                return false;
        if (!broker_flush(broker, error) ||
            !journal_mark_published(store, records, to_replay, error))
            return false;
    }
}

bool keep_journal(Store *store, Broker *broker, JournalKeeper *keeper, GError **error)
{
    g_autofree char *queue = topology_generation_queue(store->config);
    JournalMarks marks = {0};
    JournalPosition position = {0};
    if (!journal_marks_fetch(store, broker, &marks, error))
        return false;
    keeper->empty_turns = marks.generation > 0 ? 0 : keeper->empty_turns + 1;
    bool is_blank = keeper->empty_turns >= EMPTY_TURNS_OF_BLANK_BROKER;
    if (!STORE_TRANSACT(store, error, advance, marks.generation, is_blank, &position,
                        &keeper->has_turned))
        return false;

    /* The old mark goes only once the new one is safe. */
    const JournalRecord mark = {.centre_id = store->centre_id, .generation = position.generation};
    if (keeper->has_turned &&
        (!publish(broker, queue, &mark, error) || !broker_flush(broker, error)))
        return false;
    if (marks.last_tag != 0 && !broker_ack_through(broker, marks.last_tag, error))
        return false;
    if (!position.replay_wanted)
        return copy_entries(store, broker, false, error);
    bool done = journal_lock_replay(store, error) && copy_entries(store, broker, true, error) &&
                replay_journal(store, &keeper->replayed, error);
    journal_unlock_replay(store);
    return done || fail_within(error, "cannot replay the journal: ");
}

bool keep_journal_once(Store *store, JournalKeeper *keeper, GError **error)
{
    const BrokerConfig *internal = &store->config->internal;
    g_autoptr(Broker) broker = broker_config_require(internal, error)
                                   ? broker_connect(&internal->target, "clinicwire journal", error)
                                   : NULL;
    return broker != NULL && keep_journal(store, broker, keeper, error);
}
