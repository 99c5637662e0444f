#include "common/config/settings.h"

#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/base/zone.h"
#include "common/config/ini.h"

#include <inttypes.h>
#include <string.h>

struct Settings {
    const Setting *table;
    void *target;
    GHashTable *given; /* key to text */
    GPtrArray *unread; /* Settings of the table */
};

bool setting_text(const Setting *setting, const char *text, void *member, GError **error)
{
    if (text != NULL && setting->most > 0 && g_utf8_strlen(text, -1) > setting->most)
        return fail(error, ERROR_INVALID, "longer than %" PRId64 " characters", setting->most);
    *(const char **)member = text;
    return true;
}

bool setting_switch(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                    GError **error)
{
    bool on = text_list_has("yes,true,on,1,y", text);
    if (!on && text != NULL && !text_list_has("no,false,off,0,n", text))
        return fail(error, ERROR_INVALID, "\"%s\" is neither yes nor no", text);
    *(bool *)member = on;
    return true;
}

bool setting_count(const Setting *setting, const char *text, void *member, GError **error)
{
    gint64 count = 0;
    if (text != NULL &&
        !g_ascii_string_to_signed(text, 10, setting->least, setting->most, &count, NULL))
        return fail(error, ERROR_INVALID,
                    "\"%s\" is not a whole number from %" PRId64 " to %" PRId64, text,
                    setting->least, setting->most);
    *(int64_t *)member = count;
    return true;
}

bool setting_size(const Setting *setting, const char *text, void *member, GError **error)
{
    static const char *const UNITS[] = {"b,bytes", "k,kb,kib", "m,mb,mib", "g,gb,gib", "t,tb,tib"};
    char *rest = NULL;
    double count = g_ascii_strtod(text, &rest);
    g_autofree char *unit = text_trimmed(rest);
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS) && rest != text; i++) {
        double size = count * (double)((int64_t)1 << (10 * i));
        if (text_list_has(UNITS[i], unit != NULL ? unit : "b") && size >= (double)setting->least &&
            size <= (double)setting->most) {
            *(int64_t *)member = (int64_t)size;
            return true;
        }
    }
    return fail(error, ERROR_INVALID,
                "\"%s\" is not a size from %" PRId64 "KB to %" PRId64 "GB; write it like 500MB",
                text, setting->least >> 10, setting->most >> 30);
}

bool setting_duration(const Setting *setting, const char *text, void *member, GError **error)
{
    Duration duration = 0;
    if (text != NULL && !duration_parse(text, &duration, error))
        return false;
    if (text != NULL && (duration < setting->least || duration > setting->most))
        return fail(error, ERROR_INVALID, "%s is not between %s and %s", text,
                    duration_format(setting->least).text, duration_format(setting->most).text);
    *(Duration *)member = duration;
    return true;
}

bool setting_zone(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                  GError **error)
{
    Zone *zone = text != NULL ? zone_find(text, error) : NULL;
    if (text != NULL && zone == NULL)
        return false;
    *(Zone **)member = zone;
    return true;
}

bool setting_log_format(const Setting *setting G_GNUC_UNUSED, const char *text, void *member,
                        GError **error)
{
    *(bool *)member = text_alike(text, "json");
    return text_list_has("text,json", text) ||
           fail(error, ERROR_INVALID, "\"%s\" is neither text nor json", text);
}

static bool apply(Settings *settings, const Setting *setting, const char *value, GError **error)
{
    if (value != NULL && !g_utf8_validate(value, -1, NULL))
        return fail(error, ERROR_INVALID, "%s: not valid UTF-8", setting->key);
    g_autofree char *text = text_trimmed(value);
    /* A document keeps its first empty lines, so that an error gives the right line. */
    if (text != NULL && setting->document)
        text_replace(&text, value);
    void *member = (char *)settings->target + setting->offset;
    if (!setting->parse(setting, text != NULL ? text : setting->fallback, member, error))
        return fail_within(error, "%s: ", setting->key);
    g_hash_table_insert(settings->given, g_strdup(setting->key), g_steal_pointer(&text));
    g_ptr_array_remove(settings->unread, (Setting *)setting);
    return true;
}

