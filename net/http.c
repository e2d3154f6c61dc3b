#include "net/http.h"

#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"

#include "base/array.h"

static void header_free(gpointer data)
{
    HttpHeader *header = data;
    g_free(header->name);
    g_free(header->value);
    g_free(header);
}

GPtrArray *http_headers_new(void)
{
    return g_ptr_array_new_with_free_func(header_free);
}

void http_headers_add(GPtrArray *headers, const char *name, const char *value)
{
    HttpHeader *header = g_new(HttpHeader, 1);
    *header = (HttpHeader){.name = g_strdup(name), .value = g_strdup(value)};
    g_ptr_array_add(headers, header);
}

const char *http_headers_get(const GPtrArray *headers, const char *name)
{
    ARRAY_EACH (const HttpHeader, header, headers) {
        if (g_ascii_strcasecmp(header->name, name) == 0)
            return header->value;
    }
    return NULL;
}

cJSON *http_headers_to_json(const GPtrArray *headers)
{
    cJSON *object = cJSON_CreateObject();
    ARRAY_EACH (const HttpHeader, header, headers) {
        g_autofree char *key = g_ascii_strdown(header->name, -1);
        const char *earlier = cJSON_GetStringValue(json_member(object, key));
        g_autofree char *joined = earlier ? g_strconcat(earlier, ", ", header->value, NULL) : NULL;
        json_set_text(object, key, joined ? joined : header->value);
    }
    return object;
}

static gboolean list_has(const char *list, const char *token)
{
    size_t token_len = strlen(token);
    while (*list) {
        list += strspn(list, ", \t");
        size_t len = strcspn(list, ", \t");
        if (len == token_len && g_ascii_strncasecmp(list, token, len) == 0)
            return TRUE;
        list += len;
    }
    return FALSE;
}

gboolean http_headers_list(const GPtrArray *headers, const char *name, const char *token)
{
    ARRAY_EACH (const HttpHeader, header, headers) {
        if (g_ascii_strcasecmp(header->name, name) == 0 && list_has(header->value, token))
            return TRUE;
    }
    return FALSE;
}

gboolean http_headers_hop_by_hop(const GPtrArray *headers, const char *name)
{
    static const char always[] = "connection, keep-alive, proxy-authenticate, proxy-authorization, "
                                 "proxy-connection, te, trailer, transfer-encoding, upgrade";
    return list_has(always, name) || http_headers_list(headers, "Connection", name);
}

char *http_host_of(const char *authority)
{
    if (*authority == '[')
        return g_ascii_strdown(authority + 1, strcspn(authority + 1, "]"));
    return g_ascii_strdown(authority, strcspn(authority, ":"));
}

int http_port_of(const char *authority)
{
    const char *colon = strchr(authority + (*authority == '[' ? strcspn(authority, "]") : 0), ':');
    return colon ? (int)strtol(colon + 1, NULL, 10) : 0;
}

char *http_split_origin(const char *url, int *port)
{
    const char *scheme_end = strstr(url, "://");
    const char *start = scheme_end ? scheme_end + strlen("://") : url;
    g_autofree char *authority = g_strndup(start, strcspn(start, "/?#"));
    *port = http_port_of(authority);
    if (*port == 0)
        *port = start - url == strlen("https://") ? HTTPS_PORT : HTTP_PORT;
    return http_host_of(authority);
}

const char *const http_local_hosts[] = {"localhost", "127.0.0.1", "::1", "0.0.0.0", NULL};

gboolean http_is_loopback(const char *host)
{
    return pattern_match("\\A(localhost|127(\\.\\d{1,3}){3}|::1)\\z", host);
}

gboolean http_same_origin(const char *left, const char *right)
{
    if (!strstr(left, "://") || !strstr(right, "://"))
        return FALSE;
    int left_port = 0;
    int right_port = 0;
    g_autofree char *left_host = http_split_origin(left, &left_port);
    g_autofree char *right_host = http_split_origin(right, &right_port);
    return left_port == right_port &&
           (strcmp(left_host, right_host) == 0 || (g_strv_contains(http_local_hosts, left_host) &&
                                                   g_strv_contains(http_local_hosts, right_host)));
}

HttpRequest *http_request_new(const char *method, const char *target)
{
    HttpRequest *request = g_atomic_rc_box_new0(HttpRequest);
    request->method = g_strdup(method);
    request->target = g_strdup(target);
    request->headers = http_headers_new();
    request->body = g_bytes_new_static("", 0);
    return request;
}

HttpRequest *http_request_ref(HttpRequest *request)
{
    return g_atomic_rc_box_acquire(request);
}

static void request_clear(gpointer data)
{
    HttpRequest *request = data;
    g_free(request->method);
    g_free(request->target);
    g_free(request->origin);
    g_ptr_array_unref(request->headers);
    g_bytes_unref(request->body);
    if (request->parsed)
        request->free_parsed(request->parsed);
}

void http_request_unref(HttpRequest *request)
{
    if (request)
        g_atomic_rc_box_release_full(request, request_clear);
}
