/* OpenAI's Chat Completions API, and the many hosts that nearly follow it. A chunk's `delta` has
 * the shape of a whole reply's `message`. Only the first choice is read. */
#include <string.h>

#include "base/array.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/usage.h"

/* Places among a draft's calls that no element of `tool_calls` has. */
#define FUNCTION_CALL_INDEX (-2)
#define EXECUTED_TOOLS_INDEX (-3)

static const UsagePaths usage_paths = {
    .input = {"prompt_tokens", "input_tokens"},
    .output = {"completion_tokens", "output_tokens"},
    .cached = {"prompt_tokens_details.cached_tokens", "cached_tokens", "num_cached_tokens",
               "prompt_cache_hit_tokens", "cache_read_input_tokens"},
    .cache_write = {"prompt_tokens_details.cache_write_tokens",
                    "prompt_tokens_details.cache_creation_tokens",
                    "prompt_tokens_details.cache_creation_input_tokens",
                    "cache_creation_input_tokens"},
    .reasoning = {"completion_tokens_details.reasoning_tokens", "reasoning_tokens"},
};

/* Some hosts send both members, the unused one full of empty strings. */
static gboolean is_custom(const cJSON *item)
{
    return json_is(item, "type", "custom") || !cJSON_IsObject(json_get(item, "function"));
}

/* The part of a tool, or of a call, that has its name. */
static const cJSON *named_part(const cJSON *item)
{
    return json_get(item, is_custom(item) ? "custom" : "function");
}

static const cJSON *arguments_of(const cJSON *item)
{
    return json_get(named_part(item), is_custom(item) ? "input" : "arguments");
}

static WireCall *read_call(const cJSON *item)
{
    g_autofree char *arguments = conversation_arguments(arguments_of(item));
    WireCall *call =
        wire_call_new(json_text(item, "id"), json_text(named_part(item), "name"), arguments);
    call->freeform = json_is(item, "type", "custom");
    return call;
}

/* The older form: one call in a message, with no id. NULL if the message starts none. */
static WireCall *read_function_call(const cJSON *message)
{
    const char *name = json_text(message, "function_call.name");
    if (!name || !*name || json_first(json_get(message, "tool_calls")))
        return NULL;
    g_autofree char *arguments =
        conversation_arguments(json_get(message, "function_call.arguments"));
    return wire_call_new(NULL, name, arguments);
}

static void read_message(WireRequest *request, const cJSON *item)
{
    WireMessage *message = conversation_add_message(request, json_text(item, "role"));
    const cJSON *content = json_get(item, "content");
    if (json_is(item, "role", "tool") || json_is(item, "role", "function"))
        conversation_add_result(message, json_text(item, "tool_call_id"),
                                conversation_text(content), MAYBE_UNKNOWN);
    else
        conversation_add_texts(message, content);
    JSON_EACH (call, json_get(item, "tool_calls"))
        g_ptr_array_add(message->calls, read_call(call));
    WireCall *call = read_function_call(item);
    if (call)
        g_ptr_array_add(message->calls, call);
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *messages = json_get(request->json, "messages");
    JSON_EACH (tool, json_get(request->json, "tools"))
        conversation_add_tool(request, json_text(named_part(tool), "name"), NULL, tool);
    JSON_EACH (function, json_get(request->json, "functions"))
        conversation_add_tool(request, json_text(function, "name"), NULL, function);
    return cJSON_IsArray(messages);
}

/* Some hosts number every call 0, so a new id starts a new call whatever its index. */
static DraftCall *continued_call(const Draft *draft, const cJSON *item)
{
    const char *id = json_text(item, "id");
    DraftCall *call = draft_call_at(draft, json_int(item, "index", -1));
    if (id && *id)
        return call && g_strcmp0(call->call->id, id) == 0 ? call : draft_call_named(draft, id);
    const char *name = json_text(named_part(item), "name");
    if (!call || !name || !*name || !call->call->name)
        return call;
    g_autoptr(cJSON) so_far = json_parse(call->arguments->str, call->arguments->len);
    return so_far ? NULL : call;
}

