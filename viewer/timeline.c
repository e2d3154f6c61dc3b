/* One row for each node of the outline. */
#include <string.h>

#include "report/page.h"
#include "trace/event_text.h"
#include "viewer/detail.h"
#include "viewer/views.h"

#define TAG_COLUMN 10
#define TREE_COLUMN 24
#define BIT(kind) (1U << (kind))

static const struct {
    const char *name;
    guint kinds;
} kind_filters[] = {
    {NULL, 0},
    {"prompts", BIT(EVENT_PROMPT)},
    {"model turns", BIT(EVENT_MODEL_TURN)},
    {"calls", BIT(EVENT_TOOL_CALL)},
    {"receipts", BIT(EVENT_GATE)},
    {"results", BIT(EVENT_TOOL_RESULT)},
    {"memory writes", BIT(EVENT_MEMORY_WRITE)},
    {"file changes", BIT(EVENT_FILES)},
    {"warnings", BIT(EVENT_WARNING)},
    {"exchanges", BIT(EVENT_EXCHANGE)},
    {"every event", ~0U},
};

/* The first stands for any. */
static const Verdict verdict_filters[] = {
    VERDICT_NOT_REACHED, VERDICT_DENIED,      VERDICT_ASKED,   VERDICT_CONTAINED,
    VERDICT_ALLOWED,     VERDICT_UNAVAILABLE, VERDICT_UNKNOWN,
};

typedef struct {
    View view;
    Outline *outline;
    guint kind_filter;
    guint verdict_filter;
    gboolean following;
    gboolean touched; /* the user has moved since it opened */
    guint wanted_seq; /* where to go, once that has been read */
    char *wanted_call;
} Timeline;

static Node *node_of(View *view, int row)
{
    return ((Timeline *)view)->outline->nodes->pdata[row];
}

static int timeline_count(View *view)
{
    return (int)((Timeline *)view)->outline->nodes->len;
}

static void timeline_title(View *view, GString *out)
{
    const Timeline *timeline = (Timeline *)view;
    const Outline *outline = timeline->outline;
    TraceState state = trace_reader_state(outline->reader);
    g_string_append(out, timeline->following && state == TRACE_OPEN ? "Follow" : "Timeline");
    if (outline->loading || state != TRACE_WHOLE)
        g_string_append_printf(out, " [%s]",
                               outline->loading ? "loading" : trace_state_names[state]);
    if (timeline->verdict_filter)
        g_string_append_printf(out, " [%s]",
                               verdict_names[verdict_filters[timeline->verdict_filter]]);
    if (timeline->kind_filter)
        g_string_append_printf(out, " [%s]", kind_filters[timeline->kind_filter].name);
    g_string_append_printf(out, "  %u turn%s, %u asked, %u denied, %u memory write%s",
                           outline->turns, page_plural(outline->turns), outline->asked,
                           outline->denied, outline->writes->len,
                           page_plural(outline->writes->len));
    if (outline->harness)
        g_string_append_printf(out, "  %s", outline->harness);
}

static Style style_of(const Node *node)
{
    if (node->kind == EVENT_WARNING || (node->failed && node->kind != EVENT_TOOL_RESULT))
        return STYLE_BAD;
    if (node->kind == EVENT_GATE)
        return outline_is_denial(node) ? STYLE_REMOVED : STYLE_PLAIN;
    if (node->kind == EVENT_PROMPT)
        return STYLE_BOLD;
    if (node->kind == EVENT_MEMORY_WRITE)
        return STYLE_MEMORY;
    if (node->kind == EVENT_MODEL_TURN)
        return node->calls_only ? STYLE_DIM : STYLE_PLAIN;
    return node->kind == EVENT_TOOL_CALL ? STYLE_PLAIN : STYLE_DIM;
}

void timeline_draw_verdict(const Node *call, LineWriter *writer)
{
    if (!call->has_receipt) {
        writer->x += 2;
        line_put(writer, STYLE_PLAIN, call->tag);
        return;
    }
    Style style = call->rejected ? STYLE_BAD : screen_verdict_style(call->verdict);
    line_put(writer, style, screen_verdict_label(call->verdict));
    if (call->verdict == VERDICT_ASKED)
        line_put(writer, style, call->rejected ? ": no" : call->approved ? ": yes" : "");
}

static void draw_tag(const Node *node, LineWriter *writer)
{
    int width = TREE_COLUMN - TAG_COLUMN - 1;
    if (node->kind == EVENT_TOOL_CALL)
        timeline_draw_verdict(node, writer);
    else if (node->kind == EVENT_MEMORY_WRITE)
        line_put(writer, STYLE_MEMORY, "+ memory");
    else {
        writer->x += 2;
        line_put_within(writer, node->kind == EVENT_MODEL_TURN ? STYLE_DIM : style_of(node),
                        width - 2,
                        node->kind == EVENT_TOOL_RESULT && node->failed ? "error" : node->tag);
    }
}

