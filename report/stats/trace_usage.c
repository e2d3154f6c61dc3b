#include "report/stats/trace_usage.h"

#include <string.h>

#include "base/array.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/fork.h"

/* Far more than any request holds or takes, and small enough for sums not to overflow. */
#define MAX_TOKENS ((gint64)G_MAXUINT32)
#define MAX_REQUEST_MS 1e9

typedef struct {
    TraceUsage *usage;
    TraceCalls *calls; /* each with its UsageCall, unless it was made in an earlier trace */
    gboolean has_live_reviewer;
    gint64 exchange; /* the latest: a turn follows its own */
    EventReal exchange_ms;
    gint64 prompt_us;    /* of the latest */
    GPtrArray *returned; /* of UsageCall: those whose results came since the last turn */
    GPtrArray *orphans;  /* of UsageCall: those of an exchange that had no turn */
} Reading;

static gint64 clamp_count(EventInt count, gint64 most)
{
    return CLAMP(count.value, 0, most);
}

static TokenCounts read_counts(const EventTokens *tokens)
{
    TokenCounts counts = {.input = clamp_count(tokens->input, MAX_TOKENS),
                          .output = clamp_count(tokens->output, MAX_TOKENS)};
    counts.cached = clamp_count(tokens->cached, counts.input);
    counts.cache_write = clamp_count(tokens->cache_write, counts.input - counts.cached);
    counts.cache_write_1h = clamp_count(tokens->cache_write_1h, counts.cache_write);
    counts.reasoning = clamp_count(tokens->reasoning, counts.output);
    return counts;
}

static void read_start(Reading *reading, const EventStart *start)
{
    TraceUsage *usage = reading->usage;
    gboolean is_on_target = start->target || start->scenario.name || start->replay_of;
    usage->harness = g_intern_string(start->harness);
    usage->workspace = g_intern_string(start->workspace.path);
    usage->is_imported = start->imported_from != NULL;
    usage->is_unattended = is_on_target || g_strcmp0(start->frontend, "headless") == 0;
    usage->is_scripted =
        is_on_target && !start->fork.exchange && g_strcmp0(start->live.role, "model") != 0;
    reading->has_live_reviewer = g_strcmp0(start->live.role, "reviewer") == 0;
}

static UsageTurn *add_turn(Reading *reading, const char *model, Purpose purpose,
                           const EventTokens *tokens, gint64 time_us)
{
    UsageTurn *turn = g_new(UsageTurn, 1);
    *turn = (UsageTurn){
        .model = g_intern_string(model),
        .purpose = purpose ? purpose : PURPOSE_MAIN,
        .time_us = time_us,
        .tokens = read_counts(tokens),
        .has_tokens = tokens->input.known || tokens->output.known,
        .is_scripted = reading->usage->is_scripted &&
                       !(reading->has_live_reviewer && purpose == PURPOSE_REVIEWER),
    };
    g_ptr_array_add(reading->usage->turns, turn);
    return turn;
}

/* A background turn may show calls in replies before the one that ends it. */
static void adopt_calls(Reading *reading, UsageTurn *turn, gint64 requested_us)
{
    GPtrArray *orphans = reading->orphans;
    guint first = orphans->len;
    while (first > 0 && ((const UsageCall *)orphans->pdata[first - 1])->made_us >= requested_us)
        first--;
    for (guint i = first; i < orphans->len; i++) {
        UsageCall *call = orphans->pdata[i];
        call->turn = turn;
        call->position = turn->calls++;
    }
    g_ptr_array_set_size(orphans, (gint)first);
}

static void read_turn(Reading *reading, const Event *event, gint64 time_us)
{
    const EventTurn *said = &event->turn;
    UsageTurn *turn = add_turn(reading, said->model, said->purpose, &said->tokens, time_us);
    turn->exchange = event->exchange;
    turn->is_repeat = said->inherited;
    turn->lacks_cache_write = turn->has_tokens && !said->tokens.cache_write.known &&
                              g_strcmp0(said->api, "messages") == 0;
    Interval stated = {event_parse_time_us(said->requested), event_parse_time_us(said->ended)};
    double took_ms = CLAMP(reading->exchange_ms.value, 0, MAX_REQUEST_MS);
    if (stated.from_us > 0 && stated.to_us >= stated.from_us)
        turn->request = stated;
    else if (event->exchange && event->exchange == reading->exchange && reading->exchange_ms.known)
        turn->request = (Interval){time_us - (gint64)(took_ms * 1000), time_us};
    if (stated.from_us > 0)
        adopt_calls(reading, turn, stated.from_us);
    g_ptr_array_set_size(reading->returned, 0);
}

