/* Text for a terminal of 80 columns. Whatever is put on a page is made safe on the way. */
#pragma once

#include <glib.h>

#define PAGE_COLUMNS 80

typedef enum {
    PAGE_PLAIN,
    PAGE_BOLD,
    PAGE_DIM,
    PAGE_RED,
    PAGE_GREEN,
    PAGE_YELLOW,
} PageStyle;

typedef struct {
    GString *text;
    gboolean colour;
    gboolean lists_all; /* no list is shortened to examples */
    int column;         /* where the next text goes, from 0 */
    int blanks;         /* private */
} Page;

Page page_start(gboolean colour);
/* Returns the text, for the caller to free. */
char *page_finish(Page *page);

/* Adds text, cut to `width` cells and to what is left of the line. */
void page_put(Page *page, PageStyle style, int width, const char *text);
/* Adds text on one line and uncut, so that it can be copied. */
void page_put_whole(Page *page, PageStyle style, const char *text);
/* Moves on to `column`, or by one blank if that is already passed. */
void page_tab(Page *page, int column);
void page_end_line(Page *page);
/* Adds the rest of a line, and as many more, indented alike, as the text needs. */
void page_wrap(Page *page, PageStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* One empty line, unless the page is empty or already ends with one. */
void page_gap(Page *page);

/* "" or "s". */
const char *page_plural(guint count);
