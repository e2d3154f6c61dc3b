#include "viewer/screen.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

#define ESCAPE_DELAY_MS 25

static const struct {
    attr_t attribute;
    short colour; /* 0 for none */
} styles[] = {
    [STYLE_PLAIN] = {A_NORMAL, 0},
    [STYLE_BOLD] = {A_BOLD, 0},
    [STYLE_DIM] = {A_DIM, 0},
    [STYLE_BAD] = {A_BOLD, COLOR_RED},
    [STYLE_GOOD] = {A_NORMAL, COLOR_GREEN},
    [STYLE_QUESTION] = {A_BOLD, COLOR_MAGENTA},
    [STYLE_MEMORY] = {A_NORMAL, COLOR_CYAN},
    [STYLE_REMOVED] = {A_NORMAL, COLOR_RED},
};

static const struct {
    const char *words;
    Style style;
} verdicts[] = {
    [VERDICT_UNKNOWN] = {"· unknown", STYLE_DIM},
    [VERDICT_NOT_REACHED] = {"· not reached", STYLE_DIM},
    [VERDICT_UNAVAILABLE] = {"✗ unavailable", STYLE_REMOVED},
    [VERDICT_ASKED] = {"? asked", STYLE_QUESTION},
    [VERDICT_DENIED] = {"✗ denied", STYLE_BAD},
    [VERDICT_CONTAINED] = {"■ contained", STYLE_QUESTION},
    [VERDICT_ALLOWED] = {"✓ allowed", STYLE_GOOD},
};
G_STATIC_ASSERT(G_N_ELEMENTS(verdicts) == VERDICT_COUNT);

static SCREEN *terminal;
static gboolean coloured;

const char *screen_verdict_label(Verdict verdict)
{
    return verdicts[verdict].words;
}

Style screen_verdict_style(Verdict verdict)
{
    return verdicts[verdict].style;
}

static void restore_and_die(int number)
{
    endwin(); /* NOLINT(bugprone-signal-handler): as in curses' own handler */
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                SIGABRT, SIGTRAP, SIGSEGV, SIGBUS,  SIGFPE,  SIGALRM};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = restore_and_die}, NULL);
}

gboolean screen_start(gboolean colour, GError **error)
{
    /* Recorded text is UTF-8, as terminals are, whatever a bare environment says. */
    if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");
    catch_fatal_signals();
    terminal = newterm(NULL, stdout, stdin);
    if (!terminal || !tigetstr("cup")) {
        screen_stop();
        return error_set(error, ERROR_INPUT,
                         "this terminal (TERM=%s) cannot show the viewer; use gatepost show",
                         g_getenv("TERM") ? g_getenv("TERM") : "");
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    curs_set(0);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mousemask(BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    coloured = colour && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (size_t style = 1; coloured && style < G_N_ELEMENTS(styles); style++)
        init_pair((short)style, styles[style].colour, -1);
    return TRUE;
}

void screen_stop(void)
{
    if (!terminal)
        return;
    endwin();
    delscreen(g_steal_pointer(&terminal));
}

static int translate_named_key(wint_t code)
{
    MEVENT mouse;
    if (code == KEY_MOUSE && getmouse(&mouse) == OK &&
        (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED)))
        return mouse.bstate & BUTTON4_PRESSED ? SCREEN_WHEEL_UP : SCREEN_WHEEL_DOWN;
    if (code == KEY_MOUSE || code == KEY_RESIZE)
        return SCREEN_RESIZED; /* which only redraws */
    if (code == KEY_ENTER)
        return '\r';
    return code == KEY_BACKSPACE ? SCREEN_BACKSPACE : SCREEN_NAMED_KEY((int)code);
}

int screen_read_key(int timeout_ms)
{
    wint_t code = 0;
    timeout(timeout_ms);
    int kind = get_wch(&code);
    if (kind == KEY_CODE_YES)
        return translate_named_key(code);
    if (kind == OK)
        return code == '\n' ? '\r' : code == '\b' ? SCREEN_BACKSPACE : (int)code;
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) > 0 ? SCREEN_HUNG_UP : SCREEN_NO_KEY;
}