static void timeline_draw(View *view, int row, LineWriter *writer)
{
    const Timeline *timeline = (Timeline *)view;
    const Node *node = node_of(view, row);
    gboolean flat = timeline->kind_filter != 0;
    g_autofree char *time = event_format_time(node->time, "%T");
    if (flat || !node->parent || node->kind == EVENT_TOOL_CALL || node->kind == EVENT_MODEL_TURN)
        line_put(writer, STYLE_DIM, time);
    line_tab(writer, TAG_COLUMN);
    draw_tag(node, writer);
    line_tab(writer, TREE_COLUMN);
    for (int depth = 0; !flat && depth < node->depth; depth++)
        line_put(writer, STYLE_DIM, "│ ");
    if (!flat && node->has_children)
        line_put(writer, STYLE_DIM, node->folded ? "▸ " : "▾ ");
    line_put_label(writer, style_of(node), node->label);
}

static gboolean is_filtered_out(const Timeline *timeline, const Node *node)
{
    if (timeline->kind_filter ? !(kind_filters[timeline->kind_filter].kinds & BIT(node->kind))
                              : node->quiet)
        return TRUE;
    const Node *call = outline_call_of(node);
    return timeline->verdict_filter &&
           (!call || call->verdict != verdict_filters[timeline->verdict_filter]);
}

/* A filter looks inside what is folded. */
static gboolean timeline_hidden(View *view, int row)
{
    const Timeline *timeline = (Timeline *)view;
    const Node *node = node_of(view, row);
    if (is_filtered_out(timeline, node))
        return TRUE;
    while (!timeline->kind_filter && (node = node->parent)) {
        if (node->folded && !is_filtered_out(timeline, node))
            return TRUE;
    }
    return FALSE;
}

static void timeline_reveal(View *view, int row)
{
    Timeline *timeline = (Timeline *)view;
    timeline->touched = TRUE;
    timeline->following = FALSE;
    for (Node *node = node_of(view, row)->parent; node; node = node->parent)
        node->folded = FALSE;
}

gboolean timeline_node_matches(const Outline *outline, const Node *node, SearchKind kind,
                               const GRegex *pattern)
{
    if (kind == SEARCH_TEXT) {
        if (view_text_matches(pattern, node->label))
            return TRUE;
        g_autoptr(Event) event = node->shortened ? outline_event(outline, node) : NULL;
        g_autofree char *text = event ? event_search_text(event) : NULL;
        return text && g_regex_match(pattern, text, 0, NULL);
    }
    if (kind == SEARCH_MEMORY)
        return node->kind == EVENT_MEMORY_WRITE;
    if (node->kind == EVENT_TOOL_CALL ? !node->has_receipt
                                      : node->kind != EVENT_GATE || node->parent)
        return FALSE;
    return kind == SEARCH_GATE ||
           (kind == SEARCH_DENIAL ? outline_is_denial(node) : node->verdict == VERDICT_ASKED);
}

static gboolean timeline_matches(View *view, int row, SearchKind kind, const GRegex *pattern)
{
    const Timeline *timeline = (Timeline *)view;
    return !is_filtered_out(timeline, node_of(view, row)) &&
           timeline_node_matches(timeline->outline, node_of(view, row), kind, pattern);
}

static void fold_at_cursor(View *view, Request request)
{
    Node *node = node_of(view, view->cursor);
    gboolean outward = !node->has_children || (request == REQUEST_LEFT && node->folded);
    if (outward && request != REQUEST_RIGHT && node->parent)
        node = node->parent;
    node->folded = request == REQUEST_LEFT || (request == REQUEST_FOLD && !node->folded);
    view->cursor = (int)node->position;
}

static void fold_all(View *view, gboolean folded)
{
    for (int row = 0; row < timeline_count(view); row++)
        node_of(view, row)->folded = folded;
    while (folded && node_of(view, view->cursor)->parent)
        view->cursor = (int)node_of(view, view->cursor)->parent->position;
}

static gboolean change_filter(Timeline *timeline, Request request)
{
    if (request == REQUEST_FILTER)
        timeline->kind_filter = (timeline->kind_filter + 1) % G_N_ELEMENTS(kind_filters);
    else if (request == REQUEST_FILTER_VERDICT)
        timeline->verdict_filter = (timeline->verdict_filter + 1) % G_N_ELEMENTS(verdict_filters);
    else if (request == REQUEST_CANCEL)
        timeline->kind_filter = timeline->verdict_filter = 0;
    else
        return FALSE;
    return TRUE;
}

