#include "processor/rules/replies/reply_parser.h"

#include "common/base/text.h"
#include "processor/rules/replies/reply_doubt.h"
#include "processor/rules/tenant/tenant.h"
#include "processor/rules/text/template.h"

#include <string.h>

/* Longer than any answer, so that a letter costs no more to read than a word. */
#define LONGEST_ANSWER 200
#define LONGEST_PHRASE 4 /* words */
#define ANY_LANGUAGE NULL

typedef struct {
    const GPtrArray *tenants;
    const char *language;
} Vocabulary;

/* What has been read of a sentence so far. */
typedef struct {
    const GPtrArray *tenants;
    GHashTable *languages; /* that it may still be in */
    Meaning meaning;
    int digits;
    bool has_answer_word;
    bool opens_with_link;
    bool awaits_more;
} Sentence;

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
        else if (g_unichar_isalpha(character) || g_unichar_ismark(character))
            g_string_append_unichar(out, character);
        else if (!g_str_has_suffix(out->str, " "))
            g_string_append_c(out, ' ');
    }
    return g_strstrip(g_string_free(out, FALSE));
}

/* As in "1yes", "code345" and "2345 thanks". */
static char *part_joined_words(const char *words)
{
    g_autoptr(GRegex) joint = g_regex_new(
        "(?<=\\d)(?=[^\\d ])|(?<=[^\\d ])(?=\\d)|(?<=^[12])(?=[3-9]{3}\\b)", 0, 0, NULL);
    return g_regex_replace_literal(joint, words, -1, 0, " ", 0, NULL);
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
static bool any_lists(const GPtrArray *templates, const GPtrArray *own, const char *language,
                      const char *name, const char *answer)
{
    for (guint i = 0; templates != NULL && i < templates->len; i++) {
        const Template *list = templates->pdata[i];
        if (text_equal(list->name, name) &&
            (language == ANY_LANGUAGE || text_equal(list->language, language)) &&
            lists(list->text, answer) && templates_find(own, list->language, name) == list)
            return true;
    }
    return false;
}

static bool is_listed(const char *name, const char *answer, Vocabulary vocabulary)
{
    const GPtrArray *tenants = vocabulary.tenants;
    const GPtrArray *ours = templates_built_in();
    bool found = tenants->len == 0 && any_lists(ours, NULL, vocabulary.language, name, answer);
    for (guint i = 0; i < tenants->len && !found; i++) {
        for (guint j = 0; tenant_rules_at(tenants->pdata[i], j) != NULL && !found; j++) {
            const GPtrArray *own = tenant_rules_at(tenants->pdata[i], j)->templates;
            found = any_lists(own, own, vocabulary.language, name, answer) ||
                    any_lists(ours, own, vocabulary.language, name, answer);
        }
    }
    return found;
}

static bool means(Intent intent, const char *answer, Vocabulary vocabulary)
{
    return lists(FIXED[intent], answer) ||
           (intent < G_N_ELEMENTS(LISTS) && is_listed(LISTS[intent], answer, vocabulary));
}

static Intent intent_of(const char *answer, const GPtrArray *tenants)
{
    if (lists(FIXED[INTENT_STOP], answer))
        return INTENT_STOP;
    Intent found = INTENT_UNCLEAR;
    for (Intent intent = INTENT_CONFIRM; intent <= INTENT_ACKNOWLEDGE; intent++) {
        if (!means(intent, answer, (Vocabulary){tenants, ANY_LANGUAGE}))
            continue;
        if (found != INTENT_UNCLEAR)
            return INTENT_UNCLEAR;
        found = intent;
    }
    return found;
}

/* Takes the longest run of words that means something, and returns how many that is. */
static guint take_phrase(char **words, const GPtrArray *tenants, Intent *intent, GString *phrase)
{
    for (guint count = MIN(g_strv_length(words), LONGEST_PHRASE); count > 0; count--) {
        g_string_assign(phrase, words[0]);
        for (guint i = 1; i < count; i++)
            g_string_append_printf(phrase, " %s", words[i]);
        *intent = intent_of(phrase->str, tenants);
        if (*intent != INTENT_UNCLEAR ||
            is_listed("polite_words", phrase->str, (Vocabulary){tenants, ANY_LANGUAGE}))
            return count;
    }
    return 0;
}

static void add_languages(GHashTable *languages, const GPtrArray *templates)
{
    for (guint i = 0; templates != NULL && i < templates->len; i++)
        g_hash_table_add(languages, (char *)((const Template *)templates->pdata[i])->language);
}

static GHashTable *languages_of(const GPtrArray *tenants)
{
    GHashTable *languages = g_hash_table_new(g_str_hash, g_str_equal);
    add_languages(languages, templates_built_in());
    for (guint i = 0; i < tenants->len; i++)
        for (guint j = 0; tenant_rules_at(tenants->pdata[i], j) != NULL; j++)
            add_languages(languages, tenant_rules_at(tenants->pdata[i], j)->templates);
    return languages;
}

/* Keeps the languages that have this word in this list, and says whether any is left. */
static bool narrow_languages(GHashTable *languages, const char *name, const char *word,
                             const GPtrArray *tenants)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, languages);
    for (void *language = NULL; g_hash_table_iter_next(&each, &language, NULL);)
        if (!is_listed(name, word, (Vocabulary){tenants, language}))
            g_hash_table_iter_remove(&each);
    return g_hash_table_size(languages) > 0;
}