static void read_call_delta(Draft *draft, const cJSON *item, gboolean whole)
{
    if (!named_part(item) && !json_is(item, "type", "function") && !json_is(item, "type", "custom"))
        conversation_note_unknown(draft->turn->unknown, "call", json_text(item, "type"));
    DraftCall *call = whole ? NULL : continued_call(draft, item);
    if (!call)
        call = draft_add_call(draft, json_int(item, "index", -1), read_call(item));
    draft_set(&call->call->name, json_text(named_part(item), "name"));
    draft_append(call->arguments, cJSON_GetStringValue(arguments_of(item)));
}

static void read_function_delta(Draft *draft, const cJSON *message)
{
    DraftCall *call = draft_call_at(draft, FUNCTION_CALL_INDEX);
    WireCall *started = call ? NULL : read_function_call(message);
    if (started)
        call = draft_add_call(draft, FUNCTION_CALL_INDEX, started);
    if (call)
        draft_append(call->arguments, json_text(message, "function_call.arguments"));
}

/* A tool that Groq ran. A stream tells it twice, the second time with its output. */
static void read_executed_tool(Draft *draft, const cJSON *tool)
{
    gint64 position = json_int(tool, "index", draft->calls->len);
    gint64 index = EXECUTED_TOOLS_INDEX - CLAMP(position, 0, G_MAXINT16);
    const char *name = json_text(tool, "name");
    const DraftCall *call = draft_call_at(draft, index);
    if (!call)
        call = draft_add_provider_call(draft, index, NULL, name ? name : json_text(tool, "type"),
                                       json_get(tool, "arguments"));
    char *output = conversation_tool_output(json_get(tool, "output"));
    if (output)
        draft_add_result(draft, wire_result_new(call->call->id, output, MAYBE_UNKNOWN));
}

static void read_content(Draft *draft, const cJSON *message, gboolean whole)
{
    const cJSON *content = json_get(message, "content");
    g_autofree char *text = conversation_text(content);
    draft_append(draft->text, text);
    draft_append(draft->text, json_text(message, "refusal"));
    const char *reasoning = json_text(message, "reasoning_content");
    draft_append(draft->reasoning, reasoning ? reasoning : json_text(message, "reasoning"));
    JSON_EACH (block, content) {
        g_autofree char *thinking = conversation_text(json_get(block, "thinking"));
        draft_append(draft->reasoning, thinking);
    }
    JSON_EACH (item, json_get(message, "tool_calls"))
        read_call_delta(draft, item, whole);
    read_function_delta(draft, message);
    JSON_EACH (tool, json_get(message, "executed_tools"))
        read_executed_tool(draft, tool);
}

static void read_event(Draft *draft, const cJSON *event)
{
    WireTurn *turn = draft->turn;
    draft_set(&turn->id, json_text(event, "id"));
    draft_set(&turn->model, json_text(event, "model"));
    /* Moonshot's and Groq's streams have places of their own for it. */
    static const char *const places[] = {"choices.0.usage", "x_groq.usage", "usage"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const cJSON *usage = json_get(event, places[i]);
        if (cJSON_IsObject(usage))
            usage_update(&turn->main_usage, usage_read_with_total(usage, &usage_paths));
    }
    JSON_EACH (choice, json_get(event, "choices")) {
        if (json_int(choice, "index", 0) != 0)
            continue;
        gboolean whole = !cJSON_IsObject(json_get(choice, "delta"));
        const cJSON *message = json_get(choice, whole ? "message" : "delta");
        read_content(draft, message, whole);
        draft_set(&turn->stop_reason, json_text(choice, "finish_reason"));
        turn->complete |= (whole && message) || turn->stop_reason;
    }
}

static cJSON *call_json(const WireCall *call, const char *arguments)
{
    return output_json(call->freeform
                           ? "{'id':%s,'type':'custom','custom':{'name':%s,'input':%s}}"
                           : "{'id':%s,'type':'function','function':{'name':%s,'arguments':%s}}",
                       call->id, call->name, arguments);
}

static cJSON *usage_json(const WireUsage *usage)
{
    return output_json("{'prompt_tokens':%d,'completion_tokens':%d,'total_tokens':%d,"
                       "'prompt_tokens_details':{'cached_tokens':%d,'cache_write_tokens':%d},"
                       "'completion_tokens_details':{'reasoning_tokens':%d}}",
                       usage->input, usage->output, usage->input + usage->output, usage->cached,
                       usage->cache_write, usage->reasoning);
}

