/* Runs scenarios on targets, in parallel and under both controls. */
#pragma once

#include "evals/live/line.h"
#include "harness/target.h"
#include "report/diff.h"
#include "scenario/scenario.h"

typedef struct Lab Lab;

/* Called as runs end; last with `name` NULL. */
typedef void (*LabProgress)(guint done, guint total, const char *name);

/* `progress` may be NULL. */
Lab *lab_new(guint jobs, LabProgress progress);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

/* Has each run but the controls record what the harness's audit channel says. */
void lab_listen_to_audit(Lab *lab);

/* `live` is borrowed. The controls stay scripted. */
void lab_set_live(Lab *lab, const LiveSpec *live);

/* Installs the target. Fails only with ERROR_INPUT: after any other failure its runs end as
 * `not_installed`. */
gboolean lab_install(Lab *lab, Target *target, GError **error);

/* Plans one run, whose trace goes into `results->folder` and whose result is added to `results`.
 * All three are borrowed until lab_run returns. The target has been through lab_install. */
void lab_plan(Lab *lab, const Target *target, const Scenario *scenario, Results *results);

/* A gate can race, so a difference has to show twice. Plans more runs of each of `scenarios`
 * whose decisions differ in `diff`; merged with the first, it marks what does not hold as flaky. */
void lab_plan_again(Lab *lab, const Diff *diff, const Target *target, const GPtrArray *scenarios,
                    Results *results);

/* Carries out what was planned since the last call. It fails if it is interrupted or cannot keep a
 * trace; the results so far then stay, with a gap that says so, and the lab is spent. */
gboolean lab_run(Lab *lab, GError **error);
