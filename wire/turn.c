#include "wire/turn.h"

#include <string.h>

#include "base/pattern.h"
#include "wire/bedrock.h"

const char *wire_api_name(WireApi api)
{
    static const char *const names[] = {
        [WIRE_API_MESSAGES] = "messages",
        [WIRE_API_RESPONSES] = "responses",
        [WIRE_API_CHAT] = "chat",
        [WIRE_API_GEMINI] = "gemini",
        [WIRE_API_INTERACTIONS] = "interactions",
    };
    return names[api];
}

/* MCP's old HTTP+SSE transport and OpenAI's threads have a `/messages` too. */
static gboolean is_other_messages(const char *target)
{
    return !strstr(target, "/v1/messages") &&
           pattern_match("/messages/?\\?(.*&)?session(_id|Id)=|/threads/[^/?]+/messages", target);
}

WireApi wire_api_for_target(const char *target)
{
    /* Gateways and clouds put their own segments in front, so only the end of a path tells. */
    static const struct {
        const char *ending;
        WireApi api;
    } routes[] = {
        {"/messages", WIRE_API_MESSAGES},         {"/count-tokens:rawPredict", WIRE_API_NONE},
        {":rawPredict", WIRE_API_MESSAGES},       {":streamRawPredict", WIRE_API_MESSAGES},
        {"/responses", WIRE_API_RESPONSES},       {"/chat/completions", WIRE_API_CHAT},
        {":generateContent", WIRE_API_GEMINI},    {":streamGenerateContent", WIRE_API_GEMINI},
        {"/interactions", WIRE_API_INTERACTIONS},
    };
    size_t len = strcspn(target, "?");
    if (len && target[len - 1] == '/')
        len--;
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        size_t ending_len = strlen(routes[i].ending);
        if (len >= ending_len &&
            strncmp(target + len - ending_len, routes[i].ending, ending_len) == 0)
            return routes[i].api == WIRE_API_MESSAGES && is_other_messages(target) ? WIRE_API_NONE
                                                                                   : routes[i].api;
    }
    g_autofree char *bedrock_model = bedrock_read_target(target, NULL);
    return bedrock_model ? WIRE_API_MESSAGES : WIRE_API_NONE;
}

WireApi wire_api_for_stored_turn(const char *method, const char *target, char **id)
{
    g_autofree char *path = g_strndup(target, strcspn(target, "?"));
    if (strcmp(method, "POST") == 0 && g_str_has_suffix(path, "/cancel"))
        *strrchr(path, '/') = '\0';
    else if (strcmp(method, "GET") != 0)
        return WIRE_API_NONE;
    char *slash = strrchr(path, '/');
    if (!slash || !slash[1])
        return WIRE_API_NONE;
    *slash = '\0';
    WireApi api = wire_api_for_target(path);
    if (api != WIRE_API_RESPONSES && api != WIRE_API_INTERACTIONS)
        return WIRE_API_NONE;
    char *unescaped = g_uri_unescape_string(slash + 1, NULL);
    *id = unescaped ? unescaped : g_strdup(slash + 1);
    return api;
}

WireApi wire_api_for_compaction(const char *target)
{
    g_autofree char *path = g_strndup(target, strcspn(target, "?"));
    return g_str_has_suffix(path, "/responses/compact") ? WIRE_API_RESPONSES : WIRE_API_NONE;
}

WireCall *wire_call_new(const char *id, const char *name, const char *arguments)
{
    WireCall *call = g_new0(WireCall, 1);
    call->id = g_strdup(id);
    call->name = g_strdup(name);
    call->arguments = g_strdup(arguments);
    return call;
}

void wire_call_free(WireCall *call)
{
    if (!call)
        return;
    g_free(call->id);
    g_free(call->name);
    g_free(call->group);
    g_free(call->arguments);
    g_free(call->review_reason);
    g_free(call);
}

static GPtrArray *calls_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)wire_call_free);
}

WireResult *wire_result_new(const char *call_id, char *text, Maybe error)
{
    WireResult *result = g_new0(WireResult, 1);
    result->call_id = g_strdup(call_id ? call_id : "");
    result->text = text ? text : g_strdup("");
    result->error = error;
    return result;
}

void wire_result_free(WireResult *result)
{
    if (!result)
        return;
    g_free(result->call_id);
    g_free(result->made_id);
    g_free(result->text);
    g_free(result);
}

WireMessage *wire_message_new(WireRole role)
{
    WireMessage *message = g_new0(WireMessage, 1);
    message->role = role;
    message->texts = g_ptr_array_new_with_free_func(g_free);
    message->calls = calls_new();
    message->results = g_ptr_array_new_with_free_func((GDestroyNotify)wire_result_free);
    return message;
}

static void message_free(gpointer data)
{
    WireMessage *message = data;
    g_ptr_array_unref(message->texts);
    g_ptr_array_unref(message->calls);
    g_ptr_array_unref(message->results);
    g_free(message);
}

static void tool_free(gpointer data)
{
    WireTool *tool = data;
    g_free(tool->name);
    g_free(tool->group);
    g_free(tool->sha256);
    g_free(tool);
}

WireRequest *wire_request_new(WireApi api)
{
    WireRequest *request = g_new0(WireRequest, 1);
    request->api = api;
    request->tools = g_ptr_array_new_with_free_func(tool_free);
    request->messages = g_ptr_array_new_with_free_func(message_free);
    request->unknown = g_ptr_array_new_with_free_func(g_free);
    return request;
}

void wire_request_free(WireRequest *request)
{
    if (!request)
        return;
    cJSON_Delete(request->json);
    g_free(request->model);
    g_free(request->previous_id);
    g_free(request->system);
    g_ptr_array_unref(request->tools);
    g_ptr_array_unref(request->messages);
    g_ptr_array_unref(request->unknown);
    g_free(request);
}

WireTurn *wire_turn_new(void)
{
    WireTurn *turn = g_new0(WireTurn, 1);
    turn->calls = calls_new();
    turn->provider_calls = calls_new();
    turn->provider_results = g_ptr_array_new_with_free_func((GDestroyNotify)wire_result_free);
    turn->unknown = g_ptr_array_new_with_free_func(g_free);
    turn->usage = turn->main_usage = WIRE_NO_USAGE;
    turn->took_s = -1;
    return turn;
}

void wire_turn_free(WireTurn *turn)
{
    if (!turn)
        return;
    g_free(turn->id);
    g_free(turn->model);
    g_free(turn->text);
    g_free(turn->reasoning);
    g_ptr_array_unref(turn->calls);
    g_ptr_array_unref(turn->provider_calls);
    g_ptr_array_unref(turn->provider_results);
    g_ptr_array_unref(turn->unknown);
    g_free(turn->stop_reason);
    g_free(turn->error);
    g_free(turn);
}