/* The turn of that exchange or, for 0, the latest. NULL if the trace has none such. */
static UsageTurn *find_turn(const TraceUsage *usage, gint64 exchange)
{
    for (guint i = usage->turns->len; i-- > 0;) {
        UsageTurn *turn = usage->turns->pdata[i];
        if (!exchange || turn->exchange == exchange)
            return turn;
    }
    return NULL;
}

static UsageCall *add_call(Reading *reading, const Event *event, gint64 time_us)
{
    TraceUsage *usage = reading->usage;
    const char *name = event->call.name ? event->call.name : "unnamed";
    const char *group = event->call.tool_namespace;
    g_autofree char *tool = group ? g_strconcat(group, ".", name, NULL) : g_strdup(name);
    UsageCall *call = g_new(UsageCall, 1);
    *call = (UsageCall){.tool = g_intern_string(tool),
                        .turn = find_turn(usage, event->exchange),
                        .id_hash = g_str_hash(event->call_id),
                        .is_providers = event->call.provider,
                        .is_reported = !event->exchange && !usage->is_imported,
                        .made_us = time_us};
    if (call->turn)
        call->position = call->turn->calls++;
    else if (event->exchange)
        g_ptr_array_add(reading->orphans, call);
    g_ptr_array_add(usage->calls, call);
    return call;
}

/* A recording sees a result in the next request. If the person ended the turn, that request waited
 * for their next prompt, and its time says nothing of the call. */
static void read_result(Reading *reading, UsageCall *call, gint64 time_us)
{
    gboolean is_late = !reading->usage->is_imported && reading->prompt_us > call->made_us;
    if (call->ended_us || is_late)
        return;
    call->ended_us = time_us;
    g_ptr_array_add(reading->returned, call);
}

static void read_prompt(Reading *reading, gint64 time_us)
{
    reading->prompt_us = time_us;
    ARRAY_EACH (UsageCall, call, reading->usage->is_imported ? NULL : reading->returned) {
        if (call->ended_us == time_us)
            call->ended_us = 0;
    }
}

/* An agent may report a review whose request was not recorded, or was taken for one of its own. */
static void read_reported_review(Reading *reading, const EventReviewer *reviewer, gint64 time_us)
{
    TokenCounts counts = read_counts(&reviewer->tokens);
    if (counts.input == 0)
        return;
    const GPtrArray *turns = reading->usage->turns;
    for (guint i = turns->len; i-- > 0;) {
        UsageTurn *turn = turns->pdata[i];
        if (turn->exchange && turn->calls == 0 && turn->tokens.input == counts.input &&
            turn->tokens.output == counts.output) {
            turn->purpose = PURPOSE_REVIEWER;
            return;
        }
    }
    add_turn(reading, reviewer->model, PURPOSE_REVIEWER, &reviewer->tokens, time_us);
}

static void read_receipt(Reading *reading, UsageCall *call, const EventGate *gate, gint64 time_us)
{
    gint64 ended_us = event_parse_time_us(gate->ended);
    call->verdict = gate->verdict;
    call->is_rejected = gate->answer == ANSWER_REJECT;
    call->decided_us = event_parse_time_us(gate->decided);
    call->ended_us = ended_us ? ended_us : call->ended_us;
    if (!gate->reviewer.exchange) {
        read_reported_review(reading, &gate->reviewer, time_us);
        return;
    }
    const UsageTurn *review = find_turn(reading->usage, gate->reviewer.exchange);
    call->is_reviewed_inline = review && review == call->turn;
    call->reviewed_us = review ? review->time_us : 0;
}

