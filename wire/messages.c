/* Anthropic's Messages API. A message is a list of blocks, which a stream opens, fills and closes
 * by index. */
#include <string.h>

#include "base/array.h"
#include "wire/bedrock.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/messages_block.h"
#include "wire/usage.h"

#define SAFEGUARD "dangerous_tool_use"
#define VERTEX_MODELS "/publishers/anthropic/models/"

static void read_message(WireRequest *request, const cJSON *item)
{
    WireMessage *message = conversation_add_message(request, json_text(item, "role"));
    const cJSON *content = json_get(item, "content");
    conversation_add_texts(message, content);
    JSON_EACH (block, content) {
        BlockKind kind = messages_block_classify(block, request->unknown);
        if (kind == BLOCK_CALL)
            g_ptr_array_add(message->calls, messages_block_read_call(block));
        else if (kind == BLOCK_RESULT)
            conversation_add_result(message, json_text(block, "tool_use_id"),
                                    conversation_text(json_get(block, "content")),
                                    json_true(block, "is_error") ? MAYBE_TRUE : MAYBE_FALSE);
    }
}

/* Vertex AI has the model in the path. Bedrock has the choice of a stream there too. */
static void read_target(WireRequest *request, const char *target)
{
    char *model = bedrock_read_target(target, &request->as_chunks);
    const char *vertex = strstr(target, VERTEX_MODELS);
    if (model) {
        request->stream = request->as_chunks;
    } else if (vertex) {
        vertex += strlen(VERTEX_MODELS);
        model = g_uri_unescape_segment(vertex, vertex + strcspn(vertex, ":?"), NULL);
    }
    if (model) {
        g_free(request->model);
        request->model = model;
    }
}

static gboolean read_request(WireRequest *request, const char *target)
{
    const cJSON *messages = json_get(request->json, "messages");
    read_target(request, target);
    request->system = conversation_text(json_get(request->json, "system"));
    JSON_EACH (safeguard, json_get(request->json, "safeguards"))
        request->wants_review |= json_is(safeguard, "type", SAFEGUARD);
    JSON_EACH (tool, json_get(request->json, "tools"))
        conversation_add_tool(request, json_text(tool, "name"), NULL, tool);
    return cJSON_IsArray(messages);
}

/* Here `input_tokens` leaves out what was read from the cache or written to it. A later event may
 * repeat only some of the three. */
static void update_counts(WireUsage *counts, const cJSON *usage)
{
    static const UsagePaths paths = {
        .input = {"input_tokens"},
        .output = {"output_tokens"},
        .cached = {"cache_read_input_tokens"},
        .cache_write = {"cache_creation_input_tokens"},
        .cache_write_1h = {"cache_creation.ephemeral_1h_input_tokens"},
        .reasoning = {"output_tokens_details.thinking_tokens"},
    };
    WireUsage earlier = *counts;
    WireUsage newer = usage_read(usage, &paths);
    if (newer.cache_write < 0)
        newer.cache_write = usage_sum(
            usage_count(usage, "cache_creation.ephemeral_5m_input_tokens"), newer.cache_write_1h);
    usage_update(counts, newer);
    counts->cached = MAX(counts->cached, earlier.cached);
    counts->cache_write = MAX(counts->cache_write, earlier.cache_write);
    gint64 plain = newer.input;
    if (plain < 0)
        plain = earlier.input - MAX(earlier.cached, 0) - MAX(earlier.cache_write, 0);
    gint64 total = usage_sum(plain, usage_sum(counts->cached, counts->cache_write));
    counts->input = MAX(earlier.input, total);
}

/* Only `iterations` has the tokens of a compaction, an advisor or a model that declined. */
static void read_usage(Draft *draft, const cJSON *usage)
{
    WireTurn *turn = draft->turn;
    update_counts(&turn->main_usage, usage);
    WireUsage total = WIRE_NO_USAGE;
    JSON_EACH (iteration, json_get(usage, "iterations")) {
        WireUsage counts = WIRE_NO_USAGE;
        update_counts(&counts, iteration);
        usage_add(&total, counts);
        if (json_is(iteration, "type", "fallback_message"))
            draft_set(&turn->model, json_text(iteration, "model"));
    }
    if (total.input >= 0)
        turn->usage = total;
}

static void read_reviews(Draft *draft, const cJSON *results)
{
    JSON_EACH (result, results) {
        JSON_EACH (review, json_get(result, "status.tool_uses")) {
            DraftCall *call = draft_call_named(draft, review->string);
            if (!call || call->call->review == WIRE_REVIEW_DENY)
                continue;
            if (json_is(review, "outcome", "flagged"))
                call->call->review = WIRE_REVIEW_DENY;
            else if (json_is(review, "outcome", "not_flagged"))
                call->call->review = WIRE_REVIEW_ALLOW;
            draft_set(&call->call->review_reason, json_text(review, "explanation"));
        }
    }
}

