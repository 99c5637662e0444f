#include "processor/store/database/vault.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/config/ini.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEALED_VERSION 1
#define KEY_FILE_VERSION "1"

static GBytes *seal_with(const Key *key, const char *kind, const char *row, GBytes *plain)
{
    const uint8_t version = SEALED_VERSION;
    g_autofree char *context = g_strconcat(kind, " ", row, NULL);
    GByteArray *sealed = g_byte_array_append(g_byte_array_new(), &version, 1);
    crypto_seal(key, context, plain, sealed);
    return g_byte_array_free_to_bytes(sealed);
}

static GBytes *open_with(const Key *key, const char *kind, const char *row, GBytes *sealed,
                         GError **error)
{
    gsize size = 0;
    const uint8_t *data = g_bytes_get_data(sealed, &size);
    g_autofree char *context = g_strconcat(kind, " ", row, NULL);
    GBytes *plain = NULL;
    if (size > 0 && data[0] == SEALED_VERSION)
        plain = crypto_open(key, context, data + 1, size - 1);
    if (plain == NULL)
        error_set(error, ERROR_INVALID,
                  "the stored %s of %s is damaged, or was sealed by a newer release", kind, row);
    return plain;
}

GBytes *vault_seal(const Vault *vault, const char *kind, const char *row, GBytes *plain)
{
    return seal_with(&vault->sealing, kind, row, plain);
}

GBytes *vault_open(const Vault *vault, const char *kind, const char *row, GBytes *sealed,
                   GError **error)
{
    return open_with(&vault->sealing, kind, row, sealed, error);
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

static bool unwrap(SqlRows *rows, const Key *master, Vault *vault)
{
    const char *purpose = sql_take_text(rows);
    g_autoptr(GBytes) wrapped = sql_take_bytes(rows);
    g_autoptr(GBytes) plain = open_with(master, "data key", purpose, wrapped, NULL);
    Key *key = text_equal(purpose, "sealing") ? &vault->sealing : &vault->lookup;
    if (plain != NULL)
        memcpy(key->bytes, g_bytes_get_data(plain, NULL), KEY_SIZE);
    return plain != NULL;
}

static bool load(Vault *vault, Key *master, Sql *sql, const char *key_file, GError **error)
{
    g_autoptr(GArray) masters = read_key_file(key_file, error);
    if (masters == NULL)
        return false;
    for (guint i = 0; i < masters->len; i++) {
        g_autoptr(SqlRows) rows =
            sql_query(sql, "SELECT purpose, wrapped FROM data_key", NULL, error);
        if (rows == NULL)
            return false;
        *master = g_array_index(masters, Key, i);
        int opened = 0;
        while (sql_next(rows))
            opened += unwrap(rows, master, vault);
        if (opened == 2)
            return true;
    }
    return fail(error, ERROR_SETUP,
                "key_file: %s is the wrong key for this database; give the key that goes with it "
                "(a backup needs the key of its day)",
                key_file);
}

bool vault_load(Vault *vault, Sql *sql, const char *key_file, GError **error)
{
    Key master;
    return load(vault, &master, sql, key_file, error);
}

static GBytes *wrap(const Key *master, const char *purpose, const Key *key)
{
    g_autoptr(GBytes) plain = g_bytes_new_static(key->bytes, KEY_SIZE);
    return seal_with(master, "data key", purpose, plain);
}

static bool store_wrapped(const Vault *vault, const Key *master, Sql *sql, GError **error)
{
    g_autoptr(GBytes) sealing = wrap(master, "sealing", &vault->sealing);
    g_autoptr(GBytes) lookup = wrap(master, "lookup", &vault->lookup);
    return sql_run(sql,
                   "REPLACE INTO data_key (purpose, wrapped) VALUES ('sealing', ?), ('lookup', ?)",
                   VALUES(as_bytes(sealing), as_bytes(lookup)), error);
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
    const Vault vault = {key_generate(), key_generate()};
    return masters != NULL && store_wrapped(&vault, &g_array_index(masters, Key, 0), sql, error);
}

bool vault_rotate(Sql *sql, const char *key_file, const char *retired_file, GError **error)
{
    Vault vault;
    Key old;
    Key fresh = key_generate();
    return load(&vault, &old, sql, key_file, error) &&
           write_key_file(retired_file, &old, NULL, error) &&
           write_key_file(key_file, &old, &fresh, error) &&
           store_wrapped(&vault, &fresh, sql, error) &&
           write_key_file(key_file, &fresh, NULL, error);
}
