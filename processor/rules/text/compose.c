#include "processor/rules/text/compose.h"

#include "common/base/text.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/replies/reply_parser.h"
#include "processor/rules/text/date_style.h"
#include "processor/rules/text/segments.h"
#include "processor/rules/text/spelling.h"

#include <inttypes.h>

#define EXAMPLE_CODE "345"
#define LONGEST_NAME 100
#define LONGEST_INSTRUCTIONS 400
#define YEAR_NAMED_BEYOND (300 * DAY)

static char *fitted(const char *text, glong limit)
{
    if (text == NULL)
        return NULL;
    g_autofree char *one_line = text_printable(text);
    if (g_utf8_strlen(one_line, -1) <= limit)
        return text_trimmed(one_line);
    *g_utf8_offset_to_pointer(one_line, limit) = '\0';
    return g_strconcat(one_line, "...", NULL);
}

/* OpenMRS writes UNKNOWN for each part of a name that nobody knew. */
static char *known_name(const char *name)
{
    g_autofree char *whole = fitted(name, LONGEST_NAME);
    if (whole == NULL)
        return NULL;
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (char **word = words; *word != NULL; word++)
        if (**word != '\0' && !text_alike(*word, "unknown"))
            g_ptr_array_add(known, *word);
    return known->len > 0 ? text_join(known, " ") : NULL;
}

const Template *compose_choose(const Appointment *appointment, const char *name)
{
    const MessageRules *rules = appointment->rules;
    const Template *template = templates_find(rules->templates, appointment->facts.language, name);
    if (template == NULL)
        template = templates_find(rules->templates, rules->language, name);
    return template != NULL ? template : templates_find(rules->templates, "en", name);
}

/* Steps take texts from one source, so that a clinic's careful words never give way to ours. */
const Template *compose_choose_step(const Appointment *appointment, int step)
{
    const GPtrArray *own = appointment->rules->templates;
    const Template *first = compose_choose(appointment, kind_name(KIND_MISSED));
    bool is_own = templates_find_among(own, first->language, first->name) != NULL;
    for (int number = step + 1; number > 1; number--) {
        g_autofree char *name = g_strdup_printf("%s_%d", first->name, number);
        const Template *template = is_own ? templates_find_among(own, first->language, name)
                                          : templates_find(own, first->language, name);
        if (template != NULL)
            return template;
    }
    return first;
}

/* A preview's example has no history. */
static bool takes_back_closure(const Appointment *appointment, const Message *message)
{
    if (message->kind != KIND_CHANGED || appointment->messages == NULL)
        return false;
    Heard last = told_of(appointment).untrue;
    return last.tells == TELLS_DAY_IS_CLOSED && last.wall / DAY == message->wall / DAY;
}

static const Template *choose_for(const Appointment *appointment, const Message *message)
{
    const Steps *steps = &appointment->rules->follow_up;
    for (int step = 0; message->kind == KIND_MISSED && step < steps->count; step++)
        if (steps->after_start[step] == message->offset)
            return compose_choose_step(appointment, step);
    const Template *usual = compose_choose(appointment, kind_name(message->kind));
    const Template *open_again =
        takes_back_closure(appointment, message)
            ? templates_find(appointment->rules->templates, usual->language, "open_again")
            : NULL;
    return open_again != NULL ? open_again : usual;
}

/* The values that do not follow from the appointment. Either text may be NULL. */
typedef struct {
    Instant start;
    const char *code;
    const char *count;
} Particulars;

static char *fill(const Appointment *appointment, const Template *template, Particulars particulars,
                  Instant now)
{
    Instant start = particulars.start;
    const Tenant *tenant = appointment->tenant;
    const Facts *facts = &appointment->facts;
    g_autofree char *site = fitted(tenant_display_name(tenant), LONGEST_NAME);
    g_autofree char *location = fitted(facts->location, LONGEST_NAME);
    g_autofree char *service = fitted(facts->service, LONGEST_NAME);
    g_autofree char *instructions = fitted(facts->instructions, LONGEST_INSTRUCTIONS);
    g_autofree char *patient = known_name(facts->patient_name);
    DateStyle style =
        date_style_of(appointment->rules->templates, template->language, tenant->region.text);
    Instant wall = zone_to_wall(tenant->zone, start);
    g_autofree char *date = date_style_date(&style, wall, start - now > YEAR_NAMED_BEYOND);
    g_autofree char *simple_date = segments_simplify(date);
    g_autofree char *hour = date_style_time(&style, wall);
    const char *values[PLACEHOLDER_COUNT] = {
        [PLACEHOLDER_SITE] = site,
        [PLACEHOLDER_DATE] = simple_date,
        [PLACEHOLDER_CODE] = particulars.code,
        [PLACEHOLDER_MORE] = particulars.count,
        [PLACEHOLDER_TIME] = appointment->rules->remind_at.set ? NULL : hour,
        [PLACEHOLDER_LOCATION] = location,
        [PLACEHOLDER_SERVICE] = service,
        [PLACEHOLDER_INSTRUCTIONS] = instructions,
        [PLACEHOLDER_NAME] = patient,
    };
    g_autofree char *filled = template_fill(template->text, values);
    g_autofree char *text = spelling_for_gsm(filled, false);
    if (segments_fit_gsm(text))
        return g_steal_pointer(&text);
    /* It needs UCS-2 whatever the date is, so the date may keep its accents. */
    values[PLACEHOLDER_DATE] = date;
    return template_fill(template->text, values);
}

