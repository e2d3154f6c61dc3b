/* The terminal. All text is made safe here, on its way to curses. */
#pragma once

#include <glib.h>

#include "verdict/verdict.h"

/* Only colours that show on both light and dark backgrounds, and never the only sign. */
typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_BAD,
    STYLE_GOOD,
    STYLE_QUESTION,
    STYLE_MEMORY,
    STYLE_REMOVED,
} Style;

/* A key is a character, or one of these. */
#define SCREEN_NAMED_KEY(curses_code) (0x200000 + (curses_code))
enum {
    SCREEN_NO_KEY = 0,
    SCREEN_ESCAPE = 0x1b,
    SCREEN_BACKSPACE = 0x7f,
    SCREEN_WHEEL_UP = 0x110000,
    SCREEN_WHEEL_DOWN,
    SCREEN_RESIZED,
    SCREEN_HUNG_UP,
};

/* The terminal is restored by screen_stop, and by any signal that ends the program. */
gboolean screen_start(gboolean colour, GError **error);
void screen_stop(void);
int screen_read_key(int timeout_ms);
void screen_size(int *lines, int *columns);
void screen_clear(void);
void screen_show(gboolean from_scratch);
/* Gives the terminal to $PAGER, and returns whether that ran. `text` must be safe. */
gboolean screen_page(const char *text);

/* Writes one line from left to right. */
typedef struct {
    int y;
    int x;
    int left;
    int right;
    gboolean reversed;
    const GRegex *highlight; /* or NULL */
} LineWriter;

/* Starts a line, and paints it if it is reversed. */
LineWriter line_start(int y, int left, int width, gboolean reversed);
/* Cut to `width` cells and to what is left of the line. */
void line_put_within(LineWriter *writer, Style style, int width, const char *text);
void line_put(LineWriter *writer, Style style, const char *text);
/* If leaving out the middle of a long path makes the text fit, that is what is cut. */
void line_put_label(LineWriter *writer, Style style, const char *text);
/* What that would put in `room` columns. */
char *screen_fit_label(const char *text, int room);
/* Moves on to a column, counted from the start of the line. */
void line_tab(LineWriter *writer, int column);
int line_width(const LineWriter *writer);

/* A sign and a word, such as "✗ denied". */
const char *screen_verdict_label(Verdict verdict);
Style screen_verdict_style(Verdict verdict);