static void read_event(Reading *reading, const Event *event)
{
    TraceCall *joined = trace_calls_add(reading->calls, event);
    if (event->carried)
        return;
    Interval *life = &reading->usage->life;
    gint64 time_us = MAX(event_time_us(event), 0);
    *life = (Interval){life->from_us ? life->from_us : time_us, MAX(life->to_us, time_us)};
    UsageCall *call = joined ? joined->data : NULL;
    if (event->kind == EVENT_START) {
        read_start(reading, &event->start);
    } else if (event->kind == EVENT_PROMPT) {
        read_prompt(reading, time_us);
    } else if (event->kind == EVENT_EXCHANGE) {
        reading->exchange = event->exchange;
        reading->exchange_ms = event->http.timing.total_ms;
    } else if (event->kind == EVENT_MODEL_TURN) {
        read_turn(reading, event, time_us);
    } else if (joined && trace_call_is_made_by(joined, event)) {
        joined->data = add_call(reading, event, time_us);
    } else if (call && event->kind == EVENT_TOOL_RESULT) {
        read_result(reading, call, time_us);
    } else if (call && event->kind == EVENT_GATE) {
        read_receipt(reading, call, &event->gate, time_us);
    }
}

/* Returns the `fork.exchange` of its start, or 0. */
static gint64 read_events(TraceUsage *usage, TraceReader *reader)
{
    g_autoptr(TraceCalls) calls = trace_calls_new(0, NULL);
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();
    Reading reading = {.usage = usage, .calls = calls, .returned = returned, .orphans = orphans};
    gint64 forked_at = 0;
    for (Event *event; (event = trace_reader_read(reader)); event_free(event)) {
        if (event->kind == EVENT_START)
            forked_at = event->start.fork.exchange;
        read_event(&reading, event);
    }
    return forked_at;
}

static TraceUsage *trace_usage_new(void)
{
    TraceUsage *usage = g_new0(TraceUsage, 1);
    usage->turns = g_ptr_array_new_with_free_func(g_free);
    usage->calls = g_ptr_array_new_with_free_func(g_free);
    return usage;
}

static void mark_served(TraceUsage *fork, const UsageTurn *original)
{
    ARRAY_EACH (UsageTurn, turn, fork->turns) {
        if (!turn->is_scripted && turn->tokens.input == original->tokens.input &&
            turn->tokens.output == original->tokens.output) {
            turn->is_scripted = TRUE;
            return;
        }
    }
}

/* A fork numbers its exchanges anew, so the turns that it was served are known by their counts.
 * Without the parent, the numbers are the best guess. */
static void mark_served_turns(TraceUsage *fork, const char *path, gint64 forked_at)
{
    g_autofree char *gone = NULL;
    g_autofree char *parent_path = fork_find_parent(path, &gone);
    g_autoptr(TraceReader) reader = parent_path ? trace_reader_open(parent_path, NULL) : NULL;
    if (!reader) {
        ARRAY_EACH (UsageTurn, turn, fork->turns)
            turn->is_scripted = turn->exchange && turn->exchange <= forked_at;
        return;
    }
    TraceUsage *parent = trace_usage_new();
    read_events(parent, reader);
    ARRAY_EACH (const UsageTurn, original, parent->turns) {
        if (original->exchange && original->exchange <= forked_at)
            mark_served(fork, original);
    }
    trace_usage_free(parent);
    /* On a harness, side requests and reviews get scripted answers until then, with other counts.
     */
    gboolean is_before_fork = FALSE;
    for (guint i = fork->turns->len; i-- > 0;) {
        UsageTurn *turn = fork->turns->pdata[i];
        is_before_fork |= turn->is_scripted;
        if (turn->purpose == PURPOSE_SIDE || turn->purpose == PURPOSE_REVIEWER)
            turn->is_scripted = is_before_fork;
    }
}

TraceUsage *trace_usage_read(TraceReader *reader, const char *path)
{
    TraceUsage *usage = trace_usage_new();
    gint64 forked_at = read_events(usage, reader);
    if (forked_at > 0)
        mark_served_turns(usage, path, forked_at);
    return usage;
}

void trace_usage_free(TraceUsage *usage)
{
    g_ptr_array_unref(usage->turns);
    g_ptr_array_unref(usage->calls);
    g_free(usage);
}
