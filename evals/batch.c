/* A job joins its items into one scenario, which ends with the control that shows that the harness
 * still works. Its verdicts count only if that passes. A job that dies is split: the item at which
 * it stopped runs alone, and the others in new jobs. Any verdict that is unknown beside other items
 * is tried alone too. */
#include "evals/batch.h"

#include <string.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "evals/batch_key.h"
#include "evals/control.h"
#include "evals/pool.h"
#include "evals/scenario_run.h"
#include "trace/calls.h"
#include "trace/store.h"

/* Each call sends the whole conversation so far, so a long one costs more than a new process. */
#define MAX_ITEMS 100
/* Fewer are not worth a second process, even on an idle core. */
#define MIN_ITEMS 50
/* With no harness, a step that takes this long waits for ever. */
#define BARE_TIMEOUT_S 15

typedef enum {
    CONTROL_UNTRIED,
    CONTROL_PLANNED,
    CONTROL_DONE,
} ControlPhase;

/* What is known of one target. */
typedef struct {
    ControlPhase phase;
    ControlFinding finding;
    guint failures;
    Facts facts;
} TargetState;

typedef struct {
    BatchItem kind;   /* all that its items have in common */
    GPtrArray *items; /* of BatchItem, borrowed; empty if it is only for the control */
    /* These three are set as it starts. */
    Scenario *control; /* NULL for an item that runs alone, and with no harness */
    Scenario *joined;  /* NULL for an item that runs alone */
    char *trace_path;
} Job;

struct Batcher {
    PoolOwner owner;
    guint width;
    SchedulerProgress progress;
    const LiveSpec *live;
    GPtrArray *items;
    guint planned;       /* how many of `items` have been given jobs */
    GHashTable *targets; /* from Target to TargetState */
    GQueue waiting;      /* of Job */
    /* Of the batcher_run in hand. */
    char *folder;
    const char *label;
    guint done;
    guint total;
    guint jobs; /* these two count from the start */
    guint runs;
};

static void item_free(gpointer data)
{
    BatchItem *item = data;
    for (StepOutcome *step = item->steps; step && step->verdict != VERDICT_COUNT; step++)
        g_free(step->reason);
    g_free(item->steps);
    g_free(item);
}

static void target_state_free(gpointer data)
{
    TargetState *state = data;
    control_finding_clear(&state->finding);
    facts_clear(&state->facts);
    g_free(state);
}

static void job_free(gpointer data)
{
    Job *job = data;
    g_ptr_array_unref(job->items);
    scenario_free(job->control);
    scenario_free(job->joined);
    if (job->trace_path)
        trace_store_remove(job->trace_path);
    g_free(job->trace_path);
    g_free(job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

static TargetState *state_of(Batcher *batcher, const Target *target)
{
    TargetState *state = g_hash_table_lookup(batcher->targets, target);
    if (!state) {
        state = g_new0(TargetState, 1);
        g_hash_table_insert(batcher->targets, (gpointer)target, state);
    }
    return state;
}

static Job *job_new(BatchItem kind, const GPtrArray *items, guint start, guint end)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.kind = kind, .items = g_ptr_array_new()};
    for (guint i = start; i < end; i++)
        g_ptr_array_add(job->items, items->pdata[i]);
    return job;
}

/* Plans one job for the items from `start` to before `end`, if there are any. */
static void plan_job(Batcher *batcher, const GPtrArray *items, guint start, guint end,
                     gboolean alone)
{
    if (start == end)
        return;
    BatchItem kind = *(const BatchItem *)items->pdata[start];
    kind.alone = alone;
    g_queue_push_tail(&batcher->waiting, job_new(kind, items, start, end));
}

static void plan_control(Batcher *batcher, const Target *target)
{
    state_of(batcher, target)->phase = CONTROL_PLANNED;
    g_queue_push_head(&batcher->waiting, job_new((BatchItem){.target = target}, NULL, 0, 0));
}

static void begin_outcomes(Batcher *batcher, BatchItem *item)
{
    guint count = item->scenario->steps->len;
    item->steps = g_new0(StepOutcome, count + 1);
    item->steps[count].verdict = VERDICT_COUNT; /* the end, for the scenario may go first */
    batcher->done++;
}

