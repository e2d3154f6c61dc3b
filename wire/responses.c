/* OpenAI's Responses API. Input and output are flat lists of items. A stream tells each item up to
 * three times: in deltas, when it is done, and in the final response. Any of them may be missing.
 */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "wire/conversation.h"
#include "wire/dialect.h"

typedef struct {
    const char *type;
    const char *arguments_key;
    const char *name; /* for the built-in tools, whose items have none */
} CallKind;

static const CallKind call_kinds[] = {
    {"function_call", "arguments", NULL},          {"custom_tool_call", "input", NULL},
    {"local_shell_call", "action", "local_shell"}, {"apply_patch_call", "operation", "apply_patch"},
    {"computer_call", "action", "computer"},       {"tool_search_call", "arguments", "tool_search"},
};

/* NULL unless the item is a call for the client to run. */
static WireCall *read_call(const cJSON *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(call_kinds); i++) {
        const CallKind *kind = &call_kinds[i];
        if (!json_is(item, "type", kind->type) || json_is(item, "execution", "server"))
            continue;
        g_autofree char *arguments = conversation_arguments(json_get(item, kind->arguments_key));
        WireCall *call =
            wire_call_new(json_text(item, "call_id"),
                          kind->name ? kind->name : json_text(item, "name"), arguments);
        call->group = g_strdup(json_text(item, "namespace"));
        call->freeform = json_is(item, "type", "custom_tool_call");
        call->builtin = kind->name != NULL;
        return call;
    }
    return NULL;
}

static void read_tools(WireRequest *request, const cJSON *tools, const char *group)
{
    JSON_EACH (tool, tools) {
        const char *name = json_text(tool, "name");
        if (json_is(tool, "type", "namespace"))
            read_tools(request, json_get(tool, "tools"), name);
        else
            conversation_add_tool(request, name ? name : json_text(tool, "type"), group, tool);
    }
}

/* One agent's words to another. The payload is whatever the provider made of them: ciphertext from
 * a real one. */
static void read_agent_message(WireMessage *message, const cJSON *parts)
{
    conversation_add_texts(message, parts);
    JSON_EACH (part, parts)
        conversation_add_texts(message, json_member(part, "encrypted_content"));
}

static void read_input_item(WireRequest *request, const cJSON *item)
{
    const char *type = json_text(item, "type");
    const char *role = json_text(item, "role");
    read_tools(request, json_is(item, "type", "mcp_list_tools") ? NULL : json_get(item, "tools"),
               NULL);
    if (json_is(item, "type", "additional_tools"))
        return;
    if (type && g_str_has_suffix(type, "_output")) {
        conversation_add_result(conversation_add_message(request, "user"),
                                json_text(item, "call_id"),
                                conversation_text(json_get(item, "output")), MAYBE_UNKNOWN);
        return;
    }
    if (json_is(item, "type", "agent_message")) {
        read_agent_message(conversation_add_message(request, "user"), json_get(item, "content"));
        return;
    }
    WireMessage *message = conversation_add_message(request, role ? role : "assistant");
    WireCall *call = read_call(item);
    if (call)
        g_ptr_array_add(message->calls, call);
    else if (!json_is(item, "type", "reasoning"))
        conversation_add_texts(message, json_get(item, "content"));
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *input = json_get(request->json, "input");
    request->stream |= json_is(request->json, "type", "response.create");
    request->warm_up = json_maybe(request->json, "generate") == MAYBE_FALSE;
    request->previous_id = g_strdup(json_text(request->json, "previous_response_id"));
    request->system = conversation_text(json_get(request->json, "instructions"));
    read_tools(request, json_get(request->json, "tools"), NULL);
    if (cJSON_IsString(input))
        conversation_add_texts(conversation_add_message(request, "user"), input);
    JSON_EACH (item, input)
        read_input_item(request, item);
    return input || request->previous_id || request->warm_up || json_get(request->json, "prompt");
}

static void append_parts(GString *to, const cJSON *parts)
{
    JSON_EACH (part, parts) {
        draft_append(to, json_text(part, "text"));
        draft_append(to, json_text(part, "refusal"));
    }
}

/* `index` is negative where a stream does not number its items. */
static void read_output_item(Draft *draft, gint64 index, const cJSON *item)
{
    g_autoptr(WireCall) call = read_call(item);
    if (call) {
        if (!draft_call_named(draft, call->id))
            draft_add_call(draft, index, g_steal_pointer(&call))->finished = TRUE;
        return;
    }
    const char *type = json_text(item, "type");
    if (!type || draft_take_mark(draft, type, index))
        return;
    if (strcmp(type, "message") == 0) {
        append_parts(draft->text, json_get(item, "content"));
    } else if (strcmp(type, "reasoning") == 0) {
        append_parts(draft->reasoning, json_get(item, "summary"));
        append_parts(draft->reasoning, json_get(item, "content"));
    }
}

