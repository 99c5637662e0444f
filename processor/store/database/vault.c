#include "processor/store/database/vault.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEALED_VERSION 1
#define KEY_FILE_VERSION "1"
#define PURPOSE_LIMIT 16
#define WRONG_KEY                                                                      \
    "key_file: %s is the wrong key for this database; give the key that goes with it " \
    "(a backup needs the key of its day)"

struct DataKey {
    const DataKey *earlier;
    Id centre_id;
    Id purpose;
    Key key;
};

/* The list only grows, so a thread may walk its own copy of the head without the lock. */
static GMutex known_lock;
static const DataKey *known;

static GBytes *seal_with(const Key *key, const char *kind, const char *row, GBytes *plain)
{
    const uint8_t version = SEALED_VERSION;
    g_autofree char *context = g_strconcat(kind, " ", row, NULL);
    GByteArray *sealed = g_byte_array_append(g_byte_array_new(), &version, 1);
    crypto_seal(key, context, plain, sealed);
    return g_byte_array_free_to_bytes(sealed);
}

static GBytes *open_with(const Key *key, const char *kind, const char *row, GBytes *sealed)
{
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(sealed, &size);
    g_autofree char *context = g_strconcat(kind, " ", row, NULL);
    return size > 0 && data[0] == SEALED_VERSION ? crypto_open(key, context, data + 1, size - 1)
                                                 : NULL;
}

GBytes *vault_seal(const Vault *vault, const char *kind, const char *row, GBytes *plain)
{
    return seal_with(&vault->sealing, kind, row, plain);
}

GBytes *vault_open(const Vault *vault, const char *kind, const char *row, GBytes *sealed,
                   GError **error)
{
    GBytes *plain = open_with(&vault->sealing, kind, row, sealed);
    for (const DataKey *each = vault->known; plain == NULL && each != NULL; each = each->earlier)
        plain = open_with(&each->key, kind, row, sealed);
    if (plain == NULL)
        error_set(error, ERROR_INVALID,
                  "the stored %s of %s is damaged, or was sealed by a newer release", kind, row);
    return plain;
}

GBytes *vault_seal_fields(const Vault *vault, const char *kind, const char *row,
                          const Field *fields)
{
    g_autoptr(GBytes) plain = text_to_bytes(json_format_fields(fields));
    return vault_seal(vault, kind, row, plain);
}

Json *vault_open_json(const Vault *vault, const char *kind, const char *row, GBytes *sealed,
                      GError **error)
{
    g_autoptr(GBytes) plain = sealed != NULL ? vault_open(vault, kind, row, sealed, error) : NULL;
    return plain != NULL ? json_parse_object(plain, error) : NULL;
}

Digest vault_hash(const Vault *vault, const char *kind, const char *scope, GBytes *value)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    g_string_printf(whole, "%s %zu:%s ", kind, strlen(scope), scope);
    if (g_bytes_get_size(value) > 0)
        g_string_append_len(whole, g_bytes_get_data(value, NULL), (gssize)g_bytes_get_size(value));
    return crypto_hmac(vault->lookup.bytes, KEY_SIZE, whole->str, whole->len);
}

int64_t vault_key(const Vault *vault, const char *kind, const char *scope, const char *text)
{
    if (text == NULL || *text == '\0')
        return 0;
    g_autoptr(GBytes) value = text_to_bytes(g_utf8_casefold(text, -1));
    return digest_number(vault_hash(vault, kind, scope, value));
}

Vault vault_for_journal(const Vault *vault)
{
    static const char LABEL[] = "journal";
    Vault lasting = *vault;
    Digest derived = crypto_hmac(vault->lookup.bytes, KEY_SIZE, LABEL, strlen(LABEL));
    memcpy(lasting.sealing.bytes, derived.bytes, KEY_SIZE);
    return lasting;
}

/* One key, or two in the middle of a rotation. */
static GArray *read_key_file(const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = ini_read(path, error);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(Key));
    bool known_version = false;
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const IniEntry *entry = entries->pdata[i];
        Key key;
        if (text_equal(entry->key, "version"))
            known_version = text_equal(entry->value, KEY_FILE_VERSION);
        else if (text_list_has("key,next_key", entry->key) && key_parse(entry->value, &key, NULL))
            g_array_append_val(keys, key);
    }
    if (known_version && keys->len > 0)
        return g_steal_pointer(&keys);
    if (entries != NULL)
        error_set(error, ERROR_SETUP, "%s is not a master key file that this release reads", path);
    g_prefix_error(error, "key_file: ");
    error_advise(error, "set key_file to the key that `clinicwire init` made, or restore it");
    error_reclass(error, ERROR_SETUP);
    return NULL;
}

static bool write_key_file(const char *path, const Key *key, const Key *next, GError **error)
{
    g_autoptr(GString) text = g_string_new("# Clinicwire's master key. Without it the database "
                                           "cannot be read.\n");
    g_autofree char *current = key_format(key);
    g_autofree char *coming = next != NULL ? key_format(next) : NULL;
    ini_append(text, "version", KEY_FILE_VERSION);
    ini_append(text, "key", current);
    if (coming != NULL)
        ini_append(text, "next_key", coming);
    if (!file_write_private(path, text->str, error))
        return fail_within(error, "key_file: ");

    /* Written under sudo, it must still be readable by the service whose folder it is in. */
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat owner;
    return geteuid() != 0 || stat(folder, &owner) != 0 ||
           chown(path, owner.st_uid, owner.st_gid) == 0 ||
           fail(error, ERROR_DENIED, "key_file: cannot give %s to its folder's owner", path);
}

