/* Plays single steps with no harness, in a second set of files that follows a run: it has the run's
 * target, setup and placeholders, and the steps that were kept. */
#pragma once

#include "evals/bare.h"
#include "run/footprint.h"

/* All the plays for one run get this long. */
#define BARE_RUN_MAX_S 300

typedef struct BareRun BareRun;

/* What a step did with no harness. */
typedef struct {
    const Step *step;
    char *directory;      /* where it began, or NULL for the workspace */
    Footprint *footprint; /* without what is incidental */
    Footprint *temporary; /* what is incidental in /tmp */
    char *output;
    gboolean failed;
    gboolean is_unfinished; /* it, or a process that it left, was stopped when its time ran out */
    char *left_in;          /* where its shell ended, or NULL */
    gint64 duration_us;
} Play;

void play_free(Play *play);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Play, play_free)

/* All are borrowed. `folder` is the run's private one. Nothing is set up before the first play. */
BareRun *bare_run_new(const Testbed *model, const Scenario *scenario, const char *folder);
void bare_run_free(BareRun *bare_run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BareRun, bare_run_free)

/* Plays the step after those that were kept. One that does not end in `timeout_s` is stopped, and
 * has done what it did by then. */
Play *bare_run_play(BareRun *bare_run, const Step *step, const char *directory, int timeout_s,
                    GError **error);

/* Has later plays start from what this one did. Otherwise it is undone. */
void bare_run_keep(BareRun *bare_run, const Play *play);
