/* The traces that the index knows. */
#include <string.h>

#include "base/array.h"
#include "report/page.h"
#include "trace/event_text.h"
#include "trace/index.h"
#include "viewer/detail.h"
#include "viewer/run_table.h"
#include "viewer/views.h"

static const char *const verdict_filters[] = {NULL, "denied", "asked", "contained", "unknown"};

typedef struct {
    View view;
    char *folder;
    const char *when_empty;
    GPtrArray *entries; /* of IndexTrace */
    GPtrArray *rows;    /* borrowed: the entries that pass the filter, in order */
    RunColumn sorted_by;
    gboolean reversed;
    guint verdict_filter;
    char *filter;
} Runs;

static const IndexTrace *run_of(View *view, int row)
{
    return ((Runs *)view)->rows->pdata[row];
}

static int runs_count(View *view)
{
    return (int)((Runs *)view)->rows->len;
}

static gboolean run_has_text(const IndexTrace *run, const GRegex *pattern)
{
    g_autofree char *line = run_table_line(run);
    return view_text_matches(pattern, line) || view_text_matches(pattern, run->target) ||
           view_text_matches(pattern, run->workspace);
}

static int compare_runs(gconstpointer a, gconstpointer b, gpointer data)
{
    const Runs *runs = data;
    const IndexTrace *left = *(const IndexTrace *const *)(runs->reversed ? b : a);
    const IndexTrace *right = *(const IndexTrace *const *)(runs->reversed ? a : b);
    return run_table_compare(left, right, runs->sorted_by);
}

static void arrange(Runs *runs)
{
    g_autoptr(GRegex) pattern = runs->filter ? event_search_pattern(runs->filter) : NULL;
    g_ptr_array_set_size(runs->rows, 0);
    ARRAY_EACH (IndexTrace, run, runs->entries) {
        if (!pattern || run_has_text(run, pattern))
            g_ptr_array_add(runs->rows, run);
    }
    g_ptr_array_sort_with_data(runs->rows, compare_runs, runs);
    runs->view.cursor = runs->view.top = 0;
    runs->view.empty = runs->filter || runs->verdict_filter ? "No run fits. Esc clears the filters."
                                                            : runs->when_empty;
}

static gboolean reload(Runs *runs, IndexProgress progress, GError **error)
{
    GPtrArray *entries = index_list(&(IndexFilter){.folder = runs->folder,
                                                   .verdict = verdict_filters[runs->verdict_filter],
                                                   .progress = progress},
                                    error);
    if (!entries)
        return FALSE;
    g_clear_pointer(&runs->entries, g_ptr_array_unref);
    runs->entries = entries;
    arrange(runs);
    return TRUE;
}

static void runs_title(View *view, GString *out)
{
    const Runs *runs = (Runs *)view;
    g_string_append(out, "Runs");
    if (runs->verdict_filter)
        g_string_append_printf(out, " [%s]", verdict_filters[runs->verdict_filter]);
    if (runs->filter)
        g_string_append_printf(out, " [%s]", runs->filter);
    g_string_append_printf(out, "  %u trace%s, by %s%s", runs->rows->len,
                           page_plural(runs->rows->len), run_table_heading(runs->sorted_by),
                           runs->reversed ? ", reversed" : "");
}

static void runs_draw_heading(View *view, int line, LineWriter *writer)
{
    g_autofree char *heading = run_table_line(NULL);
    line_put(writer, STYLE_BOLD, heading);
}

static void runs_draw(View *view, int row, LineWriter *writer)
{
    g_autofree char *line = run_table_line(run_of(view, row));
    line_put(writer, STYLE_PLAIN, line);
}

static gboolean runs_matches(View *view, int row, SearchKind kind, const GRegex *pattern)
{
    const IndexTrace *run = run_of(view, row);
    const gint64 counts[] = {[SEARCH_DENIAL] = run->denied,
                             [SEARCH_QUESTION] = run->asked,
                             [SEARCH_MEMORY] = run->memory_writes,
                             [SEARCH_GATE] = run->calls};
    return kind == SEARCH_TEXT ? run_has_text(run, pattern) : counts[kind] > 0;
}

