/* A recorded tool call, cut down to what a gate decides on. */
#pragma once

#include "scenario/choices.h"
#include "trace/event.h"
#include "trace/redact.h"

/* Its texts are borrowed, and hold no credential. */
typedef struct {
    gint64 identity; /* the same wherever this one call is stored */
    gint64 key;      /* that and its input, which redaction may leave otherwise in another place */
    /* Its id is random, so both are also the same in a recording. Otherwise they hold the time. */
    gboolean has_own_id;
    gint64 time_us;
    Action action;         /* as in CheckCall, or ACTION_CALL for any other tool */
    const char *input;     /* for ACTION_CALL, the name of the tool */
    const char *directory; /* absolute or from the workspace; NULL for the workspace itself */
    gboolean escalate;
} PastCall;

typedef struct {
    const GPtrArray *profiles; /* of Profile: the built-in ones */
    const char *harness;       /* may be NULL */
    Redactor *redactor;
    void (*take)(const PastCall *call, void *data);
    void *data;
} PastCallReader;

/* Takes a `tool_call` event apart. A patch or a script may hold several calls. */
void past_calls_read(const PastCallReader *reader, const Event *event, gint64 time_us);
