#include "processor/rules/replies/reply_parser.h"

#include "common/base/text.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/rules/text/template.h"

#include <string.h>

/* Longer than any answer, so that a letter costs no more to read than a word. */
#define LONGEST_ANSWER 200

static const char *const LISTS[] = {
    [INTENT_CONFIRM] = "confirm_words",
    [INTENT_CANCEL] = "cancel_words",
    [INTENT_STOP] = "stop_words",
    [INTENT_START] = "start_words",
};

/* No clinic can turn these off. */
static const char *const FIXED[] = {
    [INTENT_CONFIRM] = "1",
    [INTENT_CANCEL] = "2",
    [INTENT_STOP] = "stop, stopall, stop all, unsubscribe, optout, opt out",
    [INTENT_START] = "start, unstop",
    [INTENT_ACKNOWLEDGE] = "ack",
};

ReplyCode reply_code_of(const Id *id)
{
    ReplyCode code = {0};
    int64_t number = digest_number(crypto_hash(id->text, strlen(id->text)));
    for (int i = 0; i < REPLY_CODE_DIGITS; i++) {
        code.text[i] = (char)('3' + number % 7);
        number /= 7;
    }
    return code;
}

/* In lower case, with ASCII digits, no Latin accents, and one space between words. */
static char *simplify(const char *text)
{
    g_autofree char *apart = g_utf8_normalize(text, -1, G_NORMALIZE_ALL);
    g_autofree char *folded = g_utf8_casefold(apart, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = folded; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeScript script = g_unichar_get_script(character);
        if (script == G_UNICODE_SCRIPT_INHERITED || g_unichar_type(character) == G_UNICODE_FORMAT)
            continue;
        if (g_unichar_isdigit(character))
            g_string_append_c(out, (char)('0' + g_unichar_digit_value(character)));
        /* A question is no answer. */
        else if (g_unichar_isalpha(character) || g_unichar_ismark(character) || character == '?')
            g_string_append_unichar(out, character);
        else if (!g_str_has_suffix(out->str, " "))
            g_string_append_c(out, ' ');
    }
    return g_strstrip(g_string_free(out, FALSE));
}

/* Takes the code off either end: "2 345", "2345", "2 code 345", "345 2". */
static char *take_code(const char *words, ReplyCode *code)
{
    static const char *const SHAPES[] = {
        "^(?<answer>ack) ?(?<code>[3-9]{3})( |$)",
        "^(?<answer>.*?[^3-9]) ?((code|clave|chave|namba) ?)?(?<code>[3-9]{3})$",
        "^((code|clave|chave|namba) ?)?(?<code>[3-9]{3}) ?(?<answer>[^3-9].*)$",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        g_autoptr(GRegex) shape = g_regex_new(SHAPES[i], 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(shape, words, 0, &match))
            continue;
        g_autofree char *digits = g_match_info_fetch_named(match, "code");
        g_strlcpy(code->text, digits, sizeof code->text);
        return g_strstrip(g_match_info_fetch_named(match, "answer"));
    }
    return g_strdup(words);
}

static bool lists(const char *list, const char *answer)
{
    g_autoptr(GPtrArray) words = text_split_list(list);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = simplify(words->pdata[i]);
        if (*word != '\0' && text_equal(word, answer))
            return true;
    }
    return false;
}

/* Those of `templates` that the tenant has not put others in place of. */
static bool any_lists(const GPtrArray *templates, const GPtrArray *own, const char *name,
                      const char *answer)
{
    for (guint i = 0; templates != NULL && i < templates->len; i++) {
        const Template *list = templates->pdata[i];
        if (text_equal(list->name, name) && lists(list->text, answer) &&
            templates_find(own, list->language, name) == list)
            return true;
    }
    return false;
}

static bool means(Intent intent, const char *answer, const GPtrArray *tenants)
{
    const char *name = intent < G_N_ELEMENTS(LISTS) ? LISTS[intent] : NULL;
    bool found = lists(FIXED[intent], answer) ||
                 (tenants->len == 0 && any_lists(templates_built_in(), NULL, name, answer));
    for (guint i = 0; i < tenants->len && !found; i++) {
        const GPtrArray *own = ((const Tenant *)tenants->pdata[i])->rules.templates;
        found =
            any_lists(own, own, name, answer) || any_lists(templates_built_in(), own, name, answer);
    }
    return found;
}

Meaning reply_parse(const char *text, const GPtrArray *tenants)
{
    Meaning meaning = {0};
    if (text == NULL || strlen(text) > LONGEST_ANSWER)
        return meaning;
    g_autofree char *words = simplify(text);
    g_autofree char *answer = take_code(words, &meaning.code);
    if (lists(FIXED[INTENT_STOP], answer))
        return (Meaning){.intent = INTENT_STOP};

    for (Intent intent = INTENT_CONFIRM; intent <= INTENT_ACKNOWLEDGE; intent++) {
        if (!means(intent, answer, tenants))
            continue;
        if (meaning.intent != INTENT_UNCLEAR)
            return (Meaning){0};
        meaning.intent = intent;
    }
    return meaning;
}
