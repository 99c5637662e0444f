#include "common/http/http_client.h"

#include "common/base/text.h"

#include <curl/curl.h>
#include <string.h>

#define CONNECT_TIMEOUT (10 * SECOND)
/* Below servers' usual keep-alive, since a request that meets a closing connection is "unknown". */
#define LONGEST_IDLE_SECONDS 2L

typedef struct {
    CURL *handle;
    struct curl_slist *list; /* of headers, or of recipients */
    char *mail;
    size_t mail_sent;
    char complaint[CURL_ERROR_SIZE];
    HttpResponse *response;
    void *tag;
} Transfer;

struct HttpPool {
    CURLM *multi;
    GThread *thread;
    GThreadPool *mailers; /* libcurl blocks at the end of each mail, even in a multi handle */
    GAsyncQueue *to_start;
    GAsyncQueue *finished;
    int closing;
};

void http_client_init(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        g_error("libcurl failed to start");
}

HttpRequest *http_request_new(const char *method, const char *url)
{
    HttpRequest *request = g_new0(HttpRequest, 1);
    request->method = g_strdup(method);
    request->url = g_strdup(url);
    request->headers = g_ptr_array_new_with_free_func(g_free);
    request->timeout = 30 * SECOND;
    return request;
}

void http_request_add_header(HttpRequest *request, const char *name, const char *value)
{
    g_autofree char *one_line = text_printable(value);
    g_ptr_array_add(request->headers, g_strdup_printf("%s: %s", name, one_line));
}

void http_request_set_body(HttpRequest *request, const char *type, char *body)
{
    http_request_add_header(request, "Content-Type", type);
    request->body = body;
}

void http_request_free(HttpRequest *request)
{
    if (request == NULL)
        return;
    g_free(request->method);
    g_free(request->url);
    g_ptr_array_unref(request->headers);
    g_free(request->body);
    g_free(request->user);
    g_free(request->password);
    g_free(request->ca_file);
    g_free(request->unix_socket);
    g_free(request->aws_scope);
    g_free(request->mail_from);
    g_free(request->mail_to);
    g_free(request);
}

void http_response_free(HttpResponse *response)
{
    if (response == NULL)
        return;
    g_string_free(response->body, TRUE);
    g_free(response);
}

static size_t take_body(char *data, size_t size G_GNUC_UNUSED, size_t count, void *context)
{
    HttpResponse *response = context;
    if (response->body->len + count > HTTP_RESPONSE_LIMIT)
        return 0;
    g_string_append_len(response->body, data, (gssize)count);
    return count;
}

/* libcurl quietly sends again when a reused connection closes. That would be a second SMS. */
static int allow_one_send(void *context, char *remote G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                          int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    HttpResponse *response = context;
    if (response->request_left)
        return CURL_PREREQFUNC_ABORT;
    response->request_left = true;
    return CURL_PREREQFUNC_OK;
}

static void set_http(Transfer *transfer, const HttpRequest *request)
{
    CURL *handle = transfer->handle;
    /* libcurl would sign even the header that this removes. */
    if (request->aws_scope == NULL)
        transfer->list = curl_slist_append(NULL, "Expect:");
    for (guint i = 0; i < request->headers->len; i++)
        transfer->list = curl_slist_append(transfer->list, request->headers->pdata[i]);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "clinicwire/" CLINICWIRE_VERSION);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->list);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, allow_one_send);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer->response);
    if (request->aws_scope != NULL)
        curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, request->aws_scope);
    if (request->body != NULL)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request->body);
}

/* A server can deliver nothing until it has the mail itself. */
static size_t give_mail(char *buffer, size_t size G_GNUC_UNUSED, size_t room, void *context)
{
    Transfer *transfer = context;
    size_t count = MIN(strlen(transfer->mail + transfer->mail_sent), room);
    memcpy(buffer, transfer->mail + transfer->mail_sent, count);
    transfer->mail_sent += count;
    transfer->response->request_left = true;
    return count;
}

static void set_mail(Transfer *transfer, const HttpRequest *request)
{
    CURL *handle = transfer->handle;
    transfer->mail = g_strdup(request->body);
    transfer->list = curl_slist_append(NULL, request->mail_to);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "smtp,smtps");
    curl_easy_setopt(handle, CURLOPT_USE_SSL,
                     (long)(request->starttls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    curl_easy_setopt(handle, CURLOPT_MAIL_FROM, request->mail_from);
    curl_easy_setopt(handle, CURLOPT_MAIL_RCPT, transfer->list);
    curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_mail);
    curl_easy_setopt(handle, CURLOPT_READDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->complaint);
}

