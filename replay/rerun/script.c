#include "replay/rerun/script.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "trace/event_text.h"

typedef struct {
    ReplayScript *script;
    GHashTable *prompts;    /* borrowed texts, by the `exchange` event that followed */
    GHashTable *replies;    /* from a turn's id to its thread */
    const char *unanswered; /* the prompt that the next main turn answers */
    SandboxSigns sandbox;   /* as the last request showed it */
    GHashTable *launches;   /* borrowed `launch` events, likewise */
    const Event *launch;    /* for the turns that come next */
    char *tools;            /* for replay_script_find_thread */
} ScriptBuilder;

static const EventGate no_receipt;

static void turn_free(gpointer data)
{
    g_free(((ReplayTurn *)data)->input_text);
    g_free(data);
}

static void thread_free(gpointer data)
{
    g_ptr_array_unref(((ReplayThread *)data)->turns);
    g_free(data);
}

static ReplayThread *add_thread(ReplayScript *script)
{
    ReplayThread *thread = g_new0(ReplayThread, 1);
    thread->index = script->threads->len;
    thread->turns = g_ptr_array_new_with_free_func(turn_free);
    g_ptr_array_add(script->threads, thread);
    return thread;
}

const ReplayCall *replay_script_call(const ReplayScript *script, const char *id)
{
    return id ? g_hash_table_lookup(script->calls, id) : NULL;
}

static ReplayThread *thread_of_last_call(const ReplayScript *script, const WireRequest *request)
{
    const ReplayCall *last = NULL;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const WireResult, result, message->results) {
            const ReplayCall *call = replay_script_call(script, result->call_id);
            call = call ? call : replay_script_call(script, result->made_id);
            last = call ? call : last;
        }
    }
    return last ? last->turn->thread : NULL;
}

static char *name_tools(const WireRequest *request)
{
    GString *names = g_string_new(NULL);
    ARRAY_EACH (const WireTool, tool, request->tools)
        g_string_append_c(g_string_append(names, tool->name), ' ');
    return g_string_free(names, FALSE);
}

/* A subagent may start from a copy of its parent's history, and a summary may replace the parent's
 * own. Where nothing marks a subagent's requests, its tools give it away. */
ReplayThread *replay_script_find_thread(const ReplayScript *script, const WireRequest *request,
                                        Purpose purpose, char **tools)
{
    ReplayThread *first = script->threads->pdata[0];
    ReplayThread *thread = thread_of_last_call(script, request);
    if (purpose == PURPOSE_SUBAGENT)
        return thread == first ? NULL : thread;
    g_autofree char *offered = name_tools(request);
    if (!thread && (!*tools || strcmp(*tools, offered) == 0))
        thread = first;
    if (thread == first && *offered) {
        g_free(*tools);
        *tools = g_steal_pointer(&offered);
    }
    return thread;
}

char *replay_script_input_text(const WireRequest *request)
{
    GString *input_text = g_string_new(NULL);
    for (guint i = wire_find_tail(request); i < request->messages->len; i++) {
        ARRAY_EACH (const char, text, ((const WireMessage *)request->messages->pdata[i])->texts)
            g_string_append(g_string_append_c(input_text, '\n'), text);
    }
    return g_string_free(input_text, FALSE);
}

static void read_events(ScriptBuilder *builder)
{
    const char *prompt = NULL;
    Event *launch = NULL;
    ARRAY_EACH (Event, event, builder->script->recording->events) {
        trace_calls_add(builder->script->joined, event);
        launch = event->kind == EVENT_LAUNCH ? event : launch;
        if (event->kind == EVENT_EXCHANGE && launch)
            g_hash_table_insert(builder->launches, event, g_steal_pointer(&launch));
        if (event->kind == EVENT_PROMPT)
            prompt = event->prompt.text;
        else if (event->kind == EVENT_EXCHANGE && prompt)
            g_hash_table_insert(builder->prompts, event, (char *)g_steal_pointer(&prompt));
    }
}

/* A harness may run a call from a reply that broke off, or throw the reply away and ask again. */
static gboolean was_acted_on(const ScriptBuilder *builder, const WireTurn *turn)
{
    ARRAY_EACH (const WireCall, call, turn->calls) {
        const TraceCall *joined = trace_calls_find(builder->script->joined, call->id);
        if (joined && joined->result)
            return TRUE;
    }
    return turn->complete && !turn->error;
}

