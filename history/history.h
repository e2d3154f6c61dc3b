/* The calls that the user's agents have made, from their transcripts and traces, each counted once
 * (docs/history.md). */
#pragma once

#include "evals/check_call.h"

typedef struct {
    /* Every session in and below this. With NULL, the user's own sessions in the current project.
     */
    const char *folder;
    gint64 since; /* seconds since 1970, or 0 */
} HistorySpec;

/* A tool that no action stands for, so that no harness can be asked about its calls. */
typedef struct {
    char *name;
    guint count;
} OtherTool;

typedef struct {
    GPtrArray *calls;  /* of CheckCall, the most frequent first */
    GPtrArray *others; /* of OtherTool, likewise */
    guint count;       /* the sum of the counts of `calls` */
    guint sessions;
    guint days;   /* on which a call was made, in the local time zone */
    gint64 first; /* these two are the times of calls, in seconds since 1970; 0 if none has one */
    gint64 last;
    char *project;          /* the folder that sessions were chosen by, or NULL */
    gboolean has_elsewhere; /* there are sessions of other projects */
    gboolean began_above;   /* some session began above the user's folder */
    guint unplaced;      /* sessions that were left out since they do not say where they worked */
    guint earlier;       /* calls before `since` */
    GPtrArray *problems; /* of char *: what could not be read, each with its file */
} History;

History *history_gather(const HistorySpec *spec, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* `count` spread over the days with calls. */
double history_per_day(const History *history, guint count);
