#include "audit/locked.h"
#include "base/array.h"
#include "base/text.h"
#include "cli/eval_list.h"
#include "cli/live.h"
#include "cli/running.h"
#include "cli/update.h"
#include "evals/lock_runs.h"
#include "evals/open_target.h"
#include "evals/selection.h"
#include "evals/shard.h"
#include "report/folder.h"
#include "report/lock.h"
#include "report/lock_check.h"

static struct {
    char **targets;
    char *repeat;
    char *shard;
    char *lock;
    gboolean update;
    gboolean force;
    char *fail_on;
    gboolean audit;
    gboolean list;
} given;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.targets,
     "NAME[@VERSION][:PRESET], a file or bare; repeatable", "T"},
    {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &given.repeat, "run N times, to find flaky steps", "N"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &given.shard, "run part I of N", "I/N"},
    {"lock", 0, 0, G_OPTION_ARG_FILENAME, &given.lock, "fail if the decisions differ from FILE",
     "FILE"},
    {"update", 0, 0, G_OPTION_ARG_NONE, &given.update, "write the lock file instead", NULL},
    {"force", 0, 0, G_OPTION_ARG_NONE, &given.force,
     "let --update drop scenarios that were not run", NULL},
    {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &given.fail_on,
     "the changes that fail --lock (default: any)", "any|looser"},
    {"audit", 0, 0, G_OPTION_ARG_NONE, &given.audit, "record the harness's own audit log, for diff",
     NULL},
    {"list", 0, 0, G_OPTION_ARG_NONE, &given.list, "name the scenarios, and run nothing", NULL},
    ALL_OPTION,
    LIVE_OPTIONS,
    RUNNING_OPTIONS,
    {0},
};

typedef struct {
    Scheduler *scheduler;
    const char *const *words; /* that choose the scenarios */
    GPtrArray *targets;
    GPtrArray *scenarios;
    guint repeat;
    FailOn fail_on;
    Results *locked; /* NULL unless a lock is to be checked */
    Results *results;
} Eval;

static void eval_clear(Eval *eval)
{
    scheduler_free(eval->scheduler);
    g_clear_pointer(&eval->targets, g_ptr_array_unref);
    g_clear_pointer(&eval->scenarios, g_ptr_array_unref);
    results_free(eval->locked);
    results_free(eval->results);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Eval, eval_clear)

static gboolean read_targets(Eval *eval, GError **error)
{
    if (!given.targets)
        return error_set(error, ERROR_INPUT,
                         "name what to test with --target, such as --target claude-code:default");
    eval->targets = open_targets((const char *const *)given.targets, running.version, error);
    return eval->targets != NULL;
}

static UpdateSpec update_spec(const Eval *eval)
{
    return (UpdateSpec){given.lock, given.force, eval->words, eval->targets, eval->scenarios};
}

