#include "plugin-agent/openmrs/local_time.h"

#include "plugin-agent/openmrs/cell.h"

#include <inttypes.h>

#define EPOCH_DAY_NUMBER 719528
#define EXACT_FOR (183 * DAY)
/* Clocks change on one of these. */
#define QUARTER_HOUR (15 * MINUTE)

static int64_t seconds_ahead(const AgentConfig *config, Instant instant)
{
    return (zone_to_wall(agent_config_local_zone(config), instant) -
            zone_to_wall(config->openmrs_zone, instant)) /
           SECOND;
}

char *local_time_of(const AgentConfig *config, const char *column, Instant now)
{
    g_autoptr(GString) earlier = g_string_new(NULL);
    Instant at = now - now % DAY - EXACT_FOR;
    int64_t ahead = seconds_ahead(config, at);
    while (at < now + DAY) {
        at += seconds_ahead(config, at + DAY) == ahead ? DAY : QUARTER_HOUR;
        if (seconds_ahead(config, at) == ahead)
            continue;
        g_string_append_printf(earlier, " WHEN %s < '%s:00' THEN %" PRId64, column,
                               zone_format(config->openmrs_zone, at).text, ahead);
        ahead = seconds_ahead(config, at);
    }
    if (earlier->len > 0)
        return g_strdup_printf("%s + INTERVAL (CASE%s ELSE %" PRId64 " END) SECOND", column,
                               earlier->str, ahead);
    return ahead != 0 ? g_strdup_printf("%s + INTERVAL %" PRId64 " SECOND", column, ahead)
                      : g_strdup(column);
}

char *local_day_of(const AgentConfig *config, const char *column, Instant now)
{
    g_autofree char *time = local_time_of(config, column, now);
    return g_strdup_printf("TO_DAYS(%s)", time);
}

int64_t local_day_number(const AgentConfig *config, Instant instant)
{
    return local_day_from_fact(zone_to_wall(agent_config_local_zone(config), instant));
}

Instant local_day_as_fact(int64_t number)
{
    return number > EPOCH_DAY_NUMBER ? (number - EPOCH_DAY_NUMBER) * DAY : NEVER;
}

int64_t local_day_from_fact(Instant day)
{
    return EPOCH_DAY_NUMBER + day / DAY;
}

Instant local_day_start(const AgentConfig *config, int64_t number)
{
    return zone_from_wall(agent_config_local_zone(config), local_day_as_fact(number));
}

int64_t local_day_take(SqlRows *rows, const AgentConfig *config)
{
    Instant at = cell_take_time(rows, config->openmrs_zone).at;
    return at != NEVER ? local_day_number(config, at) : 0;
}

bool local_time_is_made_up(const AgentConfig *config, const Layout *layout, Instant start)
{
    return start != NEVER &&
           layout_is_made_up_time(layout, zone_to_wall(config->openmrs_zone, start) % DAY);
}
