#include "plugin-agent/openmrs/properties.h"

#include "common/base/file.h"

#include <glob.h>
#include <string.h>

#define FILE_LIMIT ((size_t)1024 * 1024)

char *properties_find(void)
{
    /* The file is named after the web application, which need not be "openmrs". */
    const char *const patterns[] = {
        "*-runtime.properties",
        g_getenv("OPENMRS_RUNTIME_PROPERTIES_FILE"),
        "~/.OpenMRS/*-runtime.properties",
        "/var/lib/OpenMRS/*-runtime.properties",
        "/openmrs/data/*-runtime.properties",
        "/opt/openmrs/*-runtime.properties",
        "/usr/share/tomcat*/.OpenMRS/*-runtime.properties",
    };
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns) && path == NULL; i++) {
        glob_t found = {0};
        if (patterns[i] != NULL && glob(patterns[i], GLOB_TILDE, NULL, &found) == 0)
            path = g_strdup(found.gl_pathv[0]);
        globfree(&found);
    }
    return path;
}

static gboolean unescape(const GMatchInfo *match, GString *result, void *unused G_GNUC_UNUSED)
{
    g_autofree char *escape = g_match_info_fetch(match, 1);
    if (strlen(escape) == strlen("u0000"))
        g_string_append_unichar(result, (gunichar)g_ascii_strtoull(escape + 1, NULL, 16));
    else
        g_string_append(result, escape);
    return FALSE;
}

/* As in Java, the last line that sets the key counts. */
static char *property(const char *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^\\h*\\Q%s\\E(?:\\h*[=:]|\\h)\\h*(\\V*)", key);
    g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) escapes = g_regex_new("\\\\(u[[:xdigit:]]{4}|.)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *raw = NULL;
    for (g_regex_match(line, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_free(raw);
        raw = g_match_info_fetch(match, 1);
    }
    if (raw == NULL)
        return NULL;
    return g_regex_replace_eval(escapes, g_strchomp(raw), -1, 0, 0, unescape, NULL, NULL);
}

Endpoint *properties_read_database(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, FILE_LIMIT, error);
    if (text == NULL)
        return NULL;
    g_autofree char *url = property(text, "connection.url");
    Endpoint *database = NULL;
    if (url != NULL && g_str_has_prefix(url, "jdbc:")) {
        url[strcspn(url, "?")] = '\0';
        database = endpoint_parse(url + strlen("jdbc:"), "mysql,mariadb", NULL);
    }
    if (database == NULL) {
        error_set(error, ERROR_INVALID,
                  "%s has no connection.url for MySQL or MariaDB; give --openmrs-database-url",
                  path);
        return NULL;
    }
    g_free(database->user);
    g_free(database->password);
    database->user = property(text, "connection.username");
    database->password = property(text, "connection.password");
    return database;
}
