/* Long work, such as reading a trace or searching it, is done in slices between keys, so the screen
 * always answers at once. Keys that are typed during a search wait for it, apart from Esc. */
#include "viewer/viewer.h"

#include <string.h>

#include "base/text.h"
#include "trace/event_text.h"
#include "viewer/views.h"

#define SLICE_US 4000
#define REDRAW_US 100000
#define POLL_MS 100
#define SIDE_BY_SIDE_COLUMNS 160

/* A view on the stack, with its pane. */
typedef struct {
    View *list;
    View *pane; /* NULL while closed */
    Tab tab;
    gboolean pane_focused;
    gboolean maximised;
    struct {
        guint64 subject;
        int row, width;
        Tab tab;
    } shown; /* what the pane holds */
} Layer;

typedef struct {
    GPtrArray *layers; /* of Layer; the last is on the screen */
    StatusLine status;
    GRegex *pattern;
    Search search;
    GQueue typed; /* keys that wait for the search */
    char *marked; /* the trace to compare with */
    gboolean from_scratch;
} Viewer;

static const struct {
    Request next, previous;
    const char *what;
} searches[] = {
    [SEARCH_TEXT] = {REQUEST_FIND_NEXT, REQUEST_FIND_PREVIOUS, "match"},
    [SEARCH_DENIAL] = {REQUEST_NEXT_DENIAL, REQUEST_PREVIOUS_DENIAL, "denial"},
    [SEARCH_QUESTION] = {REQUEST_NEXT_QUESTION, REQUEST_PREVIOUS_QUESTION, "question"},
    [SEARCH_MEMORY] = {REQUEST_NEXT_MEMORY, REQUEST_PREVIOUS_MEMORY, "memory write"},
    [SEARCH_GATE] = {REQUEST_NEXT_GATE, REQUEST_PREVIOUS_GATE, "such row"},
};

static void layer_free(gpointer data)
{
    Layer *layer = data;
    view_free(layer->pane);
    view_free(layer->list);
    g_free(layer);
}

static Layer *top(const Viewer *viewer)
{
    return viewer->layers->pdata[viewer->layers->len - 1];
}

static View *focused(const Viewer *viewer)
{
    return top(viewer)->pane_focused ? top(viewer)->pane : top(viewer)->list;
}

/* Takes `view` and shows it, or says what `error` (taken) does if there is none. */
static void push_view(Viewer *viewer, View *view, GError *error)
{
    if (!view) {
        status_say(&viewer->status, "%s", error->message);
        g_error_free(error);
        return;
    }
    view->status = &viewer->status;
    g_ptr_array_add(viewer->layers, g_memdup2(&(Layer){.list = view}, sizeof(Layer)));
}

static char *pane_title(const Layer *layer)
{
    static const char *const tabs[] = {"Details", "Context", "Request", "Response"};
    if (!layer->list->ops->has_tabs)
        return g_strdup(tabs[TAB_DETAILS]);
    GString *title = g_string_new(NULL);
    for (Tab tab = 0; tab < G_N_ELEMENTS(tabs); tab++)
        g_string_append_printf(title, tab == layer->tab ? "[%d %s] " : " %d %s  ", tab + 1,
                               tabs[tab]);
    return g_string_free(title, FALSE);
}

static void fill_pane(Layer *layer, int width)
{
    View *list = layer->list;
    int row = view_has_cursor(list) ? list->cursor : -1;
    guint64 subject = row >= 0 && list->ops->subject ? list->ops->subject(list, row) : (guint64)row;
    gboolean same_row = row == layer->shown.row && layer->tab == layer->shown.tab;
    if (subject == layer->shown.subject && layer->tab == layer->shown.tab &&
        width == layer->shown.width)
        return;
    Buffer *buffer = buffer_new(width - 3);
    if (row >= 0)
        list->ops->describe(list, row, layer->tab, buffer);
    g_autofree char *title = pane_title(layer);
    pane_show(layer->pane, title, buffer, same_row);
    layer->shown.subject = subject;
    layer->shown.row = row;
    layer->shown.width = width;
    layer->shown.tab = layer->tab;
}

