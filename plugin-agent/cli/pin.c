/* The part of `setup` and `check` that writes each exclusion's uuids into the config. */
#include "plugin-agent/cli/commands.h"

#include "common/base/text.h"
#include "plugin-agent/state/excluded.h"
#include "plugin-agent/state/metadata.h"

/* A state that cannot be opened has a finding of its own, or has matched nothing yet. */
static bool recall_exclusions(Snapshot *snapshot, GError **error)
{
    g_autoptr(State) state = state_open(snapshot->config, STATE_READ_ONLY, NULL);
    if (state == NULL)
        return true;
    state_begin(state);
    excluded_recall(state, snapshot->exclusions);
    return state_commit(state, error);
}

Snapshot *open_with_exclusions(const AgentConfig *config, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_open(config, error);
    if (snapshot == NULL || !act_as_state_owner(config, error))
        return NULL;
    bool recalled = recall_exclusions(snapshot, error);
    act_as_self();
    if (!recalled ||
        !exclusions_match(snapshot->exclusions, snapshot->sql, snapshot->layout, error))
        return NULL;
    return g_steal_pointer(&snapshot);
}

/* The spaces between items are kept, since the list without its pins must be what it was. */
static char *with_pins(const char *list, const char *key, const GPtrArray *exclusions)
{
    g_auto(GStrv) pieces = g_regex_split_simple("(\\s*,\\s*|^\\s+|\\s+$)", list, G_REGEX_RAW, 0);
    for (char **piece = pieces; *piece != NULL; piece++)
        for (guint i = 0; i < exclusions->len; i++) {
            const Exclusion *exclusion = exclusions->pdata[i];
            if (text_equal(exclusion->setting, key) && text_equal(exclusion->written, *piece)) {
                g_free(*piece);
                *piece = pins_add(exclusion->written, exclusion->uuids);
            }
        }
    return g_strjoinv("", pieces);
}

static void pin_setting(CheckReport *report, AgentConfig *config, const char *key,
                        const GPtrArray *exclusions)
{
    const char *list = settings_given(config->settings, key);
    g_autofree char *pinned = list != NULL ? with_pins(list, key, exclusions) : NULL;
    if (text_equal(pinned, list))
        return;
    g_autoptr(GError) error = NULL;
    if (config_file_replace(config->path, key, list, pinned, &error) &&
        settings_set(config->settings, key, pinned, &error))
        check_report_add(report, "pins", VERDICT_OK,
                         "%s now has its uuids in %s, so a rename changes nothing", key,
                         config->path);
    else
        check_report_add(report, "pins", VERDICT_WARNING,
                         "%s; so that a rename changes nothing, set %s to \"%s\"", error->message,
                         key, pinned);
}

static bool has_read_return_dates(const AgentConfig *config)
{
    g_autoptr(State) state = state_open(config, STATE_READ_ONLY, NULL);
    if (state == NULL)
        return false;
    state_begin(state);
    Metadata metadata = metadata_read(state);
    return state_commit(state, NULL) && metadata.return_dates_use == RETURN_DATES_READ;
}

bool pin_return_dates(const AgentConfig *config)
{
    if (!act_as_state_owner(config, NULL))
        return false;
    bool are_read = has_read_return_dates(config);
    act_as_self();
    g_autoptr(GError) error = NULL;
    if (are_read && config->return_date_concepts == NULL &&
        !config_file_replace(config->path, "return_date_concepts", NULL, "auto", &error))
        g_printerr("Set return_date_concepts to auto, so that return dates stay on: %s\n",
                   error->message);
    return are_read;
}

void pin_exclusions(CheckReport *report, AgentConfig *config)
{
    bool excludes = config->exclude_services != NULL || config->exclude_locations != NULL;
    /* A database that cannot be read has a finding of its own. */
    g_autoptr(Snapshot) snapshot =
        excludes && config->openmrs != NULL ? open_with_exclusions(config, NULL) : NULL;
    for (size_t i = 0; snapshot != NULL && i < EXCLUSION_KEY_COUNT; i++)
        pin_setting(report, config, EXCLUSION_KEYS[i], snapshot->exclusions);
    if (snapshot != NULL && exclusions_name_only_booked_services(snapshot->exclusions))
        pin_return_dates(config);
}
