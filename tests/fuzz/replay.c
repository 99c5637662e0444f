/* Gives a fuzz target each file that is named. */
#include "common/base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    for (int i = 1; i < argc; i++) {
        g_autoptr(GBytes) input = file_read(argv[i], G_MAXINT, NULL);
        g_assert(input != NULL);
        LLVMFuzzerTestOneInput(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
    }
    return argc > 1 ? 0 : 1;
}
