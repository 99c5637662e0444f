#include "processor/rules/programme/programme.h"

#include "common/base/text.h"
#include "common/protocol/facts.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/routing.h"
#include "processor/rules/message/kind.h"
#include "processor/rules/text/template.h"

#define AT(member) offsetof(Programme, member)

static bool parse_offsets_or_none(const Setting *setting, const char *text, void *member,
                                  GError **error)
{
    if (text != NULL && !text_alike(text, "none"))
        return setting_offsets(setting, text, member, error);
    *(Offsets *)member = (Offsets){0};
    return true;
}

static bool parse_encounters(const Setting *setting, const char *text, void *member, GError **error)
{
    g_autoptr(GPtrArray) types = text_split_list(text);
    if (types->len > ENCOUNTER_TYPE_LIMIT)
        return fail(error, ERROR_INVALID, "name at most %d encounter types", ENCOUNTER_TYPE_LIMIT);
    for (guint i = 0; i < types->len; i++)
        if (!uuid_check("a type's name", types->pdata[i], error))
            return fail_advising(error,
                                 "put commas between types, and give a long one by its uuid");
    return setting_text(setting, text, member, error);
}

/* clang-format off */
const Setting PROGRAMME_SETTINGS[] = {
    {"remind", parse_offsets_or_none, AT(rules.offsets), .least = SECOND, .most = LONGEST_OFFSET,
     .help = "how long before the start each reminder goes; none sends nothing of any kind"},
    {"remind_at", setting_time_of_day, AT(rules.remind_at),
     .help = "for booking by the day: the hour at which reminders go; none for booking by the hour"},
    {"provider", setting_providers, AT(rules.provider_names), .list = true,
     .help = "the providers to send through, in order"},
    {"templates", setting_templates, AT(rules.templates), .document = true,
     .help = "its own texts"},
    {"notify_changes", setting_switch, AT(rules.notify_changes),
     .help = "tell a patient who has had a message when the appointment moves or is cancelled"},
    {"confirm_bookings", setting_switch, AT(rules.confirm_bookings),
     .help = "send a confirmation of each new booking"},
    {"follow_up_missed", setting_switch, AT(rules.follow_up_missed),
     .help = "write to a patient whose appointment is marked Missed"},
    {"follow_up", setting_steps, AT(rules.follow_up), .least = SECOND, .most = MOST_WATCH_DAYS * DAY,
     .help = "how long after a missed visit each text goes, like 1d,7d,28d; or none"},
    {"private", setting_switch, AT(is_private), "no",
     .help = "hide its patients from staff tokens that were not given the programme"},
    {"encounters", parse_encounters, AT(encounters),
     .help = "the encounter types, by name or uuid, that count as coming; unset, any visit does"},
    {"guardian", setting_switch, AT(texts_guardian), "no",
     .help = "reach a child who has no phone through a parent or guardian"},
    {"guardian_until", setting_count, AT(guardian_until), "15", .least = 1, .most = ADULT_AGE,
     .help = "the age at which a guardian is no longer written to"},
    {"supporter", setting_switch, AT(shows_supporter), "no",
     .help = "show a treatment supporter's number on the overdue list; it is never texted"},
    {0},
};
/* clang-format on */

bool programme_name_check(const char *name, GError **error)
{
    if (text_equal(name, NO_PROGRAMME))
        return fail(error, ERROR_USAGE,
                    NO_PROGRAMME " means a tenant's own rules; use another name");
    return tenant_id_check(name, NULL) ||
           fail(error, ERROR_USAGE, "a programme's name has up to 63 of a-z, 0-9, - and _");
}

Programme *programme_new(const char *name)
{
    Programme *programme = g_new0(Programme, 1);
    programme->name = g_strdup(name);
    programme->trials = g_ptr_array_new_with_free_func(g_free);
    programme->settings = settings_new(PROGRAMME_SETTINGS, programme);
    return programme;
}

void programme_free(Programme *programme)
{
    if (programme == NULL)
        return;
    g_free(programme->name);
    g_free(programme->problem);
    g_ptr_array_unref(programme->trials);
    message_rules_clear(&programme->rules);
    settings_free(programme->settings);
    g_free(programme);
}

bool programme_sets(const Programme *programme, const char *key)
{
    return programme != NULL && settings_given(programme->settings, key) != NULL;
}

bool programme_is_guarded(const Programme *programme)
{
    return programme->is_private || programme_is_silent(programme);
}

bool programme_is_silent(const Programme *programme)
{
    return programme_sets(programme, "remind") && programme->rules.offsets.count == 0;
}

