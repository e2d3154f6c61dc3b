/* Gemini's Interactions API. Input and output are flat lists of steps, which a stream starts, fills
 * and stops by index. The client runs a `function_call`. The provider runs every other `NAME_call`,
 * and gives its `NAME_result`. */
#include <string.h>

#include "base/text.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/interactions_reply.h"
#include "wire/usage.h"

#define CALL_SUFFIX "_call"
#define RESULT_SUFFIX "_result"

typedef enum {
    STEP_OTHER,
    STEP_INPUT, /* a `user_input`, or content that stands alone */
    STEP_SYSTEM,
    STEP_OUTPUT,
    STEP_THOUGHT,
    STEP_CALL,
    STEP_RESULT,
    STEP_PROVIDER_CALL,
    STEP_PROVIDER_RESULT,
} StepKind;

/* A type that is new to us is added to `unknown`. */
static StepKind classify_step(const cJSON *step, GPtrArray *unknown)
{
    static const struct {
        const char *type;
        StepKind kind;
    } kinds[] = {
        {"user_input", STEP_INPUT},
        {"text", STEP_INPUT},
        {"image", STEP_INPUT},
        {"audio", STEP_INPUT},
        {"video", STEP_INPUT},
        {"document", STEP_INPUT},
        {"system_input", STEP_SYSTEM},
        {"model_output", STEP_OUTPUT},
        {"thought", STEP_THOUGHT},
        {"function_call", STEP_CALL},
        {"function_result", STEP_RESULT},
    };
    static const char *const provider_calls[] = {"code_execution_call",  "file_search_call",
                                                 "google_maps_call",     "google_search_call",
                                                 "mcp_server_tool_call", "processing_call",
                                                 "retrieval_call",       "tool_search_call",
                                                 "url_context_call",     NULL};
    const char *type = json_text(step, "type");
    if (!type)
        return STEP_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (strcmp(kinds[i].type, type) == 0)
            return kinds[i].kind;
    }
    if (g_str_has_suffix(type, RESULT_SUFFIX))
        return STEP_PROVIDER_RESULT;
    if (text_index(provider_calls, type) < 0)
        conversation_note_unknown(unknown, "step", type);
    return g_str_has_suffix(type, CALL_SUFFIX) ? STEP_PROVIDER_CALL : STEP_OTHER;
}

static WireCall *read_call(const cJSON *step, StepKind kind)
{
    g_autofree char *arguments = conversation_arguments(json_get(step, "arguments"));
    WireCall *call = wire_call_new(json_text(step, "id"), json_text(step, "name"), arguments);
    const char *type = json_text(step, "type");
    call->by_provider = kind == STEP_PROVIDER_CALL;
    call->group = g_strdup(json_text(step, "server_name"));
    if (call->by_provider && !call->name)
        call->name = g_strndup(type, strlen(type) - strlen(CALL_SUFFIX));
    return call;
}

static WireResult *read_result(const cJSON *step)
{
    return wire_result_new(json_text(step, "call_id"),
                           conversation_tool_output(json_get(step, "result")),
                           json_true(step, "is_error") ? MAYBE_TRUE : MAYBE_FALSE);
}

static void read_message(WireRequest *request, const cJSON *step)
{
    StepKind kind = classify_step(step, request->unknown);
    const char *role =
        kind == STEP_INPUT || kind == STEP_RESULT || kind == STEP_OTHER ? "user" : "model";
    WireMessage *message = conversation_add_message(request, kind == STEP_SYSTEM ? "system" : role);
    conversation_add_texts(message,
                           json_get(step, json_is(step, "type", "text") ? "text" : "content"));
    if (kind == STEP_CALL)
        g_ptr_array_add(message->calls, read_call(step, kind));
    else if (kind == STEP_RESULT)
        g_ptr_array_add(message->results, read_result(step));
}

