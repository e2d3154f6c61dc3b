#include "recorder/tap/mcp_log.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "wire/mcp.h"

/* Past this many open requests, the oldest is reported as unanswered. */
#define MAX_OPEN 1024

typedef struct {
    char *key;    /* of the request in flight; NULL while the client gathers input */
    char *server; /* as in McpOrigin */
    char *version;
    JsonRpcPeer sender;
    gint64 start_us;
    gboolean cancelled;
    cJSON *request; /* of the first round */
    cJSON *interim; /* the last result that asked for input */
    cJSON *inputs;  /* what was asked for and given, in all rounds */
} Call;

struct McpLog {
    const char *transport;
    TapSink *sink;
    GPtrArray *calls; /* of Call, oldest first */
    cJSON *names;     /* what each server calls itself */
    cJSON *versions;  /* the revision that each settled on */
};

/* The tools of the reference memory server, whose names others have copied. */
static const struct {
    const char *tool;
    EventChange change;
    char mark;
} memory_tools[] = {
    {"create_entities", EVENT_CHANGE_CREATED, '+'},
    {"create_relations", EVENT_CHANGE_CREATED, '+'},
    {"add_observations", EVENT_CHANGE_MODIFIED, '+'},
    {"delete_entities", EVENT_CHANGE_DELETED, '-'},
    {"delete_observations", EVENT_CHANGE_DELETED, '-'},
    {"delete_relations", EVENT_CHANGE_DELETED, '-'},
};

/* Clients probe with these, even from a throw-away process, and they do nothing. */
static const char *const probes[] = {"ping", "server/discover", NULL};

static void call_free(gpointer data)
{
    Call *call = data;
    g_free(call->key);
    g_free(call->server);
    g_free(call->version);
    cJSON_Delete(call->request);
    cJSON_Delete(call->interim);
    cJSON_Delete(call->inputs);
    g_free(call);
}

McpLog *mcp_log_new(const char *transport, TapSink *sink)
{
    McpLog *log = g_new0(McpLog, 1);
    *log = (McpLog){transport, sink, g_ptr_array_new_with_free_func(call_free),
                    cJSON_CreateObject(), cJSON_CreateObject()};
    return log;
}

static const char *server_name(const McpLog *log, const Call *call)
{
    const char *name = cJSON_GetStringValue(json_member(log->names, call->server));
    return name ? name : call->server;
}

static void report_memory_write(McpLog *log, const Call *call)
{
    const cJSON *params = json_member(call->request, "params");
    for (size_t i = 0; i < G_N_ELEMENTS(memory_tools); i++) {
        if (!json_is(params, "name", memory_tools[i].tool) || !json_member(params, "arguments"))
            continue;
        g_autofree char *path = g_strconcat("mcp:", server_name(log, call), NULL);
        g_autofree char *arguments = json_print(json_member(params, "arguments"));
        g_autofree char *diff = g_strdup_printf("%c%s\n", memory_tools[i].mark, arguments);
        Event event = {
            .kind = EVENT_MEMORY_WRITE,
            .call_id = mcp_call_id(params),
            .memory_write = {.path = path,
                             .tier = MEMORY_TIER_MEMORY,
                             .change = memory_tools[i].change,
                             .diff = diff},
        };
        log->sink->event(log->sink, &event);
    }
}

static gboolean is_tool_call(const Call *call)
{
    return json_is(call->request, "method", "tools/call");
}

/* It borrows from `log` and `call`. */
static Event describe_request(const McpLog *log, const Call *call)
{
    const cJSON *params = json_member(call->request, "params");
    const char *settled = cJSON_GetStringValue(json_member(log->versions, call->server));
    Event event = {.kind = EVENT_MCP};
    event.mcp = (EventMcp){
        .server = server_name(log, call),
        .transport = log->transport,
        .protocol_version = call->version ? call->version : settled,
        .from = call->sender == JSONRPC_CLIENT ? "client" : "server",
        .id = json_member(call->request, "id"),
        .method = json_text(call->request, "method"),
        .inputs = json_first(call->inputs) ? call->inputs : NULL,
    };
    if (is_tool_call(call)) {
        event.mcp.name = json_text(params, "name");
        event.mcp.arguments = json_member(params, "arguments");
        event.call_id = mcp_call_id(params);
    } else {
        event.mcp.params = params;
    }
    return event;
}

static void close_unanswered(McpLog *log, Call *call)
{
    if (text_index(probes, json_text(call->request, "method")) < 0) {
        Event event = describe_request(log, call);
        event.mcp.outcome = call->cancelled ? EVENT_MCP_CANCELLED : EVENT_MCP_UNANSWERED;
        log->sink->event(log->sink, &event);
    }
    g_ptr_array_remove(log->calls, call);
}

