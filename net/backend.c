#include "net/backend.h"

#include <string.h>

HttpCall *http_reply_whole(HttpReply *reply, int status, const char *content_type, const char *body,
                           size_t len)
{
    g_autoptr(GPtrArray) headers = http_headers_new();
    g_autofree char *length = g_strdup_printf("%zu", len);
    if (content_type)
        http_headers_add(headers, "Content-Type", content_type);
    http_headers_add(headers, "Content-Length", length);
    reply->head(reply, status, headers);
    if (len > 0)
        reply->data(reply, body, len);
    reply->end(reply, NULL);
    return NULL;
}

HttpCall *http_reply_error(HttpReply *reply, int status, const char *message)
{
    g_autofree char *signed_message = g_strconcat("gatepost: ", message, NULL);
    g_autoptr(GString) body =
        g_string_new("{\"type\":\"error\",\"error\":{\"type\":\"gatepost_error\",\"message\":");
    json_append_text(body, signed_message, strlen(signed_message));
    g_string_append(body, "}}\n");
    return http_reply_whole(reply, status, "application/json", body->str, body->len);
}

void http_reply_hold(HttpReply *reply, gboolean held)
{
    if (reply->hold)
        reply->hold(reply, held);
}
