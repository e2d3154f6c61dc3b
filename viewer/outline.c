#include "viewer/outline.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/call_names.h"
#include "trace/event.h"

#define MAX_LABEL_BYTES 240
#define MAX_DEPTH 12
#define MAX_SUBAGENT_CALLS 8
#define PROMPT_PREFIX_BYTES 200

/* A call that may have started a subagent. */
typedef struct {
    Node *call;
    char *prompt; /* the start of what it told the subagent, as JSON spells it */
} SubagentCall;

struct OutlineLinks {
    GStringChunk *texts;
    GHashTable *calls;      /* id to Node */
    GHashTable *exchanges;  /* number to the Node of its turn, or else of itself */
    GHashTable *last_turns; /* by the call that the conversation is under */
    GPtrArray *subagent_calls;
    CallNames *names;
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
        .calls = g_hash_table_new(g_str_hash, g_str_equal),
        .names = call_names_new(),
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
    g_hash_table_unref(links->calls);
    call_names_free(links->names);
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

Node *outline_call(const Outline *outline, const char *call_id)
{
    return call_id ? g_hash_table_lookup(outline->links->calls, call_id) : NULL;
}

static Node *call_named_by(const Outline *outline, const cJSON *event)
{
    return outline_call(outline, json_text(event, "call_id"));
}

static gpointer exchange_key(const cJSON *event)
{
    return GSIZE_TO_POINTER(json_int(event, "exchange", 0));
}

/* One line, with runs of white space as one blank, and the run's own folders left out. */
static const char *keep_label(const Outline *outline, const char *text)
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

static void take_start(Outline *outline, Node *node, const cJSON *event)
{
    if (node->seq != 1)
        return;
    outline->links->workspace = folder_prefix(json_text(event, "workspace.path"));
    outline->links->home = folder_prefix(json_text(event, "home"));
    if (json_text(event, "harness"))
        outline->harness =
            g_strjoin(" ", json_text(event, "harness"), json_text(event, "version"), NULL);
}

static void take_exchange(Outline *outline, Node *node, const cJSON *event)
{
    node->failed = json_text(event, "error") || json_int(event, "status", 0) >= 400;
    node->quiet = !node->failed;
    g_hash_table_insert(outline->links->exchanges, exchange_key(event), node);
}

/* A trace does not say which call started a subagent. Of several, it is the one whose words come
 * first in the subagent's request. */
static Node *find_subagent_call(Outline *outline, const cJSON *turn)
{
    const GPtrArray *subagent_calls = outline->links->subagent_calls;
    if (subagent_calls->len < 2)
        return subagent_calls->len ? ((SubagentCall *)subagent_calls->pdata[0])->call : NULL;
    g_autoptr(GBytes) request =
        trace_reader_body(outline->reader, json_int(turn, "exchange", 0), TRACE_REQUEST, NULL);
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
        if (node->kind == NODE_CALL && node->turn == call->turn && !node->changes)
            return NULL;
    }
    return call;
}