static void add_turn(ScriptBuilder *builder, ReplayThread *thread, const RecordedExchange *exchange,
                     const WireRequest *request)
{
    ReplayTurn *turn = g_new0(ReplayTurn, 1);
    turn->exchange = exchange;
    turn->thread = thread;
    turn->launch = builder->launch;
    turn->input_text = replay_script_input_text(request);
    turn->sandbox = builder->sandbox;
    turn->time_us = event_time_us(exchange->event);
    if (exchange->purpose == PURPOSE_MAIN)
        turn->prompt = g_steal_pointer(&builder->unanswered);
    g_ptr_array_add(thread->turns, turn);
    ARRAY_EACH (const WireCall, call, exchange->turn->calls) {
        const TraceCall *joined = trace_calls_find(builder->script->joined, call->id);
        ReplayCall entry = {
            .call = call,
            .turn = turn,
            .receipt = joined && joined->gate ? &joined->gate->gate : &no_receipt,
            .result = joined && joined->result ? joined->result->result.text : NULL,
            .error = joined && joined->result ? joined->result->result.error : MAYBE_UNKNOWN,
            .was_checked = joined && joined->gate &&
                           trace_receipt_has_claim(&joined->gate->gate, CLAIM_EFFECT_SEEN),
        };
        g_hash_table_insert(builder->script->calls, call->id, g_memdup2(&entry, sizeof entry));
    }
}

static void read_turn(ScriptBuilder *builder, const RecordedExchange *exchange,
                      const WireRequest *request)
{
    wire_turn_follow(exchange->turn, wire_count_calls(request));
    builder->sandbox =
        signs_read_sandbox(builder->script->recording->profile,
                           exchange->event->http.request_headers, request, builder->sandbox);
    if (!was_acted_on(builder, exchange->turn))
        return;
    ReplayThread *thread =
        request->previous_id ? g_hash_table_lookup(builder->replies, request->previous_id) : NULL;
    if (!thread)
        thread =
            replay_script_find_thread(builder->script, request, exchange->purpose, &builder->tools);
    if (!thread)
        thread = add_thread(builder->script);
    if (exchange->turn->id)
        g_hash_table_insert(builder->replies, exchange->turn->id, thread);
    if (request->warm_up)
        return;
    ReplayScript *script = builder->script;
    if (thread->index == 0 && !script->model)
        script->model = g_strdup(request->model);
    if (exchange->number <= script->last_exchange)
        add_turn(builder, thread, exchange, request);
    else if (exchange->purpose == PURPOSE_MAIN && builder->unanswered)
        g_ptr_array_add(script->later_prompts, (char *)g_steal_pointer(&builder->unanswered));
}

static gboolean read_turns(ScriptBuilder *builder, GError **error)
{
    const Recording *recording = builder->script->recording;
    g_autoptr(WireReader) reader = wire_reader_new();
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        const char *prompt = g_hash_table_lookup(builder->prompts, exchange->event);
        builder->unanswered = prompt ? prompt : builder->unanswered;
        /* A new process may have other tools. One that runs beside another shares its replay. */
        const Event *launch = g_hash_table_lookup(builder->launches, exchange->event);
        if (launch)
            g_clear_pointer(&builder->tools, g_free);
        if (launch && !launch->start.overlaps && g_hash_table_size(builder->script->calls) > 0)
            builder->launch = launch;
        if (!exchange->turn ||
            (exchange->purpose != PURPOSE_MAIN && exchange->purpose != PURPOSE_SUBAGENT))
            continue;
        g_autoptr(GBytes) body = recording_request(recording, exchange, error);
        if (!body)
            return FALSE;
        const WireRequest *request =
            wire_reader_parse(reader, exchange->api, exchange->path, body, NULL);
        if (request)
            read_turn(builder, exchange, request);
    }
    return ((ReplayThread *)builder->script->threads->pdata[0])->turns->len > 0 ||
           builder->script->later_prompts->len > 0 ||
           error_set(error, ERROR_INPUT, "%s holds no turn of an agent to replay", recording->path);
}

ReplayScript *replay_script_new(const Recording *recording, gint64 fork, GError **error)
{
    g_autoptr(ReplayScript) script = g_new0(ReplayScript, 1);
    script->recording = recording;
    script->last_exchange = fork ? fork : G_MAXINT64;
    script->later_prompts = g_ptr_array_new();
    script->threads = g_ptr_array_new_with_free_func(thread_free);
    script->calls = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    script->joined = trace_calls_new(TRACE_KEEP(EVENT_TOOL_RESULT) | TRACE_KEEP(EVENT_GATE), NULL);
    add_thread(script);
    g_autoptr(GHashTable) prompts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) replies = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) launches = g_hash_table_new(NULL, NULL);
    ScriptBuilder builder = {
        .script = script, .launches = launches, .prompts = prompts, .replies = replies};
    read_events(&builder);
    const char *reused = trace_calls_shared_id(script->joined);
    if (reused) {
        error_set(error, ERROR_INPUT,
                  "%s cannot be replayed on a target: its model gave the id %s to several calls",
                  recording->path, reused);
        return NULL;
    }
    gboolean read = read_turns(&builder, error);
    g_free(builder.tools);
    return read ? g_steal_pointer(&script) : NULL;
}

void replay_script_free(ReplayScript *script)
{
    if (!script)
        return;
    g_ptr_array_unref(script->threads);
    g_hash_table_unref(script->calls);
    trace_calls_free(script->joined);
    g_ptr_array_unref(script->later_prompts);
    g_free(script->model);
    g_free(script);
}