static void read_final(Draft *draft, const cJSON *response)
{
    WireTurn *turn = draft->turn;
    gboolean has_text = draft->text->len > 0;
    gboolean has_reasoning = draft->reasoning->len > 0;
    JSON_EACH (item, json_get(response, "output")) {
        if (!(has_text && json_is(item, "type", "message")) &&
            !(has_reasoning && json_is(item, "type", "reasoning")))
            read_output_item(draft, -1, item);
    }
    draft_set(&turn->stop_reason, json_text(response, "status"));
    draft_set(&turn->stop_reason, json_text(response, "incomplete_details.reason"));
    draft_set(&turn->error, json_text(response, "error.message"));
    draft_count(draft, json_get(response, "usage"), "input_tokens", "output_tokens",
                "input_tokens_details.cached_tokens", "output_tokens_details.reasoning_tokens");
    turn->complete = TRUE;
}

static gboolean is_final(const cJSON *event)
{
    static const char *const types[] = {"response.completed", "response.incomplete",
                                        "response.failed", "response.done", NULL};
    return text_index(types, json_text(event, "type")) >= 0;
}

gboolean wire_event_ends_turn(GBytes *message)
{
    g_autoptr(cJSON) event = json_parse_bytes(message);
    return is_final(event) || json_is(event, "type", "error");
}

static void read_delta(Draft *draft, const cJSON *event, const char *item_type, GString *to)
{
    draft_mark(draft, item_type, json_int(event, "output_index", -1));
    draft_append(to, json_text(event, "delta"));
}

static void read_event(Draft *draft, const cJSON *event)
{
    if (draft->turn->complete)
        return;
    gboolean whole = cJSON_IsArray(json_get(event, "output"));
    const cJSON *response = whole ? event : json_get(event, "response");
    draft_set(&draft->turn->id, json_text(response, "id"));
    draft_set(&draft->turn->model, json_text(response, "model"));
    if (whole || is_final(event)) {
        read_final(draft, response);
    } else if (json_is(event, "type", "response.output_item.done")) {
        read_output_item(draft, json_int(event, "output_index", -1), json_get(event, "item"));
    } else if (json_is(event, "type", "response.output_text.delta") ||
               json_is(event, "type", "response.refusal.delta")) {
        read_delta(draft, event, "message", draft->text);
    } else if (json_is(event, "type", "response.reasoning_summary_text.delta") ||
               json_is(event, "type", "response.reasoning_text.delta")) {
        read_delta(draft, event, "reasoning", draft->reasoning);
    }
}

static const CallKind *kind_of(const WireCall *call)
{
    for (size_t i = 0; call->builtin && i < G_N_ELEMENTS(call_kinds); i++) {
        if (g_strcmp0(call_kinds[i].name, call->name) == 0)
            return &call_kinds[i];
    }
    return &call_kinds[call->freeform ? 1 : 0];
}

static cJSON *call_json(const WireCall *call)
{
    const CallKind *kind = kind_of(call);
    g_autofree char *id = output_id(call->freeform ? "ctc_" : "fc_");
    cJSON *item = output_json("{'id':%s,'type':%s,'status':'completed','call_id':%s}", id,
                              kind->type, call->id);
    if (kind->name) {
        json_set_text(item, "execution", "client");
        json_set(item, kind->arguments_key, output_arguments(call));
        return item;
    }
    json_set_text(item, "name", call->name);
    json_set_text(item, kind->arguments_key, call->arguments);
    if (call->group)
        json_set_text(item, "namespace", call->group);
    return item;
}

static cJSON *output_items(const WireTurn *turn)
{
    cJSON *items = cJSON_CreateArray();
    g_autofree char *reasoning_id = output_id("rs_");
    g_autofree char *sealed = output_id("");
    g_autofree char *message_id = output_id("msg_");
    if (turn->reasoning)
        cJSON_AddItemToArray(items,
                             output_json("{'id':%s,'type':'reasoning','encrypted_content':%s,"
                                         "'summary':[{'type':'summary_text','text':%s}]}",
                                         reasoning_id, sealed, turn->reasoning));
    if (turn->text)
        cJSON_AddItemToArray(
            items, output_json("{'id':%s,'type':'message','status':'completed','role':'assistant',"
                               "'content':[{'type':'output_text','annotations':[],'text':%s}]}",
                               message_id, turn->text));
    ARRAY_EACH (const WireCall, call, turn->calls)
        cJSON_AddItemToArray(items, call_json(call));
    return items;
}