static cJSON *envelope(const WireTurn *turn, const char *object)
{
    return output_json("{'id':%s,'object':%s,'created':%d,'model':%s,'choices':[]}", turn->id,
                       object, g_get_real_time() / G_USEC_PER_SEC, turn->model);
}

/* Takes `content`. */
static void add_choice(cJSON *body, const char *key, cJSON *content, const char *finish_reason)
{
    cJSON_AddItemToArray(json_get(body, "choices"),
                         output_json("{'index':0,%s:%J,'logprobs':null,'finish_reason':%s}", key,
                                     content, finish_reason));
}

static void write_whole(Output *out, const WireTurn *turn, const char *finish_reason)
{
    cJSON *message = output_json("{'role':'assistant','content':%s,'refusal':null}", turn->text);
    if (turn->reasoning)
        json_set_text(message, "reasoning_content", turn->reasoning);
    cJSON *calls = turn->calls->len ? cJSON_AddArrayToObject(message, "tool_calls") : NULL;
    ARRAY_EACH (const WireCall, call, turn->calls)
        cJSON_AddItemToArray(calls, call_json(call, call->arguments));
    cJSON *body = envelope(turn, "chat.completion");
    add_choice(body, "message", message, finish_reason);
    json_set(body, "usage", usage_json(&turn->usage));
    output_whole(out, body);
}

/* Takes `delta`. */
static void write_chunk(Output *out, const WireTurn *turn, cJSON *delta, const char *finish_reason)
{
    cJSON *chunk = envelope(turn, "chat.completion.chunk");
    add_choice(chunk, "delta", delta, finish_reason);
    output_event(out, chunk);
}

static void write_text(Output *out, const WireTurn *turn, const char *key, const char *text)
{
    g_autoptr(GPtrArray) deltas = output_deltas(text);
    ARRAY_EACH (const char, delta, deltas)
        write_chunk(out, turn, output_json("{%s:%s}", key, delta), NULL);
}

static void write_call(Output *out, const WireTurn *turn, gint64 index, const WireCall *call)
{
    cJSON *opening = call_json(call, "");
    json_set_int(opening, "index", index);
    write_chunk(out, turn, output_json("{'tool_calls':[%J]}", opening), NULL);
    const char *pattern = call->freeform
                              ? "{'tool_calls':[{'index':%d,'custom':{'input':%s}}]}"
                              : "{'tool_calls':[{'index':%d,'function':{'arguments':%s}}]}";
    g_autoptr(GPtrArray) deltas = output_deltas(call->arguments);
    ARRAY_EACH (const char, delta, deltas)
        write_chunk(out, turn, output_json(pattern, index, delta), NULL);
}

static void write_reply(Output *out, const WireRequest *request, const WireTurn *turn)
{
    const char *finish_reason = output_stop_reason(turn, "tool_calls", "stop");
    if (!request->stream) {
        write_whole(out, turn, finish_reason);
        return;
    }
    write_chunk(out, turn, output_json("{'role':'assistant','content':%s}", turn->text ? "" : NULL),
                NULL);
    write_text(out, turn, "reasoning_content", turn->reasoning);
    write_text(out, turn, "content", turn->text);
    gint64 index = 0;
    ARRAY_EACH (const WireCall, call, turn->calls)
        write_call(out, turn, index++, call);
    write_chunk(out, turn, cJSON_CreateObject(), finish_reason);
    /* A client that did not ask for it may trip over a chunk with no choices. */
    if (json_true(request->json, "stream_options.include_usage")) {
        cJSON *chunk = envelope(turn, "chat.completion.chunk");
        json_set(chunk, "usage", usage_json(&turn->usage));
        output_event(out, chunk);
    }
    output_text(out, "data: [DONE]\n\n");
}

cJSON *chat_error_body(int status, const char *message)
{
    const char *type = status >= 500 ? "server_error" : "invalid_request_error";
    gboolean limited = status == 429;
    return output_json("{'error':{'message':%s,'type':%s,'param':null,'code':%s}}", message,
                       limited ? "rate_limit_error" : type, limited ? "rate_limit_exceeded" : NULL);
}

const Dialect dialect_chat = {
    .read_request = read_request,
    .conversation_key = "messages",
    .read_message = read_message,
    .read_event = read_event,
    .write_reply = write_reply,
    .id_prefix = "chatcmpl-",
    .error_body = chat_error_body,
};
