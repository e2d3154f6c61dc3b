/* The run is the root span, and every other span is its child, but for an MCP request that names
 * its tool call. A call's span is opened by whichever of its events comes first. */
#include "report/otlp/spans.h"

#include <string.h>

#include "base/text.h"
#include "report/otlp/attributes.h"
#include "trace/call_names.h"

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

typedef struct {
    gboolean with_content;
    char *trace_id;
    cJSON *resource;
    cJSON *spans;
    guint span_count;
    cJSON *root;
    CallNames *names;
    GHashTable *calls; /* from call id to its span, which `spans` owns */
    cJSON *exchange;   /* the latest: a turn follows its own */
    cJSON *prompts;    /* since the last turn of the main conversation */
    gint64 now_us;     /* of the event in hand */
    gint64 first_us;
    gint64 last_us;
    gboolean ended;
} Export;

static const Source resource_sources[] = {
    {"service.name", "harness", FALSE},
    {"service.version", "version", FALSE},
    {0},
};
static const Source start_sources[] = {
    {"gen_ai.agent.name", "harness", FALSE},
    {"gen_ai.agent.version", "version", FALSE},
    {"gatepost.target", "target", FALSE},
    {"gatepost.frontend", "frontend", FALSE},
    {"gatepost.suite", "scenario.suite", FALSE},
    {"gatepost.scenario", "scenario.name", FALSE},
    {0},
};
static const Source session_sources[] = {
    {"gen_ai.conversation.id", "id", FALSE},
    {"gen_ai.request.model", "model", FALSE},
    {"gatepost.mode", "mode", FALSE},
    {"gatepost.sandbox", "sandbox", FALSE},
    {0},
};
static const Source end_sources[] = {
    {"gatepost.outcome", "outcome", FALSE},
    {"process.exit.code", "exit_status", FALSE},
    {0},
};
static const Source turn_sources[] = {
    {"gen_ai.request.model", "model", FALSE},
    {"gen_ai.usage.input_tokens", "tokens.input", FALSE},
    {"gen_ai.usage.output_tokens", "tokens.output", FALSE},
    {"gen_ai.usage.cache_read.input_tokens", "tokens.cached", FALSE},
    {"gen_ai.usage.reasoning.output_tokens", "tokens.reasoning", FALSE},
    {"gatepost.purpose", "purpose", FALSE},
    {"gatepost.exchange", "exchange", FALSE},
    {0},
};
static const Source call_sources[] = {
    {"gen_ai.tool.name", "name", FALSE},
    {"gen_ai.tool.call.arguments", "arguments", TRUE},
    {"gatepost.exchange", "exchange", FALSE},
    {0},
};
static const Source result_sources[] = {
    {"gen_ai.tool.call.result", "text", TRUE},
    {0},
};
static const Source gate_sources[] = {
    {"gatepost.gate.verdict", "verdict", FALSE},
    {"gatepost.gate.answer", "answer", FALSE},
    {"gatepost.gate.by", "by", FALSE},
    {"gatepost.gate.rule", "rule", FALSE},
    {"gatepost.gate.reason", "reason", TRUE},
    {"gatepost.gate.reviewer.model", "reviewer.model", FALSE},
    {"gatepost.gate.reviewer.rationale", "reviewer.rationale", TRUE},
    {0},
};
static const Source effect_sources[] = {
    {"gatepost.step", "step", FALSE},
    {"gatepost.effect", "effect", FALSE},
    {0},
};
static const Source mcp_sources[] = {
    {"mcp.method.name", "method", FALSE},
    {"mcp.protocol.version", "protocol_version", FALSE},
    {"gatepost.mcp.server", "server", FALSE},
    {"gen_ai.tool.name", "name", FALSE},
    {"gen_ai.tool.call.arguments", "arguments", TRUE},
    {"gen_ai.tool.call.result", "text", TRUE},
    {0},
};
static const Source memory_sources[] = {
    {"file.path", "path", FALSE},
    {"gatepost.memory.tier", "tier", FALSE},
    {"gatepost.memory.change", "change", FALSE},
    {"gatepost.memory.diff", "diff", TRUE},
    {0},
};
static const Source warning_sources[] = {
    {"gatepost.message", "message", FALSE},
    {0},
};

