/* The detail pane and the help: a buffer, with a cursor to fold it by. */
#include <string.h>

#include "viewer/views.h"

#define HELP_COLUMNS 77

typedef struct {
    View view;
    char *title;
    Buffer *buffer;
} Pane;

static BufferLine *line_of(View *view, int row)
{
    return buffer_line(((Pane *)view)->buffer, row);
}

static int pane_count(View *view)
{
    const Buffer *buffer = ((Pane *)view)->buffer;
    return buffer ? (int)buffer->lines->len : 0;
}

static void pane_title(View *view, GString *out)
{
    g_string_append(out, ((Pane *)view)->title);
}

static void pane_draw(View *view, int row, LineWriter *writer)
{
    const BufferLine *line = line_of(view, row);
    line_tab(writer, 1 + line->indent);
    line_put(writer, STYLE_DIM, !line->child_count ? "  " : line->folded ? "▸ " : "▾ ");
    g_autofree char *key = g_strndup(line->text, line->key_len);
    line_put(writer, STYLE_MEMORY, key);
    line_put(writer, line->style, line->text + line->key_len);
}

/* A match belongs to the row where it starts, and may go on in those that the line wraps to. */
static gboolean pane_matches(View *view, int row, SearchKind kind, const GRegex *pattern)
{
    if (kind != SEARCH_TEXT)
        return FALSE;
    g_autoptr(GString) text = g_string_new(line_of(view, row)->text);
    size_t own_len = text->len;
    size_t reach = own_len + strlen(g_regex_get_pattern(pattern));
    while (text->len < reach && line_of(view, row)->wrapped && ++row < pane_count(view))
        g_string_append(text, line_of(view, row)->text);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    return g_regex_match(pattern, text->str, 0, &match) &&
           g_match_info_fetch_pos(match, 0, &start, NULL) && (size_t)start < own_len;
}

static gboolean pane_hidden(View *view, int row)
{
    while ((row = line_of(view, row)->parent) >= 0) {
        if (line_of(view, row)->folded)
            return TRUE;
    }
    return FALSE;
}

static void pane_reveal(View *view, int row)
{
    while ((row = line_of(view, row)->parent) >= 0)
        line_of(view, row)->folded = FALSE;
}

static void fold_at_cursor(View *view, Request request)
{
    BufferLine *line = line_of(view, view->cursor);
    gboolean outward = !line->child_count || (request == REQUEST_LEFT && line->folded);
    if (outward && request != REQUEST_RIGHT && line->parent >= 0)
        line = line_of(view, view->cursor = line->parent);
    line->folded = line->child_count &&
                   (request == REQUEST_LEFT || (request != REQUEST_RIGHT && !line->folded));
}

static void fold_all(View *view, gboolean folded)
{
    for (int row = 0; row < pane_count(view); row++)
        line_of(view, row)->folded = folded && line_of(view, row)->child_count;
    while (folded && line_of(view, view->cursor)->parent >= 0)
        view->cursor = line_of(view, view->cursor)->parent;
}

static gboolean pane_request(View *view, Request request)
{
    if (!view_has_cursor(view))
        return FALSE;
    if (request == REQUEST_FOLD_ALL || request == REQUEST_UNFOLD_ALL)
        fold_all(view, request == REQUEST_FOLD_ALL);
    else if (request == REQUEST_FOLD || request == REQUEST_LEFT || request == REQUEST_RIGHT)
        fold_at_cursor(view, request);
    else if (request == REQUEST_ENTER)
        fold_at_cursor(view,
                       line_of(view, view->cursor)->child_count ? REQUEST_FOLD : REQUEST_RIGHT);
    else
        return FALSE;
    return TRUE;
}

static void pane_clear(View *view)
{
    Pane *pane = (Pane *)view;
    buffer_free(pane->buffer);
    g_free(pane->title);
}

#define PANE_OPS(status_hints)                                                                     \
    {                                                                                              \
        .hints = (status_hints), .count = pane_count, .title = pane_title, .draw = pane_draw,      \
        .matches = pane_matches, .clear = pane_clear, .hidden = pane_hidden,                       \
        .reveal = pane_reveal, .request = pane_request,                                            \
    }

View *pane_new(void)
{
    static const ViewOps ops =
        PANE_OPS("q close  J/K next/previous  Space fold  Tab list  O maximise  p pager  ? help");
    return view_new(&ops, sizeof(Pane));
}

void pane_show(View *view, const char *title, Buffer *buffer, gboolean same_subject)
{
    Pane *pane = (Pane *)view;
    pane_clear(view);
    pane->title = g_strdup(title);
    pane->buffer = buffer;
    if (!same_subject)
        view->cursor = view->top = 0;
}

View *help_new(void)
{
    static const ViewOps ops = PANE_OPS("q close  j/k move  / find");
    Buffer *buffer = buffer_new(HELP_COLUMNS);
    for (const Binding *binding = bindings; binding->help; binding++) {
        g_autofree char *keys = keys_describe(binding);
        g_autofree char *padded = g_strdup_printf("%-12s", keys);
        if (binding->request == REQUEST_NONE)
            buffer_open_fold(buffer, "%s", binding->help);
        else
            buffer_add_field(buffer, padded, STYLE_PLAIN, binding->help);
        if (binding[1].request == REQUEST_NONE)
            buffer_close_fold(buffer, FALSE);
    }
    View *help = view_new(&ops, sizeof(Pane));
    pane_show(help, "Help", buffer, FALSE);
    return help;
}
