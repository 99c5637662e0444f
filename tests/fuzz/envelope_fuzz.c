/* No input opens as an envelope, and an envelope opens only as it was sealed. */
#include "tests/fuzz/fuzz.h"

#include "common/protocol/envelope.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Key KEY = {{1}};
    const char *routing_key = "appointment.clinic.CREATED";
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    g_array_append_val(keys, KEY);
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    g_assert(!envelope_is_sealed(input) || envelope_open(keys, routing_key, input, NULL) == NULL);

    g_autoptr(GBytes) sealed = envelope_seal(&KEY, routing_key, input);
    g_autoptr(GBytes) opened = envelope_open(keys, routing_key, sealed, NULL);
    g_assert(g_bytes_equal(opened, input));
    if (size < 2)
        return 0;

    size_t length = g_bytes_get_size(sealed);
    g_autoptr(GBytes) cut = g_bytes_new_from_bytes(sealed, 0, data[0] % length);
    g_assert(!envelope_is_sealed(cut) || envelope_open(keys, routing_key, cut, NULL) == NULL);
    uint8_t *bytes = g_memdup2(g_bytes_get_data(sealed, NULL), length);
    bytes[data[0] % length] ^= data[1] | 1;
    g_autoptr(GBytes) altered = g_bytes_new_take(bytes, length);
    g_assert(!envelope_is_sealed(altered) ||
             envelope_open(keys, routing_key, altered, NULL) == NULL);
    return 0;
}
