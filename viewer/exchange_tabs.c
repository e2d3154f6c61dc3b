#include "viewer/exchange_tabs.h"

#include <string.h>

#include "base/array.h"
#include "base/unified.h"
#include "report/page.h"
#include "viewer/arguments.h"
#include "wire/codec.h"

/* A prompt is sent with the turn after it. */
static const Node *turn_of(const Outline *outline, const Node *node)
{
    for (guint at = node->position; node->kind == EVENT_PROMPT && at < outline->nodes->len; at++) {
        const Node *next = outline->nodes->pdata[at];
        if (next->kind == EVENT_MODEL_TURN && next->purpose == PURPOSE_MAIN)
            return next;
    }
    const Node *call = outline_call_of(node);
    if (call)
        return call->turn;
    return node->kind == EVENT_MODEL_TURN ? node : NULL;
}

static void add_raw(Buffer *buffer, const Outline *outline, const Node *node, TraceSide side)
{
    g_autoptr(Event) exchange = outline_event(outline, node);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body = trace_reader_body(outline->reader, exchange->exchange, side, &error);
    buffer_add_text(buffer, STYLE_BOLD, node->label);
    buffer_open_fold(buffer, "Headers");
    /* For a turn that shares its exchange, or has none, `node` may be an earlier turn. */
    if (exchange->kind == EVENT_EXCHANGE)
        buffer_add_json(buffer, side == TRACE_REQUEST ? exchange->http.request_headers
                                                      : exchange->http.response_headers);
    buffer_close_fold(buffer, TRUE);
    buffer_add_text(buffer, STYLE_BAD, error ? error->message : NULL);
    g_autoptr(cJSON) json = json_parse_bytes(body);
    if (json_first(json))
        buffer_add_json(buffer, json);
    else
        buffer_add_bytes(buffer, body);
}

static WireRequest *read_request(const Outline *outline, const Node *turn)
{
    if (!turn || !turn->exchange || turn->exchange->kind != EVENT_EXCHANGE)
        return NULL;
    g_autoptr(Event) exchange = outline_event(outline, turn->exchange);
    const char *path = exchange->http.path;
    if (!path || wire_api_for_target(path) == WIRE_API_NONE)
        return NULL;
    g_autoptr(GBytes) body =
        trace_reader_body(outline->reader, exchange->exchange, TRACE_REQUEST, NULL);
    return body ? wire_request_parse(wire_api_for_target(path), path, body, NULL) : NULL;
}

static gboolean same_message(const WireMessage *a, const WireMessage *b)
{
    gboolean same = a->role == b->role && a->texts->len == b->texts->len &&
                    a->calls->len == b->calls->len && a->results->len == b->results->len;
    for (guint i = 0; same && i < a->texts->len; i++)
        same = strcmp(a->texts->pdata[i], b->texts->pdata[i]) == 0;
    for (guint i = 0; same && i < a->calls->len; i++)
        same = !strcmp(((WireCall *)a->calls->pdata[i])->id, ((WireCall *)b->calls->pdata[i])->id);
    for (guint i = 0; same && i < a->results->len; i++)
        same = !strcmp(((WireResult *)a->results->pdata[i])->text,
                       ((WireResult *)b->results->pdata[i])->text);
    return same;
}

static void add_message(Buffer *buffer, const WireMessage *message)
{
    static const char *const roles[] = {"system", "user", "assistant"};
    ARRAY_EACH (const WireResult, result, message->results) {
        buffer_open_fold(buffer, "+ result of %s", result->call_id);
        buffer_add_text(buffer, STYLE_PLAIN, result->text);
        buffer_close_fold(buffer, FALSE);
    }
    ARRAY_EACH (const char, text, message->texts) {
        buffer_open_fold(buffer, "+ %s, %zu bytes", roles[message->role], strlen(text));
        buffer_add_text(buffer, STYLE_PLAIN, text);
        buffer_close_fold(buffer, strlen(text) > 1000);
    }
    ARRAY_EACH (const WireCall, call, message->calls) {
        const char *text = call->arguments ? call->arguments : "";
        g_autoptr(cJSON) parsed = json_parse(text, strlen(text));
        g_autoptr(cJSON) plain = cJSON_CreateString(text);
        buffer_open_fold(buffer, "+ call of %s", call->name ? call->name : "?");
        arguments_describe(buffer, parsed ? parsed : plain);
        buffer_close_fold(buffer, FALSE);
    }
}

