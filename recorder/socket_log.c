#include "recorder/socket_log.h"

#include "base/array.h"
#include "wire/codec.h"

/* Where nothing marks the end of a response, an exchange is cut at this size. */
#define MAX_UNFRAMED_BYTES (1 << 20)

struct SocketLog {
    RecorderState *state;
    HttpRequest *upgrade;
    Exchange *exchange; /* the one that is open, or NULL */
    Capture response;
    gboolean framed; /* it asked for a model turn, which a terminal event will end */
};

SocketLog *socket_log_new(RecorderState *state, HttpRequest *upgrade)
{
    SocketLog *log = g_new0(SocketLog, 1);
    log->state = state;
    log->upgrade = http_request_ref(upgrade);
    return log;
}

static void commit(SocketLog *log, const char *failure)
{
    if (!log->exchange)
        return;
    log->response.failure = g_strdup(log->framed ? failure : NULL);
    exchange_end(log->state, g_steal_pointer(&log->exchange), &log->response);
    capture_clear(&log->response);
    log->framed = FALSE;
}

/* `message` is NULL if the server spoke first. */
static void begin(SocketLog *log, GBytes *message)
{
    g_autoptr(HttpRequest) request = http_request_new(log->upgrade->method, log->upgrade->target);
    request->origin = g_strdup(log->upgrade->origin);
    ARRAY_EACH (const HttpHeader, header, log->upgrade->headers)
        http_headers_add(request->headers, header->name, header->value);
    if (message) {
        g_bytes_unref(request->body);
        request->body = g_bytes_ref(message);
    }
    log->exchange = exchange_begin(log->state, request);
    capture_init(&log->response);
    log->response.status = 101;
}

static gboolean speaks_responses(const SocketLog *log)
{
    return wire_api_for_target(log->upgrade->target) == WIRE_API_RESPONSES;
}

void socket_log_add_sent(SocketLog *log, GBytes *message)
{
    commit(log, "the client went on before the response had ended");
    begin(log, message);
    log->framed = speaks_responses(log);
}

void socket_log_add_received(SocketLog *log, GBytes *message)
{
    gboolean terminal = speaks_responses(log) && wire_event_ends_turn(message);
    if (terminal && !log->exchange)
        return; /* a repeat */
    if (!log->exchange)
        begin(log, NULL);
    if (!log->response.first_byte_us)
        log->response.first_byte_us = trace_series_time(log->state->series);
    gsize len = 0;
    const char *data = g_bytes_get_data(message, &len);
    capture_append(&log->response, data, len);
    capture_append(&log->response, "\n", 1);
    if (terminal || (!log->framed && log->response.body->len >= MAX_UNFRAMED_BYTES))
        commit(log, NULL);
}

void socket_log_close(SocketLog *log, const char *failure)
{
    commit(log, failure ? failure : "the socket closed before the response had ended");
    http_request_unref(log->upgrade);
    g_free(log);
}
