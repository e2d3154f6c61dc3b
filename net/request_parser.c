/* llhttp finds the parts of a request; this collects them and pauses at the head and the end. */
#include "net/request_parser.h"

#include <llhttp.h>
#include <string.h>

#define MAX_HEADERS 1000
#define MAX_ROUNDED_BYTES (4 << 20)

struct RequestParser {
    llhttp_t llhttp;
    HttpRequest *request;
    GString *name; /* holds the target first */
    GString *value;
    char *body; /* NULL until some arrives, then with room for step.body_room bytes and a NUL */
    size_t body_len;
    size_t head_len;
    RequestStep step;
    char *reason;
};

static int G_GNUC_PRINTF(3, 4) refuse(RequestParser *parser, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    parser->step.progress = REQUEST_REFUSED;
    parser->step.status = status;
    parser->step.reason = parser->reason;
    return -1;
}

static int refuse_body(RequestParser *parser)
{
    return refuse(parser, 413, "the request body is larger than the limit of %d MiB",
                  HTTP_MAX_BODY_BYTES >> 20);
}

static int collect(RequestParser *parser, GString *into, const char *data, size_t len)
{
    parser->head_len += len;
    if (parser->head_len > HTTP_MAX_HEAD_BYTES)
        return refuse(parser, 431,
                      "the request line and headers are larger than the limit of %d KiB",
                      HTTP_MAX_HEAD_BYTES >> 10);
    g_string_append_len(into, data, len);
    return 0;
}

static int on_name(llhttp_t *llhttp, const char *data, size_t len)
{
    RequestParser *parser = llhttp->data;
    return collect(parser, parser->name, data, len);
}

static int on_value(llhttp_t *llhttp, const char *data, size_t len)
{
    RequestParser *parser = llhttp->data;
    return collect(parser, parser->value, data, len);
}

/* A client of a proxy sends "http://host/path" (RFC 9112, 3.2.2). */
static void split_origin(HttpRequest *request)
{
    g_autofree char *url = request->target;
    const char *host = strstr(url, "://") + strlen("://");
    const char *path = host + strcspn(host, "/?#");
    request->origin = g_strndup(url, path - url);
    request->target = g_strconcat(*path == '/' ? "" : "/", path, NULL);
}

static int on_target_end(llhttp_t *llhttp)
{
    RequestParser *parser = llhttp->data;
    const char *target = parser->name->str;
    parser->request = http_request_new(llhttp_method_name(llhttp->method), target);
    if (g_str_has_prefix(target, "http://") || g_str_has_prefix(target, "https://"))
        split_origin(parser->request);
    g_string_truncate(parser->name, 0);
    return 0;
}

static int on_header_end(llhttp_t *llhttp)
{
    RequestParser *parser = llhttp->data;
    if (strpbrk(parser->value->str, "\r\n") || strchr(parser->name->str, ' '))
        return refuse(parser, 400, "a header holds a stray space or line break");
    if (parser->request->headers->len == MAX_HEADERS)
        return refuse(parser, 431, "the request has more than the limit of %d headers",
                      MAX_HEADERS);
    gboolean trailer = parser->step.request != NULL;
    if (!trailer)
        http_headers_add(parser->request->headers, parser->name->str,
                         g_strchomp(parser->value->str));
    g_string_truncate(parser->name, 0);
    g_string_truncate(parser->value, 0);
    return 0;
}

