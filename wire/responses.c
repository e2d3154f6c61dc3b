/* OpenAI's Responses API. Input and output are flat lists of items. A stream tells each item up to
 * three times: in deltas, when it is done, and in the final response. Any of them may be missing.
 */
#include <string.h>

#include "base/text.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/responses_item.h"
#include "wire/responses_reply.h"
#include "wire/usage.h"

#define EVENT_PREFIX "response."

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

/* What the provider ran is the model's side of the conversation, and has its events from the reply.
 */
static void read_message(WireRequest *request, const cJSON *item)
{
    responses_item_check(item, request->unknown);
    WireResult *result =
        json_is(item, "execution", "server") ? NULL : responses_item_read_result(item);
    if (result) {
        g_ptr_array_add(conversation_add_message(request, "user")->results, result);
        return;
    }
    if (json_is(item, "type", "additional_tools")) {
        conversation_add_message(request, "system");
        return;
    }
    if (json_is(item, "type", "agent_message")) {
        read_agent_message(conversation_add_message(request, "user"), json_get(item, "content"));
        return;
    }
    const char *role = json_text(item, "role");
    WireMessage *message = conversation_add_message(request, role ? role : "assistant");
    g_autoptr(WireCall) call = responses_item_read_call(item);
    if (call && !call->by_provider)
        g_ptr_array_add(message->calls, g_steal_pointer(&call));
    else if (!json_is(item, "type", "reasoning"))
        conversation_add_texts(message, json_get(item, "content"));
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *input = json_get(request->json, "input");
    request->stream |= json_is(request->json, "type", "response.create");
    request->warm_up = json_maybe(request->json, "generate") == MAYBE_FALSE;
    request->background = json_true(request->json, "background");
    request->previous_id = g_strdup(json_text(request->json, "previous_response_id"));
    request->system = conversation_text(json_get(request->json, "instructions"));
    read_tools(request, json_get(request->json, "tools"), NULL);
    if (cJSON_IsString(input))
        conversation_add_texts(conversation_add_message(request, "user"), input);
    JSON_EACH (item, input) {
        const cJSON *tools = json_get(item, "tools");
        if (tools && !json_is(item, "type", "mcp_list_tools"))
            read_tools(request, tools, NULL);
    }
    return input || request->previous_id || request->warm_up || json_get(request->json, "prompt");
}

static void append_parts(GString *to, const cJSON *parts)
{
    JSON_EACH (part, parts) {
        draft_append(to, json_text(part, "text"));
        draft_append(to, json_text(part, "refusal"));
    }
}

/* The call as an earlier event told it. One with no id is known by its place. */
static DraftCall *find_told(const Draft *draft, gint64 index, const WireCall *call)
{
    if (call->id && *call->id)
        return draft_call_named(draft, call->id);
    DraftCall *told = index < 0 ? NULL : draft_call_at(draft, index);
    return told && g_strcmp0(told->call->name, call->name) == 0 ? told : NULL;
}

/* The provider may run its tool though the stream is cut before the item is done. A background
 * turn will tell the call again, and whole. */
static void start_call(Draft *draft, gint64 index, const cJSON *item)
{
    g_autoptr(WireCall) call = responses_item_read_call(item);
    if (!call || !call->by_provider || call->needs_approval || index < 0 ||
        draft->turn->background || find_told(draft, index, call))
        return;
    draft_add_call(draft, index, g_steal_pointer(&call))->outlives_cut = TRUE;
}

/* Takes `call`. What was told at its start gives way, since that may lack even its real id. */
static void finish_call(Draft *draft, gint64 index, const cJSON *item, WireCall *call)
{
    g_autoptr(WireCall) owned = call;
    DraftCall *told = find_told(draft, index, call);
    DraftCall *begun = draft_call_at(draft, index);
    if (!told && begun && !begun->finished && g_strcmp0(begun->call->name, call->name) == 0)
        told = begun;
    if (!told) {
        told = draft_add_call(draft, index, g_steal_pointer(&owned));
    } else if (!told->finished) {
        if (!call->id || !*call->id)
            draft_set(&call->id, told->call->id);
        owned = told->call;
        told->call = call;
    }
    told->finished = TRUE;
    WireResult *outcome = responses_item_read_outcome(item, told->call);
    if (outcome)
        draft_add_result(draft, outcome);
}

