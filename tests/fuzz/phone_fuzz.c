/* What a clerk typed gives no number, or one in E.164 that reads back as itself. */
#include "tests/fuzz/fuzz.h"

#include "common/base/text.h"
#include "processor/rules/contact/contact.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const REGIONS[] = {"KE", "UG", "HT", "IN", "ZZ"};
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    g_autofree char *typed = text_from_bytes(input);
    Phone phone = phone_read(typed, REGIONS[size % G_N_ELEMENTS(REGIONS)]);
    if (phone.text[0] == '\0')
        return 0;
    g_assert(phone.text[0] == '+' &&
             strspn(phone.text + 1, "0123456789") == strlen(phone.text + 1));
    g_assert(!phone.is_valid || text_equal(phone_read(phone.text, "ZZ").text, phone.text));
    return 0;
}