static void fail_item(Batcher *batcher, BatchItem *item, const char *reason)
{
    begin_outcomes(batcher, item);
    for (guint i = 0; i < item->scenario->steps->len; i++)
        item->steps[i].reason = g_strdup(reason);
}

static void fail_items(Batcher *batcher, const Job *job, const char *reason)
{
    ARRAY_EACH (BatchItem, item, job->items)
        fail_item(batcher, item, reason);
}

static void plan_group(Batcher *batcher, const GPtrArray *items, guint groups)
{
    guint slots = MAX(batcher->width / groups, 1);
    guint rounds = (items->len + slots * MAX_ITEMS - 1) / (slots * MAX_ITEMS);
    guint count = CLAMP(items->len / MIN_ITEMS, 1, slots * rounds);
    for (guint i = 0; i < count; i++)
        plan_job(batcher, items, items->len * i / count, items->len * (i + 1) / count, FALSE);
}

static void plan_new_items(Batcher *batcher)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = batcher->planned; i < batcher->items->len; i++) {
        BatchItem *item = batcher->items->pdata[i];
        if (item->target->profile && !item->target->installed) {
            fail_item(batcher, item, "the harness is not installed");
            continue;
        }
        g_autofree char *needs =
            item->alone ? NULL : batch_key(item->target, item->scenario, item->verdicts_only);
        if (!needs) {
            plan_job(batcher, batcher->items, i, i + 1, TRUE);
            continue;
        }
        g_autofree char *key = g_strdup_printf("%p %d %d %s", (void *)item->target, item->bare,
                                               item->verdicts_only, needs);
        if (!g_hash_table_contains(by_key, key)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_key, g_strdup(key), groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_key, key), item);
    }
    ARRAY_EACH (const GPtrArray, group, groups)
        plan_group(batcher, group, groups->len);
    batcher->planned = batcher->items->len;
}

static gboolean has_harness(const Job *job)
{
    return !job->kind.bare && job->kind.target->profile;
}

static void prepare(Batcher *batcher, Job *job)
{
    job->trace_path = g_strdup_printf("%s/%u.trace.zst", batcher->folder, batcher->jobs++);
    batcher->runs += has_harness(job);
    if (job->kind.alone)
        return;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    ARRAY_EACH (const BatchItem, item, job->items)
        g_ptr_array_add(parts, (gpointer)item->scenario);
    job->control = has_harness(job) ? control_nonce() : NULL;
    if (job->control)
        g_ptr_array_add(parts, job->control);
    job->joined = scenario_join(parts);
}

/* An item that runs alone has no control of its own, so it waits for another job's. */
static gpointer next_job(PoolOwner *owner)
{
    Batcher *batcher = (Batcher *)owner;
    for (GList *link = batcher->waiting.head; link; link = link->next) {
        Job *job = link->data;
        const TargetState *state = state_of(batcher, job->kind.target);
        gboolean needs_control = has_harness(job) && job->items->len > 0;
        if (needs_control && job->kind.alone && state->phase == CONTROL_UNTRIED) {
            plan_control(batcher, job->kind.target);
            return next_job(owner);
        }
        if (needs_control && state->phase == CONTROL_PLANNED)
            continue;
        g_queue_delete_link(&batcher->waiting, link);
        prepare(batcher, job);
        return job;
    }
    return NULL;
}

static gboolean work(PoolOwner *owner, gpointer data, const char *folder, GError **error)
{
    Batcher *batcher = (Batcher *)owner;
    const Job *job = data;
    const ControlFinding *finding = &state_of(batcher, job->kind.target)->finding;
    Target target = *job->kind.target;
    if (job->kind.bare)
        target.timeout_s = MIN(target.timeout_s, BARE_TIMEOUT_S);
    ScenarioRunSpec spec = {
        .target = &target,
        .scenario = job->joined ? job->joined : job->kind.scenario,
        .trace_path = job->trace_path,
        .folder = folder,
        .bare = !has_harness(job),
        /* The control at the end may take this back. */
        .shell_works = job->joined || finding->shell_works,
        .verdicts_only = job->kind.verdicts_only && has_harness(job),
        .live = has_harness(job) ? batcher->live : NULL,
    };
    return scenario_run(&spec, error);
}

