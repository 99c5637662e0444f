#include "common/protocol/heartbeat.h"

#include "common/base/text.h"
#include "common/protocol/wire.h"

#include <inttypes.h>

#define LONGEST_INTERVAL_MS (MOST_WATCH_DAYS * DAY / MILLISECOND)

int64_t tally_term(const char *uuid, int64_t sequence)
{
    g_autofree char *text = g_strdup_printf("%s %" PRId64, uuid, sequence);
    return digest_of_text(text);
}

static const char *const RETURN_DATE_USES[] = {NULL, "read", "off", "awaiting_centre"};

const char *return_date_use_name(ReturnDateUse use)
{
    return RETURN_DATE_USES[use];
}

GBytes *heartbeat_format(const Heartbeat *heartbeat)
{
    g_autoptr(Json) object = json_from_fields(FIELDS(
        {"schemaVersion", as_int(HEARTBEAT_SCHEMA_VERSION)},
        {"agentId", as_text(heartbeat->agent_id.text)}, {"runId", as_text(heartbeat->run_id.text)},
        {"version", as_text(heartbeat->version)}, {"configId", as_text(heartbeat->config_id.text)},
        {"keyId", as_text(heartbeat->key_id.text)}, {"writeBack", as_bool(heartbeat->write_back)},
        {"timestamp", as_time(heartbeat->clock)},
        {"intervalMs", as_int(heartbeat->interval / MILLISECOND)},
        {"readIntervalMs", as_int(heartbeat->read_interval / MILLISECOND)},
        {"backlog", as_int(heartbeat->backlog)}, {"heldBack", as_int(heartbeat->held_back)},
        {"lastRead", as_time(heartbeat->last_read)}, {"cutoff", as_time(heartbeat->cutoff)},
        {"count", as_int(heartbeat->tally.count)}));
    wire_put_decimal(object, "digest", heartbeat->tally.digest);
    json_put_present(object, "placeId", as_text(text_or_null(heartbeat->place_id.text)));
    json_put_present(object, "readProblem", as_text(text_or_null(heartbeat->read_problem)));
    json_put_present(object, "unmatchedExclusions",
                     as_int_or_null(heartbeat->unmatched_exclusions));
    json_put_present(object, "watchDays", as_int_or_null(heartbeat->watch_days));
    json_put_present(object, "visitsReadAt", as_time(heartbeat->visits_read_at));
    json_put_present(object, "entryDelayMs", as_int_or_null(heartbeat->entry_delay / MILLISECOND));
    json_put_present(object, "termsId", as_text(text_or_null(heartbeat->terms_id.text)));
    json_put_present(object, "distribution", as_text(text_or_null(heartbeat->distribution)));
    json_put_present(object, "returnDates", as_text(RETURN_DATE_USES[heartbeat->return_dates]));
    json_put_present(object, "returnDatesFound", as_int_or_null(heartbeat->return_dates_found));
    json_put_present(object, "timesInDoubt", as_int_or_null(heartbeat->times_in_doubt));
    return text_to_bytes(json_format(object));
}

static bool read_interval(const Json *object, const char *name, Duration *interval, GError **error)
{
    if (!json_read_count(object, name, LONGEST_INTERVAL_MS, interval, error))
        return false;
    *interval *= MILLISECOND;
    return true;
}

static bool read_sources(const Json *object, Heartbeat *heartbeat, GError **error)
{
    const char *word = json_string(json_member(object, "returnDates"));
    int use = text_index(RETURN_DATE_USES, G_N_ELEMENTS(RETURN_DATE_USES), word);
    heartbeat->return_dates = (ReturnDateUse)MAX(use, 0);
    return wire_read_word(object, "termsId", heartbeat->terms_id.text, sizeof(Id), error) &&
           wire_read_word(object, "distribution", heartbeat->distribution,
                          sizeof heartbeat->distribution, error) &&
           json_read_count(object, "returnDatesFound", G_MAXINT, &heartbeat->return_dates_found,
                           error) &&
           json_read_count(object, "timesInDoubt", G_MAXINT, &heartbeat->times_in_doubt, error);
}

bool heartbeat_parse(GBytes *body, Heartbeat *heartbeat, GError **error)
{
    *heartbeat = (Heartbeat){0};
    g_autoptr(Json) object = wire_open(body, "schemaVersion", HEARTBEAT_SCHEMA_VERSION, error);
    return object != NULL && read_sources(object, heartbeat, error) &&
           wire_read_word(object, "agentId", heartbeat->agent_id.text, sizeof(Id), error) &&
           wire_read_word(object, "runId", heartbeat->run_id.text, sizeof(Id), error) &&
           wire_read_word(object, "placeId", heartbeat->place_id.text, sizeof(Id), error) &&
           wire_read_word(object, "readProblem", heartbeat->read_problem,
                          sizeof heartbeat->read_problem, error) &&
           json_read_count(object, "unmatchedExclusions", G_MAXINT,
                           &heartbeat->unmatched_exclusions, error) &&
           wire_read_word(object, "configId", heartbeat->config_id.text, sizeof(Id), error) &&
           wire_read_word(object, "version", heartbeat->version, sizeof heartbeat->version,
                          error) &&
           wire_read_word(object, "keyId", heartbeat->key_id.text, sizeof(Id), error) &&
           json_read_bool(object, "writeBack", &heartbeat->write_back, error) &&
           wire_read_instant(object, "timestamp", &heartbeat->clock, error) &&
           wire_read_instant(object, "lastRead", &heartbeat->last_read, error) &&
           wire_read_instant(object, "cutoff", &heartbeat->cutoff, error) &&
           read_interval(object, "intervalMs", &heartbeat->interval, error) &&
           read_interval(object, "readIntervalMs", &heartbeat->read_interval, error) &&
           json_read_count(object, "watchDays", MOST_WATCH_DAYS, &heartbeat->watch_days, error) &&
           wire_read_instant(object, "visitsReadAt", &heartbeat->visits_read_at, error) &&
           read_interval(object, "entryDelayMs", &heartbeat->entry_delay, error) &&
           json_read_count(object, "backlog", G_MAXINT, &heartbeat->backlog, error) &&
           json_read_count(object, "heldBack", G_MAXINT, &heartbeat->held_back, error) &&
           json_read_count(object, "count", G_MAXINT, &heartbeat->tally.count, error) &&
           json_read_count(object, "digest", INT64_MAX, &heartbeat->tally.digest, error);
}
