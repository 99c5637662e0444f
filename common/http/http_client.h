/* HTTP and SMTP through libcurl. No request is ever sent twice, and no redirect is followed. */
#pragma once

#include "common/base/instant.h"

#define HTTP_RESPONSE_LIMIT ((size_t)4 * 1024 * 1024)

/* It owns its text. */
typedef struct {
    char *method;
    char *url;
    GPtrArray *headers;
    char *body;
    char *user;
    char *password;
    char *ca_file;
    char *unix_socket;
    char *aws_scope; /* such as aws:amz:us-east-1:s3; the login then signs the request */
    Duration timeout;
    char *mail_from; /* with these, `body` is an email */
    char *mail_to;
    bool starttls;
} HttpRequest;

typedef struct {
    long status;          /* 0 if no answer came */
    bool request_left;    /* false only if the server surely saw nothing */
    bool about_recipient; /* an SMTP refusal is of the recipient or the text, not of us */
    GString *body;
    Duration retry_after;
    const char *failure; /* libcurl's words for why there is no answer; never the URL */
} HttpResponse;

/* Call once, before any thread starts. */
void http_client_init(void);

HttpRequest *http_request_new(const char *method, const char *url);
void http_request_add_header(HttpRequest *request, const char *name, const char *value);
/* Takes ownership of the body. */
void http_request_set_body(HttpRequest *request, const char *type, char *body);
void http_request_free(HttpRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpRequest, http_request_free)
void http_response_free(HttpResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpResponse, http_response_free)

HttpResponse *http_perform(const HttpRequest *request);

/* Many requests at once, on a thread of their own, so that a slow caller cannot time them out. */
typedef struct HttpPool HttpPool;

HttpPool *http_pool_new(void);
/* Every request must have been taken. */
void http_pool_free(HttpPool *pool);
void http_pool_start(HttpPool *pool, const HttpRequest *request, void *tag);
/* A finished request's response and tag, or NULL if none finishes within `wait`. */
HttpResponse *http_pool_take(HttpPool *pool, Duration wait, void **tag);
