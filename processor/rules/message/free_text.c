#include "processor/rules/message/free_text.h"

#include "processor/rules/text/template.h"

bool free_text_check(const char *text, GError **error)
{
    if (text != NULL && !g_utf8_validate(text, -1, NULL))
        return fail(error, ERROR_INVALID, "the text is not UTF-8; check the terminal's encoding");
    if (text == NULL || g_utf8_strlen(text, -1) > TEMPLATE_LIMIT)
        return fail(error, ERROR_INVALID, "a text has 1 to %d characters", TEMPLATE_LIMIT);
    return !g_regex_match_simple("(?![\\r\\n])\\p{Cc}", text, 0, 0) ||
           fail(error, ERROR_INVALID, "the text has a tab or a control character; take it out");
}

void staff_answer_free(StaffAnswer *answer)
{
    g_free(answer->text);
    g_free(answer->by);
    g_free(answer);
}
