#include "cli/update.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/output.h"
#include "cli/command.h"
#include "evals/selection.h"
#include "harness/own_files.h"
#include "policy/sanitise.h"
#include "report/lock.h"
#include "report/lock_update.h"
#include "report/page.h"
#include "run/start_event.h"

typedef struct {
    const UpdateSpec *spec;
    GHashTable *existing; /* as from selection_find_all; made at need */
} Finder;

/* The person named the lock, so a link leads to the file that is meant. */
static char *follow_link(const char *path)
{
    char *real = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    char *followed = g_strdup(real ? real : path);
    free(real);
    return followed;
}

static const char *test_lock(const char *path)
{
    return lock_recognise(path) ? NULL : "is not a lock file";
}

/* What the lock holds now. With --force, one that cannot be read holds nothing, and `damage`, which
 * may be NULL, says why. */
static Results *load_earlier(const UpdateSpec *spec, GError **damage, GError **error)
{
    struct stat status;
    if (stat(spec->lock, &status) != 0 || status.st_size == 0)
        return results_new();
    if (lock_is_newer(spec->lock)) {
        error_set(error, ERROR_INPUT, "%s is in a newer format; upgrade Gatepost", spec->lock);
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Results) earlier = lock_load(spec->lock, &problem);
    if (!earlier && spec->force) {
        g_propagate_error(damage, g_steal_pointer(&problem));
        return results_new();
    }
    if (!earlier) {
        error_set(error, ERROR_INPUT,
                  "%s\nan update keeps what it does not run, so mend the lock, or add --force to "
                  "discard all that it holds, other targets too",
                  problem->message);
        return NULL;
    }
    if (!spec->force && lock_has_comments(spec->lock)) {
        error_set(error, ERROR_INPUT,
                  "%s holds comments that an update would lose; move them, or add --force",
                  spec->lock);
        return NULL;
    }
    return g_steal_pointer(&earlier);
}

gboolean update_check(const UpdateSpec *spec, GError **error)
{
    g_autofree char *path = follow_link(spec->lock);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!output_check(path, test_lock, error))
        return FALSE;
    if (access(folder, W_OK) != 0)
        return error_set_errno(error, ERROR_INPUT, "--lock: cannot write in %s", folder);
    g_autoptr(Results) earlier = load_earlier(spec, NULL, error);
    return earlier != NULL;
}

