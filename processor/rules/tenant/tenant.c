#include "processor/rules/tenant/tenant.h"

#include "common/base/text.h"
#include "common/protocol/heartbeat.h"
#include "common/protocol/terms.h"
#include "processor/rules/clinical/roster.h"
#include "processor/rules/hold/shard.h"
#include "processor/rules/tenant/groups.h"
#include "processor/rules/text/template.h"

#include <stdlib.h>

#define ROSTER_LIMIT 20000
#define SEALING_KEYS_KEPT 8
#define AT(member) offsetof(Tenant, member)

static bool parse_region(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                         GError **error)
{
    g_autofree char *code = g_ascii_strup(text != NULL ? text : "", -1);
    if (text != NULL && !numbering_knows_region(code))
        return fail(error, ERROR_INVALID, "\"%s\" is not a two-letter country code, such as KE",
                    text);
    Region *region = member;
    g_strlcpy(region->text, code, sizeof region->text);
    return true;
}

static bool parse_sealing(const Setting *setting, const char *text, void *member, GError **error)
{
    bool on = false;
    if (text_alike(text, "required"))
        *(Sealing *)member = SEALING_REQUIRED;
    else if (setting_switch(setting, text, &on, NULL))
        *(Sealing *)member = on ? SEALING_ON : SEALING_OFF;
    else
        return fail(error, ERROR_INVALID, "\"%s\" is not on, off or required", text);
    return true;
}