Settings *settings_new(const Setting *table, void *target)
{
    Settings *settings = g_new0(Settings, 1);
    settings->table = table;
    settings->target = target;
    settings->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settings->unread = g_ptr_array_new();
    for (const Setting *setting = table; setting->key != NULL; setting++)
        if (!apply(settings, setting, NULL, NULL))
            g_error("the default of %s does not parse", setting->key);
    return settings;
}

void settings_free(Settings *settings)
{
    if (settings == NULL)
        return;
    g_hash_table_unref(settings->given);
    g_ptr_array_unref(settings->unread);
    g_free(settings);
}

bool setting_takes_file(const Setting *setting)
{
    return setting->secret || setting->document;
}

static bool names_file(const Setting *setting, const char *key)
{
    return setting_takes_file(setting) && g_str_has_prefix(key, setting->key) &&
           text_equal(key + strlen(setting->key), "_file");
}

static bool apply_file(Settings *settings, const Setting *setting, const char *path, GError **error)
{
    g_autofree char *secret = file_read_secret(path, error);
    if (secret == NULL)
        return fail_within(error, "%s_file: ", setting->key);
    if (*secret == '\0')
        return fail(error, ERROR_INVALID, "%s_file: %s is empty", setting->key, path);
    return apply(settings, setting, secret, error);
}

bool settings_set(Settings *settings, const char *key, const char *value, GError **error)
{
    g_autofree char *normal = ini_normal_key(key);
    for (const Setting *setting = settings->table; setting->key != NULL; setting++) {
        if (text_equal(setting->key, normal))
            return apply(settings, setting, value, error);
        if (names_file(setting, normal))
            return apply_file(settings, setting, value, error);
    }
    g_autoptr(GString) keys = g_string_new(NULL);
    for (const Setting *setting = settings->table; setting->key != NULL; setting++)
        g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "", setting->key);
    return fail(error, ERROR_INVALID, "unknown key \"%.40s\"; the keys are %s", normal, keys->str);
}

bool settings_assign(Settings *settings, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2)
        return fail(error, ERROR_USAGE, "write each setting as KEY=VALUE");
    return settings_set(settings, parts[0], parts[1], error);
}

bool settings_read_file(Settings *settings, const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = ini_read(path, error);
    if (entries == NULL)
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        if (entry->key != NULL && !settings_set(settings, entry->key, entry->value, error))
            return fail_within(error, "%s line %d: ", path, entry->line);
    }
    return true;
}

static bool read_variable(Settings *settings, const char *prefix, const char *key, GError **error)
{
    g_autofree char *upper = g_ascii_strup(key, -1);
    g_autofree char *name = g_strconcat(prefix, upper, NULL);
    const char *value = g_getenv(name);
    if (value != NULL && *value != '\0' && !settings_set(settings, key, value, error))
        return fail_within(error, "%s: ", name);
    return true;
}

bool settings_read_environment(Settings *settings, const char *prefix, GError **error)
{
    for (const Setting *setting = settings->table; setting->key != NULL; setting++) {
        g_autofree char *file_key = g_strconcat(setting->key, "_file", NULL);
        if (setting_takes_file(setting) && !read_variable(settings, prefix, file_key, error))
            return false;
        if (!read_variable(settings, prefix, setting->key, error))
            return false;
    }
    return true;
}

static const char *first_unread(const Settings *settings)
{
    return settings->unread->len > 0 ? ((const Setting *)settings->unread->pdata[0])->key : NULL;
}