static int on_head_end(llhttp_t *llhttp)
{
    RequestParser *parser = llhttp->data;
    HttpRequest *request = parser->request;
    if (llhttp->http_major != 1)
        return refuse(parser, 505, "only HTTP/1.1 and HTTP/1.0 are served");
    if (*request->target != '/' && llhttp->method != HTTP_CONNECT)
        return refuse(parser, 400, "the request's path must start with a slash");
    if (llhttp->content_length > HTTP_MAX_BODY_BYTES)
        return refuse_body(parser);

    request->websocket = llhttp->method == HTTP_GET && llhttp->upgrade &&
                         http_headers_list(request->headers, "Upgrade", "websocket") &&
                         http_headers_get(request->headers, "Sec-WebSocket-Key");
    parser->step = (RequestStep){
        .progress = REQUEST_HEAD,
        .request = request,
        .body_room = llhttp->content_length,
        .http_1_0 = llhttp->http_minor == 0,
        .keep_alive = llhttp->http_minor > 0 && llhttp_should_keep_alive(llhttp),
    };
    return HPE_PAUSED;
}

/* Each request of a conversation is a little longer than the last. In blocks of few sizes it fits
 * one that was freed, and need not wait for the kernel to map new pages. A large body gets just
 * what it needs, since that is what counts toward the limit on open bodies. */
static size_t block_size(size_t body_room)
{
    return body_room < MAX_ROUNDED_BYTES ? (size_t)1 << g_bit_storage(body_room) : body_room + 1;
}

static int on_body(llhttp_t *llhttp, const char *data, size_t len)
{
    RequestParser *parser = llhttp->data;
    size_t needed = parser->body_len + len;
    if (needed > HTTP_MAX_BODY_BYTES)
        return refuse_body(parser);
    gboolean outgrown = needed > parser->step.body_room;
    if (outgrown)
        parser->step.body_room = MIN(2 * needed, HTTP_MAX_BODY_BYTES);
    if (outgrown || !parser->body)
        parser->body = g_realloc(parser->body, block_size(parser->step.body_room));
    memcpy(parser->body + parser->body_len, data, len);
    parser->body[needed] = '\0';
    parser->body_len = needed;
    return 0;
}

static int on_request_end(llhttp_t *llhttp)
{
    RequestParser *parser = llhttp->data;
    if (parser->body) {
        g_bytes_unref(parser->request->body);
        parser->request->body = g_bytes_new_take(g_steal_pointer(&parser->body), parser->body_len);
    }
    parser->step.progress = REQUEST_WHOLE;
    return HPE_PAUSED;
}

static void restart(RequestParser *parser)
{
    static const llhttp_settings_t settings = {
        .on_url = on_name,
        .on_url_complete = on_target_end,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_header_value_complete = on_header_end,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_request_end,
    };
    llhttp_init(&parser->llhttp, HTTP_REQUEST, &settings);
    parser->llhttp.data = parser;
    parser->head_len = 0;
    parser->body_len = 0;
    parser->step = (RequestStep){0};
}

RequestParser *request_parser_new(void)
{
    RequestParser *parser = g_new0(RequestParser, 1);
    parser->name = g_string_new(NULL);
    parser->value = g_string_new(NULL);
    restart(parser);
    return parser;
}

void request_parser_free(RequestParser *parser)
{
    if (!parser)
        return;
    http_request_unref(parser->request);
    g_string_free(parser->name, TRUE);
    g_string_free(parser->value, TRUE);
    g_free(parser->body);
    g_free(parser->reason);
    g_free(parser);
}

RequestStep request_parser_feed(RequestParser *parser, const char *data, size_t len)
{
    if (parser->step.progress == REQUEST_REFUSED)
        return parser->step;
    parser->step.progress = REQUEST_MORE;
    parser->step.used = len;

    llhttp_errno_t result = llhttp_execute(&parser->llhttp, data, len);
    if (result == HPE_PAUSED) {
        parser->step.used = llhttp_get_error_pos(&parser->llhttp) - data;
        llhttp_resume(&parser->llhttp);
    } else if (result != HPE_OK && parser->step.progress != REQUEST_REFUSED) {
        refuse(parser, 400, "this is not a plain HTTP/1.1 request (%s)",
               llhttp_get_error_reason(&parser->llhttp));
    }
    return parser->step;
}

HttpRequest *request_parser_take(RequestParser *parser)
{
    restart(parser);
    return g_steal_pointer(&parser->request);
}
