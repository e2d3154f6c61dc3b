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
static int walk(View *view, int row, int steps)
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
static void settle(View *view, int direction)
{
    view->cursor = MAX(0, MIN(view->cursor, view->ops->count(view) - 1));
    if (!view_has_cursor(view))
        view->cursor = walk(view, view->cursor, direction);
    if (!view_has_cursor(view))
        view->cursor = walk(view, view->cursor, -direction);
}

void view_move(View *view, int rows)
{
    view->cursor = walk(view, view->cursor, rows);
}

static void scroll_by(View *view, int rows)
{
    view_move(view, rows);
    view->top = walk(view, view->top, rows);
}

/* With room for the rows that belong to it. */
static void keep_well_in_sight(View *view)
{
    int row = view->cursor;
    if (row < view->top || row > walk(view, view->top, MAX(0, view->height - 4)))
        view->top = walk(view, row, -MAX(view->height / 3, 1));
}

void view_jump(View *view, int row)
{
    if (view->ops->reveal)
        view->ops->reveal(view, row);
    view->cursor = row;
    keep_well_in_sight(view);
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
        settle(view, 1);
        return TRUE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(scrolls); i++) {
        if (scrolls[i].request == request) {
            scroll_by(view, scrolls[i].rows);
            return TRUE;
        }
    }
    if (request == REQUEST_DOWN || request == REQUEST_UP)
        view_move(view, request == REQUEST_DOWN ? 1 : -1);
    else if (request == REQUEST_FIRST || request == REQUEST_LAST)
        view->cursor = request == REQUEST_FIRST ? 0 : G_MAXINT;
    else
        return FALSE;
    settle(view, 1);
    return TRUE;
}

/* The cursor is in sight, and no room is wasted below the last row. */
static void place_top(View *view)
{
    settle(view, 1);
    view->top = CLAMP(view->top, walk(view, view->cursor, 1 - view->height), view->cursor);
    if (view_has_cursor(view))
        view->top = walk(view, walk(view, view->top - 1, view->height), 1 - view->height);
}

static void draw_title(View *view, Area area, gboolean focused)
{
    g_autoptr(GString) title = g_string_new(" ");
    view->ops->title(view, title);
    g_autofree char *place =
        g_strdup_printf(" %d%% ", 100 * (view->cursor + 1) / MAX(view->ops->count(view), 1));
    Pen pen = pen_start(area.y, area.x, area.width, TRUE);
    int room = area.width - text_width(place);
    pen_put_within(&pen, focused ? STYLE_BOLD : STYLE_PLAIN, room, title->str);
    pen_tab(&pen, room);
    if (view_has_cursor(view))
        pen_put(&pen, STYLE_PLAIN, place);
}

static void draw_row(View *view, int row, Area line, gboolean focused, const GRegex *highlight)
{
    gboolean current = row == view->cursor && !view->own_cursor;
    Pen pen = pen_start(line.y, line.x, line.width, current && focused);
    pen_put(&pen, STYLE_BOLD, current ? ">" : " ");
    pen.highlight = highlight;
    view->ops->draw(view, row, &pen);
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
        keep_well_in_sight(view);
    view->stale = FALSE;
    place_top(view);
    draw_title(view, area, focused);
    int y = area.y + 1;
    for (int line = 0; line < headings; line++) {
        Pen pen = pen_start(y++, area.x, area.width, FALSE);
        pen_tab(&pen, 1);
        view->ops->draw_heading(view, line, &pen);
    }
    if (!view_has_cursor(view)) {
        Pen pen = pen_start(y, area.x + 1, area.width - 1, FALSE);
        pen_put(&pen, STYLE_DIM, view->empty ? view->empty : "");
        return;
    }
    for (int row = view->top; row < view->ops->count(view) && y < area.y + area.height; row++) {
        if (shows(view, row))
            draw_row(view, row, (Area){y++, area.x, 1, area.width}, focused, highlight);
    }
}

Seek seek_start(View *view, SeekKind kind, int direction)
{
    return (Seek){view, kind, direction, view->cursor, view->cursor, FALSE};
}

SeekResult seek_continue(Seek *seek, const GRegex *pattern, gboolean more_rows, gint64 deadline_us)
{
    View *view = seek->view;
    int count = view->ops->count(view);
    while (g_get_monotonic_time() < deadline_us) {
        int row = seek->row + seek->direction;
        gboolean outside = row < 0 || row >= count;
        if (outside && more_rows)
            return SEEK_UNFINISHED;
        if (seek->wrapped ? outside || (row - seek->origin) * seek->direction > 0 : count == 0)
            return SEEK_MISSED;
        seek->wrapped |= outside;
        seek->row = outside ? (row < 0 ? count - 1 : 0) : row;
        if (view->ops->matches(view, seek->row, seek->kind, pattern)) {
            view_jump(view, seek->row);
            return SEEK_FOUND;
        }
    }
    return SEEK_UNFINISHED;
}

gboolean view_text_matches(const GRegex *pattern, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid && g_regex_match(pattern, valid, 0, NULL);
}
