#include "viewer/view.h"

#include <stdlib.h>

#include "base/text.h"

#define WHEEL_ROWS 3

void *view_new(const ViewOps *ops, size_t size)
{
    View *view = g_malloc0(size);
    view->ops = ops;
    return view;
}

void view_free(View *view)
{
    if (!view)
        return;
    view->ops->clear(view);
    g_free(view);
}

static gboolean shows(View *view, int row)
{
    return !view->ops->hidden || !view->ops->hidden(view, row);
}

gboolean view_has_cursor(View *view)
{
    return view->cursor < view->ops->count(view) && shows(view, view->cursor);
}

/* The row that is `steps` visible ones from `row`, or the last on the way. */
static int row_at_distance(View *view, int row, int steps)
{
    int direction = steps < 0 ? -1 : 1;
    int count = view->ops->count(view);
    for (int at = row + direction; steps && at >= 0 && at < count; at += direction) {
        if (shows(view, at)) {
            row = at;
            steps -= direction;
        }
    }
    return row;
}

/* Onto the nearest row that shows, trying `direction` first. */
static void snap_cursor(View *view, int direction)
{
    view->cursor = MAX(0, MIN(view->cursor, view->ops->count(view) - 1));
    if (!view_has_cursor(view))
        view->cursor = row_at_distance(view, view->cursor, direction);
    if (!view_has_cursor(view))
        view->cursor = row_at_distance(view, view->cursor, -direction);
}

void view_move(View *view, int rows)
{
    view->cursor = row_at_distance(view, view->cursor, rows);
}

/* With room for the rows that belong to it. */
static void scroll_to_cursor(View *view)
{
    int row = view->cursor;
    if (row < view->top || row > row_at_distance(view, view->top, MAX(0, view->height - 4)))
        view->top = row_at_distance(view, row, -MAX(view->height / 3, 1));
}

void view_jump(View *view, int row)
{
    if (view->ops->reveal)
        view->ops->reveal(view, row);
    view->cursor = row;
    scroll_to_cursor(view);
}

gboolean view_request(View *view, Request request)
{
    const struct {
        Request request;
        int rows;
    } scrolls[] = {
        {REQUEST_PAGE_DOWN, view->height},     {REQUEST_PAGE_UP, -view->height},
        {REQUEST_HALF_DOWN, view->height / 2}, {REQUEST_HALF_UP, -view->height / 2},
        {REQUEST_WHEEL_DOWN, WHEEL_ROWS},      {REQUEST_WHEEL_UP, -WHEEL_ROWS},
    };
    if (view->ops->request && view->ops->request(view, request)) {
        snap_cursor(view, 1);
        return TRUE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scrolls); i++) {
        if (scrolls[i].request == request) {
            view_move(view, scrolls[i].rows);
            view->top = row_at_distance(view, view->top, scrolls[i].rows);
            return TRUE;
        }
    }
    if (request == REQUEST_DOWN || request == REQUEST_UP)
        view_move(view, request == REQUEST_DOWN ? 1 : -1);
    else if (request == REQUEST_FIRST || request == REQUEST_LAST)
        view->cursor = request == REQUEST_FIRST ? 0 : G_MAXINT;
    else
        return FALSE;
    snap_cursor(view, 1);
    return TRUE;
}

/* The cursor is in sight, and no room is wasted below the last row. */
static void place_top(View *view)
{
    snap_cursor(view, 1);
    view->top =
        CLAMP(view->top, row_at_distance(view, view->cursor, 1 - view->height), view->cursor);
    if (view_has_cursor(view))
        view->top = row_at_distance(view, row_at_distance(view, view->top - 1, view->height),
                                    1 - view->height);
}

static void draw_title(View *view, Area area, gboolean focused)
{
    g_autoptr(GString) title = g_string_new(" ");
    view->ops->title(view, title);
    g_autofree char *place =
        g_strdup_printf(" %d%% ", 100 * (view->cursor + 1) / MAX(view->ops->count(view), 1));
    LineWriter writer = line_start(area.y, area.x, area.width, TRUE);
    int room = area.width - text_width(place);
    line_put_within(&writer, focused ? STYLE_BOLD : STYLE_PLAIN, room, title->str);
    line_tab(&writer, room);
    if (view_has_cursor(view))
        line_put(&writer, STYLE_PLAIN, place);
}

static void draw_row(View *view, int row, Area line, gboolean focused, const GRegex *highlight)
{
    gboolean current = row == view->cursor && !view->own_cursor;
    LineWriter writer = line_start(line.y, line.x, line.width, current && focused);
    line_put(&writer, STYLE_BOLD, current ? ">" : " ");
    writer.highlight = highlight;
    view->ops->draw(view, row, &writer);
}

void view_draw(View *view, Area area, gboolean focused, const GRegex *highlight)
{
    if (view->ops->lay_out)
        view->ops->lay_out(view, area.width);
    int headings = CLAMP(area.height - 2, 0, view->heading_lines);
    int height = MAX(area.height - 1 - headings, 1);
    gboolean shrank = height < view->height;
    view->height = height;
    if (shrank && view_has_cursor(view))
        scroll_to_cursor(view);
    view->stale = FALSE;
    place_top(view);
    draw_title(view, area, focused);
    int y = area.y + 1;
    for (int line = 0; line < headings; line++) {
        LineWriter writer = line_start(y++, area.x, area.width, FALSE);
        line_tab(&writer, 1);
        view->ops->draw_heading(view, line, &writer);
    }
    if (!view_has_cursor(view)) {
        LineWriter writer = line_start(y, area.x + 1, area.width - 1, FALSE);
        line_put(&writer, STYLE_DIM, view->empty ? view->empty : "");
        return;
    }
    for (int row = view->top; row < view->ops->count(view) && y < area.y + area.height; row++) {
        if (shows(view, row))
            draw_row(view, row, (Area){y++, area.x, 1, area.width}, focused, highlight);
    }
}

Search search_start(View *view, SearchKind kind, int direction)
{
    return (Search){view, kind, direction, view->cursor, view->cursor, FALSE};
}

SearchResult search_continue(Search *search, const GRegex *pattern, gboolean more_rows,
                             gint64 deadline_us)
{
    View *view = search->view;
    int count = view->ops->count(view);
    while (g_get_monotonic_time() < deadline_us) {
        int row = search->row + search->direction;
        gboolean outside = row < 0 || row >= count;
        if (outside && more_rows)
            return SEARCH_UNFINISHED;
        if (search->wrapped ? outside || (row - search->origin) * search->direction > 0
                            : count == 0)
            return SEARCH_MISSED;
        search->wrapped |= outside;
        search->row = outside ? (row < 0 ? count - 1 : 0) : row;
        if (view->ops->matches(view, search->row, search->kind, pattern)) {
            view_jump(view, search->row);
            return SEARCH_FOUND;
        }
    }
    return SEARCH_UNFINISHED;
}

gboolean view_text_matches(const GRegex *pattern, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid && g_regex_match(pattern, valid, 0, NULL);
}