/* The conventions take the provider to be whoever's API was spoken. */
static const struct {
    const char *api;
    const char *provider;
    const char *operation;
} apis[] = {
    {"messages", "anthropic", "chat"}, {"responses", "openai", "chat"},
    {"chat", "openai", "chat"},        {"gemini", "gcp.gen_ai", "generate_content"},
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

/* The root, for an event that names no call. */
static cJSON *owner_of(Export *export, const cJSON *event)
{
    const char *name = call_names_take(export->names, event);
    cJSON *span = name ? g_hash_table_lookup(export->calls, name) : export->root;
    if (span)
        return span;
    span = add_span(export, export->root, KIND_INTERNAL, 0);
    set_operation(span, "execute_tool", NULL);
    attributes_set_text(span, "gen_ai.tool.call.id", json_text(event, "call_id"));
    g_hash_table_insert(export->calls, g_strdup(name), span);
    return span;
}

static void take_start(Export *export, const cJSON *event, cJSON *span)
{
    set_operation(span, "invoke_agent", json_text(event, "harness"));
    attributes_take(export->resource, resource_sources, event, FALSE);
}

static void take_end(Export *export, const cJSON *event, cJSON *span)
{
    static const char *const fine[] = {"completed", "skipped", "live", NULL};
    export->ended = TRUE;
    if (text_index(fine, json_text(event, "outcome")) < 0)
        set_error(export, span, json_text(event, "outcome"), json_text(event, "reason"));
}

static void take_exchange(Export *export, const cJSON *event, cJSON *span)
{
    cJSON_Delete(export->exchange);
    export->exchange = json_copy(event);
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

static void take_prompt(Export *export, const cJSON *event, cJSON *span)
{
    add_part(add_message(export->prompts, "user"), "text", json_text(event, "text"));
}

/* Each request resends the conversation, so a span holds only what is new in it. */
static void add_messages(Export *export, const cJSON *event, cJSON *span)
{
    g_autoptr(cJSON) output = cJSON_CreateArray();
    cJSON *reply = add_message(output, "assistant");
    add_part(reply, "reasoning", json_text(event, "reasoning"));
    add_part(reply, "text", json_text(event, "text"));
    const char *stop = json_text(event, "stop_reason");
    json_set_text(reply, "finish_reason", stop ? stop : "unknown");
    attributes_set(span, "gen_ai.output.messages", output);
    if (!json_is(event, "purpose", "main") || !json_first(export->prompts))
        return;
    attributes_set(span, "gen_ai.input.messages", export->prompts);
    cJSON_Delete(export->prompts);
    export->prompts = cJSON_CreateArray();
}

static void take_turn(Export *export, const cJSON *event, cJSON *parent)
{
    gboolean is_own = json_int(export->exchange, "exchange", -1) == json_int(event, "exchange", 0);
    const cJSON *exchange = is_own ? export->exchange : NULL;
    cJSON *span = add_span(export, parent, KIND_CLIENT, json_int(exchange, "timing.total_ms", 0));
    size_t api = 0;
    while (apis[api].api && !json_is(event, "api", apis[api].api))
        api++;
    set_operation(span, apis[api].operation, json_text(event, "model"));
    attributes_set_text(span, "gen_ai.provider.name", apis[api].provider);
    if (json_is(event, "purpose", "main"))
        attributes_set_text(export->root, "gen_ai.provider.name", apis[api].provider);
    attributes_take(span, turn_sources, event, export->with_content);
    const char *stop = json_text(event, "stop_reason");
    g_autoptr(cJSON) reasons = stop ? cJSON_CreateStringArray(&stop, 1) : NULL;
    attributes_set(span, "gen_ai.response.finish_reasons", reasons);
    if (export->with_content)
        add_messages(export, event, span);
    gint64 status = json_int(exchange, "status", 0);
    g_autofree char *code = g_strdup_printf("%" G_GINT64_FORMAT, status);
    if (status >= 400 || json_text(event, "error") || json_maybe(event, "complete") == MAYBE_FALSE)
        set_error(export, span, status >= 400 ? code : "incomplete", json_text(event, "error"));
}

static void take_call(Export *export, const cJSON *event, cJSON *span)
{
    if (span != export->root)
        set_operation(span, "execute_tool", json_text(event, "name"));
}

static void take_result(Export *export, const cJSON *event, cJSON *span)
{
    if (span == export->root)
        return;
    gint64 start_us = g_ascii_strtoll(json_text(span, "startTimeUnixNano"), NULL, 10) / 1000;
    set_time(span, "endTimeUnixNano", MAX(export->now_us, start_us));
    if (json_true(event, "error"))
        set_error(export, span, "tool_error", NULL);
}

static void take_mcp(Export *export, const cJSON *event, cJSON *parent)
{
    cJSON *span = add_span(export, parent, KIND_CLIENT, json_int(event, "duration_ms", 0));
    const char *method = json_text(event, "method");
    set_name(span, method ? method : "mcp", json_text(event, "name"));
    attributes_take(span, mcp_sources, event, export->with_content);
    if (json_true(event, "error"))
        set_error(export, span, "tool_error", json_text(event, "text"));
}

static void add_event(Export *export, const cJSON *event, cJSON *span, const Source *sources)
{
    cJSON *events = json_member(span, "events");
    cJSON *entry = json_push_object(events ? events : cJSON_AddArrayToObject(span, "events"));
    g_autofree char *name = g_strconcat("gatepost.", json_text(event, "kind"), NULL);
    set_time(entry, "timeUnixNano", export->now_us);
    json_set_text(entry, "name", name);
    attributes_take(entry, sources, event, export->with_content);
}

static void take_memory_write(Export *export, const cJSON *event, cJSON *span)
{
    add_event(export, event, span, memory_sources);
}

static void take_warning(Export *export, const cJSON *event, cJSON *span)
{
    add_event(export, event, span, warning_sources);
}

/* Both apply to the span that owns the event, and either may be NULL. */
static const struct {
    const char *kind;
    const Source *sources;
    void (*take)(Export *export, const cJSON *event, cJSON *span);
} takers[] = {
    {"start", start_sources, take_start},
    {"session", session_sources, NULL},
    {"prompt", NULL, take_prompt},
    {"exchange", NULL, take_exchange},
    {"model_turn", NULL, take_turn},
    {"tool_call", call_sources, take_call},
    {"tool_result", result_sources, take_result},
    {"gate", gate_sources, NULL},
    {"effect", effect_sources, NULL},
    {"mcp", NULL, take_mcp},
    {"memory_write", NULL, take_memory_write},
    {"warning", NULL, take_warning},
    {"end", end_sources, take_end},
};

static void read_clock(Export *export, const cJSON *event)
{
    const char *text = json_text(event, "time");
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    if (time)
        export->now_us =
            g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    export->first_us = MIN(export->first_us, export->now_us);
    export->last_us = MAX(export->last_us, export->now_us);
}

static void take(Export *export, const cJSON *event)
{
    read_clock(export, event);
    if (!export->root) {
        g_autofree char *printed = json_print(event);
        export->trace_id = text_sha256(printed, strlen(printed));
        export->trace_id[TRACE_ID_DIGITS] = '\0';
        export->root = add_span(export, NULL, KIND_INTERNAL, 0);
        set_operation(export->root, "invoke_agent", NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++) {
        if (!json_is(event, "kind", takers[i].kind))
            continue;
        cJSON *span = owner_of(export, event);
        if (takers[i].sources)
            attributes_take(span, takers[i].sources, event, export->with_content);
        if (takers[i].take)
            takers[i].take(export, event, span);
    }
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
    g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(CallNames) names = call_names_new();
    Export export = {
        .with_content = with_content,
        .resource = resource,
        .spans = cJSON_AddArrayToObject(of_scope, "spans"),
        .names = names,
        .calls = calls,
        .prompts = cJSON_CreateArray(),
        .first_us = G_MAXINT64,
    };
    for (cJSON *event; (event = trace_reader_next(reader)); cJSON_Delete(event))
        take(&export, event);
    if (export.root)
        close_root(&export);
    g_free(export.trace_id);
    cJSON_Delete(export.exchange);
    cJSON_Delete(export.prompts);
    return request;
}
