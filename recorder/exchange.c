#include "recorder/exchange.h"

#include "profile/model_request.h"
#include "recorder/request_events.h"
#include "recorder/review.h"
#include "recorder/turn_events.h"
#include "wire/bedrock.h"
#include "wire/codec.h"
#include "wire/coding.h"
#include "wire/jsonrpc.h"

struct Exchange {
    gint64 number;
    gint64 started_us;
    HttpRequest *request;
    cJSON *headers;
    GBytes *body;        /* decoded, if it could be */
    TurnRequest asked;   /* its `api` is WIRE_API_NONE unless it asks for a turn */
    gboolean background; /* it asks for a turn that the client fetches later */
    Review *review;      /* if the request is a reviewer's */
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
    exchange->background = request->wire->background;
    exchange->asked.purpose = request->purpose;
    exchange->asked.model = g_strdup(request->wire->model);
    exchange->asked.earlier_calls = wire_count_calls(request->wire);
    if (request->purpose == PURPOSE_REVIEWER)
        exchange->review = review_new(request->purpose_rule, request->wire);
    /* A retry has nothing new, though a call may have taken the id of a result in it meanwhile. */
    if (state->last_body && g_bytes_equal(state->last_body, exchange->body))
        return;
    g_bytes_unref(state->last_body);
    state->last_body = g_bytes_ref(exchange->body);
    turn_events_warn_of_unknown(state, exchange->number, request->wire->api,
                                request->wire->unknown);
    request_events_write(state, exchange->number, request->purpose, request->wire);
}

static gboolean is_jsonrpc(GBytes *body)
{
    g_autoptr(cJSON) message = json_parse_bytes(body);
    return jsonrpc_kind(cJSON_IsArray(message) ? json_first(message) : message) != JSONRPC_NONE;
}