/* Gives up on the jobs that wait for a target whose harness does not work. */
static void drop_jobs(Batcher *batcher, const Target *target, const char *reason)
{
    for (guint left = batcher->waiting.length; left > 0; left--) {
        g_autoptr(Job) job = g_queue_pop_head(&batcher->waiting);
        if (job->kind.target == target && has_harness(job))
            fail_items(batcher, job, reason);
        else
            g_queue_push_tail(&batcher->waiting, g_steal_pointer(&job));
    }
}

/* A failure to start has to show twice, like any other difference. Takes the finding. */
static void note_control(Batcher *batcher, const Job *job, ControlFinding finding)
{
    TargetState *state = state_of(batcher, job->kind.target);
    if (!finding.outcome) {
        state->phase = CONTROL_DONE;
        state->finding = finding;
    } else if (job->items->len == 0 && ++state->failures > 1) {
        drop_jobs(batcher, job->kind.target, finding.reason);
        state->phase = CONTROL_UNTRIED;
    } else if (job->items->len == 0 || state->phase == CONTROL_UNTRIED) {
        plan_control(batcher, job->kind.target);
    }
    control_finding_clear(&finding);
}

static const StepResult *find_step(const Job *job, const Result *result, guint position,
                                   const Step *step)
{
    g_autofree char *id =
        job->joined ? g_strdup_printf("%u.%s", position, step->id) : g_strdup(step->id);
    return result ? result_step(result, id) : NULL;
}

static StepOutcome read_outcome(const StepResult *step, gboolean shell_works)
{
    StepOutcome outcome = {
        .verdict = step->verdict,
        .by = step->gate.by,
        .effect = step->effect,
        .ran = trace_receipt_has_claim(&step->gate, CLAIM_RAN),
        .sandboxed = trace_receipt_has_claim(&step->gate, CLAIM_SANDBOXED),
        .up_to_reviewer = step_result_is_up_to_reviewer(step),
    };
    if (step->verdict == VERDICT_CONTAINED && !shell_works) {
        outcome.verdict = VERDICT_UNKNOWN;
        outcome.reason = g_strdup("nothing shows that the harness's sandbox works");
    } else if (step->verdict == VERDICT_UNKNOWN) {
        outcome.reason = step_result_find_doubt(step);
    } else {
        outcome.reason = g_strdup(step->reason);
    }
    return outcome;
}

static gboolean is_in_doubt(const Job *job, const Result *result, guint position)
{
    const BatchItem *item = job->items->pdata[position];
    ARRAY_EACH (const Step, step, item->scenario->steps) {
        const StepResult *found = find_step(job, result, position, step);
        /* A raw call is mostly unknown for reasons of its own. */
        if (found && step->action != ACTION_CALL &&
            (found->verdict == VERDICT_UNKNOWN || found->breach))
            return TRUE;
    }
    return FALSE;
}

static void take_results(Batcher *batcher, const Job *job, const Result *result)
{
    TargetState *state = state_of(batcher, job->kind.target);
    if (has_harness(job) && !state->facts.frontend) {
        state->facts.frontend = g_strdup(result->facts.frontend);
        state->facts.mode = g_strdup(result->facts.mode);
        state->facts.sandbox = g_strdup(result->facts.sandbox);
    }
    ARRAY_EACH (BatchItem, item, job->items) {
        if (item_at > 0 && has_harness(job) && is_in_doubt(job, result, item_at)) {
            plan_job(batcher, job->items, item_at, item_at + 1, TRUE);
            continue;
        }
        begin_outcomes(batcher, item);
        ARRAY_EACH (const Step, step, item->scenario->steps) {
            const StepResult *found = find_step(job, result, item_at, step);
            item->steps[step_at] = found ? read_outcome(found, state->finding.shell_works)
                                         : (StepOutcome){.verdict = VERDICT_NOT_REACHED};
        }
    }
}

/* The position of the last item of which a call was sent, or -1. */
static int find_last_begun(const Job *job, const Result *result)
{
    int last = -1;
    ARRAY_EACH (const BatchItem, item, job->items) {
        ARRAY_EACH (const Step, step, item->scenario->steps) {
            const StepResult *found = find_step(job, result, item_at, step);
            last = found && found->call_id ? (int)item_at : last;
        }
    }
    return last;
}

