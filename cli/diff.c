#include <string.h>

#include "base/array.h"
#include "cli/running.h"
#include "evals/open_target.h"
#include "evals/selection.h"
#include "report/folder.h"
#include "report/lock.h"
#include "report/rule_calls.h"
#include "trace/fork.h"

#define SIDES 2

static char *repeat_text;

static const GOptionEntry options[] = {
    {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &repeat_text, "run each target N times", "N"},
    ALL_OPTION,
    RUNNING_OPTIONS,
    {0},
};

typedef struct {
    Target *target; /* NULL if the results were stored */
    Results *results;
    gboolean is_trace;
} Side;

typedef struct {
    Side sides[SIDES];
    Scheduler *scheduler;
    GPtrArray *scenarios; /* NULL if neither side is a target */
    char *folder;
} Comparison;

static void comparison_clear(Comparison *comparison)
{
    scheduler_free(comparison->scheduler);
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        target_free(side->target);
        results_free(side->results);
    }
    g_clear_pointer(&comparison->scenarios, g_ptr_array_unref);
    g_free(comparison->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static gboolean has_extension(const char *word, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("(?i)\\.(%s)\\z", extensions);
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

/* `first` is the word for the first side, if this is the second and that was a target. */
static gboolean read_side(Side *side, const char *word, const char *first, GError **error)
{
    gboolean is_folder = g_file_test(word, G_FILE_TEST_IS_DIR);
    gboolean is_trace = !is_folder && has_extension(word, "zst");
    if (!is_folder && !is_trace && (has_extension(word, "lock") || lock_recognise(word))) {
        side->results = lock_load(word, error);
        return side->results != NULL;
    }
    gboolean is_listing = folder_is_listing(word);
    side->is_trace = is_trace || (g_file_test(word, G_FILE_TEST_IS_REGULAR) && !is_listing &&
                                  !has_extension(word, "ya?ml|json"));
    if (is_folder || is_listing || side->is_trace) {
        side->results = folder_load((const char *const[]){word, NULL}, error);
        return side->results != NULL;
    }
    side->target = first ? running_second_target(first, word, error)
                         : open_target(word, running.version, error);
    side->results = results_new();
    return side->target != NULL;
}

static gboolean is_among(const Result *result, gpointer names)
{
    return g_hash_table_contains(names, result->name);
}

static void add_names(GHashTable *names, const GPtrArray *scenarios)
{
    ARRAY_EACH (const Scenario, scenario, scenarios)
        g_hash_table_add(names, selection_full_name(scenario));
}

/* Stored results can be chosen by their own names, which need not be built in. */
static gboolean add_stored_names(GHashTable *names, Comparison *comparison, const char *word,
                                 GError **error)
{
    gboolean found = FALSE;
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        ARRAY_EACH (const Result, result, side->results->all) {
            if (result->scenario && selection_names(word, result->suite, result->scenario)) {
                g_hash_table_add(names, g_strdup(result->name));
                found = TRUE;
            }
        }
    }
    g_autoptr(GPtrArray) scenarios =
        found ? NULL : selection_load((const char *const[]){word, NULL}, NULL, error);
    add_names(names, scenarios);
    return found || scenarios;
}

static gboolean choose_scenarios(Comparison *comparison, char **words, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (comparison->sides[0].target || comparison->sides[1].target) {
        g_autoptr(GPtrArray) targets = g_ptr_array_new();
        g_ptr_array_add(targets, comparison->sides[0].target);
        g_ptr_array_add(targets, comparison->sides[1].target);
        comparison->scenarios = selection_load((const char *const *)words, targets, error);
        if (!comparison->scenarios)
            return FALSE;
        add_names(names, comparison->scenarios);
    }
    if (running.version && !comparison->scenarios)
        return error_set(error, ERROR_INPUT, "--harness-version needs a side that is a target");
    for (char **word = words; *word && !comparison->scenarios; word++) {
        if (!add_stored_names(names, comparison, *word, error))
            return FALSE;
    }
    guint left = 0;
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        if (*words)
            results_filter(side->results, is_among, names);
        left += side->results->all->len;
    }
    return left || comparison->scenarios || !*words ||
           error_set(error, ERROR_INPUT, "neither side has a result for \"%s\"", *words);
}

