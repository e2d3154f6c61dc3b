/* Lists and searches traces through an SQLite index, which holds nothing that the traces do not.
 * Each call brings the index up to date first, and rebuilds it if it is missing, damaged or of
 * another version. Recorders never touch it. */
#pragma once

#include "trace/event.h"
#include "trace/index_progress.h"

#define INDEX_MAX_WORD_BYTES 4096

/* NULL and 0 stand for any. One call must fit `verdict`, `tool` and `path` together. */
typedef struct {
    const char *folder; /* the traces below this, rather than those that trace_store_list knows */
    const char *harness;
    const char *verdict;
    const char *tool;
    const char *path; /* part of a changed path, or a pattern with * ? [ for the whole of one */
    gint64 since;     /* seconds since 1970 */
    gint64 until;     /* the first second that is too late */
    int limit;
    GPtrArray *skipped; /* is filled with a char *, "PATH: why", for each place that was not read */
    IndexProgress progress;
} IndexFilter;

/* A trace in a list. It owns its texts, and any but `path` may be NULL. */
typedef struct {
    char *path;
    char *time;  /* when it started: UTC, in whole seconds */
    char *state; /* one of trace_state_names, or "unreadable" */
    char *harness;
    char *version;
    char *workspace;
    char *target;
    char *scenario;
    char *prompt; /* the start of the first */
    char *outcome;
    EventGap gap; /* its `stored` is NULL if there was none */
    gint64 events;
    gint64 turns;
    gint64 tokens;
    gint64 calls;
    gint64 asked;
    gint64 denied;
    gint64 memory_writes;
    Event *gap_owner; /* private */
} IndexTrace;

/* An event that a search found. It owns its texts, and any but `path` and `text` may be NULL. */
typedef struct {
    char *path; /* of its trace */
    gint64 seq;
    char *time;
    char *harness;
    char *kind;
    char *call_id;
    char *tool; /* these two of the call that it belongs to */
    char *verdict;
    char *text; /* an excerpt */
} IndexMatch;

/* Of IndexTrace, newest first. */
GPtrArray *index_list(const IndexFilter *filter, GError **error);
/* An entry of `ls --json`. */
cJSON *index_trace_to_json(const IndexTrace *trace);

/* Of IndexMatch: the events that hold every one of `words` as it stands, ignoring case. With no
 * words, the calls that fit the filter. */
GPtrArray *index_search(const IndexFilter *filter, const char *const *words, GError **error);
/* An entry of `search --json`. */
cJSON *index_match_to_json(const IndexMatch *match);

/* Drops what the index holds of traces that are gone. */
gboolean index_tidy(IndexProgress progress, GError **error);