static void report_answer(McpLog *log, const Call *call, const cJSON *response, gint64 time_us)
{
    const cJSON *result = json_member(response, "result");
    gboolean failed = !result || json_true(result, "isError");
    g_autofree char *text = mcp_content_text(result ? json_member(result, "content")
                                                    : json_get(response, "error.message"));
    Event event = describe_request(log, call);
    event.mcp.outcome = EVENT_MCP_ANSWERED;
    event.mcp.error = failed ? MAYBE_TRUE : MAYBE_FALSE;
    event.mcp.text = is_tool_call(call) || !result ? text : NULL;
    event.mcp.result = result ? result : json_member(response, "error");
    if (time_us)
        event.mcp.duration_ms = EVENT_INT((time_us - call->start_us) / 1000);
    log->sink->event(log->sink, &event);
    if (is_tool_call(call) && !failed)
        report_memory_write(log, call);
}

static Call *find_in_flight(const McpLog *log, const char *channel, JsonRpcPeer sender,
                            const cJSON *id)
{
    g_autofree char *key = jsonrpc_key(channel, sender, id);
    ARRAY_EACH (Call, call, log->calls) {
        if (g_strcmp0(call->key, key) == 0)
            return call;
    }
    return NULL;
}

static Call *find_continued(const McpLog *log, const McpOrigin *origin, const cJSON *request)
{
    ARRAY_EACH (Call, call, log->calls) {
        if (!call->key && strcmp(call->server, origin->server) == 0 &&
            json_is(call->request, "method", json_text(request, "method")) &&
            mcp_continues(json_member(request, "params"), json_member(call->request, "params"),
                          call->interim))
            return call;
    }
    return NULL;
}

static void note_given_input(Call *call, const cJSON *responses)
{
    JSON_EACH (input, call->inputs) {
        if (!json_member(input, "result"))
            json_set(input, "result", json_copy(json_member(responses, json_text(input, "key"))));
    }
}

static void note_wanted_input(Call *call, const cJSON *result)
{
    g_clear_pointer(&call->key, g_free);
    cJSON_Delete(call->interim);
    call->interim = json_copy(result);
    const cJSON *requests = json_member(result, "inputRequests");
    JSON_EACH (wanted, cJSON_IsObject(requests) ? requests : NULL) {
        cJSON *input = json_push_object(call->inputs);
        json_set_text(input, "key", wanted->string);
        json_set_text(input, "method", json_text(wanted, "method"));
        json_set(input, "params", json_copy(json_member(wanted, "params")));
    }
}

static Call *open_call(McpLog *log, const McpOrigin *origin, const cJSON *request)
{
    if (log->calls->len == MAX_OPEN)
        close_unanswered(log, log->calls->pdata[0]);
    const cJSON *params = json_member(request, "params");
    const char *version = mcp_protocol_version(params, NULL);
    Call *call = g_new0(Call, 1);
    *call = (Call){
        .server = g_strdup(origin->server),
        .version = g_strdup(version ? version : origin->version),
        .sender = origin->sender,
        .start_us = origin->time_us,
        .request = json_copy(request),
        .inputs = cJSON_CreateArray(),
    };
    g_ptr_array_add(log->calls, call);
    return call;
}

static void take_request(McpLog *log, const McpOrigin *origin, const cJSON *request)
{
    Call *call = find_continued(log, origin, request);
    if (call)
        note_given_input(call, json_get(request, "params.inputResponses"));
    else
        call = open_call(log, origin, request);
    call->key = jsonrpc_key(origin->channel, origin->sender, json_member(request, "id"));
}

static void take_response(McpLog *log, const McpOrigin *origin, const cJSON *response)
{
    Call *call = find_in_flight(log, origin->channel, jsonrpc_other_peer(origin->sender),
                                json_member(response, "id"));
    if (!call)
        return;
    const cJSON *result = json_member(response, "result");
    if (mcp_server_name(result))
        json_set_text(log->names, call->server, mcp_server_name(result));
    if (mcp_protocol_version(NULL, result))
        json_set_text(log->versions, call->server, mcp_protocol_version(NULL, result));
    if (mcp_needs_input(result)) {
        note_wanted_input(call, result);
        return;
    }
    if (text_index(probes, json_text(call->request, "method")) < 0)
        report_answer(log, call, response, origin->time_us);
    g_ptr_array_remove(log->calls, call);
}

void mcp_log_message(McpLog *log, const McpOrigin *origin, const cJSON *message)
{
    JsonRpcKind kind = jsonrpc_kind(message);
    if (kind == JSONRPC_REQUEST) {
        take_request(log, origin, message);
    } else if (kind == JSONRPC_RESPONSE) {
        take_response(log, origin, message);
    } else if (json_is(message, "method", "notifications/cancelled")) {
        /* The server may have finished already, so the call stays open for an answer. */
        const cJSON *id = json_get(message, "params.requestId");
        Call *call = find_in_flight(log, origin->channel, origin->sender, id);
        if (call)
            call->cancelled = TRUE;
    }
}

void mcp_log_finish(McpLog *log)
{
    while (log->calls->len > 0)
        close_unanswered(log, log->calls->pdata[0]);
    g_ptr_array_unref(log->calls);
    cJSON_Delete(log->names);
    cJSON_Delete(log->versions);
    g_free(log);
}