static void draw_status(const Viewer *viewer, LineWriter *writer)
{
    if (viewer->status.question) {
        const char *tail = viewer->status.answer->str;
        line_put(writer, STYLE_BOLD, viewer->status.question);
        while (*tail && text_width(tail) > writer->right - writer->x - 2)
            tail = g_utf8_next_char(tail);
        line_put(writer, STYLE_PLAIN, tail);
        line_put(writer, STYLE_BOLD, "_");
    } else if (viewer->search.view) {
        line_put(writer, STYLE_BOLD, "Searching… (Esc stops)");
    } else {
        line_put(writer, viewer->status.message ? STYLE_BOLD : STYLE_PLAIN,
                 viewer->status.message ? viewer->status.message : focused(viewer)->ops->hints);
    }
}

static void draw(Viewer *viewer)
{
    Layer *layer = top(viewer);
    Area list = {0};
    screen_size(&list.height, &list.width);
    screen_clear();
    LineWriter status = line_start(--list.height, 0, list.width - 1, FALSE);
    Area pane = list;
    if (layer->pane && !layer->maximised && list.width >= SIDE_BY_SIDE_COLUMNS) {
        list.width /= 2;
        pane.x = list.width + 1;
        pane.width -= pane.x;
    } else if (layer->pane && !layer->maximised) {
        pane.y = list.height = MAX(list.height / 3 + 1, 2);
        pane.height -= pane.y;
    }
    if (!layer->pane || !layer->maximised)
        view_draw(layer->list, list, !layer->pane_focused, viewer->pattern);
    if (layer->pane) {
        fill_pane(layer, pane.width);
        view_draw(layer->pane, pane, layer->pane_focused, viewer->pattern);
    }
    draw_status(viewer, &status);
    screen_show(viewer->from_scratch);
    viewer->from_scratch = FALSE;
}

static gboolean open_pane(Viewer *viewer, Tab tab)
{
    Layer *layer = top(viewer);
    if (!layer->list->ops->describe || (tab != TAB_DETAILS && !layer->list->ops->has_tabs))
        return FALSE;
    if (!layer->pane && !view_has_cursor(layer->list))
        return FALSE;
    if (!layer->pane) {
        layer->pane = pane_new();
        layer->pane->status = &viewer->status;
        layer->shown.width = layer->shown.row = -1;
    }
    layer->tab = tab;
    layer->pane_focused = TRUE;
    return TRUE;
}

static void close_top(Viewer *viewer)
{
    Layer *layer = top(viewer);
    layer->pane_focused = layer->maximised = FALSE;
    layer->tab = TAB_DETAILS;
    if (layer->pane)
        g_clear_pointer(&layer->pane, view_free);
    else
        g_ptr_array_set_size(viewer->layers, (gint)viewer->layers->len - 1);
}

static gboolean page(Viewer *viewer)
{
    View *list = top(viewer)->list;
    if (!list->ops->describe || !view_has_cursor(list))
        return FALSE;
    g_autoptr(Buffer) buffer = buffer_new(BUFFER_UNWRAPPED);
    list->ops->describe(list, list->cursor, top(viewer)->tab, buffer);
    g_autofree char *text = buffer_print(buffer);
    if (!screen_page(text))
        status_say(&viewer->status,
                   "The pager did not start; set $PAGER to one that is installed.");
    viewer->from_scratch = TRUE;
    return TRUE;
}