static void read_tools(WireRequest *request, const cJSON *tools)
{
    JSON_EACH (tool, tools) {
        const char *name = json_text(tool, "name");
        conversation_add_tool(request, name ? name : json_text(tool, "type"), NULL, tool);
    }
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *input = json_get(request->json, "input");
    draft_set(&request->model, json_text(request->json, "agent"));
    request->background = json_true(request->json, "background");
    request->previous_id = g_strdup(json_text(request->json, "previous_interaction_id"));
    request->system = conversation_text(json_get(request->json, "system_instruction"));
    read_tools(request, json_get(request->json, "tools"));
    if (cJSON_IsString(input))
        conversation_add_texts(conversation_add_message(request, "user"), input);
    else if (cJSON_IsObject(input))
        read_message(request, input);
    JSON_EACH (step, input)
        read_tools(request, json_get(step, "added_tools"));
    return input || request->previous_id || json_get(request->json, "continuation_token");
}

static void append_content(GString *to, const cJSON *content)
{
    JSON_EACH (block, content)
        draft_append(to, json_text(block, "text"));
}

static void start_step(Draft *draft, gint64 index, const cJSON *step)
{
    StepKind kind = classify_step(step, draft->turn->unknown);
    if (kind == STEP_OUTPUT) {
        append_content(draft->text, json_get(step, "content"));
        draft_set(&draft->turn->error, json_text(step, "error.message"));
    } else if (kind == STEP_THOUGHT) {
        append_content(draft->reasoning, json_get(step, "summary"));
    } else if (kind == STEP_CALL || kind == STEP_PROVIDER_CALL) {
        if (!draft_call_named(draft, json_text(step, "id")))
            draft_add_call(draft, index, read_call(step, kind));
    } else if (kind == STEP_PROVIDER_RESULT) {
        draft_add_result(draft, read_result(step));
    }
}

/* A provider's call gets its members whole. */
static void fill_provider_call(DraftCall *call, const cJSON *delta)
{
    const cJSON *arguments = json_get(delta, "arguments");
    draft_set(&call->call->name, json_text(delta, "name"));
    draft_set(&call->call->group, json_text(delta, "server_name"));
    if (json_first(arguments))
        json_append(g_string_truncate(call->arguments, 0), arguments);
}

/* The delta does not name its call. It belongs to the result that was started last. */
static void fill_provider_result(Draft *draft, const cJSON *delta)
{
    const GPtrArray *results = draft->turn->provider_results;
    if (results->len == 0)
        return;
    WireResult *result = results->pdata[results->len - 1];
    g_autofree char *more = conversation_tool_output(json_get(delta, "result"));
    g_autofree char *text = g_strconcat(result->text, more, NULL);
    draft_set(&result->text, text);
    if (json_true(delta, "is_error"))
        result->error = MAYBE_TRUE;
}

static void read_delta(Draft *draft, gint64 index, const cJSON *delta)
{
    static const char *const plain[] = {"thought_signature", "text_annotation_delta",
                                        "image_annotation_delta", NULL};
    const char *type = json_text(delta, "type");
    DraftCall *call = draft_call_at(draft, index);
    if (g_strcmp0(type, "text") == 0) {
        draft_append(draft->text, json_text(delta, "text"));
    } else if (g_strcmp0(type, "thought_summary") == 0) {
        draft_append(draft->reasoning, json_text(delta, "content.text"));
    } else if (g_strcmp0(type, "arguments_delta") == 0) {
        if (call)
            draft_append(call->arguments, json_text(delta, "arguments"));
    } else if (text_index(plain, type) < 0) {
        StepKind kind = classify_step(delta, draft->turn->unknown);
        if (kind == STEP_PROVIDER_CALL && call)
            fill_provider_call(call, delta);
        else if (kind == STEP_PROVIDER_RESULT)
            fill_provider_result(draft, delta);
    }
}

