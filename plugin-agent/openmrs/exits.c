#include "plugin-agent/openmrs/exits.h"

#include "plugin-agent/openmrs/local_time.h"

#include <inttypes.h>

/* Each has a person's id, and the number of the latest such day. */
struct Exits {
    GHashTable *exited;
    GHashTable *died;
};

typedef struct {
    Sql *sql;
    const AgentConfig *config;
    Instant now;
} Source;

static int64_t day_in(GHashTable *days, int64_t person)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(days, GINT_TO_POINTER((int)person)));
}

/* The + 0 keeps the server on the index of the concept or the type. */
static bool read_days(Source source, const char *table, const char *person, const char *time,
                      const char *condition, GHashTable *days, GError **error)
{
    g_autofree char *day = local_day_of(source.config, time, source.now);
    g_autofree char *query = g_strdup_printf(
        "SELECT %s + 0, MAX(%s) FROM %s WHERE (%s) AND NOT voided AND %s <= %" PRId64 " GROUP BY 1",
        person, day, table, condition, day, local_day_number(source.config, source.now));
    g_autoptr(SqlRows) rows = sql_stream(source.sql, query, NULL, error);
    while (rows != NULL && sql_next(rows)) {
        int64_t id = sql_take_int(rows);
        int64_t last = sql_take_int(rows);
        if (last > day_in(days, id))
            g_hash_table_insert(days, GINT_TO_POINTER((int)id), GINT_TO_POINTER((int)last));
    }
    return rows != NULL && sql_rows_complete(rows, error);
}

static bool read_both(Source source, const GString *is_obs, const Layout *layout, Topic types,
                      GHashTable *days, GError **error)
{
    g_autoptr(GString) ids = dictionary_known_ids(layout->dictionary, types);
    g_autofree char *is_form = g_strdup_printf("encounter_type IN (%s)", ids->str);
    return (is_obs->len == 0 ||
            read_days(source, "obs", "person_id", "obs_datetime", is_obs->str, days, error)) &&
           (ids->len == 0 || read_days(source, "encounter", "patient_id", "encounter_datetime",
                                       is_form, days, error));
}

Exits *exits_read(Sql *sql, const Layout *layout, const VisitSources *sources,
                  const AgentConfig *config, Instant now, GError **error)
{
    g_autoptr(Exits) exits = g_new(Exits, 1);
    *exits = (Exits){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    const Source source = {sql, config, now};
    bool whole =
        read_both(source, sources->is_exit, layout, TOPIC_EXIT_TYPES, exits->exited, error) &&
        read_both(source, sources->is_death, layout, TOPIC_DEATH_TYPES, exits->died, error);
    return whole ? g_steal_pointer(&exits) : NULL;
}

void exits_free(Exits *exits)
{
    if (exits == NULL)
        return;
    g_hash_table_unref(exits->exited);
    g_hash_table_unref(exits->died);
    g_free(exits);
}

bool exits_are_none(const Exits *exits)
{
    return g_hash_table_size(exits->exited) + g_hash_table_size(exits->died) == 0;
}

/* The form often gives an exit no time of day, so a booking on its day counts as earlier. */
void exits_apply(const Exits *exits, int64_t person, int64_t booked_on, Facts *facts)
{
    int64_t died = day_in(exits->died, person);
    int64_t exited = day_in(exits->exited, person);
    if (died != 0 && died >= booked_on)
        facts->patient_state = PATIENT_DECEASED;
    else if (exited >= booked_on)
        facts->exited_on = local_day_as_fact(exited);
}
