/* No file passes without the key. */
#include "tests/fuzz/fuzz.h"

#include "common/protocol/sync_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Key KEY = {{1}};
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    g_array_append_val(keys, KEY);
    g_autoptr(GBytes) contents = g_bytes_new_static(data, size);
    g_auto(SyncFile) file = {0};
    g_autoptr(GError) error = NULL;
    if (sync_file_parse(contents, &file, &error)) {
        for (guint i = 0; i < file.lines->len; i++) {
            g_autofree char *name = NULL;
            g_bytes_unref(sync_file_read_line(file.lines->pdata[i], &name));
        }
        g_assert(!sync_file_verify(&file, keys, &error));
    }
    g_assert(g_utf8_validate(error->message, -1, NULL));
    return 0;
}
