/* A template that is accepted gives valid text, with its values and without. */
#include "tests/fuzz/fuzz.h"

#include "common/base/text.h"
#include "processor/rules/text/segments.h"
#include "processor/rules/text/template.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    g_autofree char *ini = text_from_bytes(input);
    g_autoptr(GPtrArray) templates = templates_parse(ini, NULL);
    const char *none[PLACEHOLDER_COUNT] = {0};
    const char *all[PLACEHOLDER_COUNT];
    for (int i = 0; i < PLACEHOLDER_COUNT; i++)
        all[i] = "[{name}] é";

    for (guint i = 0; templates != NULL && i < templates->len; i++) {
        const Template *template = templates->pdata[i];
        g_autofree char *bare = template_fill(template->text, none);
        g_autofree char *full = template_fill(template->text, all);
        g_assert(g_utf8_validate(bare, -1, NULL) && g_utf8_validate(full, -1, NULL));
        g_assert(strchr(bare, '{') == NULL && strchr(bare, '[') == NULL);
        g_assert(*full == '\0' || segments_count(full) > 0);
    }
    return 0;
}
