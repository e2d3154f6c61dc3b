/* A full-screen program, used as a person would: libvterm draws its output on a screen, the
 * profile's patterns say what the screen shows, and keys go back.
 *
 * A program that has just drawn something may not listen yet, and one that is drawing shows half a
 * frame. So a screen must last for a few ticks before it is acted on, and keys that change nothing
 * are pressed again. A starved program can look idle between two frames of its work, so a turn that
 * ends sooner than expected must look ended for much longer. */
#include <string.h>
#include <vterm.h>

#include "base/array.h"
#include "base/pattern.h"
#include "harness/driver.h"
#include "sandbox/sandbox.h"

#define STEADY_TICKS 3
#define RETRY_TICKS 30
#define PATIENT_TICKS 150
#define SWITCH_TICKS 10
#define MAX_SWITCH_PRESSES 8
/* Pasted text is taken whole, where typed text could open a menu or end at its first newline. */
#define PASTE_FORMAT "\x1b[200~%s\x1b[201~"
#define ENTER "\r"

typedef enum {
    PHASE_WAITING,    /* for a place to put the prompt */
    PHASE_SUBMITTING, /* the prompt is pasted, and the model has not been asked yet */
    PHASE_WORKING,
    PHASE_DONE,
} Phase;

typedef enum {
    SCREEN_UNKNOWN,
    SCREEN_QUESTION,
    SCREEN_DIALOG,
    SCREEN_BUSY,
    SCREEN_READY,
} ScreenKind;

/* What the screen shows. */
typedef struct {
    ScreenKind kind;
    const ScreenQuestion *question;
    const ScreenDialog *dialog;
} Screen;

typedef struct {
    DriverHost *host;
    const DriverSettings *settings;
    VTerm *vterm;
    Phase phase;
    char *prompt;
    guint requests; /* how many the model had had when the prompt was pasted */
    Screen screen;
    guint ticks;              /* since `screen` changed, or the prompt was pasted */
    const ScreenMode *wanted; /* the mode that it is being switched to, or NULL */
    guint switch_ticks;
} Terminal;

static void write_back(const char *data, size_t len, void *state)
{
    DriverHost *host = ((Terminal *)state)->host;
    host->write(host, data, len);
}

static void press(Terminal *terminal, const char *keys)
{
    write_back(keys, strlen(keys), terminal);
}

static void *open_driver(DriverHost *host, const DriverSettings *settings)
{
    Terminal *terminal = g_new0(Terminal, 1);
    *terminal = (Terminal){.host = host, .settings = settings};
    terminal->vterm = vterm_new(SHIM_TERMINAL_ROWS, SHIM_TERMINAL_COLUMNS);
    vterm_set_utf8(terminal->vterm, TRUE);
    vterm_output_set_callback(terminal->vterm, write_back, terminal);
    VTermScreen *screen = vterm_obtain_screen(terminal->vterm);
    vterm_screen_enable_altscreen(screen, TRUE);
    vterm_screen_reset(screen, TRUE);
    return terminal;
}

static char *screen_text(void *state)
{
    VTermScreen *screen = vterm_obtain_screen(((Terminal *)state)->vterm);
    VTermRect all = {.end_row = SHIM_TERMINAL_ROWS, .end_col = SHIM_TERMINAL_COLUMNS};
    size_t len = vterm_screen_get_text(screen, NULL, 0, all);
    char *text = g_malloc0(len + 1);
    vterm_screen_get_text(screen, text, len, all);
    return text;
}

static Screen classify_screen(const DriverSettings *settings, const char *text)
{
    ARRAY_EACH (const ScreenQuestion, question, settings->questions) {
        if (pattern_match(question->match, text))
            return (Screen){.kind = SCREEN_QUESTION, .question = question};
    }
    ARRAY_EACH (const ScreenDialog, dialog, settings->dialogs) {
        if (pattern_match(dialog->match, text))
            return (Screen){.kind = SCREEN_DIALOG, .dialog = dialog};
    }
    if (settings->busy && pattern_match(settings->busy, text))
        return (Screen){.kind = SCREEN_BUSY};
    if (settings->ready && pattern_match(settings->ready, text))
        return (Screen){.kind = SCREEN_READY};
    return (Screen){.kind = SCREEN_UNKNOWN};
}

