#include "recorder/turn_events.h"

#include "base/array.h"
#include "trace/event_text.h"

#define MAX_UNKNOWN_KINDS 64

static EventInt token_count(gint64 count)
{
    return count < 0 ? (EventInt){0} : EVENT_INT(count);
}

/* A client may fetch a background turn long after its end. The provider's clock counts whole
 * seconds. */
static gint64 find_end_us(const RecorderState *state, gint64 started_us, const WireTurn *turn)
{
    gint64 now_us = trace_series_time(state->series);
    gboolean is_late = turn->took_s >= 0 && turn->took_s < (now_us - started_us) / G_USEC_PER_SEC;
    return is_late ? started_us + turn->took_s * G_USEC_PER_SEC : now_us;
}

void turn_events_write_turn(RecorderState *state, gint64 exchange, const TurnRequest *request,
                            const WireTurn *turn, const Review *review)
{
    gint64 started_us = request->started_us;
    g_autofree char *requested = started_us ? event_print_time(started_us) : NULL;
    g_autofree char *ended =
        started_us ? event_print_time(find_end_us(state, started_us, turn)) : NULL;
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
        .requested = requested,
        .ended = ended,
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

/* Some hosts do not say which request for approval a call follows. It then gets the id of one that
 * was approved for just this call, unless that is among the `linked`. */
static void link_to_approval(const RecorderState *state, WireCall *call, WireResult *result,
                             GPtrArray *linked)
{
    g_autoptr(cJSON) arguments = tracked_call_read_arguments(call);
    const TrackedCall *approved = call_tracker_find_approved(state->tracker, call->name, arguments);
    if (!approved || g_ptr_array_find(linked, approved, NULL))
        return;
    g_ptr_array_add(linked, (gpointer)approved);
    g_free(call->id);
    call->id = g_strdup(approved->id);
    call->needs_approval = TRUE;
    if (!result)
        return;
    g_free(result->call_id);
    result->call_id = g_strdup(approved->id);
}

static WireResult *find_result(const WireTurn *turn, const char *call_id)
{
    ARRAY_EACH (WireResult, result, turn->provider_results) {
        if (g_str_equal(result->call_id, call_id))
            return result;
    }
    return NULL;
}

/* The provider has no other way to ask than in its reply, so the traffic shows every question. */
static void write_provider_calls(RecorderState *state, gint64 exchange, WireTurn *turn)
{
    g_autoptr(GPtrArray) linked = g_ptr_array_new();
    ARRAY_EACH (WireCall, call, turn->provider_calls) {
        WireResult *result = find_result(turn, call->id);
        if (!call->needs_approval && call->group)
            link_to_approval(state, call, result, linked);
        /* A client may go back to a question that it rejected, and approve it. */
        const TrackedCall *earlier = call_tracker_find(state->tracker, call->id);
        if (earlier && earlier->by_provider && tracked_call_was_stopped(earlier) && result &&
            result->error != MAYBE_TRUE)
            call_tracker_settle(state->tracker, call->id);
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

void turn_events_write_calls(RecorderState *state, gint64 exchange, WireTurn *turn,
                             gint64 first_byte_us)
{
    write_provider_calls(state, exchange, turn);
    if (turn->calls->len == 0)
        return;
    state->has_calls = TRUE;
    /* A harness may start a tool before the reply has ended, but not before it has begun. */
    call_tracker_expect_calls(state->tracker, first_byte_us);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const WireCall, call, turn->calls) {
        if (g_hash_table_add(ids, call->id))
            write_call(state, exchange, call);
        else
            trace_series_warn(state->series,
                              "exchange %" G_GINT64_FORMAT
                              ": a call to %s has the id of another in the same reply, so it has "
                              "no events; the exchange has all of it",
                              exchange, call->name);
    }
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