static void read_arguments(const Draft *draft, const cJSON *event)
{
    const DraftCall *call = draft_call_at(draft, json_int(event, "output_index", -1));
    if (call && !call->finished)
        draft_set(&call->call->arguments, json_text(event, "arguments"));
}

/* The provider's own search for tools has no `call_id`. Its result follows it. */
static void add_result(Draft *draft, const cJSON *item, WireResult *result)
{
    GPtrArray *calls = draft->calls;
    const WireCall *last = calls->len ? ((DraftCall *)calls->pdata[calls->len - 1])->call : NULL;
    if (!*result->call_id && last && last->by_provider && last->builtin &&
        g_str_has_prefix(json_text(item, "type"), last->name))
        draft_set(&result->call_id, last->id);
    draft_add_result(draft, result);
}

/* `index` is negative where a stream does not number its items. */
static void read_output_item(Draft *draft, gint64 index, const cJSON *item)
{
    responses_item_check(item, draft->turn->unknown);
    WireCall *call = responses_item_read_call(item);
    WireResult *result = call ? NULL : responses_item_read_result(item);
    if (call) {
        finish_call(draft, index, item, call);
    } else if (result && result->approved == MAYBE_UNKNOWN) {
        add_result(draft, item, result);
    } else if (result) {
        wire_result_free(result);
    } else if (json_is(item, "type", "message") && !draft_take_mark(draft, DRAFT_TEXT, index)) {
        append_parts(draft->text, json_get(item, "content"));
    } else if (json_is(item, "type", "reasoning") &&
               !draft_take_mark(draft, DRAFT_REASONING, index)) {
        append_parts(draft->reasoning, json_get(item, "summary"));
        append_parts(draft->reasoning, json_get(item, "content"));
    }
}

static void read_final(Draft *draft, const cJSON *response)
{
    static const UsagePaths usage_paths = {
        .input = {"input_tokens"},
        .output = {"output_tokens"},
        .cached = {"input_tokens_details.cached_tokens"},
        .cache_write = {"input_tokens_details.cache_write_tokens"},
        .reasoning = {"output_tokens_details.reasoning_tokens"},
    };
    WireTurn *turn = draft->turn;
    /* A compaction gives back the conversation, in which nothing is new. */
    const cJSON *items =
        json_is(response, "object", "response.compaction") ? NULL : json_get(response, "output");
    /* A stream that was resumed lacks its start, and so its first deltas. */
    if (!turn->id && json_true(response, "background") && json_first(items)) {
        g_string_truncate(draft->text, 0);
        g_string_truncate(draft->reasoning, 0);
    }
    gboolean has_text = draft->text->len > 0;
    gboolean has_reasoning = draft->reasoning->len > 0;
    draft_clear_marks(draft);
    gint64 index = 0;
    JSON_EACH (item, items) {
        if (!(has_text && json_is(item, "type", "message")) &&
            !(has_reasoning && json_is(item, "type", "reasoning")))
            read_output_item(draft, index, item);
        index++;
    }
    draft_set(&turn->stop_reason, json_text(response, "status"));
    draft_set(&turn->stop_reason, json_text(response, "incomplete_details.reason"));
    draft_set(&turn->error, json_text(response, "error.message"));
    gint64 began_s = json_int(response, "created_at", 0);
    gint64 ended_s = json_int(response, "completed_at", 0);
    if (began_s > 0 && ended_s >= began_s)
        turn->took_s = ended_s - began_s;
    turn->main_usage = usage_read_with_total(json_get(response, "usage"), &usage_paths);
    turn->complete = TRUE;
}

static gboolean is_final(const char *type)
{
    static const char *const types[] = {"response.completed", "response.incomplete",
                                        "response.failed",    "response.cancelled",
                                        "response.done",      NULL};
    return text_index(types, type) >= 0;
}

gboolean wire_event_ends_turn(GBytes *message)
{
    g_autoptr(cJSON) event = json_parse_bytes(message);
    return is_final(json_text(event, "type")) || json_is(event, "type", "error");
}

/* Whether the event tells of progress, or tells in pieces what its item will hold when it is done.
 */
