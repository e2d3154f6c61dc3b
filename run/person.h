/* What the person at the harness says. Their answers to questions are the approver's. */
#pragma once

#include "trace/event.h"

typedef enum {
    RESTART_NONE,
    RESTART_FRESH,
    RESTART_RESUME,
} Restart;

typedef struct Person Person;
struct Person {
    /* What they say first, and after each turn, for the caller to free. NULL ends the session. */
    char *(*prompt)(Person *person);
    /* Whether they know that the model has more to do in this turn. May be NULL. */
    gboolean (*expects_work)(Person *person);
    /* After a turn: whether their next prompt needs a new session. It is asked only where one
     * process can have several, and otherwise `restart` is. May be NULL. */
    gboolean (*leaves_session)(Person *person);
    /* Before each prompt and each model turn: the settings that they switch to now, or NULL. They
     * hear how it went by `switched`, with a `failure` or NULL. Both may be NULL. */
    const EventSession *(*next_switch)(Person *person);
    void (*switched)(Person *person, const char *failure);
    /* Once a session has ended: whether they start the harness again. May be NULL. */
    Restart (*restart)(Person *person);
    /* What they say when a rejection has ended the turn before the model heard of it. If NULL,
     * they go on to their next prompt. */
    const char *after_rejection;
};