/* For a request that nobody has parsed yet. Sets the exchange's `body`. */
static void parse_request(RecorderState *state, Exchange *exchange)
{
    const HttpRequest *http = exchange->request;
    g_autoptr(GBytes) decoded =
        decode(state, exchange, http->headers, http->body, "cannot decode the request");
    exchange->body =
        decoded ? bedrock_unwrap_request(http->target, decoded) : g_bytes_ref(http->body);
    if (!decoded || exchange->asked.api == WIRE_API_NONE)
        return;
    g_autoptr(GError) error = NULL;
    ModelRequest request = {
        .headers = exchange->headers,
        .body = exchange->body,
        .wire = wire_reader_parse(state->reader, exchange->asked.api, http->target, exchange->body,
                                  &error),
    };
    /* An MCP server may listen at a path that ends as a model API's does. */
    if (!request.wire && is_jsonrpc(exchange->body)) {
        exchange->asked.api = WIRE_API_NONE;
        return;
    }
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
    exchange->asked.purpose = PURPOSE_MAIN;
    exchange->number = ++state->exchanges;
    exchange->started_us = trace_series_time(state->series);
    exchange->request = http_request_ref(request);
    exchange->headers = http_headers_to_json(request->headers);
    trace_series_learn_headers(state->series, exchange->headers);
    if (g_bytes_get_size(request->body) > 0 || strcmp(request->method, "POST") == 0)
        exchange->asked.api = wire_api_for_target(request->target);
    const ModelRequest *attached = model_request_peek(request);
    if (attached) {
        exchange->body = g_bytes_ref(attached->body);
        read_request(state, exchange, attached);
    } else {
        parse_request(state, exchange);
    }
    state->turns += exchange->asked.api != WIRE_API_NONE;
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

/* The turn `id` has its `model_turn` once it has ended, and each call as soon as it is seen. */
static void write_background_turn(RecorderState *state, const Exchange *exchange,
                                  const Capture *response, const char *id, WireTurn *turn)
{
    const TurnRequest *asked = background_turns_update(state->background, id, turn);
    if (!asked)
        return;
    turn_events_warn_of_unknown(state, exchange->number, asked->api, turn->unknown);
    if (turn->complete)
        turn_events_write_turn(state, exchange->number, asked, turn, exchange->review);
    turn_events_write_calls(state, exchange->number, turn, response->first_byte_us);
}

static void write_turn(RecorderState *state, const Exchange *exchange, const Capture *response,
                       WireTurn *turn)
{
    if (turn->id && (exchange->background || turn->background)) {
        TurnRequest asked = exchange->asked;
        asked.started_us = exchange->started_us;
        background_turns_start(state->background, turn->id, &asked);
        write_background_turn(state, exchange, response, turn->id, turn);
        return;
    }
    if (!turn->complete && !response->truncated && !response->failure && !turn->error)
        warn(state, exchange, "the response was not understood", "it holds no whole model turn");
    turn_events_warn_of_unknown(state, exchange->number, exchange->asked.api, turn->unknown);
    wire_turn_follow(turn, exchange->asked.earlier_calls);
    turn_events_write_turn(state, exchange->number, &exchange->asked, turn, exchange->review);
    turn_events_write_calls(state, exchange->number, turn, response->first_byte_us);
}

/* A stored turn that did not run in the background was counted when it was made, if at all. */
static void write_fetched_turn(RecorderState *state, const Exchange *exchange,
                               const Capture *response, WireApi api, const char *id, WireTurn *turn)
{
    if (turn->background && !background_turns_knows(state->background, id))
        background_turns_start(state->background, id,
                               &(TurnRequest){.api = api, .purpose = PURPOSE_MAIN});
    write_background_turn(state, exchange, response, id, turn);
}

/* Its reply has tokens, but nothing that the model said. */
static void write_compaction(RecorderState *state, const Exchange *exchange, WireApi api,
                             const WireTurn *turn)
{
    g_autoptr(cJSON) request = json_parse_bytes(exchange->body);
    g_autofree char *model = g_strdup(json_text(request, "model"));
    WireTurn counted = {.model = turn->model, .usage = turn->usage, .complete = turn->complete};
    TurnRequest asked = {.api = api, .purpose = PURPOSE_SIDE, .model = model};
    if (turn->usage.input >= 0)
        turn_events_write_turn(state, exchange->number, &asked, &counted, NULL);
}

static void write_mcp(RecorderState *state, const Exchange *exchange, GBytes *response)
{
    McpExchange seen = {
        .number = exchange->number,
        .target = exchange->request->target,
        .headers = exchange->headers,
        .request = exchange->body,
        .response = response,
        .started_us = exchange->started_us,
        .ended_us = trace_series_time(state->series),
    };
    mcp_http_read(state->mcp, &seen);
}

/* The API in which the reply shows a turn, if any. Sets `stored_id` if the request named the turn.
 */
static WireApi find_reply_api(const Exchange *exchange, char **stored_id)
{
    const HttpRequest *request = exchange->request;
    if (exchange->asked.api != WIRE_API_NONE)
        return exchange->asked.api;
    WireApi api = wire_api_for_stored_turn(request->method, request->target, stored_id);
    return api != WIRE_API_NONE ? api : wire_api_for_compaction(request->target);
}

static void exchange_free(Exchange *exchange)
{
    http_request_unref(exchange->request);
    cJSON_Delete(exchange->headers);
    g_bytes_unref(exchange->body);
    g_free(exchange->asked.model);
    review_free(exchange->review);
    g_free(exchange);
}

void exchange_end(RecorderState *state, Exchange *exchange, const Capture *response)
{
    g_autoptr(GBytes) raw = g_bytes_new(response->body->str, response->body->len);
    g_autoptr(GBytes) decoded = decode_response(state, exchange, response->headers, raw);
    g_autofree char *stored_id = NULL;
    WireApi api = find_reply_api(exchange, &stored_id);
    gboolean holds_turn =
        decoded && api != WIRE_API_NONE && response->status > 0 && response->status < 300;
    g_autoptr(WireTurn) turn = holds_turn ? wire_turn_parse(api, decoded) : NULL;
    /* Some clients hang up as soon as they have the terminal event. Nothing failed then. */
    const char *failure = turn && turn->complete ? NULL : response->failure;
    write_exchange(state, exchange, response, decoded ? decoded : raw, failure);
    if (response->truncated) {
        g_autofree char *message =
            g_strdup_printf("exchange %" G_GINT64_FORMAT
                            ": the response is cut: only its first 64 MiB are recorded",
                            exchange->number);
        trace_series_warn_of_loss(state->series, message);
    }
    if (turn && exchange->asked.api != WIRE_API_NONE)
        write_turn(state, exchange, response, turn);
    else if (turn && stored_id)
        write_fetched_turn(state, exchange, response, api, stored_id, turn);
    else if (turn)
        write_compaction(state, exchange, api, turn);
    else if (api == WIRE_API_NONE)
        write_mcp(state, exchange, decoded ? decoded : raw);
    exchange_free(exchange);
}