/* clang-format off */
const Setting TENANT_SETTINGS[] = {
    {"name", setting_text, AT(name), .most = 63, .keeps_plans = true,
     .help = "the clinic's name as patients see it; unset, its id"},
    {"groups", setting_groups, AT(groups), .list = true, .keeps_plans = true,
     .help = "labels by which --group picks it, such as kisumu,partner-a"},
    {"timezone", setting_zone, AT(zone), .required = true,
     .help = "the clinic's IANA zone, such as Africa/Nairobi"},
    {"region", parse_region, AT(region), .required = true,
     .help = "the country of numbers typed without a code, such as KE"},
    {"phone", setting_text, AT(phone), .most = 63, .keeps_plans = true,
     .help = "the clinic's own number, which texts give as {phone}"},
    {"provider", setting_providers, AT(rules.provider_names), .required = true, .list = true,
     .help = "the providers to send through, in order"},
    {"remind", setting_offsets, AT(rules.offsets), "24h,1h", .least = SECOND, .most = LONGEST_OFFSET,
     .help = "how long before the start each reminder goes"},
    {"remind_at", setting_time_of_day, AT(rules.remind_at),
     .help = "for a clinic that books by the day: the hour at which reminders go"},
    {"quiet", setting_quiet_hours, AT(quiet), "21:00-07:00",
     .help = "local hours in which nothing is sent, or none"},
    {"language", setting_text, AT(rules.language), "en", .most = 40,
     .help = "for patients whose own language is unknown or has no texts"},
    {"templates", setting_templates, AT(rules.templates), .document = true,
     .help = "the clinic's own texts"},
    {"programmes", setting_mappings, AT(mappings), .list = true,
     .help = "each service's programme, by name or uuid, like \"ART Clinic = art, GBV = silent\""},
    {"absent_services", setting_text, AT(absent_services), .most = 10000, .list = true,
     .help = "the mapped services that this clinic does not have, so that its others need not wait"},
    {"remind_statuses", setting_text, AT(remind_statuses), .most = 500,
     .help = "further OpenMRS statuses to remind, such as Requested"},
    {"require_consent", setting_switch, AT(require_consent), "no",
     .help = "send only to patients whose consent is recorded"},
    {"consent_covers_whatsapp", setting_switch, AT(consent_covers_whatsapp), "no",
     .help = "patients who have stated no preferred channel may be sent WhatsApp messages"},
    {"notify_changes", setting_switch, AT(rules.notify_changes), "yes",
     .help = "tell a patient who has had a message when the appointment moves or is cancelled"},
    {"notice_delay", setting_duration, AT(rules.notice_delay), "1m", .most = DAY,
     .help = "how long a change must stand before the patient is told"},
    {"confirm_bookings", setting_switch, AT(rules.confirm_bookings), "no",
     .help = "send a confirmation of each new booking"},
    {"follow_up_missed", setting_switch, AT(rules.follow_up_missed), "no",
     .help = "write to a patient whose appointment is marked Missed"},
    {"follow_up", setting_steps, AT(rules.follow_up), .least = SECOND, .most = MOST_WATCH_DAYS * DAY,
     .help = "how long after a missed visit each text goes, like 1d,7d,28d; or none"},
    {"missed_after", setting_duration, AT(missed_after), "1d", .most = 28 * DAY,
     .help = "how long after the end of its day a visit that nobody recorded is missed"},
    {"keep_missing", setting_duration, AT(keep_missing), .least = DAY, .most = MOST_MISSING_DAYS * DAY,
     .help = "how long a missing patient stays on the overdue list; unset, the site's watch_days"},
    {"monthly_budget", setting_count, AT(monthly_budget), .most = G_MAXINT,
     .help = "the most SMS segments in a calendar month; unset or 0, no limit"},
    {"paused", setting_switch, AT(paused), "no",
     .help = "store and plan, but send nothing"},
    {"pause_dates", setting_day_spans, AT(pause_dates.dated), .list = true,
     .help = "days on which, and for which, nothing is sent, like 2026-12-24..2026-12-26"},
    {"closed_weekdays", setting_weekdays, AT(pause_dates.weekly), .list = true,
     .help = "days of every week that count as pause_dates, like sat,sun; or none"},
    {"open_dates", setting_day_spans, AT(pause_dates.opened), .list = true,
     .help = "days on which the clinic is open although their weekday is closed"},
    {"hold_when_silent", setting_switch, AT(hold_when_silent), "no",
     .help = "hold messages while the site's agent is silent, or cannot read OpenMRS"},
    {"mass_change_visits", setting_count, AT(mass_change_visits), "200", .least = 2, .most = G_MAXINT, .keeps_plans = true,
     .help = "hold visits when at least so many are moved or called off within ten minutes"},
    {"mass_change_percent", setting_count, AT(mass_change_percent), "25", .most = 100, .keeps_plans = true,
     .help = "and they are at least this share of the upcoming ones"},
    {"sealing", parse_sealing, AT(sealing), "on", .keeps_plans = true,
     .help = "on gives the agent a key; off does not; required also refuses plain events"},
    {"clinical", setting_workflows, AT(workflows), .list = true, .keeps_plans = true,
     .help = "workflows to turn on, of paging, discharge, reconciliation and sync"},
    {"attending", setting_text, AT(attending), .most = ROSTER_LIMIT, .list = true, .keeps_plans = true,
     .help = "whom to page: a number or an email address, then any as LOCATION=NUMBER"},
    {"backup", setting_text, AT(backup), .most = ROSTER_LIMIT, .list = true, .keeps_plans = true,
     .help = "the same, for an alert that is not acknowledged"},
    {"findings_contact", setting_text, AT(findings_contact), .most = ROSTER_LIMIT, .keeps_plans = true,
     .help = "who is sent each safety finding and long hold; unset, they are only listed"},
    {"alert_limit", setting_duration, AT(alert_limit), "30m", .least = SECOND, .most = 30 * DAY, .keeps_plans = true,
     .help = "how long an alert may go unacknowledged before it is a finding"},
    {"order_limit", setting_duration, AT(order_limit), "1d", .least = SECOND, .most = 365 * DAY, .keeps_plans = true,
     .help = "how long an order may be pending before it is a finding"},
    {0},
};
/* clang-format on */

static void tenant_programme_clear(void *used)
{
    TenantProgramme *programme = used;
    for (int i = 0; i < programme->arm_count; i++)
        message_rules_clear(&programme->arms[i]);
    message_rules_clear(&programme->rules);
}

Tenant *tenant_new(const char *id)
{
    Tenant *tenant = g_new0(Tenant, 1);
    tenant->id = g_strdup(id);
    tenant->shard = FIRST_SHARD;
    tenant->settings = settings_new(TENANT_SETTINGS, tenant);
    tenant->programmes = g_array_new(FALSE, FALSE, sizeof(TenantProgramme));
    g_array_set_clear_func(tenant->programmes, tenant_programme_clear);
    tenant->credentials.keys = g_array_new(FALSE, FALSE, sizeof(Key));
    return tenant;
}

