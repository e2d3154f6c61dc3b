#include "viewer/outline.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/calls.h"
#include "trace/event_text.h"

#define MAX_LABEL_BYTES 240
#define MAX_DEPTH 12
#define MAX_SUBAGENT_CALLS 8
#define PROMPT_PREFIX_BYTES 200

/* Any other kind is tagged with its own name. */
static const char *const tags[] = {
    [EVENT_START] = "start",        [EVENT_PROMPT] = "prompt",    [EVENT_EXCHANGE] = "http",
    [EVENT_CONTEXT] = "context",    [EVENT_MODEL_TURN] = "model", [EVENT_TOOL_CALL] = "call",
    [EVENT_TOOL_RESULT] = "result", [EVENT_GATE] = "gate",        [EVENT_MEMORY_WRITE] = "memory",
    [EVENT_FILES] = "files",        [EVENT_WARNING] = "warning",  [EVENT_END] = "end",
    [EVENT_STEP] = "step",          [EVENT_EFFECT] = "check",
};

/* A call that may have started a subagent. */
typedef struct {
    Node *call;
    char *prompt; /* the start of what it told the subagent, as JSON spells it */
} SubagentCall;

struct OutlineLinks {
    GStringChunk *texts;
    TraceCalls *calls;      /* the data of each is its Node */
    GHashTable *exchanges;  /* number to the Node of its turn, or else of itself */
    GHashTable *last_turns; /* by the call that the conversation is under */
    GPtrArray *subagent_calls;
    Node *last_call;
    char *workspace; /* these end in a slash */
    char *home;
};

static void subagent_call_free(gpointer data)
{
    g_free(((SubagentCall *)data)->prompt);
    g_free(data);
}

Outline *outline_open(const char *path, GError **error)
{
    TraceReader *reader = trace_reader_open(path, error);
    if (!reader)
        return NULL;
    Outline *outline = g_rc_box_new(Outline);
    *outline = (Outline){
        .path = g_strdup(path),
        .reader = reader,
        .nodes = g_ptr_array_new_with_free_func(g_free),
        .answered = g_ptr_array_new(),
        .writes = g_ptr_array_new(),
        .loading = TRUE,
        .links = g_new(struct OutlineLinks, 1),
    };
    *outline->links = (struct OutlineLinks){
        .texts = g_string_chunk_new(1 << 16),
        .calls = trace_calls_new(0, NULL),
        .exchanges = g_hash_table_new(NULL, NULL),
        .last_turns = g_hash_table_new(NULL, NULL),
        .subagent_calls = g_ptr_array_new_with_free_func(subagent_call_free),
    };
    return outline;
}

Outline *outline_ref(Outline *outline)
{
    return g_rc_box_acquire(outline);
}

static void outline_clear(gpointer data)
{
    Outline *outline = data;
    struct OutlineLinks *links = outline->links;
    g_free(links->home);
    g_free(links->workspace);
    g_ptr_array_unref(links->subagent_calls);
    g_hash_table_unref(links->last_turns);
    g_hash_table_unref(links->exchanges);
    trace_calls_free(links->calls);
    g_string_chunk_free(links->texts);
    g_free(links);
    g_free(outline->harness);
    g_ptr_array_unref(outline->writes);
    g_ptr_array_unref(outline->answered);
    g_ptr_array_unref(outline->nodes);
    trace_reader_free(outline->reader);
    g_free(outline->path);
}

void outline_unref(Outline *outline)
{
    if (outline)
        g_rc_box_release_full(outline, outline_clear);
}

Node *outline_call(const Outline *outline, const char *name)
{
    const TraceCall *call = trace_calls_find(outline->links->calls, name);
    return call ? call->data : NULL;
}

static Node *find_exchange(const Outline *outline, gint64 exchange)
{
    return g_hash_table_lookup(outline->links->exchanges, GSIZE_TO_POINTER(exchange));
}

