#include "processor/rules/tenant/groups.h"

#include "common/base/text.h"

/* Other marks are refused, or "a;b" would quietly be one group. */
#define GROUP_NAME "^[\\pL\\pN][\\pL\\pM\\pN _.'’-]*$"

bool setting_groups(const Setting *setting, const char *text, void *member, GError **error)
{
    g_autoptr(GPtrArray) names = text_split_list(text);
    if (names->len > GROUP_LIMIT)
        return fail(error, ERROR_INVALID, "list at most %d", GROUP_LIMIT);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_utf8_strlen(name, -1) > GROUP_NAME_LIMIT ||
            !g_regex_match_simple(GROUP_NAME, name, 0, 0))
            return fail(error, ERROR_INVALID,
                        "\"%s\" is not a name of up to %d letters, digits, spaces and hyphens; "
                        "put commas between groups",
                        name, GROUP_NAME_LIMIT);
    }
    return setting_text(setting, text, member, error);
}
