#include "plugin-agent/state/state.h"

#include "common/base/log.h"
#include "common/base/stop.h"
#include "plugin-agent/state/migrations.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DATABASE_NAME "state.sqlite"
#define AGENT_LOCK_NAME "agent.lock"
#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"
#define URGENT_ROOM ((int64_t)20 * 1024 * 1024)

static const char PRAGMAS[] = "PRAGMA auto_vacuum = FULL;"
                              "PRAGMA journal_mode = WAL;"
                              "PRAGMA synchronous = FULL;"
                              "PRAGMA secure_delete = ON;"
                              "PRAGMA journal_size_limit = 4194304;";

static char *path_of(const State *state, const char *name)
{
    return g_build_filename(state->config->state_dir, name, NULL);
}

static bool fail_folder(const State *state, GError **error)
{
    return fail(error, ERROR_SETUP,
                "cannot use the state folder %s: %s; create it for this user, or set state_dir",
                state->config->state_dir, g_strerror(errno));
}

/* A copy of the folder has another inode, and a copy of the machine boots with another id. */
static Id place_of(int folder)
{
    g_autofree char *boot = NULL;
    struct stat found;
    if (!g_file_get_contents(BOOT_ID_PATH, &boot, NULL, NULL) || *g_strstrip(boot) == '\0' ||
        fstat(folder, &found) != 0)
        return (Id){0};
    g_autofree char *place =
        g_strdup_printf("%s %ju %ju", boot, (uintmax_t)found.st_dev, (uintmax_t)found.st_ino);
    return digest_id(crypto_hash(place, strlen(place)));
}

/* The agent's lock tells a second agent, which is refused, from a `submit`, which is waited for. */
static bool lock_folder(State *state, GError **error)
{
    const char *folder = state->config->state_dir;
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail_folder(state, error);
    bool for_agent = state->access == STATE_FOR_AGENT;
    if (for_agent) {
        g_autofree char *path = path_of(state, AGENT_LOCK_NAME);
        state->agent_lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (state->agent_lock < 0)
            return fail_folder(state, error);
        if (flock(state->agent_lock, LOCK_EX | LOCK_NB) != 0)
            return fail(error, ERROR_SETUP,
                        "another agent is already running on the state folder %s; stop it, or "
                        "give this one another state_dir",
                        folder);
    }
    state->folder_lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (state->folder_lock < 0)
        return fail_folder(state, error);
    if (flock(state->folder_lock, for_agent ? LOCK_EX : LOCK_EX | LOCK_NB) != 0)
        return fail(error, ERROR_CONFLICT, "the state folder %s is in use", folder);
    state->place_id = place_of(state->folder_lock);
    return true;
}

static void close_all(State *state)
{
    g_clear_pointer(&state->sqlite, sqlite_free);
    if (state->folder_lock >= 0)
        close(state->folder_lock);
    if (state->agent_lock >= 0)
        close(state->agent_lock);
    state->folder_lock = -1;
    state->agent_lock = -1;
}

bool state_check_sound(State *state, GError **error)
{
    bool sound = sqlite_query_int(
        state->sqlite, "SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1", NULL);
    return sqlite_check(state->sqlite, error) &&
           (sound || fail(error, ERROR_INVALID, "it fails SQLite's check"));
}

/* It runs before any migration, so it may read only what every format has. */
static bool check_contents(State *state, GError **error)
{
    if (state->access == STATE_FOR_AGENT && !state_check_sound(state, error))
        return false;
    bool ours = sqlite_query_int(state->sqlite, "SELECT tenant = ? FROM agent",
                                 VALUES(as_text(state->config->tenant))) != 0;
    if (!sqlite_check(state->sqlite, error))
        return false;
    if (!ours)
        return fail(error, ERROR_SETUP, "it belongs to another tenant than %s; set state_dir",
                    state->config->tenant);
    return true;
}

static bool prepare_to_write(State *state, int format, GError **error)
{
    sqlite_script(state->sqlite, PRAGMAS);
    /* Checked first, so that another tenant's file stays one that its own agent can read. */
    if (format > 0 && !check_contents(state, error))
        return false;
    migrations_apply(state->sqlite, format, state->config->tenant);
    int64_t last_id = sqlite_query_int(state->sqlite,
                                       "SELECT max(ifnull((SELECT max(id) FROM outbox), 0),"
                                       " ifnull((SELECT max(id) FROM urgent), 0))",
                                       NULL);
    state->last_outbox_id = MAX(state->last_outbox_id, last_id);
    if (!sqlite_check(state->sqlite, error))
        return false;
    if (format > 0 && format < STATE_FORMAT_VERSION)
        LOG_INFO("state.upgraded", {"from", as_int(format)}, {"to", as_int(STATE_FORMAT_VERSION)});
    return true;
}

/* A reader holds no lock, so it must not migrate: an older agent may be running on the file. */
static bool prepare_to_read(State *state, int format, GError **error)
{
    if (!check_contents(state, error))
        return false;
    if (format < STATE_FORMAT_VERSION)
        return fail(
            error, ERROR_CONFLICT,
            "it has format %d, older than this agent's %d; start the agent, which upgrades it",
            format, STATE_FORMAT_VERSION);
    return true;
}