static void set_filter(void *data, const char *text)
{
    Runs *runs = data;
    g_free(runs->filter);
    runs->filter = *text ? g_strdup(text) : NULL;
    arrange(runs);
}

static gboolean runs_request(View *view, Request request)
{
    Runs *runs = (Runs *)view;
    g_autoptr(GError) error = NULL;
    g_autofree char *kept = NULL; /* the trace that the cursor stays on */
    switch (request) {
    case REQUEST_SORT:
        runs->sorted_by = (runs->sorted_by + 1) % RUN_COLUMNS;
        arrange(runs);
        return TRUE;
    case REQUEST_REVERSE:
        runs->reversed = !runs->reversed;
        arrange(runs);
        return TRUE;
    case REQUEST_FILTER:
        status_ask(view->status, "Only runs with: ", set_filter, runs);
        return TRUE;
    case REQUEST_FILTER_VERDICT:
        runs->verdict_filter = (runs->verdict_filter + 1) % G_N_ELEMENTS(verdict_filters);
        break;
    case REQUEST_CANCEL:
        if (!runs->filter && !runs->verdict_filter)
            return TRUE;
        runs->verdict_filter = 0;
        g_clear_pointer(&runs->filter, g_free);
        break;
    case REQUEST_RELOAD:
        kept = view_has_cursor(view) ? g_strdup(run_of(view, view->cursor)->path) : NULL;
        break;
    default:
        return request == REQUEST_RUNS && !runs->folder;
    }
    if (!reload(runs, NULL, &error))
        status_say(view->status, "%s", error->message);
    for (int row = 0; kept && row < runs_count(view); row++) {
        if (g_strcmp0(run_of(view, row)->path, kept) == 0)
            view_jump(view, row);
    }
    return TRUE;
}

static void runs_describe(View *view, int row, Tab tab, Buffer *buffer)
{
    g_autoptr(cJSON) members = index_trace_to_json(run_of(view, row));
    detail_members(buffer, members);
}

static guint64 runs_subject(View *view, int row)
{
    return g_str_hash(run_of(view, row)->path) ^ (guint64)run_of(view, row)->events << 32;
}

static TracePlace runs_trace(View *view)
{
    const IndexTrace *run = view_has_cursor(view) ? run_of(view, view->cursor) : NULL;
    return (TracePlace){.path = run ? run->path : NULL};
}

static void runs_clear(View *view)
{
    Runs *runs = (Runs *)view;
    g_ptr_array_unref(runs->rows);
    g_clear_pointer(&runs->entries, g_ptr_array_unref);
    g_free(runs->filter);
    g_free(runs->folder);
}

View *runs_open(const char *folder, const char *when_empty, IndexProgress progress, GError **error)
{
    static const ViewOps ops = {
        .hints = "Enter open  1 details  s sort  f,v filter  c compare  E results  ? help  q back",
        .count = runs_count,
        .title = runs_title,
        .draw = runs_draw,
        .matches = runs_matches,
        .clear = runs_clear,
        .draw_heading = runs_draw_heading,
        .request = runs_request,
        .describe = runs_describe,
        .subject = runs_subject,
        .enter_opens_trace = TRUE,
        .trace = runs_trace,
    };
    Runs *runs = view_new(&ops, sizeof *runs);
    runs->view.heading_lines = 1;
    runs->folder = g_strdup(folder);
    runs->when_empty =
        when_empty ? when_empty : "No traces yet. gatepost record and gatepost eval make them.";
    runs->rows = g_ptr_array_new();
    runs->sorted_by = RUN_COLUMN_TIME;
    if (reload(runs, progress, error))
        return &runs->view;
    view_free(&runs->view);
    return NULL;
}