static bool hear_answer(Sentence *sentence, Intent intent, const char *phrase)
{
    bool agrees = sentence->meaning.intent == INTENT_UNCLEAR || sentence->meaning.intent == intent;
    if (!agrees || (intent != INTENT_CONFIRM && intent != INTENT_CANCEL))
        return false;
    sentence->meaning.intent = intent;
    sentence->awaits_more = false;
    if (lists(FIXED[intent], phrase))
        return ++sentence->digits == 1;
    sentence->has_answer_word = true;
    return narrow_languages(sentence->languages, LISTS[intent], phrase, sentence->tenants);
}

static bool hear_code_or_link(Sentence *sentence, const char *word)
{
    ReplyCode *code = &sentence->meaning.code;
    bool is_code = code->text[0] == '\0' && g_regex_match_simple("^[3-9]{3}$", word, 0, 0);
    sentence->awaits_more = !is_code;
    if (is_code) {
        g_strlcpy(code->text, word, sizeof code->text);
        return true;
    }
    sentence->opens_with_link |= sentence->meaning.intent == INTENT_UNCLEAR;
    return narrow_languages(sentence->languages, "linking_words", word, sentence->tenants);
}

/*
 * An answer in the invitation's own words, such as "2 to cancel, with code 345". Each word must be
 * known, and all must agree. All but the polite ones must be of one language, as one language's
 * "and" or "yes" is another's "not".
 */
static Meaning read_sentence(const char *text, const GPtrArray *tenants)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    g_autoptr(GHashTable) languages = languages_of(tenants);
    g_autoptr(GString) phrase = g_string_new(NULL);
    Sentence sentence = {.tenants = tenants, .languages = languages};
    for (char **word = words; *word != NULL;) {
        Intent intent = INTENT_UNCLEAR;
        guint taken = take_phrase(word, tenants, &intent, phrase);
        if (taken == 0 && !hear_code_or_link(&sentence, *word))
            return (Meaning){0};
        if (intent != INTENT_UNCLEAR && !hear_answer(&sentence, intent, phrase->str))
            return (Meaning){0};
        word += MAX(taken, 1);
    }
    /* "Pour annuler, 2" is an answer, but "le 2" is a date. */
    bool says_it_twice = sentence.digits > 0 && sentence.has_answer_word;
    bool is_whole = sentence.meaning.intent != INTENT_UNCLEAR && !sentence.awaits_more &&
                    (!sentence.opens_with_link || says_it_twice);
    return is_whole ? sentence.meaning : (Meaning){0};
}

Meaning reply_parse(const char *text, const GPtrArray *tenants)
{
    Meaning meaning = {0};
    if (text == NULL || strlen(text) > LONGEST_ANSWER)
        return meaning;
    g_autofree char *words = simplify(text);
    g_autofree char *answer = take_code(words, &meaning.code);
    meaning.intent = intent_of(answer, tenants);
    if (meaning.intent == INTENT_UNCLEAR) {
        g_autofree char *parted = part_joined_words(words);
        meaning = read_sentence(parted, tenants);
    }
    /* A red sign beside STOP only says it louder. */
    ReplySign sign = reply_doubt_sign(text);
    bool is_in_doubt =
        sign == SIGN_QUESTION || (sign == SIGN_OTHER && meaning.intent != INTENT_STOP);
    return is_in_doubt ? (Meaning){0} : meaning;
}