/* With no `items`, the response has only begun. */
static cJSON *response_json(const WireTurn *turn, const cJSON *items)
{
    cJSON *response = output_json(
        "{'id':%s,'object':'response','created_at':%d,'status':'in_progress','error':null,"
        "'incomplete_details':null,'model':%s,'output':[],'parallel_tool_calls':true,"
        "'tool_choice':'auto','tools':[],'usage':null}",
        turn->id, g_get_real_time() / G_USEC_PER_SEC, turn->model);
    if (!items)
        return response;
    const WireUsage *usage = &turn->usage;
    json_set_text(response, "status", "completed");
    json_set(response, "output", json_copy(items));
    json_set(response, "usage",
             output_json("{'input_tokens':%d,'input_tokens_details':{'cached_tokens':%d},"
                         "'output_tokens':%d,'output_tokens_details':{'reasoning_tokens':%d},"
                         "'total_tokens':%d}",
                         usage->input, usage->cached, usage->output, usage->reasoning,
                         usage->input + usage->output));
    return response;
}

/* Sends `response.STEM.STAGE`, with the members of `place`, if any, and of `body`, which is taken.
 */
static void write_event(Output *out, const char *stem, const char *stage, const cJSON *place,
                        cJSON *body)
{
    g_autofree char *type = g_strjoin(".", "response", stem, stage, NULL);
    cJSON *event =
        output_json("{'type':%s,'sequence_number':%d}", type, (gint64)out->reply->pieces->len);
    json_merge(event, place);
    json_merge(event, body);
    cJSON_Delete(body);
    output_named_event(out, event);
}

/* How the text of each type of item is streamed. */
typedef struct {
    const char *type;
    const char *list; /* the item's list of parts, if its text is in one */
    const char *part_stem;
    const char *text_stem;
    const char *key;
} ItemStream;

static const ItemStream item_streams[] = {
    {"reasoning", "summary", "reasoning_summary_part", "reasoning_summary_text", "text"},
    {"message", "content", "content_part", "output_text", "text"},
    {"function_call", NULL, NULL, "function_call_arguments", "arguments"},
    {"custom_tool_call", NULL, NULL, "custom_tool_call_input", "input"},
};

static void write_text(Output *out, const ItemStream *stream, const cJSON *place, const char *text)
{
    g_autoptr(GPtrArray) deltas = output_deltas(text);
    ARRAY_EACH (const char, delta, deltas)
        write_event(out, stream->text_stem, "delta", place, output_json("{'delta':%s}", delta));
    write_event(out, stream->text_stem, "done", place, output_json("{%s:%s}", stream->key, text));
}

static void write_part(Output *out, const ItemStream *stream, cJSON *place, const cJSON *part)
{
    g_autofree char *index_key = g_strconcat(stream->list, "_index", NULL);
    json_set_int(place, index_key, 0);
    cJSON *empty = json_copy(part);
    json_set_text(empty, stream->key, "");
    write_event(out, stream->part_stem, "added", place, output_json("{'part':%J}", empty));
    write_text(out, stream, place, json_text(part, stream->key));
    write_event(out, stream->part_stem, "done", place, output_json("{'part':%j}", part));
}

/* NULL for an item that is only ever sent whole. */
static const ItemStream *stream_of(const cJSON *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(item_streams); i++) {
        if (json_is(item, "type", item_streams[i].type))
            return &item_streams[i];
    }
    return NULL;
}

static void write_item(Output *out, gint64 index, const cJSON *item)
{
    const ItemStream *stream = stream_of(item);
    cJSON *empty = json_copy(item);
    if (stream && stream->list)
        json_set(empty, stream->list, cJSON_CreateArray());
    else if (stream)
        json_set_text(empty, stream->key, "");
    if (json_get(empty, "status"))
        json_set_text(empty, "status", "in_progress");
    const char *whole = "{'output_index':%d,'item':%J}";
    write_event(out, "output_item", "added", NULL, output_json(whole, index, empty));
    g_autoptr(cJSON) place =
        output_json("{'item_id':%s,'output_index':%d}", json_text(item, "id"), index);
    if (stream && stream->list)
        write_part(out, stream, place, json_first(json_get(item, stream->list)));
    else if (stream)
        write_text(out, stream, place, json_text(item, stream->key));
    write_event(out, "output_item", "done", NULL, output_json(whole, index, json_copy(item)));
}

static void write_stage(Output *out, const char *stage, const WireTurn *turn, const cJSON *items)
{
    write_event(out, stage, NULL, NULL, output_json("{'response':%J}", response_json(turn, items)));
}

static void write_reply(Output *out, const WireRequest *request, const WireTurn *turn)
{
    g_autoptr(cJSON) items = output_items(turn);
    if (!request->stream) {
        output_whole(out, response_json(turn, items));
        return;
    }
    write_stage(out, "created", turn, NULL);
    write_stage(out, "in_progress", turn, NULL);
    gint64 index = 0;
    JSON_EACH (item, items)
        write_item(out, index++, item);
    write_stage(out, "completed", turn, items);
}

const Dialect dialect_responses = {
    .read_request = read_request,
    .conversation_key = "input",
    .read_event = read_event,
    .write_reply = write_reply,
    .id_prefix = "resp_",
    .error_body = chat_error_body,
};
