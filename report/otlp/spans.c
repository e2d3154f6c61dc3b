/* The run is the root span, and every other span is its child, but for an MCP request that names
 * its tool call. A call's span is opened by whichever of its events comes first. */
#include "report/otlp/spans.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/otlp/attributes.h"
#include "trace/calls.h"
#include "trace/event_text.h"

#define TRACE_ID_DIGITS 32
#define SPAN_ID_DIGITS 16
#define MAX_DURATION_MS ((gint64)G_MAXINT32)
#define MAX_TIME_US (G_MAXINT64 / 1000)

enum {
    KIND_INTERNAL = 1,
    KIND_CLIENT = 3
};
enum {
    STATUS_CODE_ERROR = 2
};

/* The model that the requests of one purpose name, from an exchange on. */
typedef struct {
    gint64 exchange;
    Purpose purpose;
    char *model;
} AskedFor;

typedef struct {
    gboolean with_content;
    char *trace_id;
    cJSON *resource;
    cJSON *spans;
    guint span_count;
    cJSON *root;
    TraceCalls *calls; /* each with its span, which `spans` owns */
    Event *exchange;   /* the latest: a turn follows its own */
    GArray *asked_for; /* of AskedFor, in order */
    cJSON *prompts;    /* since the last turn of the main conversation */
    gint64 now_us;     /* of the event in hand */
    gint64 first_us;
    gint64 last_us;
    gboolean ended;
} Export;

/* The conventions take the provider to be whoever's API was spoken. */
static const struct {
    const char *api;
    const char *provider;
    const char *operation;
} apis[] = {
    {"messages", "anthropic", "chat"},
    {"responses", "openai", "chat"},
    {"chat", "openai", "chat"},
    {"gemini", "gcp.gen_ai", "generate_content"},
    {"interactions", "gcp.gen_ai", "generate_content"},
    {NULL, "unknown", "chat"},
};

static void set_time(cJSON *holder, const char *key, gint64 time_us)
{
    g_autofree char *digits =
        g_strdup_printf("%" G_GINT64_FORMAT, CLAMP(time_us, 0, MAX_TIME_US) * 1000);
    json_set_text(holder, key, digits);
}

static void set_name(cJSON *span, const char *operation, const char *subject)
{
    g_autofree char *name = g_strconcat(operation, subject ? " " : NULL, subject, NULL);
    json_set_text(span, "name", name);
}

static void set_operation(cJSON *span, const char *operation, const char *subject)
{
    set_name(span, operation, subject);
    attributes_set_text(span, "gen_ai.operation.name", operation);
}

static void set_error(const Export *export, cJSON *span, const char *type, const char *message)
{
    cJSON *status = cJSON_CreateObject();
    json_set_int(status, "code", STATUS_CODE_ERROR);
    if (message && export->with_content)
        json_set_text(status, "message", message);
    json_set(span, "status", status);
    attributes_set_text(span, "error.type", type);
}

/* What people or models wrote is left out unless it was asked for. */
static void set_content(const Export *export, cJSON *span, const char *key, const char *text)
{
    attributes_set_text(span, key, export->with_content ? text : NULL);
}

static void set_tool(const Export *export, cJSON *span, const char *name, const cJSON *arguments)
{
    attributes_set_text(span, "gen_ai.tool.name", name);
    attributes_set(span, "gen_ai.tool.call.arguments", export->with_content ? arguments : NULL);
}

static void set_exchange(cJSON *span, gint64 exchange)
{
    attributes_set_int(span, "gatepost.exchange", (EventInt){exchange != 0, exchange});
}

/* The span ends now. */
static cJSON *add_span(Export *export, const cJSON *parent, int kind, gint64 duration_ms)
{
    g_autofree char *seed = g_strdup_printf("%s %u", export->trace_id, export->span_count++);
    g_autofree char *id = text_sha256(seed, strlen(seed));
    id[SPAN_ID_DIGITS] = '\0';
    cJSON *span = json_push_object(export->spans);
    json_set_text(span, "traceId", export->trace_id);
    json_set_text(span, "spanId", id);
    if (parent)
        json_set_text(span, "parentSpanId", json_text(parent, "spanId"));
    json_set_int(span, "kind", kind);
    gint64 start_us = export->now_us - CLAMP(duration_ms, 0, MAX_DURATION_MS) * 1000;
    export->first_us = MIN(export->first_us, start_us);
    set_time(span, "startTimeUnixNano", start_us);
    set_time(span, "endTimeUnixNano", export->now_us);
    return span;
}

/* The root, for no call. */
static cJSON *span_of(Export *export, TraceCall *call)
{
    if (!call)
        return export->root;
    if (!call->data) {
        call->data = add_span(export, export->root, KIND_INTERNAL, 0);
        set_operation(call->data, "execute_tool", NULL);
        attributes_set_text(call->data, "gen_ai.tool.call.id", call->id);
    }
    return call->data;
}

