/* A full-screen program, used as a person would: libvterm draws its output on a screen, the
 * profile's patterns say what the screen shows, and keys go back.
 *
 * A program that has just drawn something may not listen yet, and one that is drawing shows half a
 * frame. So a sight must last for a few ticks before it is acted on, and keys that change nothing
 * are pressed again. A starved program can look idle between two frames of its work, so a turn that
 * ends sooner than expected must look ended for much longer. */
#include <string.h>
#include <vterm.h>

#include "base/pattern.h"
#include "harness/driver.h"
#include "sandbox/sandbox.h"

#define STEADY_TICKS 3
#define RETRY_TICKS 30
#define PATIENT_TICKS 150
/* Pasted text is taken whole, where typed text could open a menu or end at its first newline. */
#define PASTE_FORMAT "\x1b[200~%s\x1b[201~"
#define ENTER "\r"

typedef enum {
    PHASE_WAITING,    /* for a place to put the prompt */
    PHASE_SUBMITTING, /* the prompt is pasted, and the model has not been asked yet */
    PHASE_WORKING,
    PHASE_DONE,
} Phase;

typedef struct {
    DriverHost *host;
    const cJSON *settings;
    VTerm *vterm;
    Phase phase;
    char *prompt;
    guint requests;     /* how many the model had had when the prompt was pasted */
    const cJSON *sight; /* the entry of the settings that fits the screen, or NULL */
    guint ticks;        /* since the sight changed, or the prompt was pasted */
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

static void *open_driver(DriverHost *host, const cJSON *settings)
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

static const cJSON *find_sight(const cJSON *settings, const char *text)
{
    static const char *const lists[] = {"questions", "dialogs"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        JSON_EACH (entry, json_member(settings, lists[i])) {
            if (pattern_match(json_text(entry, "match"), text))
                return entry;
        }
    }
    static const char *const states[] = {"busy", "ready"};
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        const cJSON *pattern = json_member(settings, states[i]);
        if (pattern && pattern_match(pattern->valuestring, text))
            return pattern;
    }
    return NULL;
}

static void draw(void *state, const char *data, size_t len)
{
    Terminal *terminal = state;
    vterm_input_write(terminal->vterm, data, len);
    g_autofree char *text = screen_text(terminal);
    const cJSON *sight = find_sight(terminal->settings, text);
    if (sight != terminal->sight)
        terminal->ticks = 0;
    terminal->sight = sight;
}

static void send_prompt(void *state, const char *text)
{
    Terminal *terminal = state;
    g_free(terminal->prompt);
    terminal->prompt = g_strdup(text);
    terminal->phase = PHASE_WAITING;
    terminal->ticks = 0;
}

static void paste_prompt(Terminal *terminal)
{
    g_autofree char *keys = g_strdup_printf(PASTE_FORMAT, terminal->prompt);
    press(terminal, keys);
    terminal->phase = PHASE_SUBMITTING;
    terminal->requests = terminal->host->requests;
    terminal->ticks = 0;
}

static void answer(Terminal *terminal, const cJSON *question)
{
    Answer given = terminal->host->ask(terminal->host, &(DriverQuestion){0});
    const char *keys = json_text(question, answer_names[given]);
    press(terminal, keys ? keys : json_text(question, "approve"));
}

/* One that came up late may have swallowed the prompt. */
static void close_dialog(Terminal *terminal, const cJSON *dialog)
{
    press(terminal, json_text(dialog, "keys"));
    if (terminal->phase == PHASE_SUBMITTING)
        terminal->phase = PHASE_WAITING;
}

static gboolean turn_is_over(Terminal *terminal)
{
    return terminal->phase == PHASE_WORKING &&
           (terminal->ticks > PATIENT_TICKS || !terminal->host->expects_work(terminal->host));
}

static void act(Terminal *terminal)
{
    const cJSON *sight = terminal->sight;
    gboolean ready = sight && sight == json_member(terminal->settings, "ready");
    if (json_member(sight, "approve")) {
        answer(terminal, sight);
    } else if (json_member(sight, "keys")) {
        close_dialog(terminal, sight);
    } else if (ready && terminal->phase == PHASE_SUBMITTING) {
        press(terminal, ENTER);
    } else if (ready && terminal->phase == PHASE_WAITING) {
        paste_prompt(terminal);
    } else if (ready && turn_is_over(terminal)) {
        terminal->phase = PHASE_DONE;
        terminal->host->finish_turn(terminal->host, NULL);
    }
}

static void tick(void *state)
{
    Terminal *terminal = state;
    if (terminal->phase == PHASE_SUBMITTING && terminal->host->requests > terminal->requests) {
        terminal->phase = PHASE_WORKING;
        terminal->ticks = 0;
    }
    if (++terminal->ticks % RETRY_TICKS == STEADY_TICKS)
        act(terminal);
}

static void leave(void *state)
{
    const char *keys = json_text(((Terminal *)state)->settings, "quit");
    press(state, keys ? keys : "\x04");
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
    .read = draw,
    .tick = tick,
    .screen = screen_text,
    .leave = leave,
    .close = close_driver,
};