bool settings_check_required(const Settings *settings, GError **error)
{
    if (first_unread(settings) != NULL)
        return fail(error, ERROR_USAGE, "%s: its stored value cannot be read, so give it again",
                    first_unread(settings));
    for (const Setting *setting = settings->table; setting->key != NULL; setting++)
        if (setting->required && settings_given(settings, setting->key) == NULL)
            return fail(error, ERROR_USAGE, "%s is not set (%s)", setting->key, setting->help);
    return true;
}

void settings_copy(Settings *to, const Settings *from)
{
    for (const Setting *setting = from->table; setting->key != NULL; setting++)
        if (!apply(to, setting, settings_given(from, setting->key), NULL))
            g_error("%s no longer parses", setting->key);
    g_ptr_array_extend(to->unread, from->unread, NULL, NULL);
}

const Setting *settings_find(const Setting *table, const char *key)
{
    for (const Setting *setting = table; setting->key != NULL; setting++)
        if (text_equal(setting->key, key))
            return setting;
    return NULL;
}

const Setting *settings_table(const Settings *settings)
{
    return settings->table;
}

const char *settings_given(const Settings *settings, const char *key)
{
    return g_hash_table_lookup(settings->given, key);
}

const char *settings_shown(const Settings *settings, const Setting *setting)
{
    const char *given = settings_given(settings, setting->key);
    if (given == NULL)
        return setting->fallback;
    return setting_takes_file(setting) ? "(set)" : given;
}

static const char *shown_or_unset(const Settings *settings, const Setting *setting)
{
    const char *shown = settings_shown(settings, setting);
    return shown != NULL ? shown : "(unset)";
}

char *settings_describe_changes(const Settings *before, const Settings *after)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    for (const Setting *setting = after->table; setting->key != NULL; setting++) {
        const char *key = setting->key;
        if (text_equal(before != NULL ? settings_given(before, key) : NULL,
                       settings_given(after, key)))
            continue;
        const char *now = shown_or_unset(after, setting);
        if (before == NULL)
            g_ptr_array_add(changes, g_strdup_printf("%s: %s", key, now));
        else
            g_ptr_array_add(changes, g_strdup_printf("%s: %s -> %s", key,
                                                     shown_or_unset(before, setting), now));
    }
    return changes->len > 0 ? text_join(changes, "; ") : NULL;
}

bool settings_alter_plans(const Settings *before, const Settings *after)
{
    for (const Setting *setting = after->table; setting->key != NULL; setting++)
        if (!setting->keeps_plans &&
            !text_equal(settings_given(before, setting->key), settings_given(after, setting->key)))
            return true;
    return false;
}

char *settings_export(const Settings *settings)
{
    g_autoptr(Json) object = json_from_fields(NULL);
    for (const Setting *setting = settings->table; setting->key != NULL; setting++)
        json_put_present(object, setting->key, as_text(settings_given(settings, setting->key)));
    return json_format(object);
}

bool settings_import(Settings *settings, GBytes *exported, GError **error)
{
    g_autoptr(Json) object = json_parse_object(exported, error);
    if (object == NULL)
        return false;
    g_autoptr(GPtrArray) keys = json_member_names(object);
    g_autoptr(GError) first = NULL;
    for (guint i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        if (settings_set(settings, key, json_string(json_member(object, key)),
                         first == NULL ? &first : NULL))
            continue;
        const Setting *setting = settings_find(settings->table, key);
        if (setting != NULL)
            g_ptr_array_add(settings->unread, (Setting *)setting);
    }
    return first == NULL || fail_with(error, &first);
}

bool settings_check_stored(const Settings *settings, GBytes *stored, GError **error)
{
    g_autoptr(Json) object = json_parse_object(stored, error);
    if (object == NULL)
        return fail_within(error, "nothing was changed, since the settings do not read back: ");
    for (const Setting *setting = settings->table; setting->key != NULL; setting++)
        if (!text_equal(json_string(json_member(object, setting->key)),
                        settings_given(settings, setting->key)))
            return fail(error, ERROR_INVALID,
                        "nothing was changed, since %s does not read back as it was given; give "
                        "another value",
                        setting->key);
    return true;
}