static void add_new_tools(Buffer *buffer, const char *what, const WireRequest *request,
                          const WireRequest *other)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (WireTool, tool, other ? other->tools : NULL)
        g_hash_table_add(known, tool->name ? tool->name : "");
    g_autoptr(GString) names = g_string_new(NULL);
    ARRAY_EACH (const WireTool, tool, request ? request->tools : NULL) {
        if (tool->name && !g_hash_table_contains(known, tool->name))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", tool->name);
    }
    buffer_add_field(buffer, what, STYLE_PLAIN, names->len ? names->str : NULL);
}

static void add_system(Buffer *buffer, const char *system, const char *earlier)
{
    if (!system || g_strcmp0(system, earlier) == 0)
        return;
    buffer_open_fold(buffer, "%s, %zu bytes",
                     earlier ? "~ changed system prompt" : "+ system prompt", strlen(system));
    g_autoptr(GBytes) before = earlier ? g_bytes_new_static(earlier, strlen(earlier)) : NULL;
    g_autoptr(GBytes) after = g_bytes_new_static(system, strlen(system));
    g_autofree char *diff = earlier ? unified_diff("system", before, after) : NULL;
    if (diff)
        buffer_add_diff(buffer, diff);
    else
        buffer_add_text(buffer, STYLE_PLAIN, system);
    buffer_close_fold(buffer, TRUE);
}

static void add_context(Buffer *buffer, const Outline *outline, const Node *turn)
{
    g_autoptr(WireRequest) request = read_request(outline, turn);
    if (!request) {
        buffer_add_text(buffer, STYLE_DIM,
                        "This is not a model request that Gatepost can read; see 3.");
        return;
    }
    g_autoptr(WireRequest) earlier = read_request(outline, turn->turn);
    /* A request that names the turn before it resends nothing. */
    guint before = earlier && !request->previous_id ? earlier->messages->len : 0;
    guint kept = 0;
    while (kept < MIN(before, request->messages->len) &&
           same_message(earlier->messages->pdata[kept], request->messages->pdata[kept]))
        kept++;
    guint added = request->messages->len - kept;
    g_autofree char *summary =
        g_strdup_printf("%u new message%s, %u kept, %u dropped or rewritten; %zu bytes in all",
                        added, page_plural(added), kept, before - kept, request->body_len);
    buffer_add_text(buffer, STYLE_BOLD, summary);
    add_system(buffer, request->system, earlier ? earlier->system : NULL);
    add_new_tools(buffer, "+ tools", request, earlier);
    add_new_tools(buffer, "- tools", request->previous_id ? NULL : earlier, request);
    for (guint i = kept; i < request->messages->len; i++)
        add_message(buffer, request->messages->pdata[i]);
}

void exchange_tabs_describe(Buffer *buffer, const Outline *outline, const Node *node, Tab tab)
{
    const Node *turn = turn_of(outline, node);
    const Node *exchange = node->kind == EVENT_EXCHANGE ? node : turn ? turn->exchange : NULL;
    if (!exchange)
        buffer_add_text(buffer, STYLE_DIM, "No recorded exchange belongs to this row.");
    else if (tab == TAB_CONTEXT)
        add_context(buffer, outline, turn);
    else
        add_raw(buffer, outline, exchange, tab == TAB_REQUEST ? TRACE_REQUEST : TRACE_RESPONSE);
}
