#include "processor/rules/text/text_review.h"

#include "common/base/text.h"
#include "processor/rules/text/bikram_sambat.h"
#include "processor/rules/text/compose.h"
#include "processor/rules/text/date_style.h"
#include "processor/rules/text/segments.h"
#include "processor/rules/text/spelling.h"

#define CALENDAR_WARNING (123 * DAY) /* the longest four months */

char *text_review_example(Texts texts, const char *language, Message message, Instant now)
{
    const Tenant *tenant = texts.tenant;
    const Facts facts = {
        .patient_name = (char *)"Patient Name",
        .location = (char *)"Location",
        .service = (char *)"Service",
        .instructions = (char *)"Instructions.",
        .language = (char *)language,
    };
    const Appointment example = {.tenant = tenant, .rules = texts.rules, .facts = facts};
    Instant wall = calendar_wall_midnight(tenant->zone, now) + DAY + 9 * HOUR;
    message.start = zone_from_wall(tenant->zone, wall);
    g_autofree char *text = compose_message(&example, &message, texts.route.takes_replies, now);
    return spelling_for_gsm(text, texts.route.drop_accents);
}

/* The codes of its own language and of those it has texts in, borrowed. */
static GPtrArray *languages_of(const MessageRules *rules)
{
    const GPtrArray *own = rules->templates;
    GPtrArray *codes = g_ptr_array_new();
    const Template *usual = templates_find(own, rules->language, "reminder");
    if (usual != NULL)
        g_ptr_array_add(codes, usual->language);
    for (guint i = 0; own != NULL && i < own->len; i++) {
        char *code = ((const Template *)own->pdata[i])->language;
        if (!text_equal(code, BIKRAM_SAMBAT) &&
            !g_ptr_array_find_with_equal_func(codes, code, g_str_equal, NULL))
            g_ptr_array_add(codes, code);
    }
    return codes;
}

static void append_cause(GString *note, const Tenant *tenant, const char *text)
{
    gunichar in_name = spelling_first_costly(tenant_display_name(tenant));
    gunichar costly = spelling_first_costly(text);
    if (costly == 0) {
        g_string_append(note, " A segment holds 160 characters; shorten the name or the text.");
        return;
    }
    g_string_append(note, " \"");
    g_string_append_unichar(note, costly);
    g_string_append_printf(note, "\" (U+%04X)%s is not in GSM-7, so a segment holds 70 characters.",
                           costly, costly == in_name ? " in the name" : "");
    g_autofree char *bare = spelling_for_gsm(text, true);
    if (segments_fit_gsm(bare))
        g_string_append(note, " Respell it, or set the provider's drop_accents.");
}

static void note_cost(GPtrArray *notes, Texts texts, const char *code, Instant now)
{
    g_autoptr(GPtrArray) costly = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *first = NULL;
    for (MessageKind kind = 0; kind < KIND_COUNT; kind++) {
        if (templates_find(texts.rules->templates, code, kind_name(kind)) == NULL)
            continue;
        g_autofree char *text = text_review_example(texts, code, (Message){.kind = kind}, now);
        int segments = segments_count(text);
        if (segments == 1)
            continue;
        g_ptr_array_add(costly, g_strdup_printf("%s %d", kind_name(kind), segments));
        if (first == NULL)
            first = g_steal_pointer(&text);
    }
    if (first == NULL)
        return;
    g_autofree char *list = text_join(costly, ", ");
    GString *note = g_string_new(NULL);
    g_string_printf(note, "[%s] texts cost extra SMS segments: %s.", code, list);
    append_cause(note, texts.tenant, first);
    g_ptr_array_add(notes, g_string_free(note, FALSE));
}

static void note_missing(GPtrArray *notes, const GPtrArray *own, const char *code)
{
    g_autofree char *missing = templates_missing(own, code);
    if (missing != NULL)
        g_ptr_array_add(notes, g_strdup_printf("[%s] lacks: %s. A missing message goes in another "
                                               "language, and a missing invitation is left out.",
                                               code, missing));
    static const char *const STYLE_KEYS[] = {"calendar", "clock"};
    for (size_t i = 0; i < G_N_ELEMENTS(STYLE_KEYS); i++) {
        const Template *ours = templates_find(NULL, code, STYLE_KEYS[i]);
        if (ours != NULL && templates_find_among(own, code, "reminder") != NULL &&
            templates_find_among(own, code, ours->name) == NULL)
            g_ptr_array_add(notes, g_strdup_printf("[%s] has its own reminder, so it does not get "
                                                   "our \"%s = %s\"; add that line to have it.",
                                                   code, ours->name, ours->text));
    }
}

GPtrArray *text_review_notes(Texts texts, Instant now)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) codes = languages_of(texts.rules);
    for (guint i = 0; i < codes->len; i++) {
        if (texts.route.counts_segments)
            note_cost(notes, texts, codes->pdata[i], now);
        note_missing(notes, texts.rules->templates, codes->pdata[i]);
    }
    return notes;
}

static bool uses_bikram_sambat(const Tenant *tenant)
{
    g_autoptr(GPtrArray) codes = languages_of(&tenant->rules);
    /* Patients there may have Nepali as their language, whatever the clinic's is. */
    if (text_equal(tenant->region.text, "NP"))
        g_ptr_array_add(codes, (char *)"ne");
    for (guint i = 0; i < codes->len; i++) {
        DateStyle style = date_style_of(tenant->rules.templates, codes->pdata[i], NULL);
        if (style.calendar == DATES_BIKRAM_SAMBAT)
            return true;
    }
    return false;
}

char *text_review_calendar(const Tenant *tenant, Instant now)
{
    Instant end = NEVER;
    int year = bikram_sambat_end(tenant->rules.templates, &end);
    if (end - now > CALENDAR_WARNING || !uses_bikram_sambat(tenant))
        return NULL;
    return g_strdup_printf("the Bikram Sambat table ends on %.10s, and later dates are written as "
                           "Gregorian; add %d under [" BIKRAM_SAMBAT "] in its templates_file",
                           instant_format(end - DAY).text, year);
}
