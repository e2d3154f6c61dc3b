/* Google's Gemini API. Each chunk of a stream is a whole response with the next parts, and calls
 * arrive whole. Code Assist wraps both directions, in `request` and `response`. */
#include <string.h>

#include "base/array.h"
#include "wire/conversation.h"
#include "wire/dialect.h"

/* Requests may spell a key as protobuf does. */
static const cJSON *either(const cJSON *object, const char *key, const char *other)
{
    const cJSON *value = json_member(object, key);
    return value && !cJSON_IsNull(value) ? value : json_member(object, other);
}

static WireCall *read_call(const cJSON *part)
{
    const cJSON *call = either(part, "functionCall", "function_call");
    if (!cJSON_IsObject(call))
        return NULL;
    g_autofree char *arguments = conversation_arguments(json_get(call, "args"));
    return wire_call_new(json_text(call, "id"), json_text(call, "name"), arguments);
}

/* A response is any object; by convention, one with only `output` or `error` is just that text. */
static void read_result(WireMessage *message, const cJSON *result)
{
    const cJSON *response = json_get(result, "response");
    const cJSON *error = json_get(response, "error");
    const cJSON *only = json_first(response);
    gboolean plain = only && !only->next && cJSON_IsString(only);
    conversation_add_result(message, json_text(result, "id"),
                            conversation_arguments(plain ? only : response),
                            error && !cJSON_IsNull(error) ? MAYBE_TRUE : MAYBE_FALSE);
}

static void read_content(WireRequest *request, const cJSON *content)
{
    WireMessage *message = conversation_add_message(request, json_text(content, "role"));
    conversation_add_texts(message, json_get(content, "parts"));
    JSON_EACH (part, json_get(content, "parts")) {
        WireCall *call = read_call(part);
        const cJSON *result = either(part, "functionResponse", "function_response");
        if (call)
            g_ptr_array_add(message->calls, call);
        if (cJSON_IsObject(result))
            read_result(message, result);
    }
}

static void read_target(WireRequest *request, const char *target)
{
    const char *model = strstr(target, "models/");
    if (model) {
        model += strlen("models/");
        g_free(request->model);
        request->model = g_strndup(model, strcspn(model, ":?"));
    }
    request->stream = strstr(target, ":streamGenerateContent") != NULL;
    request->as_array = request->stream && !strstr(target, "alt=sse");
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *wrapped = json_get(request->json, "request");
    const cJSON *body = wrapped ? wrapped : request->json;
    const cJSON *contents = json_get(body, "contents");
    read_target(request, target);
    request->system = conversation_text(
        json_get(either(body, "systemInstruction", "system_instruction"), "parts"));
    JSON_EACH (tool, json_get(body, "tools")) {
        JSON_EACH (function, either(tool, "functionDeclarations", "function_declarations"))
            conversation_add_tool(request, json_text(function, "name"), NULL, function);
    }
    if (cJSON_IsObject(contents)) {
        read_content(request, contents);
        return TRUE;
    }
    JSON_EACH (content, contents)
        read_content(request, content);
    return cJSON_IsArray(contents);
}

/* Here the count of output leaves out the thoughts. */
static void read_usage(Draft *draft, const cJSON *usage)
{
    WireUsage *counts = &draft->turn->usage;
    draft_count(draft, usage, "promptTokenCount", "candidatesTokenCount", "cachedContentTokenCount",
                "thoughtsTokenCount");
    if (json_int(usage, "candidatesTokenCount", -1) >= 0 && counts->reasoning > 0)
        counts->output = (gint64)((guint64)counts->output + counts->reasoning);
}

static void read_event(Draft *draft, const cJSON *event)
{
    const cJSON *wrapped = json_get(event, "response");
    const cJSON *response = wrapped ? wrapped : event;
    WireTurn *turn = draft->turn;
    draft_set(&turn->id, json_text(response, "responseId"));
    draft_set(&turn->model, json_text(response, "modelVersion"));
    read_usage(draft, json_get(response, "usageMetadata"));
    JSON_EACH (part, json_get(response, "candidates.0.content.parts")) {
        draft_append(json_true(part, "thought") ? draft->reasoning : draft->text,
                     json_text(part, "text"));
        WireCall *call = read_call(part);
        if (call)
            draft_add_call(draft, 0, call)->finished = TRUE;
    }
    draft_set(&turn->stop_reason, json_text(response, "candidates.0.finishReason"));
    draft_set(&turn->stop_reason, json_text(response, "promptFeedback.blockReason"));
    turn->complete = turn->stop_reason != NULL;
}