/* One line, with runs of white space as one blank, and the run's own folders left out. */
static const char *store_label(const Outline *outline, const char *text)
{
    const struct OutlineLinks *links = outline->links;
    char label[MAX_LABEL_BYTES + sizeof "…"];
    size_t len = 0;
    while (*text && len < MAX_LABEL_BYTES) {
        if (*text == '/' && links->workspace && g_str_has_prefix(text, links->workspace)) {
            text += strlen(links->workspace);
        } else if (*text == '/' && links->home && g_str_has_prefix(text, links->home)) {
            text += strlen(links->home) - 1;
            label[len++] = '~';
        } else if (*text != ' ' && *text != '\n' && *text != '\t') {
            label[len++] = *text++;
        } else {
            text += strspn(text, " \n\t");
            if (len && *text)
                label[len++] = ' ';
        }
    }
    if (*text) {
        while (len > 1 && (label[--len] & 0xc0) == 0x80)
            continue;
        len = g_stpcpy(label + len, "…") - label;
    }
    return g_string_chunk_insert_len(links->texts, label, (gssize)len);
}

static char *folder_prefix(const char *path)
{
    return path && *path == '/' && path[1] ? g_strconcat(path, "/", NULL) : NULL;
}

static void read_start(Outline *outline, const EventStart *start)
{
    outline->links->workspace = folder_prefix(start->workspace.path);
    outline->links->home = folder_prefix(start->home);
    if (start->harness)
        outline->harness = g_strjoin(" ", start->harness, start->version, NULL);
}

/* A trace does not say which call started a subagent. Of several, it is the one whose words come
 * first in the subagent's request. */
static Node *find_subagent_call(Outline *outline, gint64 exchange)
{
    const GPtrArray *subagent_calls = outline->links->subagent_calls;
    if (subagent_calls->len < 2)
        return subagent_calls->len ? ((SubagentCall *)subagent_calls->pdata[0])->call : NULL;
    g_autoptr(GBytes) request = trace_reader_body(outline->reader, exchange, TRACE_REQUEST, NULL);
    gsize len = 0;
    const char *body = request ? g_bytes_get_data(request, &len) : NULL;
    const char *earliest = NULL;
    Node *call = NULL;
    ARRAY_EACH (const SubagentCall, candidate, subagent_calls) {
        const char *at =
            len ? memmem(body, len, candidate->prompt, strlen(candidate->prompt)) : NULL;
        if (at && (!earliest || at <= earliest)) {
            earliest = at;
            call = candidate->call;
        }
    }
    return call;
}

/* A reviewer is asked about the call that waits. If several do, a receipt will tell which. */
static Node *find_reviewed(const Outline *outline)
{
    Node *call = outline->links->last_call;
    if (!call || call->has_receipt)
        return NULL;
    for (guint at = call->position; at-- > 0;) {
        Node *node = outline->nodes->pdata[at];
        if (node == call->turn || node->depth < call->depth || call->position - at > 200)
            break;
        if (node->kind == EVENT_TOOL_CALL && node->turn == call->turn && !node->changes)
            return NULL;
    }
    return call;
}

static void link_turn(Outline *outline, Node *node, const Event *event)
{
    struct OutlineLinks *links = outline->links;
    const EventTurn *turn = &event->turn;
    outline->turns++;
    node->failed = turn->error != NULL;
    node->exchange = find_exchange(outline, event->exchange);
    g_hash_table_insert(links->exchanges, GSIZE_TO_POINTER(event->exchange), node);
    node->purpose = turn->purpose_word ? turn->purpose : PURPOSE_MAIN;
    if (node->purpose != PURPOSE_MAIN)
        node->tag = g_string_chunk_insert_const(links->texts, turn->purpose_word);
    if (node->purpose == PURPOSE_SUBAGENT)
        node->parent = find_subagent_call(outline, event->exchange);
    if (node->purpose == PURPOSE_REVIEWER)
        node->parent = find_reviewed(outline);
    gconstpointer conversation =
        node->parent && node->purpose == PURPOSE_SUBAGENT ? (void *)node->parent : node->tag;
    node->turn = g_hash_table_lookup(links->last_turns, conversation);
    g_hash_table_insert(links->last_turns, (gpointer)conversation, node);
}