/* A block and a delta name their text alike. */
static void read_block(Draft *draft, gint64 index, const cJSON *block)
{
    draft_append(draft->text, json_text(block, "text"));
    draft_append(draft->reasoning, json_text(block, "thinking"));
    BlockKind kind = messages_block_classify(block, draft->turn->unknown);
    if (kind == BLOCK_CALL || kind == BLOCK_PROVIDER_CALL) {
        draft_add_call(draft, index, messages_block_read_call(block));
    } else if (kind == BLOCK_PROVIDER_RESULT || kind == BLOCK_RESULT) {
        /* Some hosts give what their own tools found as a plain `tool_result`. */
        draft_add_result(draft, messages_block_read_provider_result(block));
    } else if (json_is(block, "type", "fallback")) {
        draft_set(&draft->turn->model, json_text(block, "to.model"));
    }
    DraftCall *call = draft_call_at(draft, index);
    if (call)
        draft_append(call->arguments, json_text(block, "partial_json"));
}

static void read_ending(Draft *draft, const cJSON *ending)
{
    draft_set(&draft->turn->stop_reason, json_text(ending, "stop_reason"));
    read_reviews(draft, json_get(ending, "safeguard_results"));
}

static void read_whole(Draft *draft, const cJSON *message)
{
    draft_set(&draft->turn->id, json_text(message, "id"));
    draft_set(&draft->turn->model, json_text(message, "model"));
    JSON_EACH (block, json_get(message, "content"))
        read_block(draft, -1, block);
    read_ending(draft, message);
    read_usage(draft, json_get(message, "usage"));
}

static void read_event(Draft *draft, const cJSON *event)
{
    const char *type = json_text(event, "type");
    gint64 index = json_int(event, "index", 0);
    if (g_strcmp0(type, "content_block_delta") == 0) {
        read_block(draft, index, json_get(event, "delta"));
    } else if (g_strcmp0(type, "content_block_start") == 0) {
        read_block(draft, index, json_get(event, "content_block"));
    } else if (g_strcmp0(type, "content_block_stop") == 0) {
        DraftCall *call = draft_call_at(draft, index);
        if (call)
            call->finished = TRUE;
    } else if (g_strcmp0(type, "message_start") == 0) {
        read_whole(draft, json_get(event, "message"));
    } else if (g_strcmp0(type, "message_delta") == 0) {
        read_ending(draft, json_get(event, "delta"));
        read_usage(draft, json_get(event, "usage"));
        /* Clients do without `message_stop`, and may leave before it. */
        draft->turn->complete |= draft->turn->stop_reason != NULL;
    } else if (g_strcmp0(type, "message_stop") == 0) {
        draft->turn->complete = TRUE;
    } else if ((!type || strcmp(type, "message") == 0) &&
               cJSON_IsArray(json_get(event, "content"))) {
        read_whole(draft, event);
        draft->turn->complete = TRUE;
    } else if (g_strcmp0(type, "ping") != 0 && g_strcmp0(type, "error") != 0) {
        conversation_note_unknown(draft->turn->unknown, "event", type);
    }
}

static cJSON *usage_json(const WireUsage *usage, gint64 output)
{
    return output_json("{'input_tokens':%d,'cache_creation_input_tokens':%d,"
                       "'cache_read_input_tokens':%d,'output_tokens':%d}",
                       usage->input - usage->cached - usage->cache_write, usage->cache_write,
                       usage->cached, output);
}

static cJSON *reviews_json(const WireTurn *turn)
{
    cJSON *reviews = cJSON_CreateObject();
    ARRAY_EACH (const WireCall, call, turn->calls) {
        if (call->review == WIRE_REVIEW_ALLOW)
            json_set(reviews, call->id,
                     output_json("{'type':'evaluated','outcome':'not_flagged'}"));
        else if (call->review == WIRE_REVIEW_DENY)
            json_set(reviews, call->id,
                     output_json("{'type':'evaluated','outcome':'flagged','explanation':%s}",
                                 call->review_reason ? call->review_reason : "Flagged."));
    }
    return output_json("[{'type':%s,'status':{'type':'available','tool_uses':%J}}]", SAFEGUARD,
                       reviews);
}

static cJSON *ending_json(const WireRequest *request, const WireTurn *turn)
{
    cJSON *ending = output_json("{'stop_reason':%s,'stop_sequence':null}",
                                output_stop_reason(turn, "tool_use", "end_turn"));
    if (request->wants_review)
        json_set(ending, "safeguard_results", reviews_json(turn));
    return ending;
}

