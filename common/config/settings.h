/*
 * Named settings, checked and parsed into the members of a struct as each is given. One table
 * serves a file, the environment, flags and help; tenants and providers use the same tables.
 */
#pragma once

#include "common/base/instant.h"

#include <stddef.h>

typedef struct Setting Setting;

/* `text` is NULL for "unset", and outlives the member. */
typedef bool SettingParser(const Setting *setting, const char *text, void *member, GError **error);

/* A table ends with an entry that has no key. */
struct Setting {
    const char *key;
    SettingParser *parse;
    size_t offset;
    const char *fallback;
    const char *help;
    int64_t least; /* for counts, sizes and durations */
    int64_t most;
    bool secret; /* never shown, and can be given as KEY_file */
    bool required;
    bool document;    /* many lines, given as KEY_file and shown as "(set)" */
    bool list;        /* a repeated flag adds to it */
    bool keeps_plans; /* for a tenant's: no message is planned by it, so a change replans nothing */
};

SettingParser setting_text;       /* const char * */
SettingParser setting_switch;     /* bool */
SettingParser setting_count;      /* int64_t */
SettingParser setting_size;       /* int64_t, from 500MB or 2GB */
SettingParser setting_duration;   /* Duration */
SettingParser setting_zone;       /* Zone * */
SettingParser setting_log_format; /* bool: whether it is json */

typedef struct Settings Settings;

/* Gives `target` its defaults. Its text members borrow from the result. */
Settings *settings_new(const Setting *table, void *target);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* An empty value restores the default. */
MUST_USE bool settings_set(Settings *settings, const char *key, const char *value, GError **error);
/* From KEY=VALUE. */
MUST_USE bool settings_assign(Settings *settings, const char *assignment, GError **error);
MUST_USE bool settings_read_file(Settings *settings, const char *path, GError **error);
MUST_USE bool settings_read_environment(Settings *settings, const char *prefix, GError **error);
MUST_USE bool settings_check_required(const Settings *settings, GError **error);

/* Both must have one table. */
void settings_copy(Settings *to, const Settings *from);

/* Whether KEY_file may stand for the key. */
bool setting_takes_file(const Setting *setting);
/* NULL if the table has no such key. */
const Setting *settings_find(const Setting *table, const char *key);
const Setting *settings_table(const Settings *settings);
/* What was given for the key, or NULL. */
const char *settings_given(const Settings *settings, const char *key);
/* What is in effect, with a secret masked. */
const char *settings_shown(const Settings *settings, const Setting *setting);

/* "key: old -> new; ...", or NULL if they do not differ. `before` may be NULL. */
char *settings_describe_changes(const Settings *before, const Settings *after);
/* Whether they differ in any setting that is not marked `keeps_plans`. */
bool settings_alter_plans(const Settings *before, const Settings *after);

/* What was given, as a JSON object, for storage. */
char *settings_export(const Settings *settings);
/* Takes every setting that it can. settings_check_required() fails until the others are set. */
MUST_USE bool settings_import(Settings *settings, GBytes *exported, GError **error);
/* Whether what was stored of an export reads back as these settings. */
MUST_USE bool settings_check_stored(const Settings *settings, GBytes *stored, GError **error);
