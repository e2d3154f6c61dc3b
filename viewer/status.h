/* What the bottom line holds in place of the hints: a message, or a question and its answer. */
#pragma once

#include <glib.h>

typedef void StatusAnswered(void *data, const char *text);

typedef struct {
    char *message;        /* or NULL */
    const char *question; /* NULL unless one is being answered */
    GString *answer;      /* as typed so far */
    StatusAnswered *answered;
    void *data;
} StatusLine;

void status_init(StatusLine *status);
void status_clear(StatusLine *status);

/* Shows a message until the next key. */
void status_say(StatusLine *status, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Asks for a line of text, and gives it to `answered`, with `data`, unless the user backs out.
 * `question` is borrowed. */
void status_ask(StatusLine *status, const char *question, StatusAnswered *answered, void *data);
/* Takes a key, as from screen_read_key, while a question is open. */
void status_edit_answer(StatusLine *status, int key);