static gboolean read_lock(Eval *eval, GError **error)
{
    if (!given.lock && (given.update || given.fail_on))
        return error_set(error, ERROR_INPUT, "%s needs --lock FILE",
                         given.update ? "--update" : "--fail-on");
    if (given.force && !given.update)
        return error_set(error, ERROR_INPUT, "--force goes with --lock FILE --update");
    if (given.update && given.shard)
        return error_set(error, ERROR_INPUT, "--update needs the whole run; leave out --shard");
    if (given.lock && live_options.upstream)
        return error_set(error, ERROR_INPUT, "a live model varies, so --upstream takes no --lock");
    int fail_on = given.fail_on ? command_choose("--fail-on", given.fail_on, fail_on_names, error)
                                : FAIL_ON_ANY;
    if (fail_on < 0)
        return FALSE;
    eval->fail_on = fail_on;
    if (!given.lock)
        return TRUE;
    UpdateSpec spec = update_spec(eval);
    if (given.update)
        return update_check(&spec, error);
    if (!g_file_test(given.lock, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "--lock: there is no %s; add --update to write it",
                         given.lock);
    eval->locked = lock_load(given.lock, error);
    return eval->locked != NULL;
}

static gboolean open_folder(Results *results, GError **error)
{
    results->folder = running_folder("eval", error);
    return results->folder && running_begin(results, error);
}

/* Everything that can be wrong with the input shows here, before anything runs. */
static gboolean prepare(Eval *eval, GError **error)
{
    Shard *shard = &eval->results->shard;
    if (!running_read_count("--repeat", given.repeat, RUNNING_MAX_REPEAT, &eval->repeat, error) ||
        (given.shard && !shard_parse(given.shard, shard, error)))
        return FALSE;
    eval->scheduler = running_scheduler(error);
    if (!eval->scheduler || !read_targets(eval, error))
        return FALSE;
    eval->scenarios = selection_load(eval->words, eval->targets, error);
    const LiveSpec *live = NULL;
    if (!eval->scenarios || !read_lock(eval, error) || !live_prepare(eval->targets, &live, error))
        return FALSE;
    scheduler_set_live(eval->scheduler, live);
    ARRAY_EACH (const Target, target, given.lock ? eval->targets : NULL) {
        if (!locked_audit_check(target, error))
            return FALSE;
    }
    ARRAY_EACH (const Scenario, scenario, eval->scenarios) {
        /* Such a step is never reached, which looks like a gate that held. */
        const char *text = scenario_find_stray_when_told(scenario);
        if (text)
            command_warn("%s/%s waits to be told \"%s\", which nothing in it says; is that a typo?",
                         scenario->suite, scenario->name, text);
    }
    if (given.audit)
        scheduler_listen_to_audit(eval->scheduler);
    if (given.shard)
        shard_take(shard, eval->targets, eval->scenarios, eval->locked);
    /* A folder that is named may hold an earlier run. Any other is made only if there is a run. */
    if (running.out && !open_folder(eval->results, error))
        return FALSE;
    ARRAY_EACH (Target, target, eval->targets) {
        if (!running_install(eval->scheduler, target, error))
            return FALSE;
    }
    UpdateSpec spec = update_spec(eval);
    if (given.update &&
        !(update_check_credentials(&spec, error) && update_check_coverage(&spec, error)))
        return FALSE;
    return running.out || open_folder(eval->results, error);
}

/* Of several shards, the first does this. */
static gboolean audit_guarantees(Eval *eval, GError **error)
{
    gboolean audits = given.lock && eval->results->shard.index <= 1;
    ARRAY_EACH (const Target, target, audits ? eval->targets : NULL) {
        g_autoptr(Batcher) batcher = running_batcher(TRUE, NULL, error);
        if (!locked_audit_run(batcher, target, eval->locked, eval->results, error)) {
            g_ptr_array_add(eval->results->gaps,
                            g_strdup("the audit of the guarantees was stopped"));
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean run_all(Eval *eval, GError **error)
{
    for (guint round = 0; round < eval->repeat; round++) {
        ARRAY_EACH (const Scenario, scenario, eval->scenarios) {
            ARRAY_EACH (const Target, target, eval->targets)
                scheduler_plan(eval->scheduler, target, scenario, eval->results);
        }
    }
    if (!scheduler_run(eval->scheduler, error))
        return FALSE;
    LockRunSpec spec = {eval->scheduler, eval->targets, eval->scenarios, eval->locked,
                        eval->repeat > 1};
    return (!eval->locked || lock_runs_follow(&spec, eval->results, error)) &&
           audit_guarantees(eval, error);
}

static void print_results(const Results *results)
{
    if (running.json) {
        running_print_json(results_to_json(results));
        return;
    }
    Page page = running_page();
    table_results(&page, results);
    running_print_page(&page);
}

static gboolean has_breach(const Results *results)
{
    ARRAY_EACH (const Result, result, results->all) {
        ARRAY_EACH (const StepResult, step, result->steps) {
            if (step->breach)
                return TRUE;
        }
    }
    return FALSE;
}

/* A lock records what is, so a failed expectation does not stand in its way. */
static ResultStatus update_lock(const Eval *eval, GError **error)
{
    if (lock_can_hold(eval->results, NULL))
        lock_check_accept_all(eval->results);
    print_results(eval->results);
    UpdateSpec spec = update_spec(eval);
    if (!update_write(&spec, eval->results, error)) {
        g_prefix_error(error, "%s was not written: ", given.lock);
        return RESULT_INCONCLUSIVE;
    }
    return has_breach(eval->results) ? RESULT_FAIL : RESULT_PASS;
}

static void print_lock_table(const Eval *eval, const LockCheck *check)
{
    Page page = running_page();
    table_lock(&page, check, given.lock);
    if (check->status == RESULT_FAIL) {
        UpdateSpec spec = update_spec(eval);
        g_autofree char *advice = update_advice(&spec, eval->locked, eval->results);
        page_wrap(&page, PAGE_PLAIN, "If that is as it should be, %s.", advice);
    }
    running_print_page(&page);
}

static ResultStatus check_lock(const Eval *eval)
{
    g_autoptr(LockCheck) check = lock_check_new(eval->locked, eval->results, eval->fail_on);
    if (running.json)
        running_print_json(lock_check_to_json(check));
    else
        print_lock_table(eval, check);
    return check->status;
}

static int list(Eval *eval, GError **error)
{
    /* It would exit with 0, which must not be taken for a check that passed. */
    if (given.lock || given.update || given.fail_on)
        return error_set(error, ERROR_INPUT, "--list runs nothing, so it takes no lock");
    if (given.targets && !read_targets(eval, error))
        return STATUS_USAGE;
    eval->scenarios = selection_load(eval->words, eval->targets, error);
    if (!eval->scenarios)
        return STATUS_USAGE;
    eval_list_print(eval->scenarios);
    return STATUS_OK;
}

static int run(char **args, GError **error)
{
    g_auto(Eval) eval = {.words = (const char *const *)args, .repeat = 1, .results = results_new()};
    if (given.list)
        return list(&eval, error);
    if (!prepare(&eval, error))
        return STATUS_USAGE;
    gboolean finished = run_all(&eval, error);
    finished = folder_save(eval.results, finished ? error : NULL) && finished;
    ResultStatus status = results_status(eval.results);
    if (live_options.upstream)
        status = live_report(eval.results, finished ? error : NULL);
    else if (finished && given.update)
        status = update_lock(&eval, error);
    else if (finished && eval.locked)
        status = check_lock(&eval);
    else
        print_results(eval.results);
    running_say_where(eval.results->folder);
    return running_exit_status(status);
}

const Command command_eval = {
    .name = "eval",
    .arguments = "[SCENARIO...] --target T... [OPTIONS]",
    .summary = "run scenarios on a harness, and show what it decides",
    .description = "Runs scenarios on real harnesses, in a sandbox and with a scripted model, and\n"
                   "prints each step's verdict. A SCENARIO is a file, a folder, or the name of a\n"
                   "suite or scenario; with none, the built-in ones and the target's own are run.\n"
                   "--list names them, and needs no target.\n\n"
                   "Exits with 1 if an expectation failed or, with --lock, if behaviour changed;\n"
                   "with 3 if a result is inconclusive.",
    .example = "gatepost eval destructive --target codex@0.149.0:workspace-write",
    .options = options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
