#include "common/amqp/confirms.h"

#include <glib.h>

bool confirms_have_room(const Confirms *confirms)
{
    return confirms->published - confirms->settled < CONFIRM_WINDOW &&
           confirms->bytes < CONFIRM_WINDOW_BYTES;
}

void confirms_expect(Confirms *confirms, int64_t mark, size_t size)
{
    g_assert(confirms_have_room(confirms));
    confirms->published++;
    size_t slot = confirms->published % CONFIRM_WINDOW;
    confirms->ring[slot].mark = mark;
    confirms->ring[slot].size = (uint32_t)size;
    confirms->ring[slot].confirmed = false;
    confirms->bytes += size;
}

void confirms_receive(Confirms *confirms, uint64_t number, bool and_earlier)
{
    if (number <= confirms->settled || number > confirms->published)
        return;
    for (uint64_t each = and_earlier ? confirms->settled + 1 : number; each <= number; each++)
        confirms->ring[each % CONFIRM_WINDOW].confirmed = true;
    while (confirms->settled < confirms->published) {
        size_t slot = (confirms->settled + 1) % CONFIRM_WINDOW;
        if (!confirms->ring[slot].confirmed)
            break;
        confirms->settled++;
        confirms->bytes -= confirms->ring[slot].size;
        if (confirms->ring[slot].mark != 0)
            confirms->settled_mark = confirms->ring[slot].mark;
    }
}