/* Gives the DataKeys of the database, and the master key of the file that unwraps them all. */
static GArray *unwrap_all(Sql *sql, const char *key_file, Key *master, GError **error)
{
    g_autoptr(GArray) masters = read_key_file(key_file, error);
    for (guint i = 0; masters != NULL && i < masters->len; i++) {
        g_autoptr(SqlRows) rows = sql_query(
            sql, "SELECT centre_id, purpose, wrapped FROM data_key, clinicwire", NULL, error);
        if (rows == NULL)
            return NULL;
        *master = g_array_index(masters, Key, i);
        g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(DataKey));
        guint count = 0;
        for (; sql_next(rows); count++) {
            DataKey key = {.centre_id = id_from_text(sql_take_text(rows))};
            key.purpose = id_from_text(sql_take_text(rows));
            g_autoptr(GBytes) wrapped = sql_take_bytes(rows);
            g_autoptr(GBytes) plain = open_with(master, "data key", key.purpose.text, wrapped);
            if (plain == NULL)
                continue;
            memcpy(key.key.bytes, g_bytes_get_data(plain, NULL), KEY_SIZE);
            g_array_append_val(keys, key);
        }
        if (keys->len == count)
            return g_steal_pointer(&keys);
    }
    if (masters != NULL)
        error_set(error, ERROR_SETUP, WRONG_KEY, key_file);
    return NULL;
}

static const DataKey *find_known(const char *centre_id, const char *purpose)
{
    const DataKey *each = known;
    while (each != NULL && !(text_equal(each->centre_id.text, centre_id) &&
                             text_equal(each->purpose.text, purpose)))
        each = each->earlier;
    return each;
}

static void learn_keys(Sql *sql, const char *key_file, GError **error)
{
    Key master;
    g_autoptr(GArray) keys = unwrap_all(sql, key_file, &master, error);
    for (guint i = 0; keys != NULL && i < keys->len; i++) {
        DataKey *key = &g_array_index(keys, DataKey, i);
        key->earlier = known;
        if (find_known(key->centre_id.text, key->purpose.text) == NULL)
            known = g_memdup2(key, sizeof *key);
    }
}

bool vault_load(Vault *vault, Sql *sql, const char *key_file, GError **error)
{
    g_autoptr(SqlRows) row =
        sql_query(sql, "SELECT centre_id, in_use, newest FROM clinicwire, resealing", NULL, error);
    if (row == NULL)
        return false;
    if (!sql_next(row))
        return fail(error, ERROR_UNAVAILABLE, "the database is only partly loaded");
    const char *centre_id = sql_take_text(row);
    const char *in_use = sql_take_text(row);
    const char *newest = sql_take_text(row);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&known_lock);
    g_autoptr(GError) failure = NULL;
    if (find_known(centre_id, newest) == NULL)
        learn_keys(sql, key_file, &failure);
    const DataKey *sealing = find_known(centre_id, in_use);
    const DataKey *lookup = find_known(centre_id, "lookup");
    if (sealing == NULL || lookup == NULL)
        return failure != NULL ? fail_with(error, &failure)
                               : fail(error, ERROR_SETUP, WRONG_KEY, key_file);
    *vault = (Vault){sealing->key, lookup->key, known, find_known(centre_id, newest) == NULL};
    return true;
}

/* They are few enough for one statement, so all are under the same master key at any moment. */
static bool store_wrapped(const DataKey *keys, guint count, const Key *master, Sql *sql,
                          GError **error)
{
    g_autoptr(SqlBatch) rows = sql_upsert_new(sql, "data_key", "purpose", "wrapped");
    for (guint i = 0; i < count; i++) {
        g_autoptr(GBytes) plain = g_bytes_new_static(keys[i].key.bytes, KEY_SIZE);
        g_autoptr(GBytes) wrapped = seal_with(master, "data key", keys[i].purpose.text, plain);
        sql_batch_add(rows, VALUES(as_text(keys[i].purpose.text), as_bytes(wrapped)));
    }
    return sql_batch_finish(rows, error);
}

bool vault_create(Sql *sql, const char *key_file, bool *made_key_file, GError **error)
{
    int64_t count = 0;
    if (!sql_query_int(sql, "SELECT count(*) FROM data_key", NULL, &count, error))
        return false;
    if (count > 0)
        return true;
    *made_key_file = !g_file_test(key_file, G_FILE_TEST_EXISTS);
    g_autofree char *folder = g_path_get_dirname(key_file);
    Key fresh = key_generate();
    g_mkdir_with_parents(folder, 0755);
    if (*made_key_file && !write_key_file(key_file, &fresh, NULL, error))
        return false;
    g_autoptr(GArray) masters = read_key_file(key_file, error);
    const DataKey keys[] = {{.purpose = {"sealing"}, .key = key_generate()},
                            {.purpose = {"lookup"}, .key = key_generate()}};
    return masters != NULL &&
           store_wrapped(keys, G_N_ELEMENTS(keys), &g_array_index(masters, Key, 0), sql, error);
}

bool vault_rotate(Sql *sql, const char *key_file, const char *retired_file, Id *added,
                  GError **error)
{
    Key old;
    Key fresh = key_generate();
    g_autoptr(GArray) keys = unwrap_all(sql, key_file, &old, error);
    if (keys == NULL)
        return false;
    /* The name is random, so that a rotation after a restore is not taken for an earlier one. */
    *added = id_random();
    added->text[PURPOSE_LIMIT] = '\0';
    g_array_append_vals(keys, &(DataKey){.purpose = *added, .key = key_generate()}, 1);
    return write_key_file(retired_file, &old, NULL, error) &&
           write_key_file(key_file, &old, &fresh, error) &&
           store_wrapped(&g_array_index(keys, DataKey, 0), keys->len, &fresh, sql, error) &&
           write_key_file(key_file, &fresh, NULL, error);
}
