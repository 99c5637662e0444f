#include "processor/rules/replies/word_order.h"

static bool is_ahead(WordTime word)
{
    return word.written_at > word.received_at;
}

/* A time from a clock that runs ahead means something only beside another from that clock. */
static Instant time_to_beat(WordTime word, WordTime last)
{
    bool share_clock = is_ahead(word) && last.written_at - word.written_at < LONGEST_DELIVERY;
    if (last.written_at == NEVER || (is_ahead(last) && !share_clock))
        return last.received_at;
    return last.written_at;
}

WordOrder word_order(WordTime word, WordTime last)
{
    /* Whatever the clocks say, what arrives this much later was written later. */
    if (word.written_at == NEVER || word.received_at - last.received_at > LONGEST_DELIVERY)
        return WORD_NEWEST;
    /* Most providers give whole seconds. Words of the same second count in order of arrival. */
    Instant other = time_to_beat(word, last);
    bool is_whole = word.written_at % SECOND == 0;
    Duration lead = other - word.written_at;
    if (lead <= 0 || (is_whole && lead < SECOND))
        return WORD_NEWEST;
    return lead > LONGEST_DELIVERY ? WORD_DOUBTFUL : WORD_OVERTAKEN;
}

bool word_is_heeded(WordOrder order, bool is_stop)
{
    return order == WORD_NEWEST || (order == WORD_DOUBTFUL && is_stop);
}