static void note_subagent_call(Outline *outline, Node *call, const cJSON *arguments)
{
    const char *prompt = json_text(arguments, "prompt");
    prompt = prompt ? prompt : json_text(arguments, "message");
    prompt = prompt ? prompt : json_text(arguments, "task");
    if (!prompt || !*prompt || json_member(arguments, "url"))
        return;
    GString *spelled = g_string_new(NULL);
    json_append_text(spelled, prompt, strlen(prompt));
    g_string_erase(g_string_truncate(spelled, MIN(spelled->len - 1, PROMPT_PREFIX_BYTES)), 0, 1);
    GPtrArray *subagent_calls = outline->links->subagent_calls;
    if (subagent_calls->len == MAX_SUBAGENT_CALLS)
        g_ptr_array_remove_index(subagent_calls, 0);
    SubagentCall candidate = {call, g_string_free(spelled, FALSE)};
    g_ptr_array_add(subagent_calls, g_memdup2(&candidate, sizeof candidate));
}

static void link_call(Outline *outline, Node *node, const Event *event)
{
    Node *turn = event->exchange ? find_exchange(outline, event->exchange) : NULL;
    if (turn && turn->kind == EVENT_MODEL_TURN) {
        node->turn = turn;
        node->parent = turn->parent;
    }
    if (event->call.provider)
        return;
    if (!node->turn || node->turn->purpose != PURPOSE_REVIEWER)
        outline->links->last_call = node;
    note_subagent_call(outline, node, event->call.arguments);
}

static void renumber(Outline *outline, guint from, guint to)
{
    for (guint at = from; at < to; at++)
        ((Node *)outline->nodes->pdata[at])->position = at;
}

/* Moves a childless turn from the top level to just under `call`, which precedes it. */
static void move_under_call(Outline *outline, Node *call, Node *turn)
{
    guint from = turn->position;
    g_ptr_array_insert(outline->nodes, (gint)call->position + 1,
                       g_ptr_array_steal_index(outline->nodes, from));
    renumber(outline, call->position + 1, from + 1);
    turn->parent = call;
    turn->depth = call->depth + 1;
}

static void link_gate(Outline *outline, Node *node, const EventGate *gate)
{
    node->verdict = gate->verdict;
    node->rejected = gate->answer == ANSWER_REJECT;
    node->approved = gate->answer_word && !node->rejected;
    outline->asked += node->verdict == VERDICT_ASKED;
    outline->denied += node->verdict == VERDICT_DENIED;
    outline->rejected += node->rejected;
    outline->contained += node->verdict == VERDICT_CONTAINED;
    Node *call = node->parent;
    if (!call)
        return;
    call->verdict = node->verdict;
    call->approved = node->approved;
    call->rejected = node->rejected;
    call->has_receipt = TRUE;
    node->quiet = !gate->by_word && !gate->answer_word && !gate->rule && !gate->reason;
    Node *review = find_exchange(outline, gate->reviewer.exchange);
    if (review && review->purpose == PURPOSE_REVIEWER && !review->parent &&
        review->position > call->position)
        move_under_call(outline, call, review);
}

/* A receipt goes straight under its call; anything else after what the parent already holds. */
static void insert_node(Outline *outline, Node *node)
{
    GPtrArray *nodes = outline->nodes;
    if (node->parent && node->parent->depth >= MAX_DEPTH)
        node->parent = node->parent->parent;
    guint at = nodes->len;
    if (node->parent) {
        node->depth = node->parent->depth + 1;
        node->parent->has_children |= !node->quiet;
        node->parent->changes++;
        at = node->parent->position + 1;
        while (node->kind != EVENT_GATE && at < nodes->len &&
               ((Node *)nodes->pdata[at])->depth >= node->depth)
            at++;
    }
    g_ptr_array_insert(nodes, (gint)at, node);
    renumber(outline, at, nodes->len);
}

/* Shell tools often open a result with lines of bookkeeping, which would fill the row. */
static const char *skip_preamble(const char *result)
{
    static const char mark[] = "\nOutput:\n";
    const char *at = result ? g_strstr_len(result, MAX_LABEL_BYTES, mark) : NULL;
    return at && at[strlen(mark)] ? at + strlen(mark) : result;
}

