/* Finds the first published release that decides differently. */
#pragma once

#include "evals/scheduler.h"

/* What was learned of one release. */
typedef enum {
    PROBE_SAME,
    PROBE_CHANGED,
    PROBE_SKIPPED, /* it would not install or start, or its verdicts are not known */
} ProbeOutcome;

/* Indexed by ProbeOutcome. */
extern const char *const probe_outcome_names[];

typedef struct {
    char *version;
    ProbeOutcome outcome;
    char *reason; /* why it was skipped */
    Results *results;
} Probe;

/* Everything is borrowed. The targets are releases of one harness, and have been through
 * scheduler_install. The releases between them are run with the config of `from`. */
typedef struct {
    Scheduler *scheduler;
    const Target *from;
    const Target *to;
    const GPtrArray *scenarios;
    const char *folder;
    /* As folder_begin; called for each release's folder before anything is written there. */
    gboolean (*begin_folder)(Results *results, GError **error);
    void (*on_probe)(const Probe *probe);
} BisectSpec;

typedef struct {
    GPtrArray *probes; /* of Probe, in the order in which they were run */
    const Probe *last_same;
    const Probe *first_changed; /* NULL if the two ends decide alike */
    GPtrArray *skipped;         /* of char *: the versions between those two */
    guint releases;             /* published from one end to the other, if those differ */
} Bisection;

/* Fails with ERROR_RUN if the ends themselves cannot be compared. */
Bisection *bisect(const BisectSpec *spec, GError **error);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)