bool programme_is_private(const Programme *programme)
{
    return programme != NULL && programme->is_private;
}

const char *programme_name(const Programme *programme)
{
    return programme != NULL ? programme->name : NULL;
}

/*
 * A programme's words were chosen for its patients, so the tenant's text of the same kind must not
 * reach them in another language either. Nor does a private one take a text that tells why they
 * come.
 */
static bool inherits(const Programme *programme, const Template *tenants)
{
    if (programme->is_private && template_tells_why(tenants->text))
        return false;
    const GPtrArray *own = programme->rules.templates;
    const char *kind = template_kind(tenants->name);
    bool is_message = kind_from_name(kind) >= 0 || text_equal(kind, "subject");
    for (guint i = 0; own != NULL && i < own->len; i++) {
        const Template *template = own->pdata[i];
        if (text_equal(template_kind(template->name), kind) &&
            (is_message || text_equal(template->language, tenants->language)))
            return false;
    }
    return true;
}

static GPtrArray *templates_over(const Programme *programme, const GPtrArray *tenants)
{
    GPtrArray *templates = g_ptr_array_new();
    if (programme->rules.templates != NULL)
        g_ptr_array_extend(templates, programme->rules.templates, NULL, NULL);
    for (guint i = 0; tenants != NULL && i < tenants->len; i++)
        if (inherits(programme, tenants->pdata[i]))
            g_ptr_array_add(templates, tenants->pdata[i]);
    return templates;
}

static const MessageRules *source_of(const char *key, const Programme *programme,
                                     const MessageRules *tenants)
{
    return programme_sets(programme, key) ? &programme->rules : tenants;
}

MessageRules programme_rules_over(const Programme *programme, const MessageRules *tenants)
{
    /* A silent one keeps the tenant's offsets, so that each reminder is stored with its reason. */
    bool has_offsets = programme->rules.offsets.count > 0;
    return (MessageRules){
        .provider_names =
            g_ptr_array_ref(source_of("provider", programme, tenants)->provider_names),
        .offsets = has_offsets ? programme->rules.offsets : tenants->offsets,
        .remind_at = source_of("remind_at", programme, tenants)->remind_at,
        .language = tenants->language,
        .templates = templates_over(programme, tenants->templates),
        .notify_changes = source_of("notify_changes", programme, tenants)->notify_changes,
        .notice_delay = tenants->notice_delay,
        .confirm_bookings = source_of("confirm_bookings", programme, tenants)->confirm_bookings,
        .follow_up_missed = source_of("follow_up_missed", programme, tenants)->follow_up_missed,
        .follow_up = source_of("follow_up", programme, tenants)->follow_up,
    };
}

static bool arm_may_vary(const Template *template, const Programme *base)
{
    int kind = kind_from_name(template_kind(template->name));
    return (kind == KIND_REMINDER || kind == KIND_MISSED) &&
           !(base->is_private && template_tells_why(template->text));
}

MessageRules programme_rules_as_arm(const Programme *arm, const Programme *base,
                                    const MessageRules *bases)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; arm->rules.templates != NULL && i < arm->rules.templates->len; i++)
        if (arm_may_vary(arm->rules.templates->pdata[i], base))
            g_ptr_array_add(own, arm->rules.templates->pdata[i]);
    const Programme texts = {.rules.templates = own};

    MessageRules rules = *bases;
    rules.provider_names = g_ptr_array_ref(bases->provider_names);
    rules.providers = NULL;
    rules.templates =
        arm != base ? templates_over(&texts, bases->templates) : g_ptr_array_ref(bases->templates);
    rules.offsets = arm->rules.offsets.count > 0 ? arm->rules.offsets : bases->offsets;
    rules.remind_at = source_of("remind_at", arm, bases)->remind_at;
    rules.follow_up_missed = source_of("follow_up_missed", arm, bases)->follow_up_missed;
    rules.follow_up = source_of("follow_up", arm, bases)->follow_up;
    rules.is_silent_arm = programme_is_silent(arm);
    return rules;
}

const Trial *programme_trial_at(const Programme *programme, Instant start)
{
    for (guint i = 0; programme != NULL && i < programme->trials->len; i++) {
        const Trial *trial = programme->trials->pdata[i];
        if (start >= trial->started_at && (trial->stopped_at == NEVER || start < trial->stopped_at))
            return trial;
    }
    return NULL;
}

const Trial *programme_running_trial(const Programme *programme)
{
    return programme_trial_at(programme, INSTANT_MAX);
}