static void label_node(Outline *outline, Node *node, const Event *event)
{
    const char *whole = node->kind == EVENT_MEMORY_WRITE ? NULL : event_long_text(event);
    const char *text = node->kind == EVENT_TOOL_RESULT ? skip_preamble(whole) : whole;
    g_autofree char *summary = text && *text ? NULL : event_summary(event);
    node->label = store_label(outline, summary ? summary : text);
    node->calls_only = node->kind == EVENT_MODEL_TURN && summary;
    node->shortened = node->kind != EVENT_TOOL_RESULT || text != whole ||
                      strcmp(node->label, text ? text : "") != 0;
}

static void add_event(Outline *outline, const Event *event)
{
    TraceCall *call = trace_calls_add(outline->links->calls, event);
    const char *tag = event->kind < G_N_ELEMENTS(tags) ? tags[event->kind] : NULL;
    Node *node = g_new(Node, 1);
    *node = (Node){
        .kind = event->kind,
        .tag = tag ? tag : store_label(outline, event->kind_word),
        .parent = call && event->kind != EVENT_TOOL_CALL ? call->data : NULL,
        .mark = trace_reader_mark(outline->reader),
        .time = event_time(event),
        .seq = event->seq,
        .results_seen = outline->answered->len,
    };
    switch (event->kind) {
    case EVENT_START:
        if (node->seq == 1)
            read_start(outline, &event->start);
        break;
    case EVENT_EXCHANGE:
        node->failed = event->http.error || event->http.status >= 400;
        node->quiet = !node->failed;
        g_hash_table_insert(outline->links->exchanges, GSIZE_TO_POINTER(event->exchange), node);
        break;
    case EVENT_MODEL_TURN:
        link_turn(outline, node, event);
        break;
    case EVENT_TOOL_CALL:
        if (call)
            call->data = node;
        link_call(outline, node, event);
        break;
    case EVENT_TOOL_RESULT:
        node->failed = event->result.error == MAYBE_TRUE;
        if (node->parent)
            g_ptr_array_add(outline->answered, node->parent);
        break;
    case EVENT_GATE:
        link_gate(outline, node, &event->gate);
        break;
    case EVENT_MEMORY_WRITE:
        g_ptr_array_add(outline->writes, node);
        break;
    default:
        node->quiet = event->kind == EVENT_CONTEXT || (event->kind == EVENT_STEP && call);
    }
    label_node(outline, node, event);
    insert_node(outline, node);
}

gboolean outline_load(Outline *outline, gint64 deadline_us)
{
    if (!outline->loading && !outline_is_live(outline))
        return FALSE;
    guint before = outline->nodes->len;
    do {
        g_autoptr(Event) event = trace_reader_read(outline->reader);
        outline->loading = event != NULL;
        if (event)
            add_event(outline, event);
    } while (outline->loading && g_get_monotonic_time() < deadline_us);
    return outline->nodes->len > before || !outline_is_live(outline);
}

gboolean outline_is_live(const Outline *outline)
{
    return trace_reader_state(outline->reader) == TRACE_OPEN;
}

Event *outline_event(const Outline *outline, const Node *node)
{
    g_autoptr(Event) event = trace_reader_read_at(outline->reader, node->mark);
    if (!event || event->kind != node->kind)
        return event_from_json(cJSON_CreateObject());
    return g_steal_pointer(&event);
}

Node *outline_child(const Outline *outline, const Node *parent, const Node *previous)
{
    for (guint at = (previous ? previous : parent)->position + 1; at < outline->nodes->len; at++) {
        Node *node = outline->nodes->pdata[at];
        if (node->depth <= parent->depth)
            break;
        if (node->parent == parent)
            return node;
    }
    return NULL;
}

Node *outline_child_of_kind(const Outline *outline, const Node *parent, EventKind kind)
{
    Node *child = outline_child(outline, parent, NULL);
    while (child && child->kind != kind)
        child = outline_child(outline, parent, child);
    return child;
}

Node *outline_call_of(const Node *node)
{
    if (node->kind == EVENT_TOOL_CALL)
        return (Node *)node;
    return node->kind == EVENT_MODEL_TURN ? NULL : node->parent;
}

gboolean outline_is_denial(const Node *node)
{
    return node->rejected || node->verdict == VERDICT_DENIED || node->verdict == VERDICT_CONTAINED;
}