/* Takes `parts`. Only the last chunk has a `finish_reason`. */
static cJSON *response_json(const WireTurn *turn, cJSON *parts, const char *finish_reason)
{
    const WireUsage *usage = &turn->usage;
    cJSON *response =
        output_json("{'candidates':[{'content':{'parts':%J,'role':'model'},'index':0}],"
                    "'modelVersion':%s,'responseId':%s}",
                    parts, turn->model, turn->id);
    if (!finish_reason)
        return response;
    json_set_text(json_get(response, "candidates.0"), "finishReason", finish_reason);
    json_set(response, "usageMetadata",
             output_json("{'promptTokenCount':%d,'candidatesTokenCount':%d,'totalTokenCount':%d,"
                         "'cachedContentTokenCount':%d,'thoughtsTokenCount':%d}",
                         usage->input, MAX(usage->output - usage->reasoning, 0),
                         usage->input + usage->output, usage->cached, usage->reasoning));
    return response;
}

/* The API checks arguments itself, and ends the turn in place of a call whose are malformed. */
static const char *add_calls(cJSON *parts, const WireTurn *turn)
{
    g_autofree char *signature = output_id("");
    ARRAY_EACH (const WireCall, call, turn->calls) {
        cJSON *arguments = output_arguments(call);
        if (!arguments)
            return "MALFORMED_FUNCTION_CALL";
        cJSON *part = output_json("{'functionCall':{'id':%s,'name':%s,'args':%J}}", call->id,
                                  call->name, arguments);
        if (call == turn->calls->pdata[0])
            json_set_text(part, "thoughtSignature", signature);
        cJSON_AddItemToArray(parts, part);
    }
    return output_stop_reason(turn, "STOP", "STOP");
}

static void add_text(cJSON *parts, const char *pattern, const char *text, gboolean stream)
{
    g_autoptr(GPtrArray) deltas = output_deltas(stream ? text : NULL);
    ARRAY_EACH (const char, delta, deltas)
        cJSON_AddItemToArray(parts, output_json(pattern, delta));
    if (text && deltas->len == 0)
        cJSON_AddItemToArray(parts, output_json(pattern, text));
}

static void write_reply(Output *out, const WireRequest *request, const WireTurn *turn)
{
    cJSON *parts = cJSON_CreateArray();
    add_text(parts, "{'text':%s,'thought':true}", turn->reasoning, request->stream);
    add_text(parts, "{'text':%s}", turn->text, request->stream);
    int kept_for_last = turn->calls->len ? 0 : 1;
    while (request->stream && cJSON_GetArraySize(parts) > kept_for_last)
        output_event(
            out,
            response_json(turn, output_json("[%J]", cJSON_DetachItemFromArray(parts, 0)), NULL));
    const char *finish_reason = add_calls(parts, turn);
    cJSON *last = response_json(turn, parts, finish_reason);
    if (request->stream)
        output_event(out, last);
    else
        output_whole(out, last);
    if (request->as_array)
        output_text(out, "]");
}

static const char *status_name(int status)
{
    switch (status) {
    case 401:
        return "UNAUTHENTICATED";
    case 403:
        return "PERMISSION_DENIED";
    case 404:
        return "NOT_FOUND";
    case 429:
        return "RESOURCE_EXHAUSTED";
    case 503:
    case 529:
        return "UNAVAILABLE";
    default:
        return status >= 500 ? "INTERNAL" : "INVALID_ARGUMENT";
    }
}

static cJSON *error_body(int status, const char *message)
{
    return output_json("{'error':{'code':%d,'message':%s,'status':%s}}", (gint64)status, message,
                       status_name(status));
}

const Dialect dialect_gemini = {
    .read_request = read_request,
    .conversation_key = "contents",
    .read_event = read_event,
    .write_reply = write_reply,
    .id_prefix = "",
    .error_body = error_body,
};
