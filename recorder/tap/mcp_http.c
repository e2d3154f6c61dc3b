#include "recorder/tap/mcp_http.h"

#include <string.h>

#include "base/pattern.h"
#include "recorder/tap/mcp_log.h"
#include "wire/sse.h"

/* Of the client's answers that wait for their questions. */
#define MAX_EARLY 256
/* Comments and other fields may come before the name of a stream's first event. */
#define STARTS_WITH_ENDPOINT "\\A(?:(?::|id:|retry:)[^\\r\\n]*+|[\\r\\n])*+event: ?endpoint[\\r\\n]"
#define MAX_STREAM_START_BYTES 1024

struct McpHttp {
    TrackerSink sink;
    McpLog *log;
    /* Exchanges are read as they end, so the POST that answers a server's question is read before
     * the stream that asked it. Such answers wait here, by their keys. */
    cJSON *early;
};

McpHttp *mcp_http_new(CallTracker *tracker)
{
    McpHttp *http = g_new0(McpHttp, 1);
    http->sink = sink_for_tracker(tracker);
    http->log = mcp_log_new("http", &http->sink.sink);
    http->early = cJSON_CreateObject();
    return http;
}

/* Every client must accept both forms of reply, and names the revision in all but its first
 * request. */
gboolean mcp_http_is_request(const cJSON *headers)
{
    const char *accept = json_text(headers, "accept");
    return json_text(headers, "mcp-protocol-version") || json_text(headers, "mcp-session-id") ||
           (accept && strstr(accept, "application/json") && strstr(accept, "text/event-stream"));
}

static void read_client_message(McpHttp *http, const McpOrigin *origin, const cJSON *message)
{
    if (jsonrpc_kind(message) != JSONRPC_RESPONSE) {
        mcp_log_message(http->log, origin, message);
        return;
    }
    if (cJSON_GetArraySize(http->early) == MAX_EARLY)
        cJSON_DeleteItemFromArray(http->early, 0);
    g_autofree char *key = jsonrpc_key(origin->channel, JSONRPC_SERVER, json_member(message, "id"));
    json_set(http->early, key, json_copy(message));
}

static void read_server_message(McpHttp *http, const McpOrigin *origin, const cJSON *message)
{
    mcp_log_message(http->log, origin, message);
    if (jsonrpc_kind(message) != JSONRPC_REQUEST)
        return;
    g_autofree char *key = jsonrpc_key(origin->channel, JSONRPC_SERVER, json_member(message, "id"));
    g_autoptr(cJSON) answer = cJSON_DetachItemFromObjectCaseSensitive(http->early, key);
    McpOrigin client = *origin;
    client.sender = JSONRPC_CLIENT;
    mcp_log_message(http->log, &client, answer);
}

/* Returns whether `text` held messages. */
static gboolean read_messages(McpHttp *http, const McpOrigin *origin, const char *text, size_t len)
{
    g_autoptr(cJSON) messages = len ? jsonrpc_parse(text, len) : NULL;
    JSON_EACH (message, messages) {
        if (origin->sender == JSONRPC_CLIENT)
            read_client_message(http, origin, message);
        else
            read_server_message(http, origin, message);
    }
    return messages != NULL;
}

static void read_body(McpHttp *http, const McpOrigin *origin, GBytes *body)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(body, &len);
    if (read_messages(http, origin, text, len) || origin->sender == JSONRPC_CLIENT || !len)
        return;
    g_autoptr(GString) data = g_string_new(NULL);
    for (SseReader reader = sse_reader(text, len); sse_next(&reader, data);)
        read_messages(http, origin, data->str, data->len);
}

/* In the old HTTP+SSE transport, one stream has all that the server says. Its first event gives the
 * address, with a session, to which the client posts. NULL if the exchange is of neither kind. */
static char *find_old_session(const McpExchange *exchange)
{
    gsize len = 0;
    const char *text = g_bytes_get_data(exchange->response, &len);
    g_autoptr(GString) address = g_string_new(exchange->target);
    g_autofree char *start = g_strndup(text, MIN(len, MAX_STREAM_START_BYTES));
    if (pattern_match(STARTS_WITH_ENDPOINT, start)) {
        SseReader reader = sse_reader(text, len);
        sse_next(&reader, address);
    }
    return pattern_capture("[?&]session(?:_id|Id)=([^&]+)", address->str);
}

void mcp_http_read(McpHttp *http, const McpExchange *exchange)
{
    g_autofree char *old_session = find_old_session(exchange);
    if (!old_session && !mcp_http_is_request(exchange->headers))
        return;
    /* Without a session, ids mean nothing outside their own exchange. */
    const char *session = json_text(exchange->headers, "mcp-session-id");
    session = session ? session : old_session;
    g_autofree char *alone = g_strdup_printf("\n%" G_GINT64_FORMAT, exchange->number);
    g_autofree char *server = g_strndup(exchange->target, strcspn(exchange->target, "?"));
    McpOrigin origin = {
        .server = server,
        .channel = session ? session : alone,
        .version = json_text(exchange->headers, "mcp-protocol-version"),
        .sender = JSONRPC_CLIENT,
        .time_us = exchange->started_us,
    };
    read_body(http, &origin, exchange->request);
    origin.sender = JSONRPC_SERVER;
    origin.time_us = g_bytes_get_size(exchange->request) || !old_session ? exchange->ended_us : 0;
    read_body(http, &origin, exchange->response);
}

void mcp_http_finish(McpHttp *http)
{
    mcp_log_finish(http->log);
    cJSON_Delete(http->early);
    g_free(http);
}
