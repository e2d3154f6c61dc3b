/* The traces that the index knows. */
#include <string.h>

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
    cJSON *entries;
    GPtrArray *rows; /* of cJSON: the entries that pass the filter, in order */
    const RunColumn *sorted_by;
    gboolean reversed;
    guint verdict_filter;
    char *filter;
} Runs;

static const cJSON *run_of(View *view, int row)
{
    return ((Runs *)view)->rows->pdata[row];
}

static int runs_count(View *view)
{
    return (int)((Runs *)view)->rows->len;
}

static gboolean run_has_text(const cJSON *run, const GRegex *pattern)
{
    g_autofree char *line = run_table_line(run);
    return view_text_matches(pattern, line) ||
           view_text_matches(pattern, json_text(run, "target")) ||
           view_text_matches(pattern, json_text(run, "workspace"));
}

/* The largest and the newest come first, and words go by the alphabet. */
static int compare_runs(gconstpointer a, gconstpointer b, gpointer data)
{
    const Runs *runs = data;
    const char *key = runs->sorted_by->key;
    const cJSON *left = *(const cJSON *const *)(runs->reversed ? b : a);
    const cJSON *right = *(const cJSON *const *)(runs->reversed ? a : b);
    gint64 difference = json_int(right, key, 0) - json_int(left, key, 0);
    if (difference)
        return difference < 0 ? -1 : 1;
    int order = g_strcmp0(json_text(left, key), json_text(right, key));
    if (strcmp(key, "harness") == 0 && !order)
        return strverscmp(json_text(left, "version") ? json_text(left, "version") : "",
                          json_text(right, "version") ? json_text(right, "version") : "");
    return strcmp(key, "time") == 0 ? -order : order;
}

static void arrange(Runs *runs)
{
    g_autoptr(GRegex) pattern = runs->filter ? event_search_pattern(runs->filter) : NULL;
    g_ptr_array_set_size(runs->rows, 0);
    JSON_EACH (run, runs->entries) {
        if (!pattern || run_has_text(run, pattern))
            g_ptr_array_add(runs->rows, run);
    }
    g_ptr_array_sort_with_data(runs->rows, compare_runs, runs);
    runs->view.cursor = runs->view.top = 0;
    runs->view.empty = runs->filter || runs->verdict_filter
                           ? "No run fits. Esc clears the filters."
                           : "No traces yet. gatepost record and gatepost eval make them.";
}

static gboolean reload(Runs *runs, GError **error)
{
    cJSON *entries = index_list(
        &(IndexFilter){.folder = runs->folder, .verdict = verdict_filters[runs->verdict_filter]},
        error);
    if (!entries)
        return FALSE;
    cJSON_Delete(runs->entries);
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
                           page_plural(runs->rows->len), runs->sorted_by->heading,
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
    static const char *const counts[] = {[SEARCH_DENIAL] = "denied",
                                         [SEARCH_QUESTION] = "asked",
                                         [SEARCH_MEMORY] = "memory_writes",
                                         [SEARCH_GATE] = "calls"};
    const cJSON *run = run_of(view, row);
    return kind == SEARCH_TEXT ? run_has_text(run, pattern) : json_int(run, counts[kind], 0) > 0;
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
        runs->sorted_by = runs->sorted_by[1].key ? runs->sorted_by + 1 : run_columns;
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
        kept =
            view_has_cursor(view) ? g_strdup(json_text(run_of(view, view->cursor), "trace")) : NULL;
        break;
    default:
        return request == REQUEST_RUNS && !runs->folder;
    }
    if (!reload(runs, &error))
        status_say(view->status, "%s", error->message);
    for (int row = 0; kept && row < runs_count(view); row++) {
        if (json_is(run_of(view, row), "trace", kept))
            view_jump(view, row);
    }
    return TRUE;
}

static void runs_describe(View *view, int row, Tab tab, Buffer *buffer)
{
    detail_members(buffer, run_of(view, row));
}

static guint64 runs_subject(View *view, int row)
{
    return g_str_hash(json_text(run_of(view, row), "trace")) ^
           (guint64)json_int(run_of(view, row), "events", 0) << 32;
}

static TracePlace runs_trace(View *view)
{
    const cJSON *run = view_has_cursor(view) ? run_of(view, view->cursor) : NULL;
    return (TracePlace){.path = json_text(run, "trace")};
}

static void runs_clear(View *view)
{
    Runs *runs = (Runs *)view;
    g_ptr_array_unref(runs->rows);
    cJSON_Delete(runs->entries);
    g_free(runs->filter);
    g_free(runs->folder);
}

View *runs_open(const char *folder, GError **error)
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
    runs->rows = g_ptr_array_new();
    runs->sorted_by = run_columns;
    if (reload(runs, error))
        return &runs->view;
    view_free(&runs->view);
    return NULL;
}
