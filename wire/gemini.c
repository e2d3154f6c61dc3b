/* Google's Gemini API. Each chunk of a stream is a whole response with the next parts, and calls
 * arrive whole unless Vertex AI was asked to stream their arguments. Code Assist wraps both
 * directions, in `request` and `response`. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/usage.h"

/* A draft keeps the latest call of each of these kinds at hand. */
typedef enum {
    LATEST_FUNCTION,
    LATEST_CODE,
    LATEST_TOOL,
    LATEST_GROUNDING,
    LATEST_URL_CONTEXT,
} LatestCall;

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
    const cJSON *body = wrapped && !json_get(request->json, "contents") ? wrapped : request->json;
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
    return cJSON_IsArray(contents);
}

/* Here the output leaves out the thoughts, and the prompt what the provider's tools added to it. */
static void read_usage(WireTurn *turn, const cJSON *usage)
{
    static const UsagePaths paths = {
        .input = {"promptTokenCount"},
        .output = {"candidatesTokenCount"},
        .cached = {"cachedContentTokenCount"},
        .reasoning = {"thoughtsTokenCount"},
    };
    WireUsage counts = usage_read(usage, &paths);
    usage_update(&turn->main_usage, counts);
    if (counts.output >= 0 || counts.reasoning >= 0)
        turn->main_usage.output = usage_sum(counts.output, turn->main_usage.reasoning);
    gint64 from_tools = usage_count(usage, "toolUsePromptTokenCount");
    if (from_tools >= 0)
        turn->usage.input = usage_sum(turn->main_usage.input, from_tools);
}

/* While a call has `willContinue`, the parts that follow with its id, or with no name of their own,
 * are more of it. */
static void read_function_call(Draft *draft, const cJSON *part)
{
    const cJSON *piece = either(part, "functionCall", "function_call");
    const char *name = json_text(piece, "name");
    DraftCall *call = draft_call_at(draft, LATEST_FUNCTION);
    gboolean is_open = call && !call->finished;
    const char *id = is_open ? call->call->id : NULL;
    gboolean starts = name && *name && !(id && *id && json_is(piece, "id", id));
    gboolean has_arguments =
        json_first(json_get(piece, "args")) || json_first(json_get(piece, "partialArgs"));
    if (starts || (!is_open && has_arguments))
        call = draft_add_call(draft, LATEST_FUNCTION, read_call(part));
    else if (!is_open)
        return;
    JSON_EACH (value, json_get(piece, "partialArgs")) {
        call->partial_args = call->partial_args ? call->partial_args : cJSON_CreateArray();
        cJSON_AddItemToArray(call->partial_args, json_copy(value));
    }
    call->finished = !json_true(piece, "willContinue");
}

/* A result with no id is of the latest call of its kind. */
static void add_provider_result(Draft *draft, LatestCall kind, const cJSON *result, const char *key,
                                Maybe error)
{
    const DraftCall *latest = draft_call_at(draft, kind);
    const char *id = json_text(result, "id");
    id = id || !latest ? id : latest->call->id;
    if (id)
        draft_add_result(
            draft, wire_result_new(id, conversation_tool_output(json_get(result, key)), error));
}

static void read_code(Draft *draft, const cJSON *code)
{
    g_autoptr(cJSON) arguments = json_copy(code);
    cJSON_DeleteItemFromObjectCaseSensitive(arguments, "id");
    draft_add_provider_call(draft, LATEST_CODE, json_text(code, "id"), "code_execution", arguments);
}

static void read_tool_call(Draft *draft, const cJSON *call)
{
    const char *type = json_text(call, "toolType");
    const char *name = json_text(call, "toolName");
    g_autofree char *kind = g_ascii_strdown(type ? type : "", -1);
    draft_add_provider_call(draft, LATEST_TOOL, json_text(call, "id"), name ? name : kind,
                            json_get(call, "args"));
}