Tenant *tenant_copy(const Tenant *tenant)
{
    Tenant *copy = tenant_new(tenant->id);
    settings_copy(copy->settings, tenant->settings);
    const Credentials *credentials = &tenant->credentials;
    copy->credentials.password = g_strdup(credentials->password);
    copy->credentials.next_password = g_strdup(credentials->next_password);
    copy->credentials.config_id = credentials->config_id;
    g_array_append_vals(copy->credentials.keys, credentials->keys->data, credentials->keys->len);
    return copy;
}

void tenant_issue_credentials(Tenant *tenant)
{
    Credentials *credentials = &tenant->credentials;
    char **password =
        credentials->password == NULL ? &credentials->password : &credentials->next_password;
    text_replace(password, id_random().text);
    credentials->config_id = id_random();
    Key key = key_generate();
    g_array_prepend_val(credentials->keys, key);
    g_array_set_size(credentials->keys, MIN(credentials->keys->len, SEALING_KEYS_KEPT));
}

bool tenant_check_workflow(const Tenant *tenant, Workflow workflow, GError **error)
{
    return (tenant->workflows & workflow) != 0 ||
           fail(error, ERROR_INVALID,
                "clinical: %s is off for this tenant; add it with `tenant set %s --clinical`",
                workflow_name(workflow), tenant->id);
}

static bool check_clinical(const Tenant *tenant, GError **error)
{
    static const char *const ROSTERS[] = {"attending", "backup", "findings_contact"};
    for (size_t i = 0; i < G_N_ELEMENTS(ROSTERS); i++)
        if (!roster_check(settings_given(tenant->settings, ROSTERS[i]), tenant->region.text, error))
            return fail_within(error, "%s: ", ROSTERS[i]);
    if ((tenant->workflows & WORKFLOW_PAGING) != 0 &&
        (tenant->attending == NULL || tenant->backup == NULL))
        return fail(error, ERROR_USAGE, "clinical: paging needs attending and backup");
    return (tenant->workflows & WORKFLOW_SYNC) == 0 || tenant->sealing != SEALING_OFF ||
           fail(error, ERROR_USAGE, "clinical: sync needs sealing");
}

static bool check_language(const MessageRules *rules, GError **error)
{
    static const char *const NEEDED[] = {"reminder", "changed", "cancelled"};
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++) {
        if (templates_find(rules->templates, rules->language, NEEDED[i]) != NULL)
            continue;
        g_autofree char *missing = templates_missing(rules->templates, rules->language);
        return fail(error, ERROR_USAGE,
                    "language: \"%s\" lacks these texts: %s; use en, fr, es, pt, sw, nl, am or ne, "
                    "or give your own with templates_file (at least reminder, changed and "
                    "cancelled)",
                    rules->language, missing);
    }
    return true;
}

/* Patients will ring it, so a number that is merely of a possible length will not do. */
static bool check_phone(const Tenant *tenant, GError **error)
{
    if (tenant->phone == NULL)
        return true;
    const Facts typed = {.phone = (char *)tenant->phone};
    Contact contact = contact_of(&typed, tenant->region.text);
    return (contact.phone.is_valid && contact.other_phones[0].text[0] == '\0') ||
           fail(error, ERROR_USAGE,
                "phone: \"%s\" is not one whole number in %s; give one, with its area code",
                tenant->phone, tenant->region.text);
}

bool tenant_check(const Tenant *tenant, GError **error)
{
    return settings_check_required(tenant->settings, error) &&
           check_language(&tenant->rules, error) && check_phone(tenant, error) &&
           check_clinical(tenant, error);
}

void tenant_free(Tenant *tenant)
{
    if (tenant == NULL)
        return;
    g_free(tenant->id);
    g_free(tenant->problem);
    g_array_unref(tenant->programmes);
    g_ptr_array_unref(tenant->mappings);
    message_rules_clear(&tenant->rules);
    settings_free(tenant->settings);
    g_free(tenant->credentials.password);
    g_free(tenant->credentials.next_password);
    g_array_unref(tenant->credentials.keys);
    g_free(tenant);
}

const char *tenant_display_name(const Tenant *tenant)
{
    return tenant->name != NULL ? tenant->name : tenant->id;
}

Phone tenant_phone(const Tenant *tenant)
{
    return phone_read(tenant->phone, tenant->region.text);
}

