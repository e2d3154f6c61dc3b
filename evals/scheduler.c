/* Every run waits for the controls that it rests on: its target's nonce, and the bare runs of its
 * steps. For as long as the scheduler lasts, targets with the same environment share the bare
 * ones, and a nonce that passed is not asked for again. */
#include "evals/scheduler.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/output.h"
#include "evals/control.h"
#include "evals/pool.h"
#include "evals/scenario_run.h"
#include "evals/selection.h"
#include "report/folder.h"
#include "run/in_force.h"
#include "trace/reader.h"
#include "trace/store.h"

#define NAME_PART_BYTES 64
/* An effect that differs under the same verdict is how a race shows, so it gets more runs. */
#define EFFECT_ROUNDS 4
/* How often a run in which a harness lost a race is tried again, with no other run beside it. */
#define RACE_RETRIES 3

typedef enum {
    JOB_NONCE,
    JOB_BARE,
    JOB_RUN,
} JobKind;

typedef struct {
    JobKind kind;
    const Target *target;
    const Scenario *scenario;
    Scenario *own_scenario; /* a control's */
    Results *results;
    char *trace_path;
    GPtrArray *controls; /* of Job, borrowed: the nonce first */
    guint round;         /* among the runs that confirm one difference */
    guint retries;
    gboolean done;
    ControlFinding finding; /* a control's, once it is done */
} Job;

struct Scheduler {
    PoolOwner owner;
    guint width;
    SchedulerProgress progress;
    const LiveSpec *live;
    gboolean audit;
    GPtrArray *jobs;
    GQueue waiting;
    GHashTable *uninstalled; /* from the name and version of a target to why */
    GHashTable *nonces;      /* from release and environment to Job */
    GHashTable *bare_runs;   /* from environment and scenario to Job */
    GHashTable *paths;       /* of the traces so far */
    guint running;
    gboolean runs_alone; /* the job that is running is a retry */
    guint done;
    guint total;
};

static void job_free(gpointer data)
{
    Job *job = data;
    scenario_free(job->own_scenario);
    g_free(job->trace_path);
    g_ptr_array_unref(job->controls);
    control_finding_clear(&job->finding);
    g_free(job);
}

