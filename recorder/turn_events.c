#include "recorder/turn_events.h"

#include "base/array.h"

#define MAX_UNKNOWN_KINDS 64

static EventInt token_count(gint64 count)
{
    return count < 0 ? (EventInt){0} : EVENT_INT(count);
}

void turn_events_write_turn(RecorderState *state, gint64 exchange, const TurnRequest *request,
                            const WireTurn *turn, const Review *review)
{
    Event event = {.kind = EVENT_MODEL_TURN, .exchange = exchange};
    event.turn = (EventTurn){
        .api = wire_api_name(request->api),
        .model = turn->model ? turn->model : request->model,
        .purpose = request->purpose,
        .text = turn->text,
        .reasoning = turn->reasoning,
        .stop_reason = turn->stop_reason,
        .tokens.input = token_count(turn->usage.input),
        .tokens.output = token_count(turn->usage.output),
        .tokens.cached = token_count(turn->usage.cached),
        .tokens.cache_write = token_count(turn->usage.cache_write),
        .tokens.cache_write_1h = {turn->usage.cache_write_1h > 0, turn->usage.cache_write_1h},
        .tokens.reasoning = token_count(turn->usage.reasoning),
        .complete = turn->complete ? MAYBE_TRUE : MAYBE_FALSE,
        .error = turn->error,
    };
    if (review && turn->calls->len == 0)
        review_conclude(review, &event, state->tracker);
    trace_series_add(state->series, &event);
}

static void write_call(RecorderState *state, gint64 exchange, const WireCall *call)
{
    g_autoptr(cJSON) arguments = tracked_call_read_arguments(call);
    Event event = {
        .kind = EVENT_TOOL_CALL,
        .exchange = exchange,
        .call_id = call->id,
        .call = {.name = call->name,
                 .tool_namespace = call->group,
                 .arguments = arguments,
                 .provider = call->by_provider},
    };
    call_tracker_add_call(state->tracker, &event);
    review_note_inline(call, exchange, state->tracker);
}

/* Ids are not always unique, and what the provider did says nothing of a call for the client. */
static gboolean is_open_at_client(const RecorderState *state, const char *call_id)
{
    const TrackedCall *call = call_tracker_find(state->tracker, call_id);
    return call && call->made && !call->returned && !call->by_provider;
}

/* The provider has no other way to ask than in its reply, so the traffic shows every question. */
static void write_provider_calls(RecorderState *state, gint64 exchange, const WireTurn *turn)
{
    ARRAY_EACH (const WireCall, call, turn->provider_calls) {
        write_call(state, exchange, call);
        Testimony testimony = {.witness = PROVIDER_WITNESS,
                               .claim = call->needs_approval ? CLAIM_ASKED : CLAIM_UNASKED};
        if (!is_open_at_client(state, call->id))
            call_tracker_testify(state->tracker, call->id, &testimony);
    }
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    ARRAY_EACH (WireResult, result, turn->provider_results) {
        if (*result->call_id && !is_open_at_client(state, result->call_id) &&
            call_tracker_wants_result(state->tracker, result->call_id, TRUE))
            g_ptr_array_add(fresh, result);
    }
    call_tracker_add_results(state->tracker, fresh);
}

void turn_events_write_calls(RecorderState *state, gint64 exchange, const WireTurn *turn,
                             gint64 first_byte_us)
{
    write_provider_calls(state, exchange, turn);
    if (turn->calls->len == 0)
        return;
    state->has_calls = TRUE;
    /* A harness may start a tool before the reply has ended, but not before it has begun. */
    call_tracker_expect_calls(state->tracker, first_byte_us);
    ARRAY_EACH (const WireCall, call, turn->calls)
        write_call(state, exchange, call);
}

void turn_events_warn_of_unknown(RecorderState *state, gint64 exchange, WireApi api,
                                 const GPtrArray *unknown)
{
    ARRAY_EACH (const char, kind, unknown) {
        if (g_hash_table_size(state->unknown_kinds) < MAX_UNKNOWN_KINDS &&
            g_hash_table_add(state->unknown_kinds,
                             g_strconcat(wire_api_name(api), " ", kind, NULL)))
            trace_series_warn(state->series,
                              "exchange %" G_GINT64_FORMAT
                              ": the %s of the %s API is not known, so "
                              "the events may lack what it holds; the exchange has all of it",
                              exchange, kind, wire_api_name(api));
    }
}
