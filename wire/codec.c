/* What the APIs share: how a body is framed, and what a reply leaves to be filled in. */
#include "wire/codec.h"

#include <string.h>

#include "base/array.h"
#include "wire/bedrock.h"
#include "wire/conversation.h"
#include "wire/dialect.h"
#include "wire/eventstream.h"
#include "wire/json_cache.h"
#include "wire/sse.h"

#define BYTES_PER_TOKEN 4
#define JSON_CONTENT_TYPE "application/json"

static const Dialect *const dialects[] = {
    [WIRE_API_MESSAGES] = &dialect_messages,
    [WIRE_API_RESPONSES] = &dialect_responses,
    [WIRE_API_CHAT] = &dialect_chat,
    [WIRE_API_GEMINI] = &dialect_gemini,
    [WIRE_API_INTERACTIONS] = &dialect_interactions,
};

const Dialect *dialect_of(WireApi api)
{
    return dialects[api];
}

/* One object, an array of them or a series: cutting them out by hand keeps those before a cut. */
static void split_objects(const char *at, const char *end, GPtrArray *events)
{
    while ((at = memchr(at, '{', end - at))) {
        const char *next = json_cache_skip_value(at, end);
        g_ptr_array_add(events, g_bytes_new(at, next - at));
        at = next;
    }
}

GPtrArray *wire_events(GBytes *body)
{
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GBytes) unwrapped =
        eventstream_detect(body) ? bedrock_unwrap_stream(body, NULL) : NULL;
    gsize len = 0;
    const char *text = g_bytes_get_data(unwrapped ? unwrapped : body, &len);
    if (len == 0)
        return events;
    SseReader reader = sse_reader(text, len);
    const char *first = reader.at;
    while (first < reader.end && g_ascii_isspace(*first))
        first++;
    if (first < reader.end && (*first == '{' || *first == '[')) {
        split_objects(first, reader.end, events);
        return events;
    }
    g_autoptr(GString) data = g_string_new(NULL);
    while (sse_next(&reader, data)) {
        if (data->len && strcmp(data->str, "[DONE]") != 0)
            g_ptr_array_add(events, g_bytes_new(data->str, data->len));
    }
    return events;
}

static void read_error(WireTurn *turn, const cJSON *event)
{
    draft_set(&turn->error, json_text(event, "error"));
    draft_set(&turn->error, json_text(event, "error.message"));
    if (json_is(event, "type", "error"))
        draft_set(&turn->error, json_text(event, "message"));
}

WireTurn *wire_turn_parse(WireApi api, GBytes *body)
{
    Draft draft = draft_begin();
    gboolean damaged = FALSE;
    g_autoptr(GPtrArray) events = wire_events(body);
    ARRAY_EACH (GBytes, text, events) {
        g_autoptr(cJSON) event = json_parse_bytes(text);
        damaged |= !event && !draft.turn->complete;
        read_error(draft.turn, event);
        if (event && api != WIRE_API_NONE)
            dialects[api]->read_event(&draft, event);
    }
    WireTurn *turn = draft_finish(&draft);
    turn->complete &= !damaged;
    wire_turn_follow(turn, 0);
    return turn;
}

guint wire_count_calls(const WireRequest *request)
{
    guint count = 0;
    ARRAY_EACH (const WireMessage, message, request ? request->messages : NULL)
        count += message->calls->len;
    return count;
}

guint wire_find_tail(const WireRequest *request)
{
    guint at = request->messages->len;
    while (at > 0 &&
           ((const WireMessage *)request->messages->pdata[at - 1])->role != WIRE_ROLE_ASSISTANT)
        at--;
    return at;
}

void wire_turn_follow(WireTurn *turn, guint position)
{
    ARRAY_EACH (WireCall, call, turn->calls) {
        if (call->id_made) {
            g_free(call->id);
            call->id = conversation_make_id(call, position);
        }
        position++;
    }
}

static gint64 count_tokens(const char *text)
{
    return text ? (gint64)strlen(text) / BYTES_PER_TOKEN + 1 : 0;
}

static WireUsage fill_usage(const WireRequest *request, const WireTurn *turn)
{
    WireUsage usage = turn->usage;
    if (usage.input < 0)
        usage.input = request->body_len / BYTES_PER_TOKEN + 1;
    usage.cached = CLAMP(usage.cached, 0, usage.input);
    usage.cache_write = CLAMP(usage.cache_write, 0, usage.input - usage.cached);
    if (usage.reasoning < 0)
        usage.reasoning = count_tokens(turn->reasoning);
    if (usage.output >= 0)
        return usage;
    usage.output = usage.reasoning + count_tokens(turn->text);
    ARRAY_EACH (const WireCall, call, turn->calls)
        usage.output += count_tokens(call->name) + count_tokens(call->arguments);
    return usage;
}

static WireReply *reply_new(const char *content_type)
{
    WireReply *reply = g_new0(WireReply, 1);
    reply->content_type = content_type;
    reply->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return reply;
}

static const char *content_type_for(const WireRequest *request)
{
    if (request->as_chunks)
        return EVENTSTREAM_CONTENT_TYPE;
    return request->stream && !request->as_array ? "text/event-stream" : JSON_CONTENT_TYPE;
}

WireReply *wire_reply_new(const WireRequest *request, const WireTurn *turn)
{
    const Dialect *dialect = dialects[request->api];
    g_autofree char *id = output_id(dialect->id_prefix);
    WireTurn filled = *turn;
    filled.id = turn->id ? turn->id : id;
    filled.model = turn->model ? turn->model : request->model;
    filled.model = filled.model ? filled.model : "gatepost";
    filled.usage = fill_usage(request, turn);
    Output out = {reply_new(content_type_for(request)), request->as_array, request->as_chunks};
    dialect->write_reply(&out, request, &filled);
    return out.reply;
}

WireReply *wire_reply_new_error(WireApi api, int status, const char *message)
{
    Output out = {.reply = reply_new(JSON_CONTENT_TYPE)};
    output_whole(&out,
                 dialects[api == WIRE_API_NONE ? WIRE_API_CHAT : api]->error_body(status, message));
    return out.reply;
}

WireReply *wire_reply_new_count(const char *target, GBytes *body)
{
    if (!strstr(target, "/count_tokens") && !strstr(target, "/count-tokens") &&
        !strstr(target, ":countTokens"))
        return NULL;
    gint64 tokens = (gint64)g_bytes_get_size(body) / BYTES_PER_TOKEN;
    Output out = {.reply = reply_new(JSON_CONTENT_TYPE)};
    output_whole(&out, output_json("{'input_tokens':%d,'inputTokens':%d,'totalTokens':%d}", tokens,
                                   tokens, tokens));
    return out.reply;
}

void wire_reply_free(WireReply *reply)
{
    if (!reply)
        return;
    g_ptr_array_unref(reply->pieces);
    g_free(reply);
}
