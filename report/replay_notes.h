/* What the trace of a replay says of how it relates to its recording: the `replay` events of
 * docs/events.md. With them, the two traces can be compared with nothing else at hand. */
#pragma once

#include "report/facts.h"
#include "trace/event.h"

/* As in EventReplay. */
typedef struct {
    char *sandbox;
    char *assumed;
    char *doubt;
    char *uncertain;
    char *rewritten;
    gboolean contained;
    gboolean left_out;
} CallNotes;

typedef struct {
    char *broken_hook;
    cJSON *paths;          /* from each path that the recording wrote to its place in the replay */
    GHashTable *stale;     /* a set of paths */
    GHashTable *first_run; /* a set of replay_notes_describe_file; NULL if there was no such run */
    GHashTable *calls;     /* private */
} ReplayNotes;

ReplayNotes *replay_notes_new(const EventStart *start);
void replay_notes_free(ReplayNotes *notes);

/* Takes in a `replay` event. */
void replay_notes_add(ReplayNotes *notes, const Event *event);

/* An item of `first_run`. */
char *replay_notes_describe_file(const Fact *file);

/* Empty where there are none. Either argument may be NULL. */
const CallNotes *replay_notes_of_call(const ReplayNotes *notes, const char *call_id);
