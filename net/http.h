/* HTTP messages, apart from how they travel. */
#pragma once

#include "base/json.h"

#define HTTP_PORT 80
#define HTTPS_PORT 443

/* The request line and the headers together. */
#define HTTP_MAX_HEAD_BYTES (128 << 10)
/* A request's body, or one WebSocket message. Response bodies are streamed and have no limit. */
#define HTTP_MAX_BODY_BYTES (128 << 20)

typedef struct {
    char *name; /* in the case that it arrived in */
    char *value;
} HttpHeader;

/* Headers are a GPtrArray of HttpHeader, in order, repeats included. Lookups ignore case. */
GPtrArray *http_headers_new(void);
void http_headers_add(GPtrArray *headers, const char *name, const char *value);
const char *http_headers_get(const GPtrArray *headers, const char *name);
/* An object with lower-case keys, in which the values of a repeated header are joined. */
cJSON *http_headers_to_json(const GPtrArray *headers);
/* Whether one of the comma-separated values of `name` is `token`. */
gboolean http_headers_list(const GPtrArray *headers, const char *name, const char *token);
/* Whether `name` concerns only the connection on which `headers` arrived (RFC 9110, 7.6.1). */
gboolean http_headers_hop_by_hop(const GPtrArray *headers, const char *name);

/* The host of "host", "host:port" or "[v6]:port", in lower case and without brackets. */
char *http_host_of(const char *authority);
/* Its port, or 0 if it names none. */
int http_port_of(const char *authority);
/* The host of an http or https URL, as http_host_of gives it, and its port or the scheme's. */
char *http_split_origin(const char *url, int *port);
/* Whether a host, as http_host_of gives it, is on this machine. */
gboolean http_is_loopback(const char *host);
/* The usual ways to write the one host that local servers listen on. Ends with NULL. */
extern const char *const http_local_hosts[];
/* Whether two URLs name one host and port, in any of those ways. Other texts never do. */
gboolean http_same_origin(const char *left, const char *right);

/* Immutable once handed to a backend, and counted atomically, so another thread may hold it. */
typedef struct {
    char *method;
    char *target; /* the path and query */
    char *origin; /* "https://host:port" if the client named one (a forward proxy), else NULL */
    GPtrArray *headers;
    GBytes *body;       /* never NULL; still in its Content-Encoding */
    gboolean websocket; /* the client asks to upgrade */
    gboolean tunnelled; /* it came inside a CONNECT */
    void *parsed;       /* what a higher layer made of the body, or NULL; freed with the request */
    GDestroyNotify free_parsed;
} HttpRequest;

HttpRequest *http_request_new(const char *method, const char *target);
HttpRequest *http_request_ref(HttpRequest *request);
void http_request_unref(HttpRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpRequest, http_request_unref)