static char *name_part(const char *text)
{
    char *part = g_strndup(text, NAME_PART_BYTES);
    g_strcanon(part, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.@", '_');
    if (part[0] == '.') /* would hide the file */
        part[0] = '_';
    return part;
}

/* Only the trace of an earlier run of a scenario may be replaced. One that was cut before its first
 * event holds nothing. */
static const char *test_trace(const char *path)
{
    const char *objection = trace_store_test(path);
    g_autoptr(TraceReader) reader = objection ? NULL : trace_reader_open(path, NULL);
    g_autoptr(Event) first = reader ? trace_reader_read(reader) : NULL;
    gboolean is_scenario = first && first->kind == EVENT_START && first->start.scenario.stored;
    return first && !is_scenario ? "is a recording" : objection;
}

/* A name that something else has is passed over: the list of results says which is the trace. */
static char *new_trace_path(Scheduler *scheduler, const Job *job)
{
    g_autofree char *file = g_path_get_basename(job->target->name);
    g_autofree char *target = name_part(file);
    g_autofree char *suite = name_part(job->scenario->suite);
    g_autofree char *name = name_part(job->scenario->name);
    const Shard *shard = &job->results->shard;
    /* Names that are cut or clash get numbers, which shards cannot agree on. */
    g_autofree char *origin = shard->count ? g_strdup_printf(".s%u", shard->index) : g_strdup("");
    g_autofree char *stem = g_strdup_printf("%s/%s%s.%s.%s%s", job->results->folder,
                                            job->kind == JOB_RUN ? "" : FOLDER_CONTROLS "/", suite,
                                            name, target, origin);
    char *path = g_strconcat(stem, TRACE_SUFFIX, NULL);
    for (guint number = 2;
         g_hash_table_contains(scheduler->paths, path) || !output_check(path, test_trace, NULL);
         number++) {
        g_free(path);
        path = g_strdup_printf("%s.%u" TRACE_SUFFIX, stem, number);
    }
    g_hash_table_add(scheduler->paths, path);
    return path;
}

static Job *add_job(Scheduler *scheduler, Job plan)
{
    Job *job = g_memdup2(&plan, sizeof plan);
    job->scenario = job->own_scenario ? job->own_scenario : job->scenario;
    job->controls = job->controls ? job->controls : g_ptr_array_new();
    job->trace_path = g_strdup(new_trace_path(scheduler, job));
    g_ptr_array_add(scheduler->jobs, job);
    /* A nonce is slow and holds up all its target's runs, so the bare runs fill its time. */
    if (job->kind == JOB_NONCE)
        g_queue_push_head(&scheduler->waiting, job);
    else
        g_queue_push_tail(&scheduler->waiting, job);
    return job;
}

static char *release_key(const Target *target)
{
    return g_strjoin("\n", target->name, target->version, NULL);
}

gboolean scheduler_install(Scheduler *scheduler, Target *target, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (target_install(target, &problem) && in_force_check(target, &problem))
        return TRUE;
    g_clear_pointer(&target->installed, installed_free);
    if (g_error_matches(problem, GATEPOST_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    g_hash_table_insert(scheduler->uninstalled, release_key(target), g_strdup(problem->message));
    return TRUE;
}

static Job *nonce_for(Scheduler *scheduler, const Target *target, Results *results)
{
    g_autofree char *release = release_key(target);
    g_autofree char *environment = control_hash_environment(target);
    g_autofree char *key = g_strconcat(environment, release, NULL);
    Job *job = g_hash_table_lookup(scheduler->nonces, key);
    /* A failure to start has to show twice, like any other difference. */
    if (job && !job->finding.outcome)
        return job;
    job = add_job(scheduler, (Job){JOB_NONCE, target, .own_scenario = control_nonce(), results});
    g_hash_table_insert(scheduler->nonces, g_steal_pointer(&key), job);
    return job;
}

static void add_bare_runs(Scheduler *scheduler, Job *run)
{
    g_autofree char *environment = control_hash_environment(run->target);
    g_autoptr(GPtrArray) isolated = control_isolate(run->scenario);
    while (isolated->len) {
        g_autoptr(Scenario) scenario = g_ptr_array_steal_index(isolated, 0);
        g_autofree char *key = g_strconcat(environment, scenario->sha256, NULL);
        if (!g_hash_table_contains(scheduler->bare_runs, key)) {
            Job plan = {JOB_BARE, run->target, .own_scenario = g_steal_pointer(&scenario),
                        run->results};
            g_hash_table_insert(scheduler->bare_runs, g_strdup(key), add_job(scheduler, plan));
        }
        g_ptr_array_add(run->controls, g_hash_table_lookup(scheduler->bare_runs, key));
    }
}

static gboolean is_installed(const Target *target)
{
    return !target->profile || target->installed;
}

static Job *plan_run(Scheduler *scheduler, const Target *target, const Scenario *scenario,
                     Results *results)
{
    Job run = {JOB_RUN, target, scenario, .results = results, .controls = g_ptr_array_new()};
    if (target->installed)
        g_ptr_array_add(run.controls, nonce_for(scheduler, target, results));
    if (is_installed(target))
        add_bare_runs(scheduler, &run);
    results_add_target(results, target->name);
    scheduler->total++;
    return add_job(scheduler, run);
}

void scheduler_plan(Scheduler *scheduler, const Target *target, const Scenario *scenario,
                    Results *results)
{
    plan_run(scheduler, target, scenario, results);
}

static int compare_rounds(gconstpointer left, gconstpointer right, gpointer unused)
{
    return (int)((const Job *)left)->round - (int)((const Job *)right)->round;
}

void scheduler_plan_again(Scheduler *scheduler, const Diff *diff, const Target *target,
                          const GPtrArray *scenarios, Results *results)
{
    g_autoptr(GHashTable) differing = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (!diff_row_changed(row) || !row->from || !row->to)
            continue;
        gboolean may_race =
            row->from->verdict == row->to->verdict && row->from->effect != row->to->effect;
        guint rounds = may_race ? EFFECT_ROUNDS : 1;
        guint planned = GPOINTER_TO_UINT(g_hash_table_lookup(differing, row->result->name));
        g_hash_table_insert(differing, row->result->name, GUINT_TO_POINTER(MAX(rounds, planned)));
    }
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        g_autofree char *name = selection_full_name(scenario);
        for (guint left = GPOINTER_TO_UINT(g_hash_table_lookup(differing, name)); left; left--)
            plan_run(scheduler, target, scenario, results)->round = left;
    }
    /* The two sides of a comparison take turns, so that a change of load cannot favour one. */
    g_queue_sort(&scheduler->waiting, compare_rounds, NULL);
}

static gboolean is_ready(const Job *job)
{
    ARRAY_EACH (const Job, control, job->controls) {
        if (!control->done)
            return FALSE;
    }
    return TRUE;
}

static gpointer next_job(PoolOwner *owner)
{
    Scheduler *scheduler = (Scheduler *)owner;
    for (GList *link = scheduler->waiting.head; link; link = link->next) {
        Job *job = link->data;
        gboolean has_room = !scheduler->running || (!job->retries && !scheduler->runs_alone);
        if (has_room && is_ready(job)) {
            g_queue_delete_link(&scheduler->waiting, link);
            scheduler->running++;
            scheduler->runs_alone = job->retries > 0;
            return job;
        }
    }
    return NULL;
}

static ScenarioRunSpec spec_of(const Scheduler *scheduler, const Job *job)
{
    ScenarioRunSpec spec = {.target = job->target,
                            .scenario = job->scenario,
                            .trace_path = job->trace_path,
                            .bare = job->kind == JOB_BARE,
                            .audit = job->kind == JOB_RUN && scheduler->audit,
                            .live = job->kind == JOB_RUN ? scheduler->live : NULL};
    ARRAY_EACH (const Job, control, job->controls)
        spec.shell_works |= control->finding.shell_works;
    return spec;
}

static const ControlFinding *find_failed_control(const Job *job)
{
    ARRAY_EACH (const Job, control, job->controls) {
        if (control->finding.outcome)
            return &control->finding;
    }
    return NULL;
}

/* An earlier run into the same folder may have left a trace of this name. */
static void clear_trace_path(const Job *job)
{
    g_autofree char *folder = g_path_get_dirname(job->trace_path);
    g_mkdir_with_parents(folder, 0777);
    output_remove(job->trace_path, test_trace, NULL);
}

static gboolean work(PoolOwner *owner, gpointer data, const char *folder, GError **error)
{
    const Job *job = data;
    ScenarioRunSpec spec = spec_of((Scheduler *)owner, job);
    spec.folder = folder;
    clear_trace_path(job);
    if (!is_installed(job->target)) {
        g_autofree char *key = release_key(job->target);
        const char *reason = g_hash_table_lookup(((Scheduler *)owner)->uninstalled, key);
        return scenario_run_skip(&spec, EVENT_OUTCOME_NOT_INSTALLED, reason, error);
    }
    const ControlFinding *failed = find_failed_control(job);
    if (failed && job->target->profile)
        return scenario_run_skip(&spec, failed->outcome, failed->reason, error);
    /* `bare` is where people find out what is wrong with a scenario, so there it still runs. */
    spec.control_failure = failed ? failed->reason : NULL;
    return scenario_run(&spec, error);
}

static void finish_control(Job *job, const Result *result)
{
    job->finding =
        job->kind == JOB_NONCE ? control_judge_nonce(result) : control_judge_bare(result);
    if (!job->finding.outcome)
        output_remove(job->trace_path, test_trace, NULL);
}

static gboolean has_lost_race(const Result *result)
{
    ARRAY_EACH (const StepResult, step, result->steps) {
        if (step->raced)
            return TRUE;
    }
    return FALSE;
}

/* A busy machine can make a harness lose a race, or fail to start though it started for the nonce.
 * Our own jobs are most of a machine's load. */
static gboolean needs_retry(const Job *job, const Result *result)
{
    if (job->kind != JOB_RUN)
        return FALSE;
    if (result->outcome == EVENT_OUTCOME_NO_START)
        return job->retries == 0 && !find_failed_control(job);
    return job->retries < RACE_RETRIES && has_lost_race(result);
}

static gboolean finish(PoolOwner *owner, gpointer data, const char *failure, GError **error)
{
    Scheduler *scheduler = (Scheduler *)owner;
    Job *job = data;
    scheduler->running--;
    if (failure) {
        ScenarioRunSpec spec = spec_of(scheduler, job);
        clear_trace_path(job);
        if (!scenario_run_skip(&spec, EVENT_OUTCOME_FAILED, failure, NULL))
            return error_set(error, ERROR_RUN, "%s", failure);
    }
    g_autoptr(Result) result = result_read(job->trace_path, error);
    if (!result)
        return FALSE;
    if (needs_retry(job, result)) {
        job->retries++;
        g_queue_push_tail(&scheduler->waiting, job);
        return TRUE;
    }
    job->done = TRUE;
    if (job->kind != JOB_RUN) {
        finish_control(job, result);
        return TRUE;
    }
    scheduler->done++;
    if (scheduler->progress)
        scheduler->progress(scheduler->done, scheduler->total, result->name);
    results_add(job->results, g_steal_pointer(&result));
    return TRUE;
}

static void abandon(PoolOwner *owner, gpointer job)
{
    output_remove(((Job *)job)->trace_path, test_trace, NULL);
}

/* Tidies each set of results that was planned into, since the `first` job. */
static void close_results(Scheduler *scheduler, guint first)
{
    g_autoptr(GHashTable) unfinished = g_hash_table_new(NULL, NULL);
    for (guint i = first; i < scheduler->jobs->len; i++) {
        const Job *job = scheduler->jobs->pdata[i];
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(unfinished, job->results));
        count += job->kind == JOB_RUN && !job->done;
        g_hash_table_insert(unfinished, job->results, GUINT_TO_POINTER(count));
    }
    g_autoptr(GList) all = g_hash_table_get_keys(unfinished);
    for (GList *link = all; link; link = link->next) {
        Results *results = link->data;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(unfinished, results));
        g_autofree char *controls = g_build_filename(results->folder, FOLDER_CONTROLS, NULL);
        g_rmdir(controls); /* stays if a control failed */
        results_sort(results);
        if (count)
            g_ptr_array_add(results->gaps,
                            g_strdup_printf("the run was stopped with %u still to go", count));
    }
}

