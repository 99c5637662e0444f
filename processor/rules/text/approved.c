#include "processor/rules/text/approved.h"

#include "common/base/embedded.h"
#include "common/base/text.h"
#include "common/config/ini.h"
#include "processor/rules/text/language.h"
#include "processor/rules/text/template.h"

#include <string.h>

#define PARAMETER "(\\{[^{}]*\\}(?:\\[[^\\[\\]]*\\])*)"
#define KINDS "reminder, changed, cancelled, confirmation, missed"

extern const EmbeddedFile TEMPLATE_FILES[];

static void approved_free(void *data)
{
    ApprovedText *approved = data;
    g_free(approved->language);
    g_free(approved->name);
    g_strfreev(approved->pieces);
    g_free(approved);
}

static char *without_region(const char *language)
{
    return g_ascii_strdown(language, (gssize)strcspn(language, "_- "));
}

/* Meta writes en, or pt_BR. */
static char *read_language(const char *typed)
{
    g_autofree char *base = without_region(typed);
    g_autofree char *region = g_strdelimit(g_ascii_strup(typed + strlen(base), -1), "- ", '_');
    return language_is_known(base) ? g_strconcat(base, region, NULL) : NULL;
}

static bool check_parameter(const char *parameter, GError **error)
{
    /* In brackets, since this one may lack a value: the message then goes by the next provider. */
    int length = (int)strcspn(parameter, "[");
    g_autofree char *bracketed = g_strdup_printf("[%.*s]%s", length, parameter, parameter + length);
    if (g_regex_match_simple("\\{ *code *\\}", parameter, G_REGEX_CASELESS, 0))
        return fail(error, ERROR_INVALID, "leave {code} out; the buttons need none");
    return template_check(bracketed, error);
}

static bool check_pieces(char **pieces, GError **error)
{
    guint count = g_strv_length(pieces);
    for (guint i = 0; i < count; i++) {
        if (i % 2 == 1 && !check_parameter(pieces[i], error))
            return false;
        if (i % 2 == 0 && strpbrk(pieces[i], "[]{}") != NULL)
            return fail(error, ERROR_INVALID,
                        "name each placeholder, and put brackets straight after one, as in "
                        "{date}[ at {time}]");
    }
    return (count % 2 == 1 && *pieces[0] != '\0' && *pieces[count - 1] != '\0') ||
           fail(error, ERROR_INVALID, "Meta refuses a text that begins or ends with a placeholder");
}

static bool add_text(GPtrArray *texts, const IniEntry *entry, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(entry->value, ":", 2);
    if (!text_list_has(KINDS, entry->key))
        return fail(error, ERROR_INVALID, "\"%s\" is not one of " KINDS, entry->key);
    if (g_strv_length(halves) != 2 ||
        !g_regex_match_simple("^\\w{1,512}\\z", g_strstrip(halves[0]), G_REGEX_RAW, 0))
        return fail(error, ERROR_INVALID,
                    "write the template's name (a-z, 0-9 and _), a colon, and its text");
    if (g_utf8_strlen(halves[1], -1) > TEMPLATE_LIMIT)
        return fail(error, ERROR_INVALID, "a text has up to %d characters", TEMPLATE_LIMIT);
    ApprovedText *approved = g_new(ApprovedText, 1);
    *approved =
        (ApprovedText){read_language(entry->section), (MessageKind)kind_from_name(entry->key),
                       g_ascii_strdown(halves[0], -1),
                       g_regex_split_simple(PARAMETER, g_strstrip(halves[1]), 0, 0)};
    g_ptr_array_add(texts, approved);
    if (approved->language == NULL)
        return fail(error, ERROR_INVALID,
                    "templates go under their language's code at Meta, such as [en] or [pt_BR]");
    return check_pieces(approved->pieces, error);
}

bool setting_approved_texts(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                            GError **error)
{
    const char *ini = text != NULL ? text : embedded_text(TEMPLATE_FILES, "approved.ini");
    g_autoptr(GPtrArray) entries = ini_read_text(ini, true, error);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(approved_free);
    if (entries == NULL)
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (entry->key != NULL && !add_text(texts, entry, error))
            return fail_within(error, "line %d: ", entry->line);
    }
    if (texts->len == 0)
        return fail(error, ERROR_INVALID, "it has no template; see docs/whatsapp.md");
    GPtrArray **kept = member;
    g_clear_pointer(kept, g_ptr_array_unref);
    *kept = g_steal_pointer(&texts);
    return true;
}

const ApprovedText *approved_find(const GPtrArray *texts, const char *said, MessageKind kind)
{
    for (guint i = 0; said != NULL && i < texts->len; i++) {
        const ApprovedText *approved = texts->pdata[i];
        g_autofree char *language = without_region(approved->language);
        if (approved->kind == kind && language_matches(language, said))
            return approved;
    }
    return NULL;
}

static bool approved_has_buttons(const ApprovedText *approved)
{
    return kind_traits(approved->kind)->tells == TELLS_TIME;
}

char *approved_text_to_submit(const ApprovedText *approved)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; approved->pieces[i] != NULL; i++)
        if (i % 2 == 0)
            g_string_append(text, approved->pieces[i]);
        else
            g_string_append_printf(text, "{{%u}}", (i + 1) / 2);
    return g_string_free(text, FALSE);
}

FilledText *approved_fill(const ApprovedText *approved, ParameterFiller *fill, const void *context)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(approved->pieces[0]);
    for (guint i = 1; approved->pieces[i] != NULL; i += 2) {
        g_autofree char *filled = fill(approved->pieces[i], context);
        /* Meta refuses a run of spaces. */
        g_auto(GStrv) words = g_regex_split_simple("\\s+", filled, 0, 0);
        char *value = g_strjoinv(" ", words);
        g_ptr_array_add(parameters, value);
        if (*value == '\0')
            return NULL;
        g_string_append_printf(text, "%s%s", value, approved->pieces[i + 1]);
    }
    FilledText *filled = g_new(FilledText, 1);
    *filled = (FilledText){g_strdup(approved->name), g_strdup(approved->language),
                           g_steal_pointer(&parameters), approved_has_buttons(approved),
                           g_strdup(text->str)};
    return filled;
}

static char *fill_with_example(const char *parameter, const void *context G_GNUC_UNUSED)
{
    static const char *const VALUES[PLACEHOLDER_COUNT] = {
        [PLACEHOLDER_SITE] = "Test Clinic",  [PLACEHOLDER_DATE] = "Monday 1 March",
        [PLACEHOLDER_TIME] = "10:00",        [PLACEHOLDER_LOCATION] = "Room 1",
        [PLACEHOLDER_SERVICE] = "Dental",    [PLACEHOLDER_INSTRUCTIONS] = "Bring your card",
        [PLACEHOLDER_NAME] = "Test Patient", [PLACEHOLDER_PHONE] = "+254700000000",
    };
    return template_fill(parameter, VALUES);
}

FilledText *approved_example(const ApprovedText *approved)
{
    return approved_fill(approved, fill_with_example, NULL);
}

void filled_text_free(FilledText *filled)
{
    if (filled == NULL)
        return;
    g_free(filled->name);
    g_free(filled->language);
    g_ptr_array_unref(filled->parameters);
    g_free(filled->text);
    g_free(filled);
}