static gboolean timeline_request(View *view, Request request)
{
    Timeline *timeline = (Timeline *)view;
    const Outline *outline = timeline->outline;
    gboolean growing = outline->loading || outline_is_live(outline);
    timeline->touched = TRUE;
    /* The title has room only for the count of `denied`, and the key stops at more than those. */
    if ((request == REQUEST_NEXT_DENIAL || request == REQUEST_PREVIOUS_DENIAL) &&
        !outline->loading && outline->rejected + outline->contained > 0)
        status_say(view->status, "d stops at: %u denied, %u rejected, %u contained.  Enter details",
                   outline->denied, outline->rejected, outline->contained);
    if (request >= REQUEST_DOWN && request <= REQUEST_LAST) {
        timeline->following = request == REQUEST_LAST && growing;
        return FALSE;
    }
    /* A row that is being looked at must stay under the cursor. */
    if (request >= REQUEST_ENTER && request <= REQUEST_PAGER) {
        timeline->following = FALSE;
        return FALSE;
    }
    if (request == REQUEST_FOLLOW) {
        timeline->following = !timeline->following && growing;
        if (!growing)
            status_say(view->status, "This recording has ended.");
    } else if (view_has_cursor(view) && request >= REQUEST_FOLD_ALL &&
               request <= REQUEST_UNFOLD_ALL) {
        fold_all(view, request == REQUEST_FOLD_ALL);
    } else if (view_has_cursor(view) &&
               (request == REQUEST_FOLD || request == REQUEST_LEFT || request == REQUEST_RIGHT)) {
        fold_at_cursor(view, request);
    } else {
        return request == REQUEST_TIMELINE || change_filter(timeline, request);
    }
    return TRUE;
}

static void go_to_wanted(Timeline *timeline)
{
    const Outline *outline = timeline->outline;
    const Node *node = outline_call(outline, timeline->wanted_call);
    for (guint at = 0; timeline->wanted_seq && timeline->wanted_seq <= outline->nodes->len && !node;
         at++) {
        if (node_of(&timeline->view, (int)at)->seq == timeline->wanted_seq)
            node = node_of(&timeline->view, (int)at);
    }
    if (node)
        view_jump(&timeline->view,
                  (int)(node->quiet && node->parent ? node->parent : node)->position);
}

static Progress timeline_load(View *view, gint64 deadline_us)
{
    Timeline *timeline = (Timeline *)view;
    Outline *outline = timeline->outline;
    gboolean was_loading = outline->loading;
    const Node *cursor = timeline_count(view) ? node_of(view, view->cursor) : NULL;
    const Node *top = timeline_count(view) ? node_of(view, view->top) : NULL;
    view->stale |= outline_load(outline, deadline_us);
    view->cursor = cursor ? (int)cursor->position : 0;
    view->top = top ? (int)top->position : 0;
    if (!timeline->touched)
        go_to_wanted(timeline);
    timeline->following |= !timeline->touched && outline_is_live(outline);
    if (timeline->following && timeline_count(view)) {
        view->cursor = timeline_count(view) - 1;
        view_move(view, view_has_cursor(view) ? 0 : -1);
    }
    if (outline->loading)
        return PROGRESS_BUSY;
    if (outline_is_live(outline))
        return PROGRESS_WAITING;
    if (was_loading && timeline->wanted_seq > outline->nodes->len)
        status_say(view->status, "There is no event %u; the last is %u.", timeline->wanted_seq,
                   outline->nodes->len);
    if (was_loading && trace_reader_problem(outline->reader))
        status_say(view->status, "The trace%s",
                   trace_reader_problem(outline->reader) + strlen(outline->path));
    timeline->following = FALSE;
    return PROGRESS_DONE;
}

static void timeline_describe(View *view, int row, Tab tab, Buffer *buffer)
{
    detail_describe(buffer, ((Timeline *)view)->outline, node_of(view, row), tab);
}

static guint64 timeline_subject(View *view, int row)
{
    return detail_subject(node_of(view, row));
}

static TracePlace timeline_trace(View *view)
{
    Outline *outline = ((Timeline *)view)->outline;
    return (TracePlace){.path = outline->path, .outline = outline};
}

static void timeline_clear(View *view)
{
    outline_unref(((Timeline *)view)->outline);
    g_free(((Timeline *)view)->wanted_call);
}

View *timeline_open(TracePlace place, gboolean follow, GError **error)
{
    static const ViewOps ops = {
        .hints = "Enter details  d denied  a asked  m memory  / find  f,v filter  ? help  q back",
        .count = timeline_count,
        .title = timeline_title,
        .draw = timeline_draw,
        .matches = timeline_matches,
        .clear = timeline_clear,
        .hidden = timeline_hidden,
        .reveal = timeline_reveal,
        .request = timeline_request,
        .describe = timeline_describe,
        .subject = timeline_subject,
        .has_tabs = TRUE,
        .load = timeline_load,
        .trace = timeline_trace,
    };
    Outline *outline = place.outline ? outline_ref(place.outline) : outline_open(place.path, error);
    if (!outline)
        return NULL;
    Timeline *timeline = view_new(&ops, sizeof *timeline);
    timeline->view.empty = "Nothing to show. Esc clears the filters.";
    timeline->outline = outline;
    timeline->wanted_seq = place.seq;
    timeline->wanted_call = g_strdup(place.call_id);
    timeline->following = follow;
    return &timeline->view;
}
