/* The part of `setup` that finds OpenMRS's database, and gets an account there. */
#include "plugin-agent/cli/commands.h"

#include "common/base/file.h"
#include "common/base/text.h"
#include "plugin-agent/openmrs/properties.h"

#include <stdio.h>
#include <unistd.h>

static Endpoint *find_openmrs_login(const Args *args, GError **error)
{
    const char *given = args_flag(args, "properties");
    g_autofree char *path = given != NULL ? g_strdup(given) : properties_find();
    if (path == NULL)
        path = terminal_ask("Where is OpenMRS's properties file?", "openmrs-runtime.properties");
    if (path == NULL) {
        error_set(error, ERROR_USAGE,
                  "openmrs-runtime.properties was not found; give --properties FILE, or "
                  "--openmrs-database-url, or --no-database");
        return NULL;
    }
    Endpoint *login = properties_read_database(path, error);
    if (login != NULL)
        printf("%s names the database %s at %s.\n", path, login->path, login->label);
    return login;
}

/* A new name each time, so that no account that someone else uses is touched. */
static bool propose_account(AgentConfig *config, const Endpoint *openmrs, GError **error)
{
    g_autofree char *user = g_strdup_printf("clinicwire_%.4s", id_random().text);
    /* Its first characters satisfy servers that demand capitals and punctuation. */
    g_autofree char *password = g_strdup_printf("Cw1-%.28s", id_random().text);
    g_autofree char *path = g_strconcat("/", openmrs->path, NULL);
    const char *host = text_alike(openmrs->host, "localhost") ? "127.0.0.1" : openmrs->host;
    g_autofree char *url = g_uri_join_with_user(G_URI_FLAGS_NONE, "mariadb", user, password, NULL,
                                                host, openmrs->port, path, NULL, NULL);
    return settings_set(config->settings, "openmrs_database_url", url, error);
}

static bool settle_plaintext(AgentConfig *config, const Endpoint *login, GError **error)
{
    if (endpoint_is_local(login) || config->openmrs_database_tls ||
        settings_given(config->settings, "allow_plaintext") != NULL)
        return true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Sql) over_tls = agent_config_connect(config, login, &failure);
    if (over_tls != NULL || error_is(failure, ERROR_DENIED))
        return true;
    printf("%s is on another machine, and could not be reached over verified TLS.\n", login->label);
    g_autofree char *answer =
        terminal_ask("Let patient data cross the network to it in plain text?", "no");
    if (!text_list_has("y,yes", answer))
        return fail(error, ERROR_USAGE,
                    "give --openmrs-ca-file for its TLS, or --allow-plaintext yes if the network "
                    "between the two is private (%s)",
                    failure->message);
    return settings_set(config->settings, "allow_plaintext", "yes", error);
}

static char *quoted(const char *text)
{
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\\", "\\\\", 0);
    g_string_replace(doubled, "'", "''", 0);
    return g_strdup_printf("'%s'", doubled->str);
}

static GPtrArray *account_statements(const Endpoint *account)
{
    const char *host = "%";
    if (endpoint_is_local(account))
        host = account->socket != NULL ? "localhost" : account->host;
    g_autofree char *user = quoted(account->user);
    g_autofree char *from = quoted(host);
    g_autofree char *password = quoted(account->password);
    g_autofree char *database = sql_identifier(account->path);
    GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(statements,
                    g_strdup_printf("CREATE USER %s@%s IDENTIFIED BY %s", user, from, password));
    g_ptr_array_add(statements,
                    g_strdup_printf("GRANT SELECT ON %s.* TO %s@%s", database, user, from));
    return statements;
}

static bool run_as_admin(const Args *args, const AgentConfig *config, const Endpoint *account,
                         const char *password, GError **error)
{
    const char *user = args_flag(args, "admin-user");
    Endpoint admin = *account;
    admin.user = (char *)(user != NULL ? user : "root");
    admin.password = (char *)password;
    g_autoptr(Sql) sql = agent_config_connect(config, &admin, error);
    g_autoptr(GPtrArray) statements = account_statements(account);
    for (guint i = 0; i < statements->len; i++)
        if (sql == NULL || !sql_run(sql, statements->pdata[i], NULL, error))
            return fail_advising(error,
                                 "without an administrator's password, setup prints the SQL");
    printf("Created the SELECT-only account %s.\n", account->user);
    return true;
}

static bool create_account(const Args *args, const AgentConfig *config, const Endpoint *account,
                           GError **error)
{
    const char *password_file = args_flag(args, "admin-password-file");
    g_autofree char *password = NULL;
    if (password_file != NULL) {
        password = file_read_secret(password_file, error);
        if (password == NULL)
            return false;
    } else if (isatty(STDIN_FILENO) && !args_switch(args, "yes")) {
        password = text_trimmed(getpass("The database administrator's password, to create a "
                                        "SELECT-only account (or Enter to see the SQL): "));
    }
    if (password != NULL)
        return run_as_admin(args, config, account, password, error);
    g_autoptr(GPtrArray) statements = account_statements(account);
    g_autofree char *script = text_join(statements, ";\n  ");
    printf("\nRun this as the database's administrator (try `sudo mysql`):\n\n  %s;\n\n", script);
    if (!args_switch(args, "yes"))
        g_free(terminal_ask("Press Enter when that is done", "done"));
    return true;
}

bool setup_database(const Args *args, AgentConfig *config, GError **error)
{
    g_autoptr(Endpoint) openmrs = NULL;
    if (config->openmrs_database_url == NULL) {
        openmrs = find_openmrs_login(args, error);
        if (openmrs == NULL || !propose_account(config, openmrs, error))
            return false;
    }
    g_autoptr(Endpoint) account =
        endpoint_parse(config->openmrs_database_url, "mariadb,mysql", error);
    if (account == NULL)
        return fail_within(error, "openmrs_database_url: ");
    const Endpoint *working_login = openmrs != NULL ? openmrs : account;
    if (!agent_config_read_distributions(config, error) ||
        !settle_plaintext(config, working_login, error) ||
        !setup_zone(args, config, working_login, error))
        return false;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Sql) sql = agent_config_connect(config, account, &failure);
    bool ours = account->user != NULL && g_str_has_prefix(account->user, "clinicwire_");
    if (openmrs != NULL || (ours && error_is(failure, ERROR_DENIED)))
        return create_account(args, config, account, error);
    return true;
}