/* The requests that start from the trace under the cursor. */
static gboolean open_trace(Viewer *viewer, Request request)
{
    View *list = top(viewer)->list;
    TracePlace place = list->ops->trace ? list->ops->trace(list) : (TracePlace){0};
    if (!place.path)
        return FALSE;
    if (request == REQUEST_COMPARE && !viewer->marked) {
        viewer->marked = g_strdup(place.path);
        status_say(&viewer->status,
                   "Marked. Press c on the run to compare it with (R lists the runs).");
        return TRUE;
    }
    GError *error = NULL;
    View *view = NULL;
    if (request == REQUEST_COMPARE) {
        g_autofree char *marked = g_steal_pointer(&viewer->marked);
        view = diff_open(marked, place.path, &error);
    } else if (request == REQUEST_RESULTS) {
        g_autofree char *folder = g_path_get_dirname(place.path);
        view = results_open(folder, &error);
    } else if (request == REQUEST_MEMORY) {
        view = memory_open(place, &error);
    } else if (request == REQUEST_FOLLOW) {
        view =
            timeline_open((TracePlace){.path = place.path, .call_id = place.call_id}, TRUE, &error);
    } else {
        view = timeline_open(place, FALSE, &error);
    }
    push_view(viewer, view, error);
    return TRUE;
}

static void search_for_text(void *data, const char *text)
{
    Viewer *viewer = data;
    if (*text) {
        g_clear_pointer(&viewer->pattern, g_regex_unref);
        viewer->pattern = event_search_pattern(text);
    }
    if (viewer->pattern)
        viewer->search = search_start(focused(viewer), SEARCH_TEXT, 1);
}

static gboolean start_search(Viewer *viewer, Request request)
{
    for (SearchKind kind = 0; kind < G_N_ELEMENTS(searches); kind++) {
        if (request != searches[kind].next && request != searches[kind].previous)
            continue;
        if (kind == SEARCH_TEXT && !viewer->pattern)
            status_say(&viewer->status, "Press / to search first.");
        else
            viewer->search = search_start(kind == SEARCH_TEXT ? focused(viewer) : top(viewer)->list,
                                          kind, request == searches[kind].next ? 1 : -1);
        return TRUE;
    }
    return FALSE;
}

static gboolean handle_pane_request(Viewer *viewer, Request request)
{
    Layer *layer = top(viewer);
    if (request >= REQUEST_TAB_DETAILS && request <= REQUEST_TAB_RESPONSE)
        return open_pane(viewer, (Tab)(request - REQUEST_TAB_DETAILS));
    if (request == REQUEST_ENTER)
        return layer->list->ops->enter_opens_trace ? open_trace(viewer, REQUEST_TIMELINE)
                                                   : open_pane(viewer, layer->tab);
    if (request == REQUEST_MAXIMISE && open_pane(viewer, layer->tab)) {
        layer->maximised = !layer->maximised;
        return TRUE;
    }
    if (request != REQUEST_SWITCH || !layer->pane)
        return FALSE;
    layer->pane_focused = !layer->pane_focused;
    layer->maximised = FALSE;
    return TRUE;
}

static gboolean handle_common_request(Viewer *viewer, Request request)
{
    GError *error = NULL;
    switch (request) {
    case REQUEST_LIST_DOWN:
    case REQUEST_LIST_UP:
        return view_request(top(viewer)->list,
                            request == REQUEST_LIST_DOWN ? REQUEST_DOWN : REQUEST_UP);
    case REQUEST_TIMELINE:
    case REQUEST_MEMORY:
    case REQUEST_RESULTS:
    case REQUEST_COMPARE:
    case REQUEST_FOLLOW:
        return open_trace(viewer, request);
    case REQUEST_PAGER:
        return page(viewer);
    case REQUEST_SEARCH:
        status_ask(&viewer->status, "/", search_for_text, viewer);
        return TRUE;
    case REQUEST_RUNS: {
        View *runs = runs_open(NULL, NULL, NULL, &error);
        push_view(viewer, runs, error);
        return TRUE;
    }
    case REQUEST_HELP:
        push_view(viewer, help_new(), NULL);
        return TRUE;
    case REQUEST_CLOSE:
        close_top(viewer);
        return TRUE;
    case REQUEST_QUIT:
        g_ptr_array_set_size(viewer->layers, 0);
        return TRUE;
    default:
        return request == REQUEST_CANCEL || request == REQUEST_RELOAD ||
               start_search(viewer, request) || handle_pane_request(viewer, request);
    }
}

