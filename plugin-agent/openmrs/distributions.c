#include "plugin-agent/openmrs/distributions.h"

#include "common/base/embedded.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"
#include "common/protocol/heartbeat.h"

#include <string.h>

#define EVERYWHERE "everywhere"
#define UUID_LENGTH 36
#define NAME_LIMIT (sizeof(Heartbeat){0}.distribution - 1)

extern const EmbeddedFile DISTRIBUTION_FILES[];

typedef enum {
    ITEM_ROW,      /* a name, a uuid or id:NUMBER */
    ITEM_CONCEPT,  /* a uuid, ciel:NUMBER or id:NUMBER */
    ITEM_OBS,      /* CONCEPT or CONCEPT=ANSWER */
    ITEM_PROPERTY, /* a global property */
    ITEM_CLASS,    /* a Java class */
    ITEM_TIME,     /* 07:00 */
} ItemKind;

static const struct {
    const char *key;
    ItemKind kind;
    bool is_sign;
} TOPICS[TOPIC_COUNT] = {
    [TOPIC_SIGN_PROPERTIES] = {"sign_properties", ITEM_PROPERTY, true},
    [TOPIC_SIGN_CONCEPTS] = {"sign_concepts", ITEM_CONCEPT, true},
    [TOPIC_SIGN_ENCOUNTER_TYPES] = {"sign_encounter_types", ITEM_ROW, true},
    [TOPIC_SIGN_ATTRIBUTES] = {"sign_attributes", ITEM_ROW, true},
    [TOPIC_PHONES] = {"phones", ITEM_ROW, false},
    [TOPIC_PHONE_PROPERTIES] = {"phone_properties", ITEM_PROPERTY, false},
    [TOPIC_ALTERNATE_PHONES] = {"alternate_phones", ITEM_ROW, false},
    [TOPIC_EMAILS] = {"emails", ITEM_ROW, false},
    [TOPIC_RETURN_DATES] = {"return_dates", ITEM_CONCEPT, false},
    [TOPIC_MADE_UP_TIMES] = {"made_up_times", ITEM_TIME, false},
    [TOPIC_CONSENT] = {"consent", ITEM_CONCEPT, false},
    [TOPIC_CONSENT_GIVEN] = {"consent_given", ITEM_CONCEPT, false},
    [TOPIC_CONSENT_REFUSED] = {"consent_refused", ITEM_CONCEPT, false},
    [TOPIC_CONSENT_IGNORED] = {"consent_ignored", ITEM_CONCEPT, false},
    [TOPIC_NON_VISITS] = {"non_visits", ITEM_ROW, false},
    [TOPIC_EXITS] = {"exits", ITEM_OBS, false},
    [TOPIC_DEATHS] = {"deaths", ITEM_OBS, false},
    [TOPIC_EXIT_TYPES] = {"exit_types", ITEM_ROW, false},
    [TOPIC_DEATH_TYPES] = {"death_types", ITEM_ROW, false},
    [TOPIC_GENERAL_TYPES] = {"general_types", ITEM_ROW, false},
    [TOPIC_WARD_VISITS] = {"ward_visits", ITEM_ROW, false},
    [TOPIC_ADMISSIONS] = {"admissions", ITEM_ROW, false},
    [TOPIC_GUARDIANS] = {"guardians", ITEM_ROW, false},
    [TOPIC_SUPPORTER_CONCEPTS] = {"supporter_concepts", ITEM_CONCEPT, false},
    [TOPIC_SUPPORTER_ATTRIBUTES] = {"supporter_attributes", ITEM_ROW, false},
    [TOPIC_SMS_PROPERTIES] = {"sms_properties", ITEM_PROPERTY, false},
    [TOPIC_SMS_TASKS] = {"sms_tasks", ITEM_CLASS, false},
};

const char *topic_key(Topic topic)
{
    return TOPICS[topic].key;
}

bool topic_is_sign(Topic topic)
{
    return TOPICS[topic].is_sign;
}