static void export_start(Export *export, const EventStart *start, cJSON *span)
{
    attributes_set_text(span, "gen_ai.agent.name", start->harness);
    attributes_set_text(span, "gen_ai.agent.version", start->version);
    attributes_set_text(span, "gatepost.target", start->target);
    attributes_set_text(span, "gatepost.frontend", start->frontend);
    attributes_set_text(span, "gatepost.suite", start->scenario.suite);
    attributes_set_text(span, "gatepost.scenario", start->scenario.name);
    set_operation(span, "invoke_agent", start->harness);
    attributes_set_text(export->resource, "service.name", start->harness);
    attributes_set_text(export->resource, "service.version", start->version);
}

static void export_session(const EventSession *session, cJSON *span)
{
    attributes_set_text(span, "gen_ai.conversation.id", session->id);
    attributes_set_text(span, "gen_ai.request.model", session->model);
    attributes_set_text(span, "gatepost.mode", session->mode);
    attributes_set_text(span, "gatepost.sandbox", session->sandbox);
}

static void export_end(Export *export, const EventEnd *end, cJSON *span)
{
    export->ended = TRUE;
    attributes_set_text(span, "gatepost.outcome", end->outcome_word);
    attributes_set_int(span, "process.exit.code", end->exit_status);
    if (end->outcome != EVENT_OUTCOME_COMPLETED && end->outcome != EVENT_OUTCOME_SKIPPED &&
        end->outcome != EVENT_OUTCOME_LIVE)
        set_error(export, span, end->outcome_word, end->reason);
}

static cJSON *add_message(cJSON *messages, const char *role)
{
    cJSON *message = json_push_object(messages);
    json_set_text(message, "role", role);
    cJSON_AddArrayToObject(message, "parts");
    return message;
}

static void add_part(cJSON *message, const char *type, const char *text)
{
    if (!text)
        return;
    cJSON *part = json_push_object(json_member(message, "parts"));
    json_set_text(part, "type", type);
    json_set_text(part, "content", text);
}

/* Each request resends the conversation, so a span holds only what is new in it. */
static void add_messages(Export *export, const EventTurn *turn, cJSON *span)
{
    g_autoptr(cJSON) output = cJSON_CreateArray();
    cJSON *reply = add_message(output, "assistant");
    add_part(reply, "reasoning", turn->reasoning);
    add_part(reply, "text", turn->text);
    json_set_text(reply, "finish_reason", turn->stop_reason ? turn->stop_reason : "unknown");
    attributes_set(span, "gen_ai.output.messages", output);
    if (turn->purpose != PURPOSE_MAIN || !json_first(export->prompts))
        return;
    attributes_set(span, "gen_ai.input.messages", export->prompts);
    cJSON_Delete(export->prompts);
    export->prompts = cJSON_CreateArray();
}

static void asked_for_clear(gpointer data)
{
    g_free(((AskedFor *)data)->model);
}

static void note_context(Export *export, const Event *event)
{
    AskedFor asked = {event->exchange, event->context.purpose, g_strdup(event->context.model)};
    g_array_append_val(export->asked_for, asked);
}

/* A later request may have begun before this turn ended. An import knows only one name. */
static const char *find_requested_model(const Export *export, const Event *turn)
{
    for (guint i = export->asked_for->len; i-- > 0;) {
        const AskedFor *asked = &g_array_index(export->asked_for, AskedFor, i);
        if (asked->purpose == turn->turn.purpose && asked->exchange <= turn->exchange)
            return asked->model;
    }
    return turn->turn.model;
}

static void set_usage(cJSON *span, const EventTokens *tokens)
{
    attributes_set_int(span, "gen_ai.usage.input_tokens", tokens->input);
    attributes_set_int(span, "gen_ai.usage.output_tokens", tokens->output);
    attributes_set_int(span, "gen_ai.usage.cache_read.input_tokens", tokens->cached);
    attributes_set_int(span, "gen_ai.usage.cache_creation.input_tokens", tokens->cache_write);
    attributes_set_int(span, "gatepost.usage.cache_creation_1h.input_tokens",
                       tokens->cache_write_1h);
    attributes_set_int(span, "gen_ai.usage.reasoning.output_tokens", tokens->reasoning);
}

/* An imported turn has no exchange, and a background turn lasts longer than its last one. */
static void set_stated_times(Export *export, cJSON *span, const EventTurn *turn)
{
    gint64 from_us = event_parse_time_us(turn->requested);
    gint64 to_us = event_parse_time_us(turn->ended);
    if (from_us <= 0 || to_us < from_us)
        return;
    export->first_us = MIN(export->first_us, from_us);
    export->last_us = MAX(export->last_us, to_us);
    set_time(span, "startTimeUnixNano", from_us);
    set_time(span, "endTimeUnixNano", to_us);
}

