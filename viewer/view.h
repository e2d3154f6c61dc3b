/* A view is a list of rows and a table of operations. This file's code moves through the rows,
 * searches them and draws them; each view's own file says what they hold. */
#pragma once

#include "viewer/buffer.h"
#include "viewer/keys.h"
#include "viewer/outline.h"
#include "viewer/status.h"

typedef struct View View;

typedef enum {
    TAB_DETAILS,
    TAB_CONTEXT,
    TAB_REQUEST,
    TAB_RESPONSE,
} Tab;

typedef enum {
    SEARCH_TEXT,
    SEARCH_DENIAL,
    SEARCH_QUESTION,
    SEARCH_MEMORY,
    SEARCH_GATE,
} SearchKind;

typedef enum {
    PROGRESS_DONE,
    PROGRESS_WAITING, /* more may come later */
    PROGRESS_BUSY,    /* more is there to be read */
} Progress;

/* A trace, and perhaps an event or a call in it. All is borrowed. */
typedef struct {
    const char *path;    /* NULL for no trace */
    Outline *outline;    /* what has been read of it already, to be shared; or NULL */
    guint seq;           /* or 0 */
    const char *call_id; /* or NULL */
} TracePlace;

/* Those from `hidden` on may be NULL. `row` is always one that exists. */
typedef struct {
    const char *hints; /* for the status line */
    int (*count)(View *view);
    void (*title)(View *view, GString *out);
    void (*draw)(View *view, int row, LineWriter *writer);
    /* `pattern` is for SEARCH_TEXT. Folded rows count, but not those that a filter hides. */
    gboolean (*matches)(View *view, int row, SearchKind kind, const GRegex *pattern);
    void (*clear)(View *view);

    gboolean (*hidden)(View *view, int row);
    void (*reveal)(View *view, int row);
    /* Is told the width before each drawing. */
    void (*lay_out)(View *view, int width);
    /* Draws heading line `line` of View.heading_lines. */
    void (*draw_heading)(View *view, int line, LineWriter *writer);
    /* Returns whether the view knows the request. It is asked before the common code. */
    gboolean (*request)(View *view, Request request);
    /* Fills the detail pane. */
    void (*describe)(View *view, int row, Tab tab, Buffer *buffer);
    /* Differs whenever what `describe` gives would. The default is the row. */
    guint64 (*subject)(View *view, int row);
    gboolean has_tabs;
    gboolean enter_opens_trace; /* rather than the pane */
    /* Reads on until the deadline, and sets View.stale if there is something new to draw. */
    Progress (*load)(View *view, gint64 deadline_us);
    /* The trace that the cursor stands for. */
    TracePlace (*trace)(View *view);
} ViewOps;

/* The first member of each view's own struct. */
struct View {
    const ViewOps *ops;
    StatusLine *status; /* borrowed; NULL until the view is shown */
    int cursor;
    int top;
    int height; /* rows that were last drawn */
    int heading_lines;
    const char *empty; /* what to say when no row shows */
    gboolean stale;
    gboolean own_cursor; /* `draw` marks the cursor within its row */
};

typedef struct {
    int y, x, height, width;
} Area;

/* Zeroed memory of `size` bytes that starts with a View. */
void *view_new(const ViewOps *ops, size_t size);
void view_free(View *view);

/* Whether the cursor is on a row that shows. */
gboolean view_has_cursor(View *view);
/* Moves the cursor by so many visible rows, or as far as they go. */
void view_move(View *view, int rows);
/* Unfolds what hides the row, and brings it well into sight. */
void view_jump(View *view, int row);
/* The movements that all views share; returns whether it was one. */
gboolean view_request(View *view, Request request);
void view_draw(View *view, Area area, gboolean focused, const GRegex *highlight);

/* A search through the rows from the cursor, wrapping round, that can be done a little at a time.
 */
typedef struct {
    View *view; /* NULL when there is none */
    SearchKind kind;
    int direction;
    int row; /* the last that was tried */
    int origin;
    gboolean wrapped;
} Search;

typedef enum {
    SEARCH_FOUND,
    SEARCH_MISSED,
    SEARCH_UNFINISHED,
} SearchResult;

Search search_start(View *view, SearchKind kind, int direction);
/* With `more_rows`, the search waits at the end for rows that are still being read. */
SearchResult search_continue(Search *search, const GRegex *pattern, gboolean more_rows,
                             gint64 deadline_us);

/* Whether recorded text, which may be NULL or not UTF-8, matches. */
gboolean view_text_matches(const GRegex *pattern, const char *text);