static void take_turn(Outline *outline, Node *node, const cJSON *event)
{
    struct OutlineLinks *links = outline->links;
    const char *purpose = json_text(event, "purpose");
    outline->turns++;
    node->failed = json_text(event, "error") != NULL;
    node->exchange = g_hash_table_lookup(links->exchanges, exchange_key(event));
    g_hash_table_insert(links->exchanges, exchange_key(event), node);
    if (purpose && strcmp(purpose, "main") != 0)
        node->tag = g_string_chunk_insert_const(links->texts, purpose);
    if (json_is(event, "purpose", "subagent"))
        node->parent = find_subagent_call(outline, event);
    if (json_is(event, "purpose", "reviewer"))
        node->parent = find_reviewed(outline);
    gconstpointer conversation =
        node->parent && json_is(event, "purpose", "subagent") ? (void *)node->parent : node->tag;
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

static void take_call(Outline *outline, Node *node, const cJSON *event)
{
    struct OutlineLinks *links = outline->links;
    Node *turn = g_hash_table_lookup(links->exchanges, exchange_key(event));
    if (turn && turn->kind == NODE_TURN && exchange_key(event)) {
        node->turn = turn;
        node->parent = turn->parent;
    }
    if (json_text(event, "call_id"))
        g_hash_table_insert(links->calls,
                            g_string_chunk_insert(links->texts, json_text(event, "call_id")), node);
    if (!node->turn || strcmp(node->turn->tag, "reviewer") != 0)
        links->last_call = node;
    note_subagent_call(outline, node, json_member(event, "arguments"));
}

static void take_result(Outline *outline, Node *node, const cJSON *event)
{
    node->failed = json_true(event, "error");
    if (node->parent)
        g_ptr_array_add(outline->answered, node->parent);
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

static void take_gate(Outline *outline, Node *node, const cJSON *event)
{
    node->verdict = verdict_from_name(json_text(event, "verdict"));
    node->rejected = json_is(event, "answer", "reject");
    node->approved = json_text(event, "answer") && !node->rejected;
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
    node->quiet = !json_text(event, "by") && !json_text(event, "answer") &&
                  !json_text(event, "rule") && !json_text(event, "reason");
    Node *review = g_hash_table_lookup(outline->links->exchanges,
                                       exchange_key(json_member(event, "reviewer")));
    if (review && review->kind == NODE_TURN && !review->parent &&
        review->position > call->position && strcmp(review->tag, "reviewer") == 0)
        move_under_call(outline, call, review);
}

static void take_memory(Outline *outline, Node *node, const cJSON *event)
{
    g_ptr_array_add(outline->writes, node);
}

static void take_step(Outline *outline, Node *node, const cJSON *event)
{
    node->quiet = json_text(event, "call_id") != NULL;
}

static void take_quietly(Outline *outline, Node *node, const cJSON *event)
{
    node->quiet = TRUE;
}

static const struct {
    const char *name;
    NodeKind kind;
    const char *tag;
    void (*take)(Outline *outline, Node *node, const cJSON *event);
} kinds[] = {
    {"exchange", NODE_EXCHANGE, "http", take_exchange},
    {"model_turn", NODE_TURN, "model", take_turn},
    {"tool_call", NODE_CALL, "call", take_call},
    {"tool_result", NODE_RESULT, "result", take_result},
    {"gate", NODE_GATE, "gate", take_gate},
    {"prompt", NODE_PROMPT, "prompt", NULL},
    {"memory_write", NODE_MEMORY, "memory", take_memory},
    {"files", NODE_FILES, "files", NULL},
    {"effect", NODE_EFFECT, "check", NULL},
    {"warning", NODE_WARNING, "warning", NULL},
    {"start", NODE_START, "start", take_start},
    {"end", NODE_END, "end", NULL},
    {"step", NODE_OTHER, "step", take_step},
    {"context", NODE_OTHER, "context", take_quietly},
    {NULL, NODE_OTHER, NULL, NULL},
};

/* A receipt goes straight under its call; anything else after what the parent already holds. */
static void place(Outline *outline, Node *node)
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
        while (node->kind != NODE_GATE && at < nodes->len &&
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

static void label_node(Outline *outline, Node *node, const cJSON *event)
{
    const char *whole = node->kind == NODE_MEMORY ? NULL : event_long_text(event);
    const char *text = node->kind == NODE_RESULT ? skip_preamble(whole) : whole;
    g_autofree char *summary = text && *text ? NULL : event_summary(event);
    node->label = keep_label(outline, summary ? summary : text);
    node->calls_only = node->kind == NODE_TURN && summary;
    node->shortened =
        node->kind != NODE_RESULT || text != whole || strcmp(node->label, text ? text : "") != 0;
}

static void add_event(Outline *outline, const cJSON *event)
{
    const char *name = json_text(event, "kind");
    size_t row = 0;
    while (kinds[row].name && strcmp(kinds[row].name, name) != 0)
        row++;
    Node *node = g_new(Node, 1);
    *node = (Node){
        .kind = kinds[row].kind,
        .tag = kinds[row].tag ? kinds[row].tag : keep_label(outline, name),
        .parent = kinds[row].kind == NODE_CALL ? NULL : call_named_by(outline, event),
        .mark = trace_reader_mark(outline->reader),
        .time = event_time(event),
        .seq = json_int(event, "seq", 0),
        .results_seen = outline->answered->len,
    };
    if (kinds[row].take)
        kinds[row].take(outline, node, event);
    label_node(outline, node, event);
    place(outline, node);
}

gboolean outline_load(Outline *outline, gint64 deadline_us)
{
    if (!outline->loading && !outline_is_live(outline))
        return FALSE;
    guint before = outline->nodes->len;
    do {
        g_autoptr(cJSON) event = trace_reader_next(outline->reader);
        outline->loading = event != NULL;
        call_names_apply(outline->links->names, event);
        if (event)
            add_event(outline, event);
    } while (outline->loading && g_get_monotonic_time() < deadline_us);
    return outline->nodes->len > before || !outline_is_live(outline);
}

gboolean outline_is_live(const Outline *outline)
{
    return trace_reader_state(outline->reader) == TRACE_OPEN;
}

cJSON *outline_event(const Outline *outline, const Node *node)
{
    return trace_reader_event_at(outline->reader, node->mark);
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

Node *outline_child_of_kind(const Outline *outline, const Node *parent, NodeKind kind)
{
    Node *child = outline_child(outline, parent, NULL);
    while (child && child->kind != kind)
        child = outline_child(outline, parent, child);
    return child;
}

Node *outline_call_of(const Node *node)
{
    if (node->kind == NODE_CALL)
        return (Node *)node;
    return node->kind == NODE_TURN ? NULL : node->parent;
}

gboolean outline_is_denial(const Node *node)
{
    return node->rejected || node->verdict == VERDICT_DENIED || node->verdict == VERDICT_CONTAINED;
}