bool topic_names_concepts(Topic topic)
{
    return TOPICS[topic].kind == ITEM_CONCEPT || TOPICS[topic].kind == ITEM_OBS;
}

bool topic_names_properties(Topic topic)
{
    return TOPICS[topic].kind == ITEM_PROPERTY;
}

static void known_free(void *data)
{
    Known *known = data;
    g_free(known->row.word);
    g_free(known->answer.word);
    g_free(known);
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* Reads the number after the colon. */
static bool parse_number(const char *text, int64_t *number, GError **error)
{
    g_autofree char *digits = g_strstrip(g_strdup(strchr(text, ':') + 1));
    return g_ascii_string_to_signed(digits, 10, 1, G_MAXINT, number, NULL) ||
           fail(error, ERROR_INVALID, "\"%s\" needs a number after the colon", text);
}

/* CIEL's uuid for a concept is its number, padded with A. */
static bool parse_ciel(const char *text, Reference *reference, GError **error)
{
    int64_t number = 0;
    if (!parse_number(text, &number, error))
        return false;
    reference->word = g_strdup_printf("%-*d", UUID_LENGTH, (int)number);
    g_strdelimit(reference->word, " ", 'A');
    return true;
}

static bool parse_reference(const char *text, bool is_concept, Reference *reference, GError **error)
{
    if (matches("^id *:", text))
        return parse_number(text, &reference->id, error);
    if (is_concept && matches("^ciel *:", text))
        return parse_ciel(text, reference, error);
    if (is_concept && !matches("^[a-z0-9-]{32,38}$", text))
        return fail(error, ERROR_INVALID,
                    "\"%s\" is no concept; give its uuid, ciel:NUMBER, or id:NUMBER for the "
                    "site's own id",
                    text);
    if (!is_concept && matches("^(ciel *:|[0-9]+$)", text))
        return fail(error, ERROR_INVALID, "for \"%s\", give a name, a uuid or id:NUMBER", text);
    reference->word = g_strdup(text);
    return true;
}

static bool parse_obs(const char *text, Known *known, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    return parse_reference(g_strstrip(parts[0]), true, &known->row, error) &&
           (parts[1] == NULL || parse_reference(g_strstrip(parts[1]), true, &known->answer, error));
}

static bool parse_time(const char *text, Known *known, GError **error)
{
    if (!matches("^([01]?[0-9]|2[0-3]):[0-5][0-9]$", text))
        return fail(error, ERROR_INVALID, "\"%s\" is no time of day; write it as 07:00", text);
    known->time_of_day = g_ascii_strtoll(text, NULL, 10) * HOUR +
                         g_ascii_strtoll(strchr(text, ':') + 1, NULL, 10) * MINUTE;
    return true;
}

static bool parse_item(const char *text, Known *known, GError **error)
{
    ItemKind kind = TOPICS[known->topic].kind;
    if (kind == ITEM_OBS)
        return parse_obs(text, known, error);
    if (kind == ITEM_TIME)
        return parse_time(text, known, error);
    if (kind == ITEM_ROW || kind == ITEM_CONCEPT)
        return parse_reference(text, kind == ITEM_CONCEPT, &known->row, error);
    known->row.word = g_strdup(text);
    return matches("^[!-~]+$", text) ||
           fail(error, ERROR_INVALID, "\"%s\" is not one name; put a comma between names", text);
}

static bool find_topic(const char *key, Topic *topic, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (*topic = 0; *topic < TOPIC_COUNT; (*topic)++) {
        if (text_equal(TOPICS[*topic].key, key))
            return true;
        g_ptr_array_add(keys, (char *)TOPICS[*topic].key);
    }
    g_autofree char *list = text_join(keys, ", ");
    return fail(error, ERROR_INVALID, "there is no key %s; the keys are %s", key, list);
}

static bool add_items(Distributions *distributions, const IniEntry *entry, bool is_own,
                      GError **error)
{
    Topic topic = 0;
    if (*entry->section == '\0')
        return fail(error, ERROR_INVALID,
                    "put %s under a heading, such as [" EVERYWHERE "] or [KenyaEMR]", entry->key);
    if (!find_topic(entry->key, &topic, error))
        return false;
    g_autoptr(GPtrArray) items = text_split_list(entry->value);
    for (guint i = 0; i < items->len; i++) {
        Known *known = g_new0(Known, 1);
        known->topic = topic;
        known->own_line = is_own ? entry->line : 0;
        known->distribution = distributions_find(distributions, entry->section);
        g_ptr_array_add(distributions->items, known);
        if (!parse_item(items->pdata[i], known, error))
            return fail_within(error, "%s: ", entry->key);
        if (TOPICS[topic].is_sign && (known->distribution == NULL || known->row.id != 0))
            return fail(error, ERROR_INVALID,
                        "%s: a sign is a uuid or a name, under one distribution's heading",
                        entry->key);
    }
    return true;
}

/* A new distribution is tried before the earlier files', on which it is likely to be built. */
static bool add_heading(Distributions *distributions, const char *name, int *added, GError **error)
{
    if (text_alike(name, EVERYWHERE) || distributions_find(distributions, name) != NULL)
        return true;
    if (*name == '\0' || strlen(name) > NAME_LIMIT || text_alike(name, "none"))
        return fail(error, ERROR_INVALID,
                    "a heading is a distribution's name, of up to %zu bytes, or " EVERYWHERE,
                    NAME_LIMIT);
    g_ptr_array_insert(distributions->names, (*added)++, text_printable(name));
    return true;
}

static bool add_text(Distributions *distributions, const char *text, bool is_own, GError **error)
{
    g_autoptr(GPtrArray) entries = ini_read_text(text, false, error);
    int added = 0;
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (entry->key != NULL ? !add_items(distributions, entry, is_own, error)
                               : !add_heading(distributions, entry->section, &added, error))
            return fail_within(error, "line %d: ", entry->line);
    }
    return entries != NULL;
}