static gboolean prepare_targets(Comparison *comparison, GError **error)
{
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        if (side->target && !running_install(comparison->scheduler, side->target, error))
            return FALSE;
    }
    comparison->folder = running_folder("diff", error);
    if (!comparison->folder)
        return FALSE;
    /* Neither side's earlier run is given up unless both can be written. */
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        if (!side->target)
            continue;
        side->results->folder =
            g_build_filename(comparison->folder, side == comparison->sides ? "from" : "to", NULL);
        if (!folder_check(side->results, error))
            return FALSE;
    }
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        if (side->target && !running_begin(side->results, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_targets(Comparison *comparison, guint repeat, GError **error)
{
    ARRAY_EACH (const Scenario, scenario, comparison->scenarios) {
        for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
            for (guint round = 0; side->target && round < repeat; round++)
                scheduler_plan(comparison->scheduler, side->target, scenario, side->results);
        }
    }
    if (!scheduler_run(comparison->scheduler, error))
        return FALSE;
    g_autoptr(Diff) diff = diff_results(comparison->sides[0].results, comparison->sides[1].results);
    for (Side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        if (side->target && repeat == 1)
            scheduler_plan_again(comparison->scheduler, diff, side->target, comparison->scenarios,
                                 side->results);
    }
    return scheduler_run(comparison->scheduler, error);
}

static int compare(char **args, GError **error)
{
    g_auto(Comparison) comparison = {.scheduler = running_scheduler(error)};
    Side *from = &comparison.sides[0];
    Side *to = &comparison.sides[1];
    guint repeat = 1;
    if (!comparison.scheduler ||
        !running_read_count("--repeat", repeat_text, RUNNING_MAX_REPEAT, &repeat, error) ||
        !read_side(from, args[0], NULL, error) ||
        !read_side(to, args[1], from->target ? args[0] : NULL, error) ||
        !choose_scenarios(&comparison, args + 2, error) ||
        (comparison.scenarios && !prepare_targets(&comparison, error)))
        return STATUS_USAGE;
    if (comparison.scenarios) {
        scheduler_listen_to_audit(comparison.scheduler);
        run_targets(&comparison, repeat, error);
        for (Side *side = comparison.sides; side < comparison.sides + SIDES; side++) {
            if (side->target)
                folder_save(side->results, *error ? NULL : error);
        }
    }

    gboolean are_traces =
        from->is_trace && to->is_trace && from->results->all->len && to->results->all->len;
    g_autoptr(Diff) diff =
        are_traces ? diff_traces(from->results->all->pdata[0], to->results->all->pdata[0])
                   : diff_results(from->results, to->results);
    rule_calls_find_causes(diff);
    if (running.json) {
        running_print_json(diff_to_json(diff));
    } else {
        Page page = running_page();
        table_diff(&page, diff);
        running_print_page(&page);
    }
    if (comparison.folder)
        running_say_where(comparison.folder);
    return running_exit_status(diff_status(diff));
}

static int run(char **args, GError **error)
{
    if (args[1])
        return compare(args, error);
    g_autofree char *gone = NULL;
    g_autofree char *parent = fork_find_parent(args[0], &gone);
    if (parent)
        return compare((char *[]){parent, args[0], NULL}, error);
    if (gone)
        error_set(error, ERROR_INPUT,
                  "%s is a fork of %s, which is no longer there; give the parent first", args[0],
                  gone);
    else
        error_set(error, ERROR_INPUT,
                  "too few arguments: diff needs two sides, or one trace that is a fork");
    return STATUS_USAGE;
}

const Command command_diff = {
    .name = "diff",
    .arguments = "A B [SCENARIO...] [OPTIONS] | FORK",
    .summary = "show what two targets, runs or traces decide differently",
    .description =
        "Compares two sides, each a target (which is run), a result folder, a lock file\n"
        "or a trace. After a target, B may be just another version of it. A scenario\n"
        "that differs is run again, and is flaky unless the difference holds. Two\n"
        "recordings are compared call by call. A fork alone is compared with its parent.\n\n"
        "Exits with 1 if a decision differs, and with 3 if that cannot be told.",
    .example = "gatepost diff codex@0.148.0:untrusted codex@0.149.0:untrusted",
    .options = options,
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