static bool open_database(State *state, GError **error)
{
    g_autofree char *path = path_of(state, DATABASE_NAME);
    bool read_only = state->access == STATE_READ_ONLY;
    sqlite_free(state->sqlite);
    state->sqlite = sqlite_open(path, read_only);
    state->look_back = (LookBack){0};
    int64_t version = sqlite_query_int(state->sqlite, "PRAGMA user_version", NULL);
    if (version > STATE_FORMAT_VERSION)
        return fail(error, ERROR_SETUP,
                    "%s has format %" PRId64 ", newer than this agent's %d; upgrade the agent",
                    path, version, STATE_FORMAT_VERSION);
    if (read_only && version == 0 && sqlite_check(state->sqlite, NULL))
        return fail(error, ERROR_MISSING, "%s is still being created", path);
    if (version < 0)
        return fail(error, ERROR_INVALID, "%s has a format that no agent writes", path);
    bool ready = read_only ? prepare_to_read(state, (int)version, error)
                           : prepare_to_write(state, (int)version, error);
    return ready || fail_within(error, "cannot use %s: ", path);
}

/* Only the newest damaged copy is kept, so that a failing disk is not also filled. */
static bool start_afresh(State *state, const GError *damage, GError **error)
{
    static const char *const SUFFIXES[] = {"-wal", "-shm", ""};
    g_autofree char *path = path_of(state, DATABASE_NAME);
    g_autofree char *aside = path_of(state, "corrupt.sqlite");
    g_clear_pointer(&state->sqlite, sqlite_free);
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++) {
        g_autofree char *from = g_strconcat(path, SUFFIXES[i], NULL);
        g_autofree char *to = g_strconcat(aside, SUFFIXES[i], NULL);
        (void)rename(from, to);
    }
    LOG_WARNING("state.set_aside", {"as", as_text(aside)}, {"problem", as_text(damage->message)});
    return open_database(state, error);
}

static bool open_all(State *state, GError **error)
{
    if (state->access != STATE_READ_ONLY && !lock_folder(state, error))
        return false;
    g_autoptr(GError) failure = NULL;
    if (open_database(state, &failure))
        return true;
    if (error_is(failure, ERROR_INVALID) && state->access != STATE_READ_ONLY)
        return start_afresh(state, failure, error);
    return fail_with(error, &failure);
}

State *state_open(const AgentConfig *config, StateAccess access_wanted, GError **error)
{
    g_autoptr(State) state = g_new0(State, 1);
    state->config = config;
    state->access = access_wanted;
    state->folder_lock = -1;
    state->agent_lock = -1;
    state->leads = return_leads_new();
    g_mutex_init(&state->turn);
    g_autofree char *path = path_of(state, DATABASE_NAME);
    if (access_wanted == STATE_READ_ONLY && access(path, R_OK) != 0) {
        error_set(error, errno == ENOENT ? ERROR_MISSING : ERROR_DENIED, "cannot read %s: %s", path,
                  g_strerror(errno));
        return NULL;
    }
    return open_all(state, error) ? g_steal_pointer(&state) : NULL;
}

void state_free(State *state)
{
    if (state == NULL)
        return;
    close_all(state);
    return_leads_unref(state->leads);
    g_mutex_clear(&state->turn);
    g_free(state);
}

/* The other threads carry on for a moment, and must find a database that refuses them. */
static void give_up(State *state, const GError *cause)
{
    sqlite_free(state->sqlite);
    state->sqlite = sqlite_open(":memory:", true);
    stop_because(cause);
}

void state_begin(State *state)
{
    g_mutex_lock(&state->turn);
    sqlite_run(state->sqlite, "BEGIN", NULL);
}

bool state_commit(State *state, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GError) fatal = NULL;
    sqlite_run(state->sqlite, "COMMIT", NULL);
    bool committed = sqlite_check(state->sqlite, &failure);
    if (error_is(failure, ERROR_INVALID) && state->access != STATE_READ_ONLY &&
        !start_afresh(state, failure, &fatal))
        give_up(state, fatal);
    g_mutex_unlock(&state->turn);
    return committed ||
           fail(error, ERROR_UNAVAILABLE, "cannot use the state folder %s: %s; check its disk",
                state->config->state_dir, failure->message);
}

int64_t state_size(State *state)
{
    return sqlite_query_int(state->sqlite, "PRAGMA page_count", NULL) *
           sqlite_query_int(state->sqlite, "PRAGMA page_size", NULL);
}

static bool check_room(State *state, int64_t limit, GError **error)
{
    const AgentConfig *config = state->config;
    if (state_size(state) >= limit)
        return fail(error, ERROR_UNAVAILABLE,
                    "the state folder is full (disk_limit); the agent will catch up once the "
                    "backlog has gone to the centre, or the limit is raised");
    struct statvfs disk;
    if (fstatvfs(state->folder_lock, &disk) == 0 &&
        (int64_t)(disk.f_bavail * disk.f_frsize) < config->disk_floor)
        return fail(error, ERROR_UNAVAILABLE,
                    "the disk of %s is nearly full (disk_floor); free some space, and the agent "
                    "will catch up",
                    config->state_dir);
    return true;
}

static bool begin_with_room(State *state, int64_t limit, GError **error)
{
    state_begin(state);
    g_autoptr(GError) full = NULL;
    if (check_room(state, limit, &full))
        return true;
    return state_commit(state, error) && fail_with(error, &full);
}

bool state_begin_adding(State *state, GError **error)
{
    return begin_with_room(state, state->config->disk_limit, error);
}

bool state_begin_urgent(State *state, GError **error)
{
    return begin_with_room(state, state->config->disk_limit + URGENT_ROOM, error);
}

bool state_recover_if_moved(State *state)
{
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&state->turn);
    if (!sqlite_has_moved(state->sqlite))
        return false;
    LOG_WARNING("state.vanished", {"folder", as_text(state->config->state_dir)});
    g_autoptr(GError) fatal = NULL;
    close_all(state);
    if (!open_all(state, &fatal))
        give_up(state, fatal);
    return true;
}