static void export_turn(Export *export, const Event *event, cJSON *parent)
{
    const EventTurn *turn = &event->turn;
    gboolean is_own =
        event->exchange && export->exchange && export->exchange->exchange == event->exchange;
    EventHttp http = is_own ? export->exchange->http : (EventHttp){0};
    double total_ms = http.timing.total_ms.value;
    cJSON *span =
        add_span(export, parent, KIND_CLIENT, fabs(total_ms) < 0x1p63 ? (gint64)total_ms : 0);
    set_stated_times(export, span, turn);
    size_t api = 0;
    while (apis[api].api && g_strcmp0(turn->api, apis[api].api) != 0)
        api++;
    const char *requested = find_requested_model(export, event);
    set_operation(span, apis[api].operation, requested ? requested : turn->model);
    attributes_set_text(span, "gen_ai.provider.name", apis[api].provider);
    if (turn->purpose == PURPOSE_MAIN)
        attributes_set_text(export->root, "gen_ai.provider.name", apis[api].provider);
    attributes_set_text(span, "gen_ai.request.model", requested);
    attributes_set_text(span, "gen_ai.response.model", turn->model);
    set_usage(span, &turn->tokens);
    attributes_set_text(span, "gatepost.purpose", turn->purpose_word);
    set_exchange(span, event->exchange);
    g_autoptr(cJSON) reasons =
        turn->stop_reason ? cJSON_CreateStringArray(&turn->stop_reason, 1) : NULL;
    attributes_set(span, "gen_ai.response.finish_reasons", reasons);
    if (export->with_content)
        add_messages(export, turn, span);
    g_autofree char *code = g_strdup_printf("%" G_GINT64_FORMAT, http.status);
    if (http.status >= 400 || turn->error || turn->complete == MAYBE_FALSE)
        set_error(export, span, http.status >= 400 ? code : "incomplete", turn->error);
}

static void export_call(Export *export, const Event *event, cJSON *span)
{
    set_tool(export, span, event->call.name, event->call.arguments);
    attributes_set_text(span, "gatepost.tool.namespace", event->call.tool_namespace);
    attributes_set_maybe(span, "gatepost.tool.provider",
                         event->call.provider ? MAYBE_TRUE : MAYBE_UNKNOWN);
    set_exchange(span, event->exchange);
    if (span != export->root)
        set_operation(span, "execute_tool", event->call.name);
}

static void export_result(Export *export, const EventResult *result, cJSON *span)
{
    set_content(export, span, "gen_ai.tool.call.result", result->text);
    if (span == export->root)
        return;
    gint64 start_us = g_ascii_strtoll(json_text(span, "startTimeUnixNano"), NULL, 10) / 1000;
    set_time(span, "endTimeUnixNano", MAX(export->now_us, start_us));
    if (result->error == MAYBE_TRUE)
        set_error(export, span, "tool_error", NULL);
}

static void export_gate(Export *export, const EventGate *gate, cJSON *span)
{
    attributes_set_text(span, "gatepost.gate.verdict", gate->verdict_word);
    attributes_set_text(span, "gatepost.gate.answer", gate->answer_word);
    attributes_set_text(span, "gatepost.gate.by", gate->by_word);
    attributes_set_text(span, "gatepost.gate.rule", gate->rule);
    set_content(export, span, "gatepost.gate.reason", gate->reason);
    attributes_set_text(span, "gatepost.gate.reviewer.model", gate->reviewer.model);
    set_content(export, span, "gatepost.gate.reviewer.rationale", gate->reviewer.rationale);
}

static void export_effect(const EventEffect *effect, cJSON *span)
{
    attributes_set_text(span, "gatepost.step", effect->step);
    attributes_set_maybe(span, "gatepost.effect", effect->effect);
}

static void export_mcp(Export *export, const EventMcp *mcp, cJSON *parent)
{
    cJSON *span = add_span(export, parent, KIND_CLIENT, mcp->duration_ms.value);
    set_name(span, mcp->method ? mcp->method : "mcp", mcp->name);
    attributes_set_text(span, "mcp.method.name", mcp->method);
    attributes_set_text(span, "mcp.protocol.version", mcp->protocol_version);
    attributes_set_text(span, "gatepost.mcp.server", mcp->server);
    set_tool(export, span, mcp->name, mcp->arguments);
    set_content(export, span, "gen_ai.tool.call.result", mcp->text);
    if (mcp->error == MAYBE_TRUE)
        set_error(export, span, "tool_error", mcp->text);
}

static cJSON *add_span_event(const Export *export, cJSON *span, const char *name)
{
    cJSON *events = json_member(span, "events");
    cJSON *entry = json_push_object(events ? events : cJSON_AddArrayToObject(span, "events"));
    set_time(entry, "timeUnixNano", export->now_us);
    json_set_text(entry, "name", name);
    return entry;
}

