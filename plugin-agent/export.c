#include "plugin-agent/export.h"

#include "common/base/log.h"
#include "common/protocol/sync_file.h"
#include "plugin-agent/capture.h"
#include "plugin-agent/state/outbox.h"
#include "plugin-agent/state/tracked.h"
#include "plugin-agent/watch.h"

#include <errno.h>

char *export_path(const AgentConfig *config)
{
    return g_build_filename(config->state_dir, "export", NULL);
}

static bool bring_up_to_date(State *state, _Atomic int64_t *found, GError **error)
{
    state_begin(state);
    outbox_drop_stale(state, instant_now());
    if (state->config->openmrs != NULL)
        tracked_doubt_those_not_in_outbox(state);
    if (!state_commit(state, error))
        return false;
    if (state->config->openmrs == NULL)
        return true;
    g_autoptr(GError) failure = NULL;
    if (!watch_clinical_tables(state, true, &failure))
        LOG_WARNING("export.without_clinical", {"problem", as_text(failure->message)});
    Duration unused = 0;
    return capture_changes(state, found, &unused, error);
}

typedef void EntryReader(State *state, int64_t id, GQueue *entries);

static bool write_entries(State *state, EntryReader *read_after, SyncWriter *writer, GError **error)
{
    for (int64_t id = 0;;) {
        GQueue entries = G_QUEUE_INIT;
        state_begin(state);
        read_after(state, id, &entries);
        bool whole = state_commit(state, error);
        bool more = entries.length > 0;
        while (entries.length > 0) {
            g_autoptr(OutboxEntry) entry = g_queue_pop_head(&entries);
            sync_writer_add(writer, entry->event_name, entry->body);
            id = entry->id;
        }
        if (!whole || !more)
            return whole;
    }
}

bool export_write(State *state, _Atomic int64_t *found, GError **error)
{
    const AgentConfig *config = state->config;
    if (!config->sealing.present)
        return fail(error, ERROR_SETUP,
                    "this site has no sealing_key; ask the centre for a config with one");
    if (!bring_up_to_date(state, found, error))
        return false;

    g_autofree char *path = export_path(config);
    FILE *file = fopen(path, "we");
    if (file == NULL)
        return fail(error, ERROR_UNAVAILABLE, "cannot write %s: %s", path, g_strerror(errno));
    SyncWriter *writer = sync_writer_new(file, config->tenant, &config->sealing.key);
    bool whole = write_entries(state, outbox_read_urgent_after, writer, error) &&
                 write_entries(state, outbox_read_after, writer, error);
    sync_writer_finish(writer);
    bool failed = ferror(file) != 0;
    if ((fclose(file) != 0 || failed) && whole)
        return fail(error, ERROR_UNAVAILABLE, "cannot write %s; free some space on its disk", path);
    return whole;
}
