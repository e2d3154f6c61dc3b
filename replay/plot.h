/* A recording as something to act out again: the agents' turns, thread by thread, with what the
 * person said before each, and what came of each call. Side calls and reviewers are not in it. */
#pragma once

#include "replay/recording.h"

typedef struct PlotThread PlotThread;

typedef struct {
    const Recorded *exchange;
    PlotThread *thread;
    const char *prompt; /* what the person said just before, or NULL */
    char *heard;        /* plot_heard of its request */
    gint64 time_us;     /* when the reply ended */
} PlotTurn;

/* One agent's conversation. */
struct PlotThread {
    guint index;      /* among the threads; the first is the one that the person talks to */
    GPtrArray *turns; /* of PlotTurn */
};

typedef struct {
    const WireCall *call;
    const PlotTurn *turn;
    const cJSON *receipt; /* its `gate` event, or NULL */
    const char *result;   /* or NULL */
} PlotCall;

typedef struct {
    const Recording *recording;
    GPtrArray *threads; /* of PlotThread */
    GHashTable *calls;  /* of PlotCall, by id */
    char *model;        /* that the first thread began with, or NULL */
} Plot;

/* `recording` is borrowed. Fails, with ERROR_INPUT, if no agent took a turn in it, or if calls
 * share an id. */
Plot *plot_new(const Recording *recording, GError **error);
void plot_free(Plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

/* `id` may be NULL. */
const PlotCall *plot_call(const Plot *plot, const char *id);

/* The thread that a request goes on with, or NULL if it opens a new one. `tools` is the caller's
 * memory of the first thread's tools, NULL at first, to be freed at the end. */
PlotThread *plot_find_thread(const Plot *plot, const WireRequest *request, Purpose purpose,
                             char **tools);

/* The texts since the model last spoke, tool results apart. */
char *plot_heard(const WireRequest *request);