static const Programme *find_programme(GHashTable *programmes, const char *name, GError **error)
{
    const Programme *programme = g_hash_table_lookup(programmes, name);
    if (programme == NULL)
        error_set(error, ERROR_MISSING, "its programme %s is missing", name);
    else if (programme->problem != NULL)
        error_set(error, ERROR_INVALID, "its programme %s needs `programme set` (%s)", name,
                  programme->problem);
    else
        return programme;
    return NULL;
}

static bool resolve_arms(TenantProgramme *used, GHashTable *providers, GHashTable *programmes,
                         GError **error)
{
    const Trial *trial = programme_running_trial(used->programme);
    for (int i = 0; trial != NULL && i < trial->arm_count; i++) {
        const Programme *arm = find_programme(programmes, trial->arms[i].programme, error);
        if (arm == NULL)
            return false;
        used->arms[used->arm_count++] = programme_rules_as_arm(arm, used->programme, &used->rules);
        message_rules_resolve(&used->arms[i], providers);
    }
    return true;
}

bool tenant_resolve(Tenant *tenant, GHashTable *providers, GHashTable *programmes, GError **error)
{
    message_rules_resolve(&tenant->rules, providers);
    for (guint i = 0; i < tenant->mappings->len; i++) {
        const char *name = ((const Mapping *)tenant->mappings->pdata[i])->programme;
        if (text_equal(name, NO_PROGRAMME) || tenant_programme(tenant, name) != NULL)
            continue;
        const Programme *programme = find_programme(programmes, name, error);
        if (programme == NULL)
            return false;
        TenantProgramme used = {.programme = programme,
                                .rules = programme_rules_over(programme, &tenant->rules)};
        message_rules_resolve(&used.rules, providers);
        bool has_arms = resolve_arms(&used, providers, programmes, error);
        g_array_append_val(tenant->programmes, used);
        if (!has_arms)
            return false;
    }
    return true;
}

const TenantProgramme *tenant_programme(const Tenant *tenant, const char *name)
{
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const TenantProgramme *used = &g_array_index(tenant->programmes, TenantProgramme, i);
        if (text_equal(used->programme->name, name))
            return used;
    }
    return NULL;
}

const MessageRules *tenant_rules_in(const Tenant *tenant, const Programme *programme)
{
    const TenantProgramme *used = tenant_programme(tenant, programme_name(programme));
    return used != NULL ? &used->rules : &tenant->rules;
}

bool tenant_has_guarded_programme(const Tenant *tenant)
{
    for (guint i = 0; i < tenant->programmes->len; i++) {
        const Programme *programme =
            g_array_index(tenant->programmes, TenantProgramme, i).programme;
        if (programme_is_guarded(programme))
            return true;
    }
    return false;
}

const MessageRules *tenant_rules_at(const Tenant *tenant, guint index)
{
    if (index > tenant->programmes->len)
        return NULL;
    return index == 0 ? &tenant->rules
                      : &g_array_index(tenant->programmes, TenantProgramme, index - 1).rules;
}

bool tenant_uses_sender(const Tenant *tenant, const char *sender)
{
    for (guint i = 0; tenant_rules_at(tenant, i) != NULL; i++)
        if (message_rules_use_sender(tenant_rules_at(tenant, i), sender))
            return true;
    return false;
}

bool tenant_uses_provider(const Tenant *tenant, const char *name)
{
    for (guint i = 0; tenant_rules_at(tenant, i) != NULL; i++)
        if (message_rules_name_provider(tenant_rules_at(tenant, i), name))
            return true;
    return false;
}

const char *tenant_state(const Tenant *tenant, Instant now)
{
    if (tenant->problem != NULL)
        return "set_aside";
    if (tenant->removing)
        return "half_removed";
    if (!tenant->provisioned)
        return "half_added";
    if (tenant_is_paused(tenant, now))
        return "paused";
    return tenant_closed_until(tenant, now) != NEVER ? "closed_today" : "active";
}

Instant tenant_closed_until(const Tenant *tenant, Instant now)
{
    /* One that is set aside may have no zone. */
    return tenant->zone != NULL
               ? calendar_pause_around(&tenant->pause_dates, tenant->zone, now).until
               : NEVER;
}

bool tenant_is_in_dated_pause(const Tenant *tenant, Instant now)
{
    return tenant->zone != NULL && calendar_is_dated_pause(&tenant->pause_dates, tenant->zone, now);
}

bool tenant_is_paused(const Tenant *tenant, Instant now)
{
    return tenant->paused || tenant_is_in_dated_pause(tenant, now);
}
