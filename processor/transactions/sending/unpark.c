#include "processor/transactions/sending/unpark.h"

#include "common/base/text.h"
#include "processor/store/sending/due.h"
#include "processor/store/sending/send_limits.h"

#define WOKEN_AT_ONCE 5000

/* With a provider that is gone, they need another route, which a worker finds. */
static CircuitRoom most_room(const SendLimits *limits, const char *providers)
{
    CircuitRoom most = ROOM_FOR_NONE;
    g_autoptr(GPtrArray) names = text_split_list(providers);
    for (guint i = 0; i < names->len; i++) {
        const Circuit *circuit = send_limits_circuit(limits, names->pdata[i]);
        CircuitRoom room = circuit != NULL ? circuit_room(circuit, instant_now()) : ROOM_FOR_ALL;
        most = MAX(most, room);
    }
    return most;
}

bool unpark(Store *store, GError **error)
{
    g_autoptr(GPtrArray) places = due_parking_places(store, error);
    if (places == NULL || places->len == 0)
        return places != NULL;
    g_autoptr(SendLimits) limits = send_limits_read_circuits(store, error);
    for (guint i = 0; limits != NULL && i < places->len; i++) {
        CircuitRoom room = most_room(limits, places->pdata[i]);
        if (room != ROOM_FOR_NONE &&
            !due_unpark(store, places->pdata[i], room == ROOM_FOR_ALL ? WOKEN_AT_ONCE : 1, error))
            return false;
    }
    return limits != NULL;
}
