/* No file passes without the key. */
#include "tests/fuzz/fuzz.h"

#include "common/base/spool.h"
#include "common/protocol/sync_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Key KEY = {{1}};
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    g_array_append_val(keys, KEY);
    g_autoptr(Spool) contents = fmemopen((void *)data, size, "r");
    g_auto(SyncFile) file = {0};
    g_autoptr(GError) error = NULL;
    if (sync_file_scan(contents, &file, &error)) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_assert(spool_rewind(contents, NULL));
        while (sync_file_next_line(contents, line)) {
            g_autofree char *name = NULL;
            g_bytes_unref(sync_file_read_line(line->str, &name));
        }
        g_assert(!sync_file_verify(&file, keys, &error));
    }
    g_assert(g_utf8_validate(error->message, -1, NULL));
    return 0;
}
