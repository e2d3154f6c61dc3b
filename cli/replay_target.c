#include "cli/replay_target.h"

#include "base/array.h"
#include "cli/live.h"
#include "evals/open_target.h"
#include "evals/pool.h"
#include "replay/rerun/recorded_target.h"
#include "replay/rerun/rerun.h"
#include "replay/rerun/rerun_diff.h"
#include "replay/rerun/workspace.h"
#include "trace/store.h"

/* The run is a pool's one job, so that however it ends nothing of it is left. */
typedef struct {
    PoolOwner owner;
    RerunSpec spec;
    gboolean started;
} RerunJob;

/* A job's failure comes back as text, so its first character carries the code. */
static gboolean work(PoolOwner *owner, gpointer job, const char *folder, GError **error)
{
    RerunSpec spec = ((RerunJob *)job)->spec;
    spec.folder = folder;
    if (rerun(&spec, error))
        return TRUE;
    g_prefix_error(error, "%c", g_error_matches(*error, GATEPOST_ERROR, ERROR_INPUT) ? '!' : '?');
    return FALSE;
}

static gboolean finish(PoolOwner *owner, gpointer job, const char *failure, GError **error)
{
    return !failure || error_set(error, *failure == '!' ? ERROR_INPUT : ERROR_RUN, "%s",
                                 failure + (*failure == '!' || *failure == '?'));
}

static gpointer next(PoolOwner *owner)
{
    RerunJob *job = (RerunJob *)owner;
    gboolean first = !job->started;
    job->started = TRUE;
    return first ? job : NULL;
}

static void abandon(PoolOwner *owner, gpointer job)
{
    trace_store_discard(((RerunJob *)job)->spec.trace_path);
}

static void warn_of_gaps(const EventStart *start, const Target *target, const char *target_name,
                         const char *source)
{
    if (!target->version && !target->command && !target_name)
        command_warn("the trace does not say which version it was; using the one on PATH");
    if (start->workspace.complete == MAYBE_FALSE)
        command_warn("the trace lacks some uncommitted changes, so the workspace may differ");
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        if (file->path && !file->text)
            command_warn("the trace lacks the content of %s, so the policy may differ", file->path);
    }
    if (start->workspace.root || start->scenario.source)
        return;
    if (source)
        command_warn("the trace has no starting commit, so the workspace is used as it is now");
    else
        command_warn(
            "the trace has no starting commit, so the workspace is empty; see --workspace");
}

static RerunDiff *run_once(const RerunSpec *spec, GError **error)
{
    RerunJob job = {{next, work, finish, abandon}, *spec, FALSE};
    return pool_run(&job.owner, 1, error)
               ? rerun_diff_read(spec->script->recording, spec->target, spec->trace_path, error)
               : NULL;
}

static RerunDiff *run_and_confirm(RerunSpec spec, GError **error)
{
    RerunDiff *first = run_once(&spec, error);
    g_auto(GStrv) files = first ? rerun_diff_list_unconfirmed(first) : NULL;
    if (!files)
        return first;
    rerun_diff_free(first);
    command_warn("only files differ, so it runs again to see whether they differ in every run");
    trace_store_discard(spec.trace_path);
    /* Archives and commits hold the time in seconds. */
    g_usleep(G_USEC_PER_SEC);
    spec.first_run = (const char *const *)files;
    return run_once(&spec, error);
}

static int run_and_report(const RerunSpec *spec, gboolean as_json, GError **error)
{
    g_autoptr(RerunDiff) diff = run_and_confirm(*spec, error);
    if (!diff)
        return STATUS_INCONCLUSIVE;
    if (as_json) {
        running_print_json(rerun_diff_to_json(diff));
    } else {
        Page page = running_page();
        rerun_diff_print(diff, &page);
        running_print_page(&page);
    }
    command_warn("the new run is in %s", spec->trace_path);
    return running_exit_status(diff_status(diff->diff));
}

/* Of the user's own targets, `mine` is the one for the recorded harness. */
static Target *choose_target(const Recording *recording, const char *target_name, GError **error)
{
    if (!target_name)
        return recorded_target(recording, NULL, error);
    g_autofree char *name = g_str_equal(target_name, TARGET_MINE) && recording->profile
                                ? g_strconcat(recording->profile->name, ":" TARGET_MINE, NULL)
                                : g_strdup(target_name);
    Layout places = recorded_places(recording->start);
    Target *named = open_target_like(name, NULL, &places, error);
    return named ? recorded_target(recording, named, error) : NULL;
}

int replay_target_run(const Recording *recording, const ReplayTargetOptions *options,
                      GError **error)
{
    g_autofree char *upstream = g_strdup(options->upstream);
    LiveSpec live = {0};
    if (upstream && !live_read_upstream(upstream, &live, error))
        return STATUS_USAGE;
    g_autoptr(ReplayScript) script = replay_script_new(recording, options->fork, error);
    g_autoptr(Target) target = script ? choose_target(recording, options->target, error) : NULL;
    g_autofree char *source = NULL;
    if (!target || !workspace_choose(recording->start, options->workspace, &source, error))
        return STATUS_USAGE;
    warn_of_gaps(recording->start, target, options->target, source);
    if (!target_install(target, error))
        return STATUS_INCONCLUSIVE;
    g_autofree char *path =
        options->output ? g_strdup(options->output) : trace_store_new_path("replay", error);
    RerunSpec spec = {.script = script,
                      .target = target,
                      .workspace = source,
                      .trace_path = path,
                      .live = upstream ? &live : NULL};
    return path ? run_and_report(&spec, options->json, error) : STATUS_INCONCLUSIVE;
}
