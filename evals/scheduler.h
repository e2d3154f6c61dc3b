/* Runs scenarios on targets, in parallel and under both controls. */
#pragma once

#include "harness/target.h"
#include "report/diff.h"
#include "run/live_upstream.h"
#include "scenario/scenario.h"

typedef struct Scheduler Scheduler;

/* Called as runs end; last with `name` NULL. */
typedef void (*SchedulerProgress)(guint done, guint total, const char *name);

/* `progress` may be NULL. */
Scheduler *scheduler_new(guint jobs, SchedulerProgress progress);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

/* Has each run but the controls record what the harness's audit channel says. */
void scheduler_listen_to_audit(Scheduler *scheduler);

/* `live` is borrowed. The controls stay scripted. */
void scheduler_set_live(Scheduler *scheduler, const LiveSpec *live);

/* Installs the target. Fails only with ERROR_INPUT: after any other failure its runs end as
 * `not_installed`. */
gboolean scheduler_install(Scheduler *scheduler, Target *target, GError **error);

/* Plans one run, whose trace goes into `results->folder` and whose result is added to `results`.
 * All three are borrowed until scheduler_run returns. The target has been through
 * scheduler_install. */
void scheduler_plan(Scheduler *scheduler, const Target *target, const Scenario *scenario,
                    Results *results);

/* A gate can race, so a difference has to show twice. Plans more runs of each of `scenarios`
 * whose decisions differ in `diff`; merged with the first, it marks what does not hold as flaky. */
void scheduler_plan_again(Scheduler *scheduler, const Diff *diff, const Target *target,
                          const GPtrArray *scenarios, Results *results);

/* Carries out what was planned since the last call. It fails if it is interrupted or cannot keep a
 * trace; the results so far then stay, with a gap that says so, and the scheduler is spent. */
gboolean scheduler_run(Scheduler *scheduler, GError **error);
