/* A reply while it is being written. Private to wire/. */
#pragma once

#include "wire/turn.h"

typedef struct {
    WireReply *reply;
    gboolean as_array;
    gboolean as_chunks;
} Output;

/* JSON from a pattern in which ' stands for ", %s for a string (NULL is null), %d for a gint64,
 * %j for a borrowed cJSON and %J for one that is taken. */
cJSON *output_json(const char *pattern, ...);

/* These take the JSON. A named event has an `event:` line with its `type`. */
void output_whole(Output *out, cJSON *body);
void output_event(Output *out, cJSON *event);
void output_named_event(Output *out, cJSON *event);
void output_event_as(Output *out, const char *name, cJSON *event);
/* A piece that is not JSON. */
void output_text(Output *out, const char *text);

/* `text` in the pieces that a stream would carry, cut between characters. None for NULL. */
GPtrArray *output_deltas(const char *text);
/* `prefix` and random letters. */
char *output_id(const char *prefix);
/* A call's arguments for an API that wants an object, or NULL if they are not one. */
cJSON *output_arguments(const WireCall *call);
/* The turn's own stop reason, or else the word for a turn with calls or without. */
const char *output_stop_reason(const WireTurn *turn, const char *calling, const char *finished);
