#include "recorder/exchange.h"

#include "base/array.h"
#include "profile/model_request.h"
#include "recorder/request_events.h"
#include "recorder/review.h"
#include "recorder/tracked_call.h"
#include "wire/bedrock.h"
#include "wire/codec.h"
#include "wire/coding.h"

struct Exchange {
    gint64 number;
    gint64 started_us;
    HttpRequest *request;
    cJSON *headers;
    GBytes *body; /* decoded, if it could be */
    WireApi api;
    Purpose purpose;
    char *model;
    guint earlier_calls;
    Review *review; /* if the request is a reviewer's */
};

void capture_init(Capture *response)
{
    *response = (Capture){.body = g_string_new(NULL)};
}

void capture_append(Capture *response, const char *data, size_t len)
{
    size_t room = EXCHANGE_MAX_RESPONSE_BYTES - response->body->len;
    g_string_append_len(response->body, data, MIN(len, room));
    response->truncated |= len > room;
}

void capture_clear(Capture *response)
{
    g_clear_pointer(&response->headers, g_ptr_array_unref);
    g_string_free(response->body, TRUE);
    g_free(response->failure);
}

static void warn(RecorderState *state, const Exchange *exchange, const char *what, const char *why)
{
    trace_series_warn(state->series, "exchange %" G_GINT64_FORMAT ": %s: %s", exchange->number,
                      what, why);
}

/* Gives as much as can be decoded, or NULL if that is nothing and the body has to stay as it is. */
static GBytes *decode(RecorderState *state, const Exchange *exchange, const GPtrArray *headers,
                      GBytes *body, const char *what)
{
    g_autoptr(GError) error = NULL;
    const char *coding = headers ? http_headers_get(headers, "Content-Encoding") : NULL;
    g_autoptr(GBytes) decoded = wire_decode_partly(coding, body, &error);
    if (error)
        warn(state, exchange, what, error->message);
    return error && g_bytes_get_size(decoded) == 0 ? NULL : g_steal_pointer(&decoded);
}

/* What follows a bad message of Bedrock's is dropped: it could hide a credential from redaction. */
static GBytes *decode_response(RecorderState *state, const Exchange *exchange,
                               const GPtrArray *headers, GBytes *raw)
{
    g_autoptr(GBytes) body = decode(state, exchange, headers, raw, "cannot decode the response");
    if (!body || !bedrock_is_stream(exchange->request->target, body))
        return g_steal_pointer(&body);
    g_autoptr(GError) error = NULL;
    GBytes *unwrapped = bedrock_unwrap_stream(body, &error);
    if (error)
        warn(state, exchange, "the end of the response is not recorded", error->message);
    return unwrapped;
}

static void read_request(RecorderState *state, Exchange *exchange, const ModelRequest *request)
{
    if (request->profile &&
        (!state->profile || !g_str_equal(request->profile->name, state->profile->name))) {
        Event event = {.kind = EVENT_SESSION, .session.harness = request->profile->name};
        trace_series_add(state->series, &event);
    }
    state->profile = request->profile;
    call_tracker_set_profile(state->tracker, request->profile);
    exchange->purpose = request->purpose;
    exchange->model = g_strdup(request->wire->model);
    exchange->earlier_calls = wire_count_calls(request->wire);
    if (request->purpose == PURPOSE_REVIEWER)
        exchange->review = review_new(request->purpose_rule, request->wire);
    /* A retry has nothing new, though a call may have taken the id of a result in it meanwhile. */
    if (state->last_body && g_bytes_equal(state->last_body, exchange->body))
        return;
    g_bytes_unref(state->last_body);
    state->last_body = g_bytes_ref(exchange->body);
    request_events_write(state, exchange->number, exchange->purpose, request->wire);
}

/* For a request that nobody has parsed yet. Sets the exchange's `body`. */
static void parse_request(RecorderState *state, Exchange *exchange)
{
    const HttpRequest *http = exchange->request;
    g_autoptr(GBytes) decoded =
        decode(state, exchange, http->headers, http->body, "cannot decode the request");
    exchange->body =
        decoded ? bedrock_unwrap_request(http->target, decoded) : g_bytes_ref(http->body);
    if (!decoded || exchange->api == WIRE_API_NONE)
        return;
    g_autoptr(GError) error = NULL;
    ModelRequest request = {
        .headers = exchange->headers,
        .body = exchange->body,
        .wire =
            wire_reader_parse(state->reader, exchange->api, http->target, exchange->body, &error),
    };
    if (!request.wire) {
        warn(state, exchange, "the request was not understood", error->message);
        return;
    }
    model_request_classify(&request, state->named);
    if (request.profile && state->launched &&
        g_str_equal(request.profile->name, state->launched->name))
        model_request_classify(&request, state->launched);
    read_request(state, exchange, &request);
}

Exchange *exchange_begin(RecorderState *state, HttpRequest *request)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->purpose = PURPOSE_MAIN;
    exchange->number = ++state->exchanges;
    exchange->started_us = trace_series_time(state->series);
    exchange->request = http_request_ref(request);
    exchange->headers = http_headers_to_json(request->headers);
    trace_series_learn_headers(state->series, exchange->headers);
    if (g_bytes_get_size(request->body) > 0 || strcmp(request->method, "POST") == 0)
        exchange->api = wire_api_for_target(request->target);
    state->turns += exchange->api != WIRE_API_NONE;
    const ModelRequest *attached = model_request_peek(request);
    if (attached) {
        exchange->body = g_bytes_ref(attached->body);
        read_request(state, exchange, attached);
    } else {
        parse_request(state, exchange);
    }
    return exchange;
}