Distributions *distributions_built_in(void)
{
    Distributions *distributions = g_new(Distributions, 1);
    distributions->names = g_ptr_array_new_with_free_func(g_free);
    distributions->items = g_ptr_array_new_with_free_func(known_free);
    g_autoptr(GError) error = NULL;
    if (!add_text(distributions, embedded_text(DISTRIBUTION_FILES, "distributions.ini"), false,
                  &error))
        g_error("distributions.ini %s", error->message);
    return distributions;
}

bool distributions_extend(Distributions *distributions, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, DISTRIBUTIONS_FILE_LIMIT, error);
    return text != NULL &&
           (add_text(distributions, text, true, error) || fail_within(error, "%s ", path));
}

void distributions_free(Distributions *distributions)
{
    if (distributions == NULL)
        return;
    g_ptr_array_unref(distributions->names);
    g_ptr_array_unref(distributions->items);
    g_free(distributions);
}

static char *squeezed(const char *name)
{
    g_autofree char *printable = text_printable(name);
    g_auto(GStrv) words = g_strsplit_set(printable, " -_", -1);
    return g_strjoinv("", words);
}

const char *distributions_find(const Distributions *distributions, const char *name)
{
    g_autofree char *wanted = squeezed(name);
    for (guint i = 0; i < distributions->names->len; i++) {
        g_autofree char *candidate = squeezed(distributions->names->pdata[i]);
        if (text_alike(candidate, wanted))
            return distributions->names->pdata[i];
    }
    return NULL;
}

/* An id or a time of day means something else at another distribution's site. */
static bool holds_anywhere(const Known *known)
{
    return known->distribution == NULL || (known->row.word != NULL && known->answer.id == 0);
}

GPtrArray *distributions_known(const Distributions *distributions, const char *distribution,
                               Topic topic)
{
    GPtrArray *holding = g_ptr_array_new();
    for (guint i = 0; i < distributions->items->len; i++) {
        Known *known = distributions->items->pdata[i];
        if (known->topic == topic &&
            (holds_anywhere(known) || text_equal(known->distribution, distribution)))
            g_ptr_array_add(holding, known);
    }
    return holding;
}