static cJSON *message_json(const WireTurn *turn, gint64 output_tokens)
{
    return output_json("{'id':%s,'type':'message','role':'assistant','model':%s,'content':[],"
                       "'stop_reason':null,'stop_sequence':null,'usage':%J}",
                       turn->id, turn->model, usage_json(&turn->usage, output_tokens));
}

static cJSON *thinking_json(const char *text, const char *signature)
{
    return output_json("{'type':'thinking','thinking':%s,'signature':%s}", text, signature);
}

static cJSON *text_json(const char *text)
{
    return output_json("{'type':'text','text':%s}", text);
}

/* Takes `input`. */
static cJSON *call_json(const WireCall *call, cJSON *input)
{
    return output_json("{'type':'tool_use','id':%s,'name':%s,'input':%J}", call->id, call->name,
                       input);
}

static void write_whole(Output *out, const WireRequest *request, const WireTurn *turn)
{
    cJSON *message = message_json(turn, turn->usage.output);
    cJSON *content = json_get(message, "content");
    g_autofree char *signature = output_id("");
    if (turn->reasoning)
        cJSON_AddItemToArray(content, thinking_json(turn->reasoning, signature));
    if (turn->text)
        cJSON_AddItemToArray(content, text_json(turn->text));
    ARRAY_EACH (const WireCall, call, turn->calls) {
        cJSON *input = output_arguments(call);
        cJSON_AddItemToArray(content,
                             call_json(call, input ? input : cJSON_CreateString(call->arguments)));
    }
    g_autoptr(cJSON) ending = ending_json(request, turn);
    json_merge(message, ending);
    output_whole(out, message);
}

static void write_delta(Output *out, gint64 index, const char *type, const char *key,
                        const char *text)
{
    output_named_event(
        out, output_json("{'type':'content_block_delta','index':%d,'delta':{'type':%s,%s:%s}}",
                         index, type, key, text));
}

/* Takes `block`, which is empty; `text` fills it. */
static void write_block(Output *out, gint64 index, cJSON *block, const char *type, const char *key,
                        const char *text)
{
    g_autofree char *signature = json_get(block, "signature") ? output_id("") : NULL;
    output_named_event(
        out,
        output_json("{'type':'content_block_start','index':%d,'content_block':%J}", index, block));
    g_autoptr(GPtrArray) deltas = output_deltas(text);
    ARRAY_EACH (const char, delta, deltas)
        write_delta(out, index, type, key, delta);
    if (signature)
        write_delta(out, index, "signature_delta", "signature", signature);
    output_named_event(out, output_json("{'type':'content_block_stop','index':%d}", index));
}

static void write_reply(Output *out, const WireRequest *request, const WireTurn *turn)
{
    if (!request->stream) {
        write_whole(out, request, turn);
        return;
    }
    gint64 index = 0;
    output_named_event(out,
                       output_json("{'type':'message_start','message':%J}", message_json(turn, 1)));
    output_named_event(out, output_json("{'type':'ping'}"));
    if (turn->reasoning)
        write_block(out, index++, thinking_json("", ""), "thinking_delta", "thinking",
                    turn->reasoning);
    if (turn->text)
        write_block(out, index++, text_json(""), "text_delta", "text", turn->text);
    ARRAY_EACH (const WireCall, call, turn->calls)
        write_block(out, index++, call_json(call, cJSON_CreateObject()), "input_json_delta",
                    "partial_json", call->arguments);
    output_named_event(out, output_json("{'type':'message_delta','delta':%J,'usage':%J}",
                                        ending_json(request, turn),
                                        usage_json(&turn->usage, turn->usage.output)));
    output_named_event(out, output_json("{'type':'message_stop'}"));
}

static const char *error_type(int status)
{
    switch (status) {
    case 401:
        return "authentication_error";
    case 403:
        return "permission_error";
    case 404:
        return "not_found_error";
    case 413:
        return "request_too_large";
    case 429:
        return "rate_limit_error";
    case 503:
    case 529:
        return "overloaded_error";
    default:
        return status >= 500 ? "api_error" : "invalid_request_error";
    }
}

static cJSON *error_body(int status, const char *message)
{
    return output_json("{'type':'error','error':{'type':%s,'message':%s}}", error_type(status),
                       message);
}

const Dialect dialect_messages = {
    .read_request = read_request,
    .conversation_key = "messages",
    .read_message = read_message,
    .read_event = read_event,
    .write_reply = write_reply,
    .id_prefix = "msg_",
    .error_body = error_body,
};
