/* Each memory write, the call that made it, and the results that the model had last been given. */
#include "report/page.h"
#include "trace/event.h"
#include "viewer/detail.h"
#include "viewer/viewer.h"
#include "viewer/views.h"

#define MAX_READS 4
#define WORDS_COLUMN 10
#define LABEL_COLUMN 24

typedef struct {
    const Node *node;
    const char *words; /* NULL for the write itself */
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

static void memory_title(View *view, GString *out)
{
    const Memory *memory = (Memory *)view;
    g_string_append_printf(
        out, "Memory%s  %s%s%u write%s", memory->outline->loading ? " [loading]" : "",
        memory->outline->harness ? memory->outline->harness : "",
        memory->outline->harness ? "  " : "", memory->writes, page_plural(memory->writes));
}

static void memory_draw(View *view, int index, Pen *pen)
{
    const MemoryRow *row = row_of(view, index);
    const Node *node = row->node;
    g_autofree char *time = event_format_time(node->time, "%T");
    pen_put(pen, STYLE_DIM, time);
    pen_tab(pen, WORDS_COLUMN);
    if (!row->words) {
        pen_put(pen, STYLE_MEMORY, node->label);
        pen_put(pen, STYLE_DIM, node->parent ? "" : ", by no known call");
        return;
    }
    pen_put(pen, STYLE_DIM, row->words);
    pen_tab(pen, LABEL_COLUMN + 2);
    pen_put(pen, screen_verdict_style(node->verdict), screen_verdict_words(node->verdict));
    pen_tab(pen, LABEL_COLUMN + 14);
    pen_put(pen, STYLE_PLAIN, node->label);
}

static gboolean memory_matches(View *view, int row, SeekKind kind, const GRegex *pattern)
{
    return timeline_node_matches(((Memory *)view)->outline, row_of(view, row)->node, kind, pattern);
}

static void add_rows(Memory *memory, const Node *write)
{
    g_array_append_val(memory->rows, ((MemoryRow){write, NULL}));
    if (write->parent)
        g_array_append_val(memory->rows, ((MemoryRow){write->parent, "  by"}));
    g_autoptr(GPtrArray) reads = outline_reads_before(memory->outline, write, MAX_READS);
    for (guint i = 0; i < reads->len; i++)
        g_array_append_val(memory->rows,
                           ((MemoryRow){reads->pdata[i], i ? "" : "  after reading"}));
}

static Progress memory_load(View *view, gint64 deadline_us)
{
    Memory *memory = (Memory *)view;
    Outline *outline = memory->outline;
    view->stale |= outline_load(outline, deadline_us);
    while (memory->writes < outline->writes->len)
        add_rows(memory, outline->writes->pdata[memory->writes++]);
    if (outline->loading)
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

static void memory_clear(View *view)
{
    g_array_unref(((Memory *)view)->rows);
    outline_unref(((Memory *)view)->outline);
}

View *memory_new(Outline *outline)
{
    static const ViewOps ops = {
        .hints = "Enter details  m next write  T see it in the timeline  / search  ? help  q back",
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
    };
    Memory *memory = view_new(&ops, sizeof *memory);
    memory->outline = outline_ref(outline);
    memory->rows = g_array_new(FALSE, FALSE, sizeof(MemoryRow));
    return &memory->view;
}