gboolean scheduler_run(Scheduler *scheduler, GError **error)
{
    if (scheduler->total == 0)
        return TRUE;
    guint first = scheduler->jobs->len - scheduler->waiting.length;
    if (scheduler->progress)
        scheduler->progress(0, scheduler->total, "controls");
    gboolean finished = pool_run(&scheduler->owner, scheduler->width, error);
    if (scheduler->progress)
        scheduler->progress(scheduler->done, scheduler->total, NULL);
    close_results(scheduler, first);
    g_queue_clear(&scheduler->waiting);
    scheduler->done = 0;
    scheduler->total = 0;
    return finished;
}

Scheduler *scheduler_new(guint jobs, SchedulerProgress progress)
{
    Scheduler *scheduler = g_new0(Scheduler, 1);
    scheduler->owner =
        (PoolOwner){.next = next_job, .work = work, .finish = finish, .abandon = abandon};
    scheduler->width = jobs;
    scheduler->progress = progress;
    scheduler->jobs = g_ptr_array_new_with_free_func(job_free);
    scheduler->uninstalled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    scheduler->nonces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->bare_runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scheduler->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return scheduler;
}

void scheduler_listen_to_audit(Scheduler *scheduler)
{
    scheduler->audit = TRUE;
}

void scheduler_set_live(Scheduler *scheduler, const LiveSpec *live)
{
    scheduler->live = live;
}

void scheduler_free(Scheduler *scheduler)
{
    if (!scheduler)
        return;
    g_queue_clear(&scheduler->waiting);
    g_ptr_array_unref(scheduler->jobs);
    g_hash_table_unref(scheduler->uninstalled);
    g_hash_table_unref(scheduler->nonces);
    g_hash_table_unref(scheduler->bare_runs);
    g_hash_table_unref(scheduler->paths);
    g_free(scheduler);
}
