#include "processor/rules/text/compose.h"

#include "common/base/text.h"
#include "processor/rules/appointment/eligibility.h"
#include "processor/rules/appointment/told.h"
#include "processor/rules/appointment/visit_time.h"
#include "processor/rules/replies/reply_parser.h"
#include "processor/rules/text/date_style.h"
#include "processor/rules/text/segments.h"
#include "processor/rules/text/spelling.h"

#include <inttypes.h>
#include <string.h>

#define EXAMPLE_CODE "345"
#define LONGEST_NAME 100
#define LONGEST_INSTRUCTIONS 400
#define LONGEST_LINK 300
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

/* A guardian's text gives no more of the child's name than tells two children apart. */
static char *name_to_give(const Appointment *appointment)
{
    g_autofree char *whole = fitted(appointment->facts.patient_name, LONGEST_NAME);
    if (whole != NULL && appointment->contact.is_guardian)
        whole[strcspn(whole, " ")] = '\0';
    return known_name(whole);
}

/* Only a web address that is one word, with no login in it, and that GSM-7 leaves as it is. */
static const char *link_to_give(const Appointment *appointment)
{
    static const char PLAIN[] = "^https?://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?"
                                "([/?#][A-Za-z0-9._~:/?#@!$&'()*+,;=%-]*)?\\z";
    const char *link = appointment->facts.video_link;
    return visit_time_is_remote(appointment) && link != NULL && strlen(link) <= LONGEST_LINK &&
                   g_regex_match_simple(PLAIN, link, 0, 0)
               ? link
               : NULL;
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
static Told told_before(const Appointment *appointment, const Message *message)
{
    bool corrects = message->kind == KIND_CHANGED && appointment->messages != NULL;
    return corrects ? told_of(appointment) : (Told){0};
}

static bool takes_back_closure(const Appointment *appointment, const Message *message)
{
    Heard last = told_before(appointment, message).untrue;
    return last.tells == TELLS_DAY_IS_CLOSED && last.wall / DAY == message->wall / DAY;
}

static bool answers_declined_date(const Appointment *appointment, const Message *message)
{
    return message->kind == KIND_REPLY && facts_kind_is(&appointment->facts, RETURN_DATE) &&
           eligibility_of_appointment(appointment) == REASON_CANCEL_REQUESTED;
}

static const Template *choose_for(const Appointment *appointment, const Message *message)
{
    const Steps *steps = &appointment->rules->follow_up;
    for (int step = 0; message->kind == KIND_MISSED && step < steps->count; step++)
        if (steps->after_start[step] == message->offset)
            return compose_choose_step(appointment, step);
    if (answers_declined_date(appointment, message))
        return compose_choose(appointment, "new_date");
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
    g_autofree char *patient = name_to_give(appointment);
    Phone phone = tenant_phone(tenant);
    DateStyle style =
        date_style_of(appointment->rules->templates, template->language, tenant->region.text);
    Instant wall = zone_to_wall(tenant->zone, start);
    g_autofree char *date = date_style_date(&style, wall, start - now > YEAR_NAMED_BEYOND);
    g_autofree char *simple_date = segments_simplify(date);
    g_autofree char *hour = date_style_time(&style, wall);
    bool has_time =
        !appointment->rules->remind_at.set && !visit_time_lacks_hour(appointment, start);
    const char *values[PLACEHOLDER_COUNT] = {
        [PLACEHOLDER_SITE] = site,
        [PLACEHOLDER_DATE] = simple_date,
        [PLACEHOLDER_CODE] = particulars.code,
        [PLACEHOLDER_MORE] = particulars.count,
        [PLACEHOLDER_TIME] = has_time ? hour : NULL,
        [PLACEHOLDER_LOCATION] = visit_time_is_remote(appointment) ? NULL : location,
        [PLACEHOLDER_SERVICE] = service,
        [PLACEHOLDER_INSTRUCTIONS] = instructions,
        [PLACEHOLDER_NAME] = patient,
        [PLACEHOLDER_PHONE] = text_or_null(phone.text),
        [PLACEHOLDER_LINK] = link_to_give(appointment),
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

/* The name of the sentence on whether to travel, or NULL if the message needs none. */
static const char *manner_to_say(const Appointment *appointment, const Message *message)
{
    bool is_remote = visit_time_is_remote(appointment);
    if (message_tells(message) != TELLS_TIME) {
        bool looks_back = message->kind == KIND_CANCELLED || message->kind == KIND_MISSED;
        return is_remote && looks_back ? "was_remote" : NULL;
    }
    if (is_remote)
        return "remote";
    Told told = told_before(appointment, message);
    return told.untrue.remote || told.last_of_visit.remote ? "in_person" : NULL;
}

/* An answer to a reply that fits several visits is filed under any one, so it names no child. */
static bool names_child(const Appointment *appointment, const Message *message)
{
    return appointment->contact.is_guardian &&
           (!kind_traits(message->kind)->is_answer || answers_declined_date(appointment, message));
}

/* It is too important to leave out, so a language that lacks it gets it in another. */
static const Template *choose_sentence(const Appointment *appointment, const char *language,
                                       const char *name)
{
    const Template *same = templates_find(appointment->rules->templates, language, name);
    return same != NULL ? same : compose_choose(appointment, name);
}

/* A clinic's own text may know nothing of remote visits or of guardians, so these are added. */
static char *with_sentences(const Appointment *appointment, const Message *message,
                            const Template *template)
{
    const char *const names[] = {manner_to_say(appointment, message),
                                 names_child(appointment, message) ? "for_child" : NULL};
    GString *text = g_string_new(template->text);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] != NULL)
            g_string_append_printf(
                text, " %s", choose_sentence(appointment, template->language, names[i])->text);
    return g_string_free(text, FALSE);
}

static char *typed_text(const Appointment *appointment, const Message *message, Instant now)
{
    const StaffAnswer *answer = appointment_answer(appointment, message);
    if (answer != NULL)
        return g_strdup(answer->text);
    const Announcement *announcement = appointment_announcement(appointment, message);
    if (announcement == NULL)
        return g_strdup("");
    const char *own = appointment->facts.language;
    const char *language = own != NULL ? own : appointment->rules->language;
    g_autofree char *whose = names_child(appointment, message)
                                 ? compose_text(appointment, "for_child", message->start, now)
                                 : NULL;
    return g_strjoin(" ", announcement_text_in(announcement, language), whose, NULL);
}

static const Template *choose_more(const Appointment *appointment, const Message *message)
{
    return templates_find(appointment->rules->templates, choose_for(appointment, message)->language,
                          kind_traits(message->kind)->says_more);
}

static bool can_add_words(const Appointment *appointment, const Message *message)
{
    g_autoptr(GPtrArray) route =
        message_rules_route(appointment->rules, &appointment->contact, message->route);
    for (guint i = 0; i < route->len; i++)
        if (!channel_traits(((const StoredProvider *)route->pdata[i])->channel)->needs_approval)
            return true;
    return false;
}

bool compose_can_say_more(const Appointment *appointment, const Message *message)
{
    return can_add_words(appointment, message) && choose_more(appointment, message) != NULL;
}

char *compose_message(const Appointment *appointment, const Message *message, bool takes_replies,
                      Instant now)
{
    if (kind_traits(message->kind)->is_free_text)
        return typed_text(appointment, message, now);
    Template template = *choose_for(appointment, message);
    const Template *invitation =
        templates_find(appointment->rules->templates, template.language, "invitation");
    /* A series invites no answer, since a 2 would cancel only the first visit. */
    bool invites = takes_replies && invitation != NULL && message_tells(message) == TELLS_TIME &&
                   message->more.count == 0;
    g_autofree char *said = with_sentences(appointment, message, &template);
    g_autofree char *text = g_strjoin(" ", said, invites ? invitation->text : NULL, NULL);
    template.text = text;
    g_autofree char *first =
        fill(appointment, &template,
             (Particulars){message->start, .code = reply_code_of(&appointment->id).text}, now);
    if (message->more.count == 0)
        return g_steal_pointer(&first);
    g_autofree char *count = g_strdup_printf("%" PRId64, message->more.count);
    g_autofree char *rest = fill(appointment, choose_more(appointment, message),
                                 (Particulars){message->more.last, .count = count}, now);
    return g_strjoin(" ", first, rest, NULL);
}

/* That a visit which is off or over was remote is not worth losing the message for. */
static bool outgrows_approval(const Appointment *appointment, const Message *message)
{
    return message->more.count > 0 || names_child(appointment, message) ||
           (manner_to_say(appointment, message) != NULL &&
            (message_tells(message) == TELLS_TIME || can_add_words(appointment, message)));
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
    if (kind_traits(message->kind)->is_free_text || outgrows_approval(appointment, message) ||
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
