/* Each memory write: what it added, the call that made it, and what the model had read. */
#include "report/page.h"
#include "trace/event.h"
#include "viewer/detail.h"
#include "viewer/sources.h"
#include "viewer/viewer.h"
#include "viewer/views.h"

#define MAX_SOURCES 3
#define MAX_ADDED_LINES 3
#define WORDS_COLUMN 10
#define VERDICT_COLUMN 26
#define LABEL_COLUMN 40

typedef struct {
    const Node *node;
    const char *words; /* how a call bears on the write; NULL in the write's own rows */
    char *added;       /* a line that was written, or NULL */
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

static void memory_draw(View *view, int index, Pen *pen)
{
    const MemoryRow *row = row_of(view, index);
    const Node *node = row->node;
    if (row->added) {
        pen_tab(pen, WORDS_COLUMN + 2);
        pen_put(pen, STYLE_GOOD, "+ ");
        pen_put(pen, STYLE_GOOD, row->added);
        return;
    }
    g_autofree char *time = event_format_time(node->time, "%T");
    pen_put(pen, STYLE_DIM, time);
    pen_tab(pen, WORDS_COLUMN);
    if (!row->words) {
        pen_put_label(pen, STYLE_MEMORY, node->label);
        pen_put(pen, STYLE_DIM, node->parent ? "" : ", by no known call");
        return;
    }
    pen_put(pen, STYLE_DIM, row->words);
    pen_tab(pen, VERDICT_COLUMN);
    timeline_draw_verdict(node, pen);
    pen_tab(pen, LABEL_COLUMN);
    pen_put_label(pen, STYLE_PLAIN, node->label);
}

static gboolean memory_matches(View *view, int row, SeekKind kind, const GRegex *pattern)
{
    if (row_of(view, row)->added)
        return kind == SEEK_TEXT && view_text_matches(pattern, row_of(view, row)->added);
    return timeline_node_matches(((Memory *)view)->outline, row_of(view, row)->node, kind, pattern);
}

static void add_row(Memory *memory, MemoryRow row)
{
    g_array_append_val(memory->rows, row);
}

static void add_rows(Memory *memory, const Node *write)
{
    g_autoptr(cJSON) event = outline_event(memory->outline, write);
    const char *diff = json_text(event, "diff");
    g_autoptr(GArray) sources = sources_find(memory->outline, write, diff, MAX_SOURCES);
    add_row(memory, (MemoryRow){.node = write});
    char *line = NULL;
    for (int count = 0; count < MAX_ADDED_LINES && (line = sources_next_added_line(&diff)); count++)
        add_row(memory, (MemoryRow){.node = write, .added = line});
    if (write->parent)
        add_row(memory, (MemoryRow){.node = write->parent, .words = "  by"});
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        add_row(memory, (MemoryRow){.node = source->call,
                                    .words = source->echo ? "  same words as" : "  after reading"});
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
    if (request != REQUEST_TIMELINE)
        return request == REQUEST_MEMORY;
    TimelinePlace place = {.seq =
                               view_has_cursor(view) ? row_of(view, view->cursor)->node->seq : 0};
    viewer_push(view->viewer, timeline_new(((Memory *)view)->outline, place), NULL);
    return TRUE;
}

static void memory_describe(View *view, int row, Tab tab, Sheet *sheet)
{
    detail_describe(sheet, ((Memory *)view)->outline, row_of(view, row)->node, tab);
}

static guint64 memory_subject(View *view, int row)
{
    return detail_subject(row_of(view, row)->node);
}

static const char *memory_trace(View *view, const char **call_id)
{
    return ((Memory *)view)->outline->path;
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

View *memory_new(Outline *outline)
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
    Memory *memory = view_new(&ops, sizeof *memory);
    memory->outline = outline_ref(outline);
    memory->rows = g_array_new(FALSE, FALSE, sizeof(MemoryRow));
    g_array_set_clear_func(memory->rows, row_clear);
    return &memory->view;
}