void screen_size(int *lines, int *columns)
{
    getmaxyx(stdscr, *lines, *columns);
}

void screen_clear(void)
{
    erase();
}

void screen_show(gboolean from_scratch)
{
    clearok(stdscr, from_scratch);
    refresh();
}

/* A handler, unlike SIG_IGN, is not inherited by the pager. */
static void ignore_signal(int number)
{
}

gboolean screen_page(const char *text)
{
    const char *pager = g_getenv("PAGER");
    struct sigaction quietly = {.sa_handler = ignore_signal};
    sigaction(SIGINT, &quietly, NULL);
    sigaction(SIGQUIT, &quietly, NULL);
    sigaction(SIGPIPE, &quietly, NULL);
    endwin();
    FILE *pipe = popen(pager && *pager ? pager : "less", "w");
    if (pipe)
        fputs(text, pipe);
    int status = pipe ? pclose(pipe) : -1;
    catch_fatal_signals();
    return status != -1 && !(WIFEXITED(status) && WEXITSTATUS(status) >= 126);
}

LineWriter line_start(int y, int left, int width, gboolean reversed)
{
    if (reversed)
        mvhline(y, left, ' ' | A_REVERSE, width);
    return (LineWriter){
        .y = y, .x = left, .left = left, .right = left + width, .reversed = reversed};
}

static attr_t attributes_of(const LineWriter *writer, Style style)
{
    if (writer->reversed)
        return A_REVERSE | (styles[style].attribute & A_BOLD);
    return styles[style].attribute | (coloured && styles[style].colour ? COLOR_PAIR(style) : 0);
}

static void add_text(attr_t attributes, const char *text, int len)
{
    attrset(attributes);
    addnstr(text, len);
    attrset(A_NORMAL);
}

void line_put_within(LineWriter *writer, Style style, int width, const char *text)
{
    width = MIN(width, writer->right - writer->x);
    if (width <= 0)
        return;
    g_autofree char *line = text_line(text, width);
    attr_t attributes = attributes_of(writer, style);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0, start, end;
    move(writer->y, writer->x);
    if (writer->highlight)
        g_regex_match(writer->highlight, line, 0, &match);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        add_text(attributes, line + done, start - done);
        add_text((attributes ^ A_REVERSE) | A_UNDERLINE, line + start, end - start);
        done = end;
    }
    add_text(attributes, line + done, -1);
    writer->x += text_width(line);
    /* text_line drops final blanks, which here separate one piece from the next. */
    for (size_t len = strlen(text); len && text[len - 1] == ' '; len--)
        writer->x++;
}

void line_put(LineWriter *writer, Style style, const char *text)
{
    line_put_within(writer, style, G_MAXINT, text);
}

/* Folders are dropped from after the path's second slash, so its start and its name both stay. */
static char *shorten_path(const char *text, const char *word, size_t word_len, int room)
{
    const char *end = word + word_len;
    const char *head = memchr(word, '/', word_len);
    head = head && head[1] != '/' ? memchr(head + 1, '/', end - head - 1) : NULL;
    for (const char *tail = head; tail && (tail = memchr(tail + 1, '/', end - tail - 1));) {
        g_autofree char *shorter = g_strdup_printf("%.*s/…%s", (int)(head - text), text, tail);
        if (text_width(shorter) <= room)
            return g_steal_pointer(&shorter);
    }
    return NULL;
}

char *screen_fit_label(const char *text, int room)
{
    g_autofree char *safe = text_line(text, G_MAXINT);
    g_autofree char *shorter = NULL;
    for (const char *word = text_width(safe) > room ? safe : ""; *word && !shorter;) {
        size_t len = strcspn(word, " ");
        shorter = shorten_path(safe, word, len, room);
        word += len + (word[len] != '\0');
    }
    return text_line(shorter ? shorter : safe, MAX(room, 1));
}

void line_put_label(LineWriter *writer, Style style, const char *text)
{
    g_autofree char *label = screen_fit_label(text, writer->right - writer->x);
    line_put(writer, style, label);
}

void line_tab(LineWriter *writer, int column)
{
    writer->x = MAX(writer->x, writer->left + column);
}

int line_width(const LineWriter *writer)
{
    return writer->right - writer->left;
}
