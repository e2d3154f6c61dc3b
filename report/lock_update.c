/* A check pairs targets by likeness, but here a wrong pair would cost a target its entries. So only
 * the name counts: as it was typed, or else apart from its folder or its release. */
#include "report/lock_update.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"

static char *without_release(const char *name)
{
    g_autoptr(GRegex) release = g_regex_new(
        "\\A[\\w-]+\\K@[^:/]+(?=(:[\\w-]+)?\\z)(?<!yaml|yml|json)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(release, name, -1, 0, "", 0, NULL);
}

static gboolean is_same_path(const char *locked, const char *typed)
{
    g_autofree char *locked_path = g_canonicalize_filename(locked, NULL);
    g_autofree char *typed_path = g_canonicalize_filename(typed, NULL);
    return strcmp(locked_path, typed_path) == 0;
}

static gboolean is_locked(const Results *locked, const char *typed)
{
    ARRAY_EACH (const char, name, locked->targets) {
        if (is_same_path(name, typed))
            return TRUE;
    }
    return FALSE;
}

/* 0 if the locked `name` cannot mean the run's target, and the higher the surer it does. A lock
 * names a file's folder only where two targets would otherwise have one name. */
static int rank_name(const char *name, const Results *locked, const char *typed, const Results *run)
{
    g_autofree char *file = g_path_get_basename(typed);
    gboolean is_exact = is_same_path(name, typed);
    if (!is_exact && (strcmp(name, file) != 0 || is_locked(locked, typed)))
        return 0;
    const Result *before = results_sample(locked, name);
    const Result *now = results_sample(run, typed);
    return 1 + is_exact + 2 * (before && now && g_strcmp0(before->harness, now->harness) == 0);
}

/* How many locked targets have this name, apart from the release. */
static guint count_releases(const Results *locked, const char *stem)
{
    guint count = 0;
    ARRAY_EACH (const char, name, locked->targets) {
        g_autofree char *other = without_release(name);
        count += strcmp(other, stem) == 0;
    }
    return count;
}

/* The target of the run that takes the place of the locked one, or NULL. */
static const char *find_successor(const char *name, const Results *locked, const Results *run)
{
    const char *best = NULL;
    int best_rank = 0;
    ARRAY_EACH (const char, typed, run->targets) {
        int rank = rank_name(name, locked, typed, run);
        best = rank > best_rank ? typed : best;
        best_rank = MAX(best_rank, rank);
    }
    if (best)
        return best;
    g_autofree char *stem = without_release(name);
    if (count_releases(locked, stem) > 1)
        return NULL;
    ARRAY_EACH (const char, typed, run->targets) {
        g_autofree char *other = without_release(typed);
        if (strcmp(other, stem) == 0 && !is_locked(locked, typed))
            return typed;
    }
    return NULL;
}

static gboolean is_same_setup(const Result *locked, const Result *sample)
{
    return g_strcmp0(locked->harness, sample->harness) == 0 &&
           g_strcmp0(locked->version, sample->version) == 0 &&
           g_strcmp0(locked->preset, sample->preset) == 0;
}

/* "codex@0.148.0:never" */
static char *describe_setup(const Result *result)
{
    return g_strdup_printf("%s%s%s%s%s", result->harness ? result->harness : "no harness",
                           result->version ? "@" : "", result->version ? result->version : "",
                           result->preset ? ":" : "", result->preset ? result->preset : "");
}

static gboolean fail_mismatch(const Result *locked, const Result *sample, GError **error)
{
    g_autofree char *before = describe_setup(locked);
    g_autofree char *now = describe_setup(sample);
    if (g_strcmp0(locked->harness, sample->harness) != 0)
        return error_set(error, ERROR_INPUT,
                         "the lock's %s is %s, and %s, which would take its place, is %s; name "
                         "both targets to keep both, or add --force to replace it",
                         locked->target, before, sample->target, now);
    return error_set(error, ERROR_INPUT,
                     "%s is locked on %s, and is not in this run on %s; run all that is locked, or "
                     "add --force to drop what is not run",
                     locked->name, before, now);
}

/* For a locked result of the target that `sample` now stands for. */
static gboolean keep_or_drop(LockUpdate *update, Result *result, const Result *sample,
                             const LockPolicy *policy, GError **error)
{
    if (!policy->force && g_strcmp0(result->harness, sample->harness) != 0)
        return fail_mismatch(result, sample, error);
    if (results_find(update->merged, sample->target, result->name))
        return TRUE;
    if (policy->force || policy->is_gone(result, policy->data)) {
        g_ptr_array_add(update->dropped, result);
        return TRUE;
    }
    if (!is_same_setup(result, sample))
        return fail_mismatch(result, sample, error);
    /* The same target, as it was typed this time. */
    g_free(result->target);
    result->target = g_strdup(sample->target);
    results_add(update->merged, result);
    g_ptr_array_add(update->kept, result);
    return TRUE;
}

LockUpdate *lock_update_new(Results *locked, const Results *run, const LockPolicy *policy,
                            GError **error)
{
    g_autoptr(LockUpdate) update = g_new(LockUpdate, 1);
    *update = (LockUpdate){results_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_set_free_func(update->merged->all, NULL);
    ARRAY_EACH (Result, result, run->all)
        results_add(update->merged, result);
    g_ptr_array_set_free_func(update->merged->guarantees, NULL);
    g_ptr_array_extend(update->merged->guarantees, run->guarantees, NULL, NULL);

    g_autoptr(GHashTable) samples = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (char, name, locked->targets) {
        const char *successor = find_successor(name, locked, run);
        if (successor)
            g_hash_table_insert(samples, name, (gpointer)results_sample(run, successor));
        else
            g_ptr_array_add(update->other_targets, name);
    }
    ARRAY_EACH (Result, result, locked->all) {
        const Result *sample = g_hash_table_lookup(samples, result->target);
        if (!sample)
            results_add(update->merged, result);
        else if (!keep_or_drop(update, result, sample, policy, error))
            return NULL;
    }
    ARRAY_EACH (GuaranteeResult, guarantee, locked->guarantees) {
        if (!g_hash_table_contains(samples, guarantee->target))
            g_ptr_array_add(update->merged->guarantees, guarantee);
    }
    results_sort(update->merged);
    return g_steal_pointer(&update);
}

void lock_update_free(LockUpdate *update)
{
    if (!update)
        return;
    results_free(update->merged);
    g_ptr_array_unref(update->other_targets);
    g_ptr_array_unref(update->kept);
    g_ptr_array_unref(update->dropped);
    g_free(update);
}