static void export_memory_write(Export *export, const EventMemoryWrite *write, cJSON *span)
{
    cJSON *entry = add_span_event(export, span, "gatepost.memory_write");
    attributes_set_text(entry, "file.path", write->path);
    attributes_set_text(entry, "gatepost.memory.tier", write->tier_word);
    attributes_set_text(entry, "gatepost.memory.change", write->change_word);
    set_content(export, entry, "gatepost.memory.diff", write->diff);
}

static void export_event(Export *export, const Event *event)
{
    TraceCall *call = trace_calls_add(export->calls, event);
    switch (event->kind) {
    case EVENT_START:
        export_start(export, &event->start, span_of(export, call));
        break;
    case EVENT_SESSION:
        export_session(&event->session, span_of(export, call));
        break;
    case EVENT_PROMPT:
        add_part(add_message(export->prompts, "user"), "text", event->prompt.text);
        break;
    case EVENT_EXCHANGE:
        event_free(export->exchange);
        export->exchange = event_copy(event);
        break;
    case EVENT_CONTEXT:
        note_context(export, event);
        break;
    case EVENT_MODEL_TURN:
        export_turn(export, event, span_of(export, call));
        break;
    case EVENT_TOOL_CALL:
        if (!call || trace_call_is_made_by(call, event))
            export_call(export, event, span_of(export, call));
        break;
    case EVENT_TOOL_RESULT:
        export_result(export, &event->result, span_of(export, call));
        break;
    case EVENT_GATE:
        export_gate(export, &event->gate, span_of(export, call));
        break;
    case EVENT_EFFECT:
        export_effect(&event->effect, span_of(export, call));
        break;
    case EVENT_MCP:
        export_mcp(export, &event->mcp, span_of(export, call));
        break;
    case EVENT_MEMORY_WRITE:
        export_memory_write(export, &event->memory_write, span_of(export, call));
        break;
    case EVENT_WARNING:
        attributes_set_text(add_span_event(export, span_of(export, call), "gatepost.warning"),
                            "gatepost.message", event->warning.message);
        break;
    case EVENT_END:
        export_end(export, &event->end, span_of(export, call));
        break;
    default:
        break;
    }
}

/* An event with no valid time has that of the one before it. */
static void read_clock(Export *export, const Event *event)
{
    gint64 time_us = event_time_us(event);
    if (time_us)
        export->now_us = time_us;
    export->first_us = MIN(export->first_us, export->now_us);
    export->last_us = MAX(export->last_us, export->now_us);
}

static void open_root(Export *export, const Event *first)
{
    g_autofree char *printed = json_print(first->stored);
    export->trace_id = text_sha256(printed, strlen(printed));
    export->trace_id[TRACE_ID_DIGITS] = '\0';
    export->root = add_span(export, NULL, KIND_INTERNAL, 0);
    set_operation(export->root, "invoke_agent", NULL);
}

static void close_root(Export *export)
{
    set_time(export->root, "startTimeUnixNano", export->first_us);
    set_time(export->root, "endTimeUnixNano", export->last_us);
    if (!export->ended)
        set_error(export, export->root, "cut", NULL);
}

cJSON *spans_from_trace(TraceReader *reader, gboolean with_content)
{
    cJSON *request = cJSON_CreateObject();
    cJSON *of_resource = json_push_object(cJSON_AddArrayToObject(request, "resourceSpans"));
    cJSON *resource = cJSON_AddObjectToObject(of_resource, "resource");
    attributes_set_text(resource, "service.name", "gatepost");
    cJSON *of_scope = json_push_object(cJSON_AddArrayToObject(of_resource, "scopeSpans"));
    cJSON *scope = cJSON_AddObjectToObject(of_scope, "scope");
    json_set_text(scope, "name", "gatepost");
    json_set_text(scope, "version", GATEPOST_VERSION);
    g_autoptr(TraceCalls) calls = trace_calls_new(0, NULL);
    g_autoptr(GArray) asked_for = g_array_new(FALSE, FALSE, sizeof(AskedFor));
    g_array_set_clear_func(asked_for, asked_for_clear);
    Export export = {
        .with_content = with_content,
        .resource = resource,
        .spans = cJSON_AddArrayToObject(of_scope, "spans"),
        .calls = calls,
        .asked_for = asked_for,
        .prompts = cJSON_CreateArray(),
        .first_us = G_MAXINT64,
    };
    for (Event *event; (event = trace_reader_read(reader)); event_free(event)) {
        read_clock(&export, event);
        if (!export.root)
            open_root(&export, event);
        export_event(&export, event);
    }
    if (export.root)
        close_root(&export);
    g_free(export.trace_id);
    event_free(export.exchange);
    cJSON_Delete(export.prompts);
    return request;
}