static gboolean is_known_event(const char *type)
{
    static const char *const subjects[] = {"function_call_arguments",
                                           "custom_tool_call_input",
                                           "output_item",
                                           "content_part",
                                           "output_text",
                                           "refusal",
                                           "reasoning_summary_part",
                                           "reasoning_summary_text",
                                           "reasoning_text",
                                           "created",
                                           "in_progress",
                                           "queued",
                                           "metadata",
                                           "audio",
                                           "compaction",
                                           "steer",
                                           "mcp_list_tools",
                                           "mcp_call",
                                           "mcp_call_arguments",
                                           "web_search_call",
                                           "file_search_call",
                                           "image_generation_call",
                                           "code_interpreter_call",
                                           "code_interpreter_call_code",
                                           "shell_call_command",
                                           "shell_call_output_content",
                                           "apply_patch_call_operation_diff",
                                           NULL};
    static const char *const others[] = {"error", "ping", "keepalive", NULL};
    if (!g_str_has_prefix(type, EVENT_PREFIX))
        return text_index(others, type) >= 0 || g_str_has_prefix(type, "codex.") ||
               g_str_has_prefix(type, "responsesapi.") ||
               g_str_has_prefix(type, "content_part_buffer.");
    const char *subject = type + strlen(EVENT_PREFIX);
    size_t len = strcspn(subject, ".");
    for (const char *const *known = subjects; *known; known++) {
        if (strncmp(*known, subject, len) == 0 && !(*known)[len])
            return TRUE;
    }
    return FALSE;
}

static void read_delta(Draft *draft, const cJSON *event, DraftText kind)
{
    draft_mark(draft, kind, json_int(event, "output_index", -1));
    draft_append(kind == DRAFT_TEXT ? draft->text : draft->reasoning, json_text(event, "delta"));
}

static void read_header(WireTurn *turn, const cJSON *response)
{
    draft_set(&turn->id, json_text(response, "id"));
    draft_set(&turn->model, json_text(response, "model"));
    turn->background |= json_true(response, "background");
}

/* One that is still under way holds nothing that is final. */
static void read_whole(Draft *draft, const cJSON *response)
{
    read_header(draft->turn, response);
    gboolean is_counted = cJSON_IsObject(json_get(response, "usage"));
    if (json_is(response, "status", "queued") ||
        (json_is(response, "status", "in_progress") && (draft->turn->background || !is_counted)))
        draft->turn->background = TRUE;
    else
        read_final(draft, response);
}

static void read_event(Draft *draft, const cJSON *event)
{
    const char *type = json_text(event, "type");
    if (draft->turn->complete)
        return;
    if (!type || strcmp(type, "response") == 0) {
        if (cJSON_IsArray(json_get(event, "output")) || json_is(event, "object", "response"))
            read_whole(draft, event);
        return;
    }
    if (strcmp(type, "response.output_text.delta") == 0 ||
        strcmp(type, "response.refusal.delta") == 0)
        read_delta(draft, event, DRAFT_TEXT);
    else if (strcmp(type, "response.reasoning_summary_text.delta") == 0 ||
             strcmp(type, "response.reasoning_text.delta") == 0)
        read_delta(draft, event, DRAFT_REASONING);
    else if (strcmp(type, "response.output_item.done") == 0)
        read_output_item(draft, json_int(event, "output_index", -1), json_get(event, "item"));
    else if (strcmp(type, "response.output_item.added") == 0)
        start_call(draft, json_int(event, "output_index", -1), json_get(event, "item"));
    else if (strcmp(type, "response.mcp_call_arguments.done") == 0)
        read_arguments(draft, event);
    else if (is_final(type))
        read_final(draft, json_get(event, "response"));
    else if (!is_known_event(type))
        conversation_note_unknown(draft->turn->unknown, "event", type);
    const cJSON *response = json_get(event, "response");
    if (response)
        read_header(draft->turn, response);
}

const Dialect dialect_responses = {
    .read_request = read_request,
    .conversation_key = "input",
    .read_message = read_message,
    .read_event = read_event,
    .write_reply = responses_reply_write,
    .id_prefix = "resp_",
    .error_body = chat_error_body,
};
