#include "common/base/zone.h"

#include <string.h>

/* Debian 13 has no file for a former name such as Asia/Calcutta, so the present one is read. */
static char *file_of_match(const char *folder, const GMatchInfo *match)
{
    g_autofree char *present = g_match_info_fetch(match, 1);
    g_autofree char *named = g_match_info_fetch(match, 2);
    g_autofree char *path = g_build_filename(folder, named, NULL);
    return g_strdup(*present == '\0' || g_file_test(path, G_FILE_TEST_EXISTS) ? named : present);
}

/* tzdata's own index, because GLib would also take UTC+3, and read it as three hours west. */
static char *find_zone_file(const char *name, GError **error)
{
    const char *folder = g_getenv("TZDIR") != NULL ? g_getenv("TZDIR") : "/usr/share/zoneinfo";
    g_autofree char *path = g_build_filename(folder, "tzdata.zi", NULL);
    g_autofree char *index = NULL;
    if (!g_file_get_contents(path, &index, NULL, error)) {
        error_advise(error, "install the tzdata package");
        return NULL;
    }
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("^(?:Z|L (\\S+)) (%s)(?: |$)", escaped);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    /* tzdata also keeps abbreviations such as EST, which mean different things to their users. */
    bool is_place = strchr(name, '/') != NULL || g_ascii_strcasecmp(name, "UTC") == 0;
    if (is_place && strchr(name, ' ') == NULL && regex != NULL &&
        g_regex_match(regex, index, 0, &match))
        return file_of_match(folder, match);
    error_set(error, ERROR_INVALID,
              "\"%s\" is not a time zone; use an IANA name such as Africa/Nairobi, or UTC", name);
    return NULL;
}

Zone *zone_find(const char *name, GError **error)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (known == NULL)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    Zone *zone = g_hash_table_lookup(known, name);
    if (zone != NULL)
        return zone;
    g_autofree char *iana_name = find_zone_file(name, error);
    if (iana_name == NULL)
        return NULL;
    zone = g_time_zone_new_identifier(iana_name);
    if (zone == NULL)
        error_set(error, ERROR_INVALID, "the file for %s is missing; reinstall tzdata", iana_name);
    else
        g_hash_table_insert(known, g_strdup(name), zone);
    return zone;
}

const char *zone_name(Zone *zone)
{
    return g_time_zone_get_identifier(zone);
}

static Duration offset_at(Zone *zone, Instant instant)
{
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant / SECOND);
    return g_time_zone_get_offset(zone, interval) * SECOND;
}

Instant zone_to_wall(Zone *zone, Instant instant)
{
    return instant + offset_at(zone, instant);
}

Instant zone_from_wall(Zone *zone, Instant wall)
{
    Instant by_old_offset = wall - offset_at(zone, wall - DAY);
    if (zone_to_wall(zone, by_old_offset) == wall)
        return by_old_offset;
    Instant by_new_offset = wall - offset_at(zone, wall + DAY);
    return zone_to_wall(zone, by_new_offset) == wall ? by_new_offset : by_old_offset;
}

Instant zone_resolve(Zone *zone, WrittenTime time)
{
    return time.local ? zone_from_wall(zone, time.at) : time.at;
}

TimeText zone_format(Zone *zone, Instant instant)
{
    TimeText out = instant_format(zone_to_wall(zone, instant));
    out.text[strlen("2027-03-10")] = ' ';
    out.text[strlen("2027-03-10 09:00")] = '\0';
    return out;
}
