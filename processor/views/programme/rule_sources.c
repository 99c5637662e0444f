#include "processor/views/programme/rule_sources.h"

static const char *source_word(bool is_programmes, bool is_tenants)
{
    if (is_programmes)
        return "programme";
    return is_tenants ? "tenant" : "default";
}

void rule_sources_list(const Tenant *tenant, const Programme *programme, RowSink sink)
{
    for (const Setting *rule = PROGRAMME_SETTINGS; rule->key != NULL; rule++) {
        const Setting *tenants = settings_find(TENANT_SETTINGS, rule->key);
        if (tenants == NULL || rule->document)
            continue;
        bool is_programmes = programme_sets(programme, rule->key);
        const char *value = is_programmes ? settings_shown(programme->settings, rule)
                                          : settings_shown(tenant->settings, tenants);
        SINK_ROW(sink, {"programme", as_text(programme_name(programme))},
                 {"rule", as_text(rule->key)}, {"value", as_text(value != NULL ? value : "none")},
                 {"from", as_text(source_word(is_programmes, settings_given(tenant->settings,
                                                                            rule->key) != NULL))});
    }
}

static bool has_text(const MessageRules *rules, const Template *template)
{
    return rules->templates != NULL && g_ptr_array_find(rules->templates, template, NULL);
}

const char *rule_sources_of_text(const Tenant *tenant, const Programme *programme,
                                 const Template *template)
{
    return source_word(programme != NULL && has_text(&programme->rules, template),
                       has_text(&tenant->rules, template));
}
