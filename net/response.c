#include "net/response.h"

#include <llhttp.h>
#include <string.h>

#include "base/array.h"
#include "net/websocket.h"

/* llhttp_status_name aborts on a code that it does not know. */
static const char *status_name(int status)
{
    static const char *const names[] = {
#define STATUS_ROW(code, symbol, name) [code] = #name,
        HTTP_STATUS_MAP(STATUS_ROW)
#undef STATUS_ROW
    };
    return status >= 0 && status < (int)G_N_ELEMENTS(names) && names[status] ? names[status] : "";
}

/* "NOT_FOUND" is written "Not Found". */
static void append_status_line(GString *out, int status)
{
    g_string_append_printf(out, "HTTP/1.1 %d ", status);
    const char *name = status_name(status);
    for (const char *at = name; *at; at++) {
        gboolean capital = at == name || at[-1] == '_' || status == 200;
        g_string_append_c(out, *at == '_' ? ' ' : capital ? *at : g_ascii_tolower(*at));
    }
    g_string_append(out, "\r\n");
}

static void append_header(GString *out, const char *name, const char *value)
{
    /* A recorded header that holds a line break must not become two. */
    if (strpbrk(name, "\r\n") || strpbrk(value, "\r\n"))
        return;
    g_string_append(g_string_append(out, name), ": ");
    g_string_append(g_string_append(out, value), "\r\n");
}

static Framing choose_framing(Response *response, int status, const GPtrArray *headers)
{
    if (response->head_only || status == 204 || status == 304)
        return FRAMING_NO_BODY;
    const char *length = http_headers_get(headers, "Content-Length");
    if (length && !http_headers_get(headers, "Transfer-Encoding") &&
        g_ascii_string_to_unsigned(length, 10, 0, G_MAXINT64, &response->remaining, NULL))
        return FRAMING_LENGTH;
    return response->http_1_0 ? FRAMING_UNTIL_CLOSE : FRAMING_CHUNKS;
}

void response_head(Response *response, int status, const GPtrArray *headers, GString *out)
{
    response->framing = choose_framing(response, status, headers);
    gboolean length_wanted =
        response->framing == FRAMING_LENGTH || response->framing == FRAMING_NO_BODY;

    append_status_line(out, status);
    ARRAY_EACH (const HttpHeader, header, headers) {
        if (g_ascii_strcasecmp(header->name, "Content-Length") == 0) {
            if (length_wanted)
                append_header(out, header->name, header->value);
            length_wanted = FALSE;
        } else if (!http_headers_hop_by_hop(headers, header->name)) {
            append_header(out, header->name, header->value);
        }
    }
    if (response->framing == FRAMING_CHUNKS)
        append_header(out, "Transfer-Encoding", "chunked");
    if (!response->keep_alive)
        append_header(out, "Connection", "close");
    g_string_append(out, "\r\n");
}

void response_data(Response *response, const char *data, size_t len, GString *out)
{
    if (len == 0 || response->framing == FRAMING_NO_BODY)
        return;
    if (response->framing == FRAMING_LENGTH) {
        len = MIN(len, response->remaining);
        response->remaining -= len;
    }
    if (response->framing != FRAMING_CHUNKS) {
        g_string_append_len(out, data, len);
        return;
    }
    char size[24];
    g_snprintf(size, sizeof size, "%zx\r\n", len);
    g_string_append(g_string_append_len(g_string_append(out, size), data, len), "\r\n");
}

gboolean response_end(Response *response, GString *out)
{
    if (response->framing == FRAMING_CHUNKS)
        g_string_append(out, "0\r\n\r\n");
    return response->keep_alive && response->remaining == 0;
}

void response_upgrade(const char *key, const GPtrArray *headers, GString *out)
{
    g_autofree char *accept = websocket_accept_for(key);
    append_status_line(out, 101);
    append_header(out, "Upgrade", "websocket");
    append_header(out, "Connection", "Upgrade");
    append_header(out, "Sec-WebSocket-Accept", accept);
    ARRAY_EACH (const HttpHeader, header, headers) {
        if (!http_headers_hop_by_hop(headers, header->name) && !websocket_owns_header(header->name))
            append_header(out, header->name, header->value);
    }
    g_string_append(out, "\r\n");
}
