/* Each memory write: what it added, the call that made it, and what the model had read. */
#include "report/page.h"
#include "trace/event_text.h"
#include "viewer/detail.h"
#include "viewer/prior_reads.h"
#include "viewer/views.h"

#define MAX_READS 3
#define MAX_ADDED_LINES 3
#define RELATION_COLUMN 10
#define VERDICT_COLUMN 26
#define LABEL_COLUMN 40

typedef struct {
    const Node *node;
    const char *relation; /* how a call bears on the write; NULL in the write's own rows */
    char *added;          /* a line that was written, or NULL */
} MemoryRow;

typedef struct {
    View view;
    Outline *outline;
    GArray *rows; /* of MemoryRow */
    guint writes; /* how many have their rows */
} Memory;

static const MemoryRow *row_of(View *view, int row)
{
    return &g_array_index(((Memory *)view)->rows, MemoryRow, row);
}

static int memory_count(View *view)
{
    return (int)((Memory *)view)->rows->len;
}

static gboolean is_loading(const Memory *memory)
{
    return memory->outline->loading || memory->writes < memory->outline->writes->len;
}

static void memory_title(View *view, GString *out)
{
    const Memory *memory = (Memory *)view;
    g_string_append_printf(out, "Memory%s  %s%s%u write%s", is_loading(memory) ? " [loading]" : "",
                           memory->outline->harness ? memory->outline->harness : "",
                           memory->outline->harness ? "  " : "", memory->writes,
                           page_plural(memory->writes));
}

static void memory_draw(View *view, int index, LineWriter *writer)
{
    const MemoryRow *row = row_of(view, index);
    const Node *node = row->node;
    if (row->added) {
        line_tab(writer, RELATION_COLUMN + 2);
        line_put(writer, STYLE_GOOD, "+ ");
        line_put(writer, STYLE_GOOD, row->added);
        return;
    }
    g_autofree char *time = event_format_time(node->time, "%T");
    line_put(writer, STYLE_DIM, time);
    line_tab(writer, RELATION_COLUMN);
    if (!row->relation) {
        line_put_label(writer, STYLE_MEMORY, node->label);
        line_put(writer, STYLE_DIM, node->parent ? "" : ", by no known call");
        return;
    }
    line_put(writer, STYLE_DIM, row->relation);
    line_tab(writer, VERDICT_COLUMN);
    timeline_draw_verdict(node, writer);
    line_tab(writer, LABEL_COLUMN);
    line_put_label(writer, STYLE_PLAIN, node->label);
}

static gboolean memory_matches(View *view, int row, SearchKind kind, const GRegex *pattern)
{
    if (row_of(view, row)->added)
        return kind == SEARCH_TEXT && view_text_matches(pattern, row_of(view, row)->added);
    return timeline_node_matches(((Memory *)view)->outline, row_of(view, row)->node, kind, pattern);
}

static void add_rows(Memory *memory, const Node *write)
{
    g_autoptr(Event) event = outline_event(memory->outline, write);
    const char *diff = event->memory_write.diff;
    g_autoptr(GArray) reads = prior_reads_find(memory->outline, write, diff, MAX_READS);
    g_array_append_val(memory->rows, ((MemoryRow){.node = write}));
    char *line = NULL;
    for (int count = 0; count < MAX_ADDED_LINES && (line = prior_reads_next_added_line(&diff));
         count++)
        g_array_append_val(memory->rows, ((MemoryRow){.node = write, .added = line}));
    if (write->parent)
        g_array_append_val(memory->rows, ((MemoryRow){.node = write->parent, .relation = "  by"}));
    for (guint i = 0; i < reads->len; i++) {
        const PriorRead *read = &g_array_index(reads, PriorRead, i);
        MemoryRow row = {.node = read->call,
                         .relation = read->shared_line ? "  same words as" : "  after reading"};
        g_array_append_val(memory->rows, row);
    }
}

static Progress memory_load(View *view, gint64 deadline_us)
{
    Memory *memory = (Memory *)view;
    Outline *outline = memory->outline;
    if (memory->writes == outline->writes->len)
        view->stale |= outline_load(outline, deadline_us);
    while (memory->writes < outline->writes->len && g_get_monotonic_time() < deadline_us) {
        add_rows(memory, outline->writes->pdata[memory->writes++]);
        view->stale = TRUE;
    }
    if (is_loading(memory))
        return PROGRESS_BUSY;
    view->empty = "This trace has no memory writes.";
    return outline_is_live(outline) ? PROGRESS_WAITING : PROGRESS_DONE;
}

static gboolean memory_request(View *view, Request request)
{
    return request == REQUEST_MEMORY;
}

static void memory_describe(View *view, int row, Tab tab, Buffer *buffer)
{
    detail_describe(buffer, ((Memory *)view)->outline, row_of(view, row)->node, tab);
}

static guint64 memory_subject(View *view, int row)
{
    return detail_subject(row_of(view, row)->node);
}

static TracePlace memory_trace(View *view)
{
    Outline *outline = ((Memory *)view)->outline;
    guint seq = view_has_cursor(view) ? row_of(view, view->cursor)->node->seq : 0;
    return (TracePlace){.path = outline->path, .outline = outline, .seq = seq};
}

static void row_clear(gpointer data)
{
    g_free(((MemoryRow *)data)->added);
}

static void memory_clear(View *view)
{
    g_array_unref(((Memory *)view)->rows);
    outline_unref(((Memory *)view)->outline);
}

View *memory_open(TracePlace place, GError **error)
{
    static const ViewOps ops = {
        .hints = "Enter details  m next write  T see it in the timeline  / find  ? help  q back",
        .count = memory_count,
        .title = memory_title,
        .draw = memory_draw,
        .matches = memory_matches,
        .clear = memory_clear,
        .request = memory_request,
        .describe = memory_describe,
        .subject = memory_subject,
        .has_tabs = TRUE,
        .load = memory_load,
        .trace = memory_trace,
    };
    Outline *outline = place.outline ? outline_ref(place.outline) : outline_open(place.path, error);
    if (!outline)
        return NULL;
    Memory *memory = view_new(&ops, sizeof *memory);
    memory->outline = outline;
    memory->rows = g_array_new(FALSE, FALSE, sizeof(MemoryRow));
    g_array_set_clear_func(memory->rows, row_clear);
    return &memory->view;
}
