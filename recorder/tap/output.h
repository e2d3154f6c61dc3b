/* Where a tap's events go: to the enclosing recording while there is one, else to a trace of the
 * tap's own. That trace begins with the first event, because clients start a server just to probe
 * it, and because an agent names itself only after it has started. No failure stops the tap. */
#pragma once

#include "recorder/tap/sink.h"

typedef struct TapOutput TapOutput;

/* All is borrowed until tap_output_close. */
typedef struct {
    const char *endpoint_url; /* may be NULL */
    const char *path;         /* NULL for a new file in the store */
    const char *label;        /* for that file's name */
    Event *const *start;      /* read when the trace begins */
    const Profile *profile;
    void (*tell)(const char *message); /* for the user */
} TapOutputOptions;

TapOutput *tap_output_new(const TapOutputOptions *options);
TapSink *tap_output_sink(TapOutput *output);

/* Writes the receipts that are due. */
void tap_output_tick(TapOutput *output);

/* Ends the trace, if there is one, and frees the output. */
void tap_output_close(TapOutput *output, int exit_status);