char *compose_text(const Appointment *appointment, const char *name, Instant start, Instant now)
{
    return fill(appointment, compose_choose(appointment, name),
                (Particulars){start, .code = EXAMPLE_CODE}, now);
}

static char *typed_text(const Appointment *appointment, const Message *message)
{
    const StaffAnswer *answer = appointment_answer(appointment, message);
    if (answer != NULL)
        return g_strdup(answer->text);
    const Announcement *announcement = appointment_announcement(appointment, message);
    const char *own = appointment->facts.language;
    const char *language = own != NULL ? own : appointment->rules->language;
    return g_strdup(announcement != NULL ? announcement_text_in(announcement, language) : "");
}

static const Template *choose_more(const Appointment *appointment, const Message *message)
{
    return templates_find(appointment->rules->templates, choose_for(appointment, message)->language,
                          kind_traits(message->kind)->says_more);
}

bool compose_can_say_more(const Appointment *appointment, const Message *message)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, message->route);
    for (guint i = 0; i < route->len; i++)
        if (!channel_traits(((const StoredProvider *)route->pdata[i])->channel)->needs_approval)
            return choose_more(appointment, message) != NULL;
    return false;
}

/* It invites no answer, since a 2 would cancel only the first visit. */
static char *compose_series(const Appointment *appointment, const Message *message, Instant now)
{
    g_autofree char *count = g_strdup_printf("%" PRId64, message->more.count);
    g_autofree char *first =
        fill(appointment, choose_for(appointment, message),
             (Particulars){message->start, .code = reply_code_of(&appointment->id).text}, now);
    g_autofree char *rest = fill(appointment, choose_more(appointment, message),
                                 (Particulars){message->more.last, .count = count}, now);
    return g_strjoin(" ", first, rest, NULL);
}

char *compose_message(const Appointment *appointment, const Message *message, bool takes_replies,
                      Instant now)
{
    if (kind_traits(message->kind)->is_free_text)
        return typed_text(appointment, message);
    if (message->more.count > 0)
        return compose_series(appointment, message, now);
    Template template = *choose_for(appointment, message);
    const Template *invitation =
        templates_find(appointment->rules->templates, template.language, "invitation");
    bool invites = takes_replies && invitation != NULL && message_tells(message) == TELLS_TIME;
    g_autofree char *text = g_strjoin(" ", template.text, invites ? invitation->text : NULL, NULL);
    template.text = text;
    return fill(appointment, &template,
                (Particulars){message->start, .code = reply_code_of(&appointment->id).text}, now);
}

typedef struct {
    const Appointment *appointment;
    char *language;
    Instant start;
    Instant now;
} Filling;

static char *fill_parameter(const char *parameter, const void *context)
{
    const Filling *filling = context;
    const Template template = {.language = filling->language, .text = (char *)parameter};
    return fill(filling->appointment, &template, (Particulars){.start = filling->start},
                filling->now);
}

FilledText *compose_approved(const Appointment *appointment, const Message *message,
                             const GPtrArray *texts, Instant now)
{
    /* A private programme's careful words give way only to a provider that it has chosen. */
    const Programme *programme = appointment->placement.programme;
    if (kind_traits(message->kind)->is_free_text || message->more.count > 0 ||
        (programme_is_private(programme) && !programme_sets(programme, "provider")))
        return NULL;
    const ApprovedText *approved = approved_find(texts, appointment->facts.language, message->kind);
    /* Never in English, if an SMS would be in the patient's own language. */
    if (approved == NULL)
        approved = approved_find(texts, choose_for(appointment, message)->language, message->kind);
    if (approved == NULL)
        return NULL;
    g_autofree char *language = g_strdelimit(g_ascii_strdown(approved->language, -1), "_", '-');
    return approved_fill(approved, fill_parameter,
                         &(Filling){appointment, language, message->start, now});
}