static EventReal elapsed_ms(const Exchange *exchange, gint64 time_us)
{
    return time_us ? EVENT_REAL((double)MAX(time_us - exchange->started_us, 0) / 1000)
                   : (EventReal){0};
}

static void write_exchange(RecorderState *state, const Exchange *exchange, const Capture *response,
                           GBytes *body, const char *failure)
{
    g_autoptr(cJSON) headers =
        response->headers ? http_headers_to_json(response->headers) : cJSON_CreateObject();
    EventHttp http = {
        .method = exchange->request->method,
        .path = exchange->request->target,
        .origin = exchange->request->origin,
        .status = response->status,
        .request_headers = exchange->headers,
        .response_headers = headers,
        .timing.first_byte_ms = elapsed_ms(exchange, response->first_byte_us),
        .timing.total_ms = elapsed_ms(exchange, trace_series_time(state->series)),
        .error = failure,
    };
    Event event = {.kind = EVENT_EXCHANGE, .exchange = exchange->number, .http = http};
    trace_series_add_exchange(state->series, &event, exchange->body, body);
}

static EventInt token_count(gint64 count)
{
    return count < 0 ? (EventInt){0} : EVENT_INT(count);
}

static void write_turn(RecorderState *state, const Exchange *exchange, const WireTurn *turn)
{
    Event event = {.kind = EVENT_MODEL_TURN, .exchange = exchange->number};
    event.turn = (EventTurn){
        .api = wire_api_name(exchange->api),
        .model = turn->model ? turn->model : exchange->model,
        .purpose = exchange->purpose,
        .text = turn->text,
        .reasoning = turn->reasoning,
        .stop_reason = turn->stop_reason,
        .tokens.input = token_count(turn->usage.input),
        .tokens.output = token_count(turn->usage.output),
        .tokens.cached = token_count(turn->usage.cached),
        .tokens.cache_write = token_count(turn->usage.cache_write),
        .tokens.reasoning = token_count(turn->usage.reasoning),
        .complete = turn->complete ? MAYBE_TRUE : MAYBE_FALSE,
        .error = turn->error,
    };
    if (exchange->review && turn->calls->len == 0)
        review_conclude(exchange->review, &event, state->tracker);
    trace_series_add(state->series, &event);
}

static void write_calls(RecorderState *state, const Exchange *exchange, const WireTurn *turn,
                        gint64 first_byte_us)
{
    state->has_calls |= turn->calls->len > 0;
    /* A harness may start a tool before the reply has ended, but not before it has begun. */
    if (turn->calls->len > 0)
        call_tracker_expect_calls(state->tracker, first_byte_us);
    ARRAY_EACH (const WireCall, call, turn->calls) {
        g_autoptr(cJSON) arguments = tracked_call_read_arguments(call);
        Event event = {
            .kind = EVENT_TOOL_CALL,
            .exchange = exchange->number,
            .call_id = call->id,
            .call = {.name = call->name, .tool_namespace = call->group, .arguments = arguments},
        };
        call_tracker_add_call(state->tracker, &event);
        review_note_inline(call, exchange->number, state->tracker);
    }
}

static void exchange_free(Exchange *exchange)
{
    http_request_unref(exchange->request);
    cJSON_Delete(exchange->headers);
    g_bytes_unref(exchange->body);
    g_free(exchange->model);
    review_free(exchange->review);
    g_free(exchange);
}

void exchange_end(RecorderState *state, Exchange *exchange, const Capture *response)
{
    g_autoptr(GBytes) raw = g_bytes_new(response->body->str, response->body->len);
    g_autoptr(GBytes) decoded = decode_response(state, exchange, response->headers, raw);
    gboolean holds_turn =
        decoded && exchange->api != WIRE_API_NONE && response->status > 0 && response->status < 300;
    g_autoptr(WireTurn) turn = holds_turn ? wire_turn_parse(exchange->api, decoded) : NULL;
    /* Some clients hang up as soon as they have the terminal event. Nothing failed then. */
    const char *failure = turn && turn->complete ? NULL : response->failure;
    write_exchange(state, exchange, response, decoded ? decoded : raw, failure);
    if (response->truncated) {
        g_autofree char *message =
            g_strdup_printf("exchange %" G_GINT64_FORMAT
                            ": the response is cut: only its first 64 MiB are recorded",
                            exchange->number);
        trace_series_warn_of_loss(state->series, message);
    } else if (turn && !turn->complete && !failure && !turn->error) {
        warn(state, exchange, "the response was not understood", "it holds no whole model turn");
    }
    if (turn) {
        wire_turn_follow(turn, exchange->earlier_calls);
        write_turn(state, exchange, turn);
        write_calls(state, exchange, turn, response->first_byte_us);
    } else if (exchange->api == WIRE_API_NONE) {
        McpExchange seen = {
            .number = exchange->number,
            .target = exchange->request->target,
            .headers = exchange->headers,
            .request = exchange->body,
            .response = decoded ? decoded : raw,
            .started_us = exchange->started_us,
            .ended_us = trace_series_time(state->series),
        };
        mcp_http_read(state->mcp, &seen);
    }
    exchange_free(exchange);
}