static void handle_key(Viewer *viewer, int key)
{
    if (key == SCREEN_RESIZED)
        return;
    g_clear_pointer(&viewer->status.message, g_free);
    if (viewer->status.question && key != SCREEN_HUNG_UP) {
        status_edit_answer(&viewer->status, key);
        return;
    }
    Request request = keys_request(key);
    viewer->from_scratch = request == REQUEST_RELOAD;
    if (request == REQUEST_CANCEL) {
        g_clear_pointer(&viewer->pattern, g_regex_unref);
        g_clear_pointer(&viewer->marked, g_free);
    }
    Layer *layer = top(viewer);
    if (!(layer->pane_focused && view_request(layer->pane, request)) &&
        !view_request(layer->list, request) && !handle_common_request(viewer, request))
        status_say(&viewer->status, "That key does nothing here; ? lists the keys.");
}

/* Returns whether the search has ended. */
static gboolean continue_search(Viewer *viewer, gboolean more_rows)
{
    Search *search = &viewer->search;
    SearchResult result =
        search_continue(search, viewer->pattern, more_rows && search->view == top(viewer)->list,
                        g_get_monotonic_time() + SLICE_US);
    if (result == SEARCH_UNFINISHED)
        return FALSE;
    if (result == SEARCH_MISSED)
        status_say(&viewer->status, "No %s here.", searches[search->kind].what);
    else if (search->wrapped)
        status_say(&viewer->status, "Went round from the %s.",
                   search->direction > 0 ? "top" : "bottom");
    search->view = NULL;
    return TRUE;
}

static int next_key(Viewer *viewer, Progress progress)
{
    if (!viewer->search.view && !g_queue_is_empty(&viewer->typed))
        return GPOINTER_TO_INT(g_queue_pop_head(&viewer->typed));
    gboolean busy = viewer->search.view || progress == PROGRESS_BUSY;
    /* Curses sees a resize that comes just before it waits for a key only when that wait ends. */
    int key = screen_read_key(busy ? 0 : POLL_MS);
    if (!viewer->search.view || key == SCREEN_NO_KEY)
        return key;
    if (key != SCREEN_ESCAPE) {
        g_queue_push_tail(&viewer->typed, GINT_TO_POINTER(key));
        return SCREEN_NO_KEY;
    }
    g_queue_clear(&viewer->typed);
    viewer->search.view = NULL;
    return SCREEN_RESIZED;
}

static void run_until_quit(Viewer *viewer)
{
    gint64 drawn_us = 0;
    gboolean urgent = TRUE;
    for (Progress before = PROGRESS_BUSY; viewer->layers->len;) {
        View *list = top(viewer)->list;
        Progress progress = list->ops->load
                                ? list->ops->load(list, g_get_monotonic_time() + SLICE_US)
                                : PROGRESS_DONE;
        urgent |= viewer->search.view && continue_search(viewer, progress == PROGRESS_BUSY);
        urgent |= progress != before;
        gboolean due = progress != PROGRESS_BUSY || g_get_monotonic_time() - drawn_us > REDRAW_US;
        if (urgent || (list->stale && due)) {
            draw(viewer);
            drawn_us = g_get_monotonic_time();
        }
        before = progress;
        int key = next_key(viewer, progress);
        urgent = key != SCREEN_NO_KEY;
        if (urgent)
            handle_key(viewer, key);
    }
}

gboolean viewer_run(View *first, const char *notice, gboolean colour, GError **error)
{
    Viewer viewer = {.layers = g_ptr_array_new_with_free_func(layer_free)};
    status_init(&viewer.status);
    push_view(&viewer, first, NULL);
    if (notice)
        status_say(&viewer.status, "%s", notice);
    gboolean started = screen_start(colour, error);
    if (started)
        run_until_quit(&viewer);
    screen_stop();
    g_ptr_array_unref(viewer.layers);
    g_queue_clear(&viewer.typed);
    g_clear_pointer(&viewer.pattern, g_regex_unref);
    status_clear(&viewer.status);
    g_free(viewer.marked);
    return started;
}
