#include "plugin-agent/openmrs/rest.h"

#include "common/base/file.h"
#include "common/base/json.h"
#include "common/http/http_client.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_REFUSALS 3
#define CHECK_THE_LOGIN "check openmrs_user and openmrs_password, then run `clinicwire-agent check`"

/* Named after the login, so that a corrected one starts clean. Its size is the count. */
static char *refusals_path(const AgentConfig *config)
{
    g_autofree char *login =
        g_strjoin("\n", config->openmrs_url, config->openmrs_user, config->openmrs_password, NULL);
    return g_strdup_printf("%s/refused-login.%.8s", config->state_dir,
                           digest_id(crypto_hash(login, strlen(login))).text);
}

static int64_t count_refusals(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

/* A try is counted before its request, so that no crash or full disk can lose the count. */
static bool count_try(const AgentConfig *config, const char *path, GError **error)
{
    g_autofree char *marks = g_strnfill((gsize)count_refusals(path) + 1, 'x');
    g_mkdir_with_parents(config->state_dir, 0700);
    return file_write_private(path, marks, error);
}

static HttpResponse *send_request(const AgentConfig *config, const char *path, char *body)
{
    g_autofree char *url = g_build_path("/", config->openmrs_url, "ws/rest/v1", path, NULL);
    g_autoptr(HttpRequest) request = http_request_new(body != NULL ? "POST" : "GET", url);
    request->user = g_strdup(config->openmrs_user);
    request->password = g_strdup(config->openmrs_password);
    request->ca_file = g_strdup(config->openmrs_ca_file);
    http_request_add_header(request, "Accept", "application/json");
    if (body != NULL)
        http_request_set_body(request, "application/json", body);
    return http_perform(request);
}

static bool check_answer(const HttpResponse *response, GError **error)
{
    long status = response->status;
    if (status == 0)
        return fail(error, ERROR_UNAVAILABLE, "OpenMRS does not answer (%s); check openmrs_url",
                    response->failure);
    if (status == 408 || status == 429 || status > 500)
        return fail(error, ERROR_UNAVAILABLE, "OpenMRS is not ready (HTTP %ld)", status);
    if (status == 401)
        return fail(error, ERROR_DENIED, "OpenMRS refused the login; " CHECK_THE_LOGIN);
    if (status == 403)
        return fail(error, ERROR_DENIED,
                    "OpenMRS does not allow it; check webservices.rest.allowedips there");
    return status / 100 == 2 || fail(error, ERROR_INVALID,
                                     "OpenMRS refused it (HTTP %ld); see its log, and check "
                                     "openmrs_url",
                                     status);
}

static HttpResponse *ask_to_change_status(const AgentConfig *config, const char *resource,
                                          const char *uuid, const char *action)
{
    g_autofree char *path = g_strjoin("/", resource, uuid, action, NULL);
    g_autofree char *now = g_strdup_printf("%.19s.000Z", instant_format(instant_now()).text);
    return send_request(
        config, path,
        json_format_fields(FIELDS({"toStatus", as_text("Cancelled")}, {"onDate", as_text(now)})));
}

/* The REST module answers for a route that no other module has, and not always with a 404. */
static bool lacks_route(const HttpResponse *response)
{
    return response->status == 404 || response->status == 405 ||
           (response->status == 500 && strstr(response->body->str, "Unknown resource") != NULL);
}

static HttpResponse *ask_to_cancel(const AgentConfig *config, Module module, const char *uuid)
{
    g_autofree char *escaped = g_uri_escape_string(uuid, NULL, FALSE);
    if (module == MODULE_APPOINTMENTS) {
        g_autoptr(HttpResponse) response =
            ask_to_change_status(config, "appointments", escaped, "status-change");
        if (!lacks_route(response))
            return g_steal_pointer(&response);
        /* The module's version 1.1 has only this one. */
        return ask_to_change_status(config, "appointment", escaped, "changeStatus");
    }
    g_autofree char *path = g_strconcat("appointmentscheduling/appointment/", escaped, NULL);
    return send_request(
        config, path,
        json_format_fields(FIELDS({"status", as_text("CANCELLED")},
                                  {"cancelReason", as_text("The patient cancelled by SMS")})));
}

bool rest_cancel(const AgentConfig *config, Module module, const char *uuid, GError **error)
{
    g_autofree char *refusals = refusals_path(config);
    if (count_refusals(refusals) > 0)
        return fail(error, ERROR_DENIED, "OpenMRS refused this login before; " CHECK_THE_LOGIN);
    if (!count_try(config, refusals, error))
        return false;
    g_autoptr(HttpResponse) response = ask_to_cancel(config, module, uuid);
    if (response->status != 401)
        unlink(refusals);
    if (response->status == 403)
        return fail(error, ERROR_DENIED,
                    "OpenMRS does not allow it; give the agent's user View Appointments and %s",
                    module == MODULE_APPOINTMENTS ? "Manage Appointments"
                                                  : "Schedule Appointments");
    return check_answer(response, error);
}

bool rest_check_login(const AgentConfig *config, GError **error)
{
    g_autofree char *refusals = refusals_path(config);
    if (count_refusals(refusals) >= MOST_REFUSALS)
        return fail(error, ERROR_DENIED,
                    "OpenMRS has refused this login %d times, and more would lock it; correct "
                    "openmrs_password, or if it is right now, delete %s",
                    MOST_REFUSALS, refusals);

    g_autoptr(HttpResponse) response = send_request(config, "session", NULL);
    if (response->status != 401 && !check_answer(response, error))
        return false;
    g_autoptr(Json) session = json_parse(response->body->str, response->body->len, NULL);
    bool accepted = false;
    if (!json_read_bool(session, "authenticated", &accepted, NULL) || !accepted)
        return count_try(config, refusals, error) &&
               fail(error, ERROR_DENIED, "OpenMRS refused the login; " CHECK_THE_LOGIN);
    unlink(refusals);
    return true;
}