/* A part has no type: its key says what it holds. */
static void read_part(Draft *draft, const cJSON *part)
{
    static const char *const plain_keys[] = {
        "thought",         "thoughtSignature", "inlineData",         "fileData", "functionResponse",
        "mediaResolution", "mediaProcessing",  "audioTranscription", NULL};
    JSON_EACH (member, cJSON_IsObject(part) ? part : NULL) {
        const char *key = member->string;
        if (cJSON_IsNull(member))
            continue;
        if (strcmp(key, "text") == 0)
            draft_append(json_true(part, "thought") ? draft->reasoning : draft->text,
                         cJSON_GetStringValue(member));
        else if (member == either(part, "functionCall", "function_call"))
            read_function_call(draft, part);
        else if (strcmp(key, "executableCode") == 0)
            read_code(draft, member);
        else if (strcmp(key, "codeExecutionResult") == 0)
            add_provider_result(draft, LATEST_CODE, member, "output",
                                json_is(member, "outcome", "OUTCOME_OK") ? MAYBE_FALSE
                                                                         : MAYBE_TRUE);
        else if (strcmp(key, "toolCall") == 0)
            read_tool_call(draft, member);
        else if (strcmp(key, "toolResponse") == 0)
            add_provider_result(draft, LATEST_TOOL, member, "response", MAYBE_UNKNOWN);
        else if (text_index(plain_keys, key) < 0 && !g_str_has_suffix(key, "Metadata"))
            conversation_note_unknown(draft->turn->unknown, "part", key);
    }
}

/* A stream may tell it again, with more. `arguments` is taken. */
static void add_reported_call(Draft *draft, LatestCall kind, const char *name, cJSON *arguments,
                              const cJSON *output)
{
    g_autoptr(cJSON) owned = arguments;
    DraftCall *call = draft_call_at(draft, kind);
    if (!call) {
        call = draft_add_provider_call(draft, kind, NULL, name, owned);
    } else if (json_first(owned)) {
        draft_set(&call->call->name, name);
        json_append(g_string_truncate(call->arguments, 0), owned);
    }
    draft_add_result(
        draft, wire_result_new(call->call->id, conversation_tool_output(output), MAYBE_UNKNOWN));
}

/* Unless the client asked for `toolCall` parts, only these show that the provider searched or
 * fetched. */
static void read_metadata(Draft *draft, const cJSON *candidate)
{
    if (draft_call_at(draft, LATEST_TOOL))
        return;
    const cJSON *searches = json_get(candidate, "groundingMetadata.webSearchQueries");
    const cJSON *found = json_get(candidate, "groundingMetadata.groundingChunks");
    const cJSON *fetched = json_get(candidate, "urlContextMetadata.urlMetadata");
    if (json_first(fetched)) {
        cJSON *urls = cJSON_CreateArray();
        JSON_EACH (page, fetched)
            cJSON_AddItemToArray(urls, output_json("%s", json_text(page, "retrievedUrl")));
        add_reported_call(draft, LATEST_URL_CONTEXT, "url_context",
                          output_json("{'urls':%J}", urls), fetched);
    }
    if (json_first(searches))
        add_reported_call(draft, LATEST_GROUNDING, "google_search",
                          output_json("{'queries':%j}", searches), found);
    else if (json_first(found) && !draft_call_at(draft, LATEST_URL_CONTEXT))
        add_reported_call(draft, LATEST_GROUNDING, "retrieval", NULL, found);
}

static void read_event(Draft *draft, const cJSON *event)
{
    const cJSON *wrapped = json_get(event, "response");
    const cJSON *response = wrapped ? wrapped : event;
    WireTurn *turn = draft->turn;
    draft_set(&turn->id, json_text(response, "responseId"));
    draft_set(&turn->model, json_text(response, "modelVersion"));
    read_usage(turn, json_get(response, "usageMetadata"));
    const cJSON *candidate = json_get(response, "candidates.0");
    JSON_EACH (part, json_get(candidate, "content.parts"))
        read_part(draft, part);
    read_metadata(draft, candidate);
    draft_set(&turn->stop_reason, json_text(candidate, "finishReason"));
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

cJSON *gemini_error_body(int status, const char *message)
{
    return output_json("{'error':{'code':%d,'message':%s,'status':%s}}", (gint64)status, message,
                       status_name(status));
}

const Dialect dialect_gemini = {
    .read_request = read_request,
    .conversation_key = "contents",
    .wrapper_key = "request",
    .read_message = read_content,
    .read_event = read_event,
    .write_reply = write_reply,
    .id_prefix = "",
    .error_body = gemini_error_body,
};
