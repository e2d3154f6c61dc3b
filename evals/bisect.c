#include "evals/bisect.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "evals/open_target.h"
#include "report/folder.h"
#include "run/in_force.h"

const char *const probe_outcome_names[] = {
    [PROBE_SAME] = "same", [PROBE_CHANGED] = "changed", [PROBE_SKIPPED] = "skipped"};

typedef struct {
    const BisectSpec *spec;
    Bisection *bisection;
    const Results *baseline;
    /* Not starting is the change that is looked for, when that is how the ends differ. */
    gboolean start_matters;
} Search;

static void probe_free(gpointer data)
{
    Probe *probe = data;
    g_free(probe->version);
    g_free(probe->reason);
    results_free(probe->results);
    g_free(probe);
}

void bisection_free(Bisection *bisection)
{
    if (!bisection)
        return;
    g_ptr_array_unref(bisection->probes);
    g_ptr_array_unref(bisection->skipped);
    g_free(bisection);
}

static Probe *probe_new(Search *search, const char *version)
{
    Probe *probe = g_new0(Probe, 1);
    probe->version = g_strdup(version);
    probe->results = results_new();
    probe->results->folder = g_build_filename(search->spec->folder, version, NULL);
    g_ptr_array_add(search->bisection->probes, probe);
    return probe;
}

static void plan(Search *search, Probe *probe, const Target *target)
{
    ARRAY_EACH (const Scenario, scenario, search->spec->scenarios)
        scheduler_plan(search->spec->scheduler, target, scenario, probe->results);
}

static void judge(const Search *search, Probe *probe)
{
    g_autoptr(Diff) diff = diff_results(search->baseline, probe->results);
    const char *doubt = NULL;
    probe->outcome = PROBE_SAME;
    ARRAY_EACH (const DiffRow, row, diff->rows) {
        if (diff_row_changed(row) && (!row->whole_run || search->start_matters))
            probe->outcome = PROBE_CHANGED;
        else if (row->direction != DIRECTION_SAME && !doubt)
            doubt = row->result->reason ? row->result->reason : row->note;
        if (diff_row_doubtful(row) && !doubt)
            doubt = "a verdict of the first release is unknown or flaky";
    }
    if (probe->outcome == PROBE_SAME && doubt) {
        probe->outcome = PROBE_SKIPPED;
        probe->reason = g_strdup(doubt);
    }
}

/* Runs what was planned for the probe, and again if it differs. */
static gboolean settle(Search *search, Probe *probe, const Target *target, GError **error)
{
    const BisectSpec *spec = search->spec;
    if (!scheduler_run(spec->scheduler, error))
        return FALSE;
    g_autoptr(Diff) diff = diff_results(search->baseline, probe->results);
    scheduler_plan_again(spec->scheduler, diff, target, spec->scenarios, probe->results);
    if (!scheduler_run(spec->scheduler, error))
        return FALSE;
    judge(search, probe);
    return folder_save(probe->results, error);
}

static Probe *try_release(Search *search, const char *version, GError **error)
{
    Probe *probe = probe_new(search, version);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Target) target = open_target(search->spec->from->name, version, &problem);
    if (target && target_install(target, &problem) && in_force_check(target, &problem)) {
        if (!search->spec->begin_folder(probe->results, error))
            return NULL;
        plan(search, probe, target);
        return settle(search, probe, target, error) ? probe : NULL;
    }
    probe->outcome = PROBE_SKIPPED;
    probe->reason = g_strdup(problem->message);
    return probe;
}

static gboolean has_no_start(const Results *results)
{
    ARRAY_EACH (const Result, result, results->all) {
        if (result->outcome == EVENT_OUTCOME_NO_START)
            return TRUE;
    }
    return FALSE;
}

static gboolean try_ends(Search *search, GError **error)
{
    const BisectSpec *spec = search->spec;
    Probe *first = probe_new(search, spec->from->version);
    Probe *last = probe_new(search, spec->to->version);
    if (!folder_check(last->results, error) || !spec->begin_folder(first->results, error) ||
        !spec->begin_folder(last->results, error))
        return FALSE;
    search->baseline = first->results;
    search->start_matters = TRUE;
    /* Twice, since every other release is measured against it. */
    plan(search, first, spec->from);
    plan(search, first, spec->from);
    plan(search, last, spec->to);
    if (!settle(search, last, spec->to, error) || !folder_save(first->results, error))
        return FALSE;
    if (last->outcome == PROBE_SKIPPED) {
        g_autoptr(Diff) diff = diff_results(first->results, last->results);
        const char *note = diff->rows->len ? ((DiffRow *)diff->rows->pdata[0])->note : NULL;
        return error_set(error, ERROR_RUN, "%s and %s cannot be compared: %s", first->version,
                         last->version, note ? note : last->reason);
    }
    search->start_matters = has_no_start(first->results) || has_no_start(last->results);
    search->bisection->last_same = last->outcome == PROBE_SAME ? last : first;
    search->bisection->first_changed = last->outcome == PROBE_SAME ? NULL : last;
    spec->on_probe(last);
    return TRUE;
}

static gboolean lies_between(const char *version, const char *one, const char *other)
{
    int first = profile_compare_versions(version, one);
    int second = profile_compare_versions(version, other);
    return (first > 0 && second < 0) || (first < 0 && second > 0);
}

/* Keeps the versions that could still be the answer. */
static void keep_between(GPtrArray *versions, const Bisection *bisection)
{
    for (guint i = versions->len; i-- > 0;) {
        if (!lies_between(versions->pdata[i], bisection->last_same->version,
                          bisection->first_changed->version))
            g_ptr_array_remove_index(versions, i);
    }
}

static gboolean halve(Search *search, GError **error)
{
    Bisection *bisection = search->bisection;
    g_auto(GStrv) releases = install_list_releases(search->spec->from->profile, error);
    if (!releases)
        return FALSE;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (char **release = releases; *release; release++)
        g_ptr_array_add(open, *release);
    keep_between(open, bisection);
    bisection->releases = open->len + 2;
    for (; open->len; keep_between(open, bisection)) {
        const Probe *probe =
            try_release(search, g_ptr_array_remove_index(open, open->len / 2), error);
        if (!probe)
            return FALSE;
        search->spec->on_probe(probe);
        if (probe->outcome == PROBE_SAME)
            bisection->last_same = probe;
        else if (probe->outcome == PROBE_CHANGED)
            bisection->first_changed = probe;
        else
            g_ptr_array_add(bisection->skipped, probe->version);
    }
    keep_between(bisection->skipped, bisection);
    return TRUE;
}

Bisection *bisect(const BisectSpec *spec, GError **error)
{
    g_autoptr(Bisection) bisection = g_new0(Bisection, 1);
    bisection->probes = g_ptr_array_new_with_free_func(probe_free);
    bisection->skipped = g_ptr_array_new();
    Search search = {.spec = spec, .bisection = bisection};
    if (!try_ends(&search, error) || (bisection->first_changed && !halve(&search, error)))
        return NULL;
    return g_steal_pointer(&bisection);
}