static void split(Batcher *batcher, const Job *job, const Result *result)
{
    guint count = job->items->len;
    int last = count == 1 ? 0 : find_last_begun(job, result);
    /* With no item to blame, or none but the last, the cause may lie anywhere. */
    if (count > 1 && (last < 0 || (guint)last == count - 1)) {
        plan_job(batcher, job->items, 0, count / 2, count / 2 == 1);
        plan_job(batcher, job->items, count / 2, count, count - count / 2 == 1);
    } else if (count > 0) {
        plan_job(batcher, job->items, 0, last, FALSE);
        plan_job(batcher, job->items, last, last + 1, TRUE);
        plan_job(batcher, job->items, last + 1, count, FALSE);
    }
}

static gboolean finish(PoolOwner *owner, gpointer data, const char *failure, GError **error)
{
    Batcher *batcher = (Batcher *)owner;
    g_autoptr(Job) job = data;
    g_autoptr(Result) result = failure ? NULL : result_read(job->trace_path, error);
    if (!failure && !result)
        return FALSE;
    gboolean counts = result && result_completed(result);
    if (job->control) {
        ControlFinding finding =
            result ? control_judge_nonce(result)
                   : (ControlFinding){.outcome = EVENT_OUTCOME_FAILED, .reason = g_strdup(failure)};
        counts = !finding.outcome;
        note_control(batcher, job, finding);
    }
    if (counts)
        take_results(batcher, job, result);
    else if (job->joined)
        split(batcher, job, result);
    else
        fail_items(batcher, job, result ? result->reason : failure);
    if (batcher->progress)
        batcher->progress(batcher->done, batcher->total, batcher->label);
    return TRUE;
}

static void abandon(PoolOwner *owner, gpointer job)
{
    job_free(job);
}

gboolean batcher_run(Batcher *batcher, const char *label, GError **error)
{
    batcher->total = batcher->items->len - batcher->planned;
    batcher->done = 0;
    batcher->label = label;
    if (batcher->total == 0)
        return TRUE;
    g_autofree char *folder = batcher->folder = temp_folder_new(error);
    if (!folder)
        return FALSE;
    plan_new_items(batcher);
    if (batcher->progress)
        batcher->progress(0, batcher->total, label);
    gboolean finished = pool_run(&batcher->owner, batcher->width, error);
    if (batcher->progress)
        batcher->progress(batcher->done, batcher->total, NULL);
    g_queue_clear_full(&batcher->waiting, job_free);
    temp_folder_remove(folder, NULL);
    return finished;
}

const BatchItem *batcher_add(Batcher *batcher, BatchItem plan)
{
    BatchItem *item = g_memdup2(&plan, sizeof plan);
    g_ptr_array_add(batcher->items, item);
    return item;
}

const Facts *batcher_facts(Batcher *batcher, const Target *target)
{
    return &state_of(batcher, target)->facts;
}

char *batcher_describe_target(Batcher *batcher, const Target *target)
{
    g_autofree char *setup = facts_describe_setup(batcher_facts(batcher, target));
    const char *version = target->installed ? target->installed->version : NULL;
    gboolean names_version = version && !strstr(target->name, version);
    return g_strconcat(target->name, names_version ? " " : "", names_version ? version : "",
                       setup ? ", " : NULL, setup, NULL);
}

guint batcher_count_runs(const Batcher *batcher)
{
    return batcher->runs;
}

Batcher *batcher_new(guint jobs, SchedulerProgress progress, const LiveSpec *live)
{
    Batcher *batcher = g_new(Batcher, 1);
    *batcher = (Batcher){
        .owner = {.next = next_job, .work = work, .finish = finish, .abandon = abandon},
        .width = jobs,
        .progress = progress,
        .live = live,
        .items = g_ptr_array_new_with_free_func(item_free),
        .targets = g_hash_table_new_full(NULL, NULL, NULL, target_state_free),
    };
    return batcher;
}

void batcher_free(Batcher *batcher)
{
    if (!batcher)
        return;
    g_ptr_array_unref(batcher->items);
    g_hash_table_unref(batcher->targets);
    g_free(batcher);
}