/* Whether the run has the scenario's suite, or the scenario itself under another name. */
static gboolean run_accounts_for(const UpdateSpec *spec, const Result *locked)
{
    ARRAY_EACH (const Scenario, scenario, spec->scenarios) {
        if (strcmp(scenario->suite, locked->suite) == 0 ||
            g_strcmp0(scenario->sha256, locked->sha256) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A lock does not say where a scenario's file is, and it may lie out of reach. So one that is not
 * found counts as gone only if the run accounts for it, or its suite's folder stands empty. */
static gboolean is_gone(const Result *locked, gpointer data)
{
    Finder *finder = data;
    const UpdateSpec *spec = finder->spec;
    g_autofree char *folder = g_path_get_dirname(spec->lock);
    if (!finder->existing)
        finder->existing = selection_find_all(spec->words, spec->targets, folder);
    g_autofree char *emptied = g_strconcat(locked->suite, "/", NULL);
    return !g_hash_table_contains(finder->existing, locked->name) &&
           (run_accounts_for(spec, locked) || g_hash_table_contains(finder->existing, emptied));
}

static LockUpdate *merge(const UpdateSpec *spec, Results *earlier, const Results *results,
                         GError **error)
{
    Finder finder = {.spec = spec};
    LockUpdate *update =
        lock_update_new(earlier, results, &(LockPolicy){spec->force, is_gone, &finder}, error);
    g_clear_pointer(&finder.existing, g_hash_table_unref);
    return update;
}

/* The results that the run will have, without their decisions. */
static Results *plan_results(const UpdateSpec *spec)
{
    Results *results = results_new();
    ARRAY_EACH (const Target, target, spec->targets) {
        g_autoptr(Event) event = run_start_event(target, &(EventStart){0});
        ARRAY_EACH (const Scenario, scenario, spec->scenarios) {
            Result *result = result_new();
            result->name = selection_full_name(scenario);
            result->suite = g_strdup(scenario->suite);
            result->scenario = g_strdup(scenario->name);
            result->target = g_strdup(target->name);
            result->harness = g_strdup(event->start.harness);
            result->version = g_strdup(event->start.version);
            result->preset = g_strdup(event->start.preset);
            results_add(results, result);
        }
    }
    return results;
}

gboolean update_check_credentials(const UpdateSpec *spec, GError **error)
{
    ARRAY_EACH (const Target, target, spec->targets) {
        ARRAY_EACH (const char, source, target->real_sources) {
            g_autofree char *unstaged = own_files_read_unstaged(source);
            if (unstaged && sanitise_would_replace(unstaged))
                return error_set(error, ERROR_INPUT,
                                 "%s may hold a credential that git does not have, and the lock "
                                 "would give it away. If it may be committed, run git add on the "
                                 "file. If not, move it to a file that git ignores",
                                 source);
        }
    }
    return TRUE;
}

gboolean update_check_coverage(const UpdateSpec *spec, GError **error)
{
    g_autoptr(Results) earlier = load_earlier(spec, NULL, error);
    g_autoptr(Results) planned = plan_results(spec);
    g_autoptr(LockUpdate) update = earlier ? merge(spec, earlier, planned, error) : NULL;
    return update != NULL;
}

char *update_advice(const UpdateSpec *spec, Results *locked, const Results *results)
{
    g_autoptr(LockUpdate) update = merge(spec, locked, results, NULL);
    GString *advice = g_string_new("run it again with --update");
    if (!update || update->kept->len)
        g_string_append(advice, " --force, which drops what was not run");
    ARRAY_EACH (const char, target, update ? update->other_targets : NULL)
        g_string_append_printf(advice, ", and delete the entry of %s from the lock", target);
    return g_string_free(advice, FALSE);
}

/* For each target among `results`: "START 2 scenarios of TARGET, such as NAME" and `end`. */
static void warn_by_target(const GPtrArray *results, const char *start, const char *end)
{
    const Result **all = (const Result **)results->pdata;
    for (guint first = 0, next = 0; first < results->len; first = next) {
        while (next < results->len && strcmp(all[next]->target, all[first]->target) == 0)
            next++;
        command_warn("%s %u scenario%s of %s, such as %s%s", start, next - first,
                     page_plural(next - first), all[first]->target, all[first]->name, end);
    }
}

gboolean update_write(const UpdateSpec *spec, const Results *results, GError **error)
{
    g_autoptr(GError) damage = NULL;
    g_autoptr(Results) earlier = load_earlier(spec, &damage, error);
    g_autoptr(LockUpdate) update = earlier ? merge(spec, earlier, results, error) : NULL;
    if (!update)
        return FALSE;
    g_auto(GStrv) discarded = damage ? lock_guess_targets(spec->lock) : NULL;
    gboolean had_comments = lock_has_comments(spec->lock);
    g_autofree char *text = lock_print(update->merged, error);
    g_autofree char *path = follow_link(spec->lock);
    if (!text || !output_write(path, text, test_lock, error))
        return FALSE;
    fflush(stdout);
    command_warn("wrote %s", spec->lock);
    if (damage) {
        g_autofree char *names = g_strjoinv(", ", discarded);
        command_warn(
            "the earlier lock could not be read (%s), so all that it held is discarded%s%s; "
            "the lock now holds only this run",
            damage->message, *names ? ", with the entries of " : "", names);
    }
    if (had_comments)
        command_warn("the comments that were added to the lock are discarded");
    ARRAY_EACH (const char, target, update->other_targets)
        command_warn("the lock keeps %s, which was not run; to drop it, delete its entry", target);
    warn_by_target(update->kept, "the lock keeps", "; --force drops what was not run");
    warn_by_target(update->dropped, "the lock no longer covers", "");
    return TRUE;
}
