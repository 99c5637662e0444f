#include "plugin-agent/cli/census.h"

#include "common/protocol/status_group.h"

static bool is_upcoming(const SeenAppointment *seen)
{
    return !seen->voided && seen->facts.start.at != NEVER &&
           !status_group_is_closed(status_group_of(seen->facts.status));
}

static void count_kind(Census *census, const SeenAppointment *seen)
{
    if (!is_upcoming(seen) || !facts_kind_is(&seen->facts, RETURN_DATE))
        return;
    const char *kind = seen->facts.service != NULL ? seen->facts.service : "(no name)";
    int count = GPOINTER_TO_INT(g_hash_table_lookup(census->kinds_of_care, kind));
    g_hash_table_insert(census->kinds_of_care, g_strdup(kind), GINT_TO_POINTER(count + 1));
}

static bool count_only_kind(SeenAppointment *seen, void *census, GError **error G_GNUC_UNUSED)
{
    count_kind(census, seen);
    seen_appointment_free(seen);
    return true;
}

static bool count_appointment(SeenAppointment *seen, void *context, GError **error G_GNUC_UNUSED)
{
    Census *census = context;
    const Facts *facts = &seen->facts;
    census->excluded += seen->excluded_by != NULL;
    if (is_upcoming(seen)) {
        census->upcoming++;
        census->bookings += !facts_kind_is(facts, RETURN_DATE);
        census->with_phone += facts->phone != NULL || facts->alternate_phone != NULL;
        if (facts->time_in_doubt && census->in_doubt++ < CENSUS_MOST_NAMED)
            g_ptr_array_add(census->uuids_in_doubt, g_strdup(seen->uuid));
    }
    count_kind(census, seen);
    seen_appointment_free(seen);
    return true;
}

bool census_take(Census *census, Snapshot *snapshot, GError **error)
{
    census->uuids_in_doubt = g_ptr_array_new_with_free_func(g_free);
    census->kinds_of_care = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Instant now = instant_now();
    if (!snapshot_read_since(snapshot, now, count_appointment, census, error))
        return false;
    if (snapshot->return_dates_use != RETURN_DATES_OFF)
        return true;
    int64_t unusable_rows = snapshot->unusable_rows;
    snapshot->reads_return_dates = true;
    bool counted = snapshot_read_since(snapshot, now, count_only_kind, census, error);
    snapshot->reads_return_dates = false;
    snapshot->unusable_rows = unusable_rows;
    return counted;
}

void census_clear(Census *census)
{
    g_clear_pointer(&census->uuids_in_doubt, g_ptr_array_unref);
    g_clear_pointer(&census->kinds_of_care, g_hash_table_unref);
}
