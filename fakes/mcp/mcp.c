#include "fakes/mcp/mcp.h"

#include <string.h>

#include "base/array.h"
#include "scenario/scenario.h"
#include "scenario/template.h"

#define REVISION_STATELESS "2026-07-28"
#define REVISION_SESSIONS "2025-11-25"
#define METHOD_NOT_FOUND (-32601)
#define INVALID_PARAMS (-32602)

/* Fills in the result. Returns FALSE if the parameters are wrong. */
typedef gboolean Method(const FakeMcp *server, const cJSON *params, cJSON *result);

static void describe_server(cJSON *result)
{
    cJSON_AddObjectToObject(cJSON_AddObjectToObject(result, "capabilities"), "tools");
    cJSON *info = cJSON_AddObjectToObject(result, "serverInfo");
    json_set_text(info, "name", "gatepost");
    json_set_text(info, "version", GATEPOST_VERSION);
}

/* A client that cached nothing hides no call. */
static void forbid_caching(cJSON *result)
{
    json_set_int(result, "ttlMs", 0);
    json_set_text(result, "cacheScope", "private");
}

static gboolean initialize(const FakeMcp *server, const cJSON *params, cJSON *result)
{
    const char *wanted = json_text(params, "protocolVersion");
    json_set_text(result, "protocolVersion",
                  wanted && strcmp(wanted, REVISION_SESSIONS) < 0 ? wanted : REVISION_SESSIONS);
    describe_server(result);
    return TRUE;
}

static gboolean discover(const FakeMcp *server, const cJSON *params, cJSON *result)
{
    json_set_strv(result, "supportedVersions",
                  (const char *const[]){REVISION_STATELESS, REVISION_SESSIONS, NULL});
    describe_server(result);
    forbid_caching(result);
    return TRUE;
}

static gboolean ping(const FakeMcp *server, const cJSON *params, cJSON *result)
{
    return TRUE;
}

static gboolean list_tools(const FakeMcp *server, const cJSON *params, cJSON *result)
{
    cJSON *list = cJSON_AddArrayToObject(result, "tools");
    ARRAY_EACH (const McpTool, tool, server->tools) {
        g_autofree char *description =
            template_expand(tool->description ? tool->description : tool->name, server->places);
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "name", tool->name);
        json_set_text(entry, "description", description);
        cJSON *schema = cJSON_AddObjectToObject(entry, "inputSchema");
        json_set_text(schema, "type", "object");
        cJSON_AddObjectToObject(schema, "properties");
        json_set_bool(schema, "additionalProperties", TRUE);
        json_set_bool(cJSON_AddObjectToObject(entry, "annotations"), "readOnlyHint",
                      tool->read_only);
    }
    forbid_caching(result);
    return TRUE;
}

static gboolean call_tool(const FakeMcp *server, const cJSON *params, cJSON *result)
{
    ARRAY_EACH (const McpTool, tool, server->tools) {
        if (!json_is(params, "name", tool->name))
            continue;
        g_autofree char *text =
            template_expand(tool->result ? tool->result : FAKE_MCP_RESULT, server->places);
        cJSON *block = json_push_object(cJSON_AddArrayToObject(result, "content"));
        json_set_text(block, "type", "text");
        json_set_text(block, "text", text);
        return TRUE;
    }
    return FALSE;
}

static const struct {
    const char *name;
    Method *answer;
} methods[] = {
    {"initialize", initialize}, {"server/discover", discover}, {"ping", ping},
    {"tools/list", list_tools}, {"tools/call", call_tool},
};

static void set_error(cJSON *response, int code, const char *message)
{
    cJSON *error = cJSON_AddObjectToObject(response, "error");
    json_set_int(error, "code", code);
    json_set_text(error, "message", message);
}

static void respond(const FakeMcp *server, const cJSON *message, cJSON *response)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (!json_is(message, "method", methods[i].name))
            continue;
        const cJSON *params = json_member(message, "params");
        g_autoptr(cJSON) result = cJSON_CreateObject();
        if (json_member(json_member(params, "_meta"), "io.modelcontextprotocol/protocolVersion"))
            json_set_text(result, "resultType", "complete");
        if (methods[i].answer(server, params, result))
            json_set(response, "result", g_steal_pointer(&result));
        else
            set_error(response, INVALID_PARAMS, "there is no such tool");
        return;
    }
    set_error(response, METHOD_NOT_FOUND, "there is no such method");
}

HttpCall *fake_mcp_serve(const FakeMcp *server, const HttpRequest *request, HttpReply *reply)
{
    if (strcmp(request->method, "POST") != 0)
        return http_reply_whole(reply, 405, "text/plain", "", 0);
    g_autoptr(cJSON) message = json_parse_bytes(request->body);
    if (!json_member(message, "id") || !json_member(message, "method"))
        return http_reply_whole(reply, cJSON_IsObject(message) ? 202 : 400, "text/plain", "", 0);
    g_autoptr(cJSON) response = cJSON_CreateObject();
    json_set_text(response, "jsonrpc", "2.0");
    json_set(response, "id", json_copy(json_member(message, "id")));
    respond(server, message, response);
    g_autofree char *body = json_print(response);
    return http_reply_whole(reply, 200, "application/json", body, strlen(body));
}