static Transfer *transfer_new(const HttpRequest *request, void *tag)
{
    Transfer *transfer = g_new0(Transfer, 1);
    transfer->handle = curl_easy_init();
    transfer->response = g_new0(HttpResponse, 1);
    transfer->response->body = g_string_new(NULL);
    transfer->tag = tag;
    if (request->mail_to != NULL)
        set_mail(transfer, request);
    else
        set_http(transfer, request);
    CURL *handle = transfer->handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_USERNAME, request->user);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, request->password);
    /* OpenSSL heeds the variable for the broker, and libcurl does not. */
    const char *ca_file =
        request->ca_file != NULL ? request->ca_file : text_or_null(g_getenv("SSL_CERT_FILE"));
    if (ca_file != NULL)
        curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file);
    /* Plain text is allowed because it stays near, so it must not be handed to a proxy. */
    if (g_ascii_strncasecmp(request->url, "https:", strlen("https:")) != 0)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)(CONNECT_TIMEOUT / MILLISECOND));
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(request->timeout / MILLISECOND));
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, LONGEST_IDLE_SECONDS);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer->response);
    return transfer;
}

static void transfer_finish(Transfer *transfer, CURLcode outcome)
{
    HttpResponse *response = transfer->response;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &retry_after);
    response->retry_after = CLAMP(retry_after, 0, DAY / SECOND) * SECOND;
    /* After a failed mail, a code below 400 is only the answer to an earlier step. */
    bool mail_failed = transfer->mail != NULL && outcome != CURLE_OK;
    if (response->status < (mail_failed ? 400 : 200))
        response->status = 0;
    response->about_recipient =
        response->request_left || g_str_has_prefix(transfer->complaint, "RCPT");
    response->failure = outcome == CURLE_ABORTED_BY_CALLBACK ? "The server closed the connection"
                                                             : curl_easy_strerror(outcome);
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->list);
    g_free(transfer->mail);
}

HttpResponse *http_perform(const HttpRequest *request)
{
    g_autofree Transfer *transfer = transfer_new(request, NULL);
    transfer_finish(transfer, curl_easy_perform(transfer->handle));
    return transfer->response;
}

static void collect_finished(HttpPool *pool)
{
    const CURLMsg *message = NULL;
    int remaining = 0;
    while ((message = curl_multi_info_read(pool->multi, &remaining)) != NULL) {
        char *transfer = NULL;
        CURL *handle = message->easy_handle;
        CURLcode outcome = message->data.result;
        curl_easy_getinfo(handle, CURLINFO_PRIVATE, &transfer);
        curl_multi_remove_handle(pool->multi, handle);
        transfer_finish((Transfer *)transfer, outcome);
        g_async_queue_push(pool->finished, transfer);
    }
}

static void *run_pool(void *context)
{
    HttpPool *pool = context;
    while (!g_atomic_int_get(&pool->closing)) {
        const Transfer *transfer = NULL;
        while ((transfer = g_async_queue_try_pop(pool->to_start)) != NULL)
            curl_multi_add_handle(pool->multi, transfer->handle);
        int running = 0;
        curl_multi_perform(pool->multi, &running);
        collect_finished(pool);
        curl_multi_poll(pool->multi, NULL, 0, 1000, NULL);
    }
    return NULL;
}

static void send_mail(void *data, void *context)
{
    Transfer *transfer = data;
    HttpPool *pool = context;
    transfer_finish(transfer, curl_easy_perform(transfer->handle));
    g_async_queue_push(pool->finished, transfer);
}

HttpPool *http_pool_new(void)
{
    HttpPool *pool = g_new0(HttpPool, 1);
    pool->mailers = g_thread_pool_new(send_mail, pool, -1, FALSE, NULL);
    pool->multi = curl_multi_init();
    pool->to_start = g_async_queue_new();
    pool->finished = g_async_queue_new();
    pool->thread = g_thread_new("http", run_pool, pool);
    return pool;
}

void http_pool_free(HttpPool *pool)
{
    if (pool == NULL)
        return;
    g_atomic_int_set(&pool->closing, 1);
    curl_multi_wakeup(pool->multi);
    g_thread_join(pool->thread);
    g_thread_pool_free(pool->mailers, FALSE, TRUE);
    curl_multi_cleanup(pool->multi);
    g_async_queue_unref(pool->to_start);
    g_async_queue_unref(pool->finished);
    g_free(pool);
}

void http_pool_start(HttpPool *pool, const HttpRequest *request, void *tag)
{
    Transfer *transfer = transfer_new(request, tag);
    if (transfer->mail != NULL) {
        g_thread_pool_push(pool->mailers, transfer, NULL);
        return;
    }
    g_async_queue_push(pool->to_start, transfer);
    curl_multi_wakeup(pool->multi);
}

HttpResponse *http_pool_take(HttpPool *pool, Duration wait, void **tag)
{
    g_autofree Transfer *transfer = wait > 0
                                        ? g_async_queue_timeout_pop(pool->finished, (guint64)wait)
                                        : g_async_queue_try_pop(pool->finished);
    if (transfer == NULL)
        return NULL;
    *tag = transfer->tag;
    return transfer->response;
}