/* Here the output leaves out the thoughts, and the input what the provider's tools added to it. */
static void read_usage(WireTurn *turn, const cJSON *usage)
{
    static const UsagePaths paths = {
        .input = {"total_input_tokens"},
        .output = {"total_output_tokens"},
        .cached = {"total_cached_tokens"},
        .reasoning = {"total_thought_tokens"},
    };
    if (!cJSON_IsObject(usage))
        return;
    WireUsage counts = usage_read(usage, &paths);
    counts.output = usage_sum(counts.output, counts.reasoning);
    turn->main_usage = counts;
    turn->usage.input = usage_sum(counts.input, usage_count(usage, "total_tool_use_tokens"));
}

static void read_header(WireTurn *turn, const cJSON *interaction)
{
    draft_set(&turn->id, json_text(interaction, "id"));
    draft_set(&turn->model, json_text(interaction, "agent"));
    draft_set(&turn->model, json_text(interaction, "model"));
}

/* A stored interaction has the client's input among its steps. The turn is what follows that. */
static const cJSON *find_first_output(const cJSON *steps)
{
    const cJSON *first = json_first(steps);
    JSON_EACH (step, steps) {
        if (json_is(step, "type", "user_input") || json_is(step, "type", "function_result"))
            first = step->next;
    }
    return first;
}

static void read_final(Draft *draft, const cJSON *interaction)
{
    WireTurn *turn = draft->turn;
    const cJSON *step = find_first_output(json_get(interaction, "steps"));
    gboolean has_text = draft->text->len > 0;
    gboolean has_reasoning = draft->reasoning->len > 0;
    for (; step; step = step->next) {
        if (!(has_text && json_is(step, "type", "model_output")) &&
            !(has_reasoning && json_is(step, "type", "thought")))
            start_step(draft, -1, step);
    }
    read_header(turn, interaction);
    read_usage(turn, json_get(interaction, "usage"));
    draft_set(&turn->stop_reason, json_text(interaction, "status"));
    draft_set(&turn->error, json_text(interaction, "errors.0.message"));
    turn->complete = TRUE;
}

static void read_whole(Draft *draft, const cJSON *interaction)
{
    read_header(draft->turn, interaction);
    if (json_is(interaction, "status", "queued") || json_is(interaction, "status", "in_progress"))
        draft->turn->background = TRUE;
    else if (json_text(interaction, "status"))
        read_final(draft, interaction);
    if (json_first(json_get(interaction, "outputs")) && !json_get(interaction, "steps"))
        conversation_note_unknown(draft->turn->unknown, "member", "outputs");
}

static void read_event(Draft *draft, const cJSON *event)
{
    const char *type = json_text(event, "event_type");
    gint64 index = json_int(event, "index", 0);
    if (draft->turn->complete)
        return;
    if (!type) {
        read_whole(draft, event);
    } else if (strcmp(type, "step.delta") == 0) {
        read_delta(draft, index, json_get(event, "delta"));
        read_usage(draft->turn, json_get(event, "metadata.total_usage"));
    } else if (strcmp(type, "step.start") == 0) {
        start_step(draft, index, json_get(event, "step"));
    } else if (strcmp(type, "step.stop") == 0) {
        DraftCall *call = draft_call_at(draft, index);
        if (call)
            call->finished = TRUE;
        read_usage(draft->turn, json_get(event, "usage"));
    } else if (strcmp(type, "interaction.created") == 0) {
        read_header(draft->turn, json_get(event, "interaction"));
    } else if (strcmp(type, "interaction.status_update") == 0) {
        read_usage(draft->turn, json_get(event, "usage"));
    } else if (strcmp(type, "interaction.completed") == 0 ||
               strcmp(type, "interaction.cancelled") == 0) {
        read_final(draft, json_get(event, "interaction"));
    } else if (strcmp(type, "error") != 0) {
        conversation_note_unknown(draft->turn->unknown, "event", type);
    }
}

const Dialect dialect_interactions = {
    .read_request = read_request,
    .conversation_key = "input",
    .read_message = read_message,
    .read_event = read_event,
    .write_reply = interactions_reply_write,
    .id_prefix = "v1_",
    .error_body = gemini_error_body,
};