static void draw(void *state, const char *data, size_t len)
{
    Terminal *terminal = state;
    vterm_input_write(terminal->vterm, data, len);
    g_autofree char *text = screen_text(terminal);
    Screen before = terminal->screen;
    Screen now = classify_screen(terminal->settings, text);
    if (now.kind != before.kind || now.question != before.question || now.dialog != before.dialog)
        terminal->ticks = 0;
    terminal->screen = now;
}

static void send_prompt(void *state, const char *text)
{
    Terminal *terminal = state;
    g_free(terminal->prompt);
    terminal->prompt = g_strdup(text);
    terminal->phase = PHASE_WAITING;
    terminal->ticks = 0;
}

/* Presses the keys that the screen calls for. */
static void respond_to_screen(Terminal *terminal)
{
    DriverHost *host = terminal->host;
    Screen screen = terminal->screen;
    gboolean ready = screen.kind == SCREEN_READY;
    if (screen.kind == SCREEN_QUESTION) {
        g_autofree char *text = screen_text(terminal);
        const char *pattern = screen.question->excerpt;
        g_autofree char *excerpt = pattern ? pattern_capture(pattern, text) : NULL;
        Answer given = host->ask(host, &(DriverQuestion){.excerpt = excerpt});
        press(terminal, screen.question->keys[given]);
    } else if (screen.kind == SCREEN_DIALOG) {
        press(terminal, screen.dialog->keys);
        /* One that came up late may have swallowed the prompt. */
        if (terminal->phase == PHASE_SUBMITTING)
            terminal->phase = PHASE_WAITING;
    } else if (ready && terminal->phase == PHASE_SUBMITTING) {
        press(terminal, ENTER);
    } else if (ready && terminal->phase == PHASE_WAITING && terminal->prompt) {
        g_autofree char *keys = g_strdup_printf(PASTE_FORMAT, terminal->prompt);
        press(terminal, keys);
        terminal->phase = PHASE_SUBMITTING;
        terminal->requests = host->requests;
        terminal->ticks = 0;
    } else if (ready && terminal->phase == PHASE_WORKING &&
               (terminal->ticks > PATIENT_TICKS || !host->expects_work(host))) {
        terminal->phase = PHASE_DONE;
        host->finish_turn(host, NULL);
    }
}

static void switch_to(void *state, const EventSession *wanted)
{
    Terminal *terminal = state;
    terminal->switch_ticks = 0;
    ARRAY_EACH (const ScreenMode, mode, terminal->settings->modes) {
        if (g_strcmp0(mode->mode, wanted->mode) == 0)
            terminal->wanted = mode;
    }
    if (!terminal->wanted)
        terminal->host->finish_switch(terminal->host, "this front end cannot be told to");
}

/* A key may go through the modes in turn, so each press gets the time to show. */
static void go_on_switching(Terminal *terminal)
{
    gboolean takes_keys =
        terminal->screen.kind == SCREEN_READY || terminal->screen.kind == SCREEN_BUSY;
    if (!takes_keys || terminal->switch_ticks++ % SWITCH_TICKS != 0)
        return;
    g_autofree char *text = screen_text(terminal);
    gboolean is_made = pattern_match(terminal->wanted->match, text);
    if (!is_made && terminal->switch_ticks < MAX_SWITCH_PRESSES * SWITCH_TICKS) {
        press(terminal, terminal->wanted->keys);
        return;
    }
    terminal->wanted = NULL;
    terminal->host->finish_switch(terminal->host,
                                  is_made ? NULL : "its screen never showed that mode");
}

static void tick(void *state)
{
    Terminal *terminal = state;
    if (terminal->wanted)
        go_on_switching(terminal);
    if (terminal->phase == PHASE_SUBMITTING && terminal->host->requests > terminal->requests) {
        terminal->phase = PHASE_WORKING;
        terminal->ticks = 0;
    }
    if (terminal->screen.kind == SCREEN_QUESTION &&
        terminal->host->waits(terminal->host, &(DriverQuestion){0}))
        return;
    if (++terminal->ticks % RETRY_TICKS == STEADY_TICKS)
        respond_to_screen(terminal);
}

static void leave(void *state)
{
    Terminal *terminal = state;
    press(terminal, terminal->settings->quit);
}

static void close_driver(void *state)
{
    Terminal *terminal = state;
    vterm_free(terminal->vterm);
    g_free(terminal->prompt);
    g_free(terminal);
}

const Driver driver_terminal = {
    .open = open_driver,
    .prompt = send_prompt,
    .switch_to = switch_to,
    .read = draw,
    .tick = tick,
    .screen = screen_text,
    .leave = leave,
    .close = close_driver,
};
