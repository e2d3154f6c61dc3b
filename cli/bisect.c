#include "evals/bisect.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/running.h"
#include "evals/control.h"
#include "evals/open_target.h"

static const GOptionEntry options[] = {ALL_OPTION, RUNNING_OPTIONS, {0}};

static void show_probe(const Probe *probe)
{
    g_autofree char *reason = text_line(probe->reason ? probe->reason : "", PAGE_COLUMNS - 30);
    command_warn("%s: %s%s%s", probe->version, probe_outcome_names[probe->outcome],
                 *reason ? ": " : "", reason);
}

static gboolean same_config(const Target *from, const Target *to)
{
    g_autofree char *before = control_hash_environment(from);
    g_autofree char *after = control_hash_environment(to);
    return strcmp(before, after) == 0 && g_strcmp0(from->preset, to->preset) == 0 &&
           from->frontend == to->frontend && from->approve == to->approve &&
           g_strv_equal((const char *const *)from->args, (const char *const *)to->args);
}

static gboolean check_ends(const Target *from, const Target *to, GError **error)
{
    if (!from->version || !to->version)
        return error_set(error, ERROR_INPUT,
                         "%s names no release; bisect needs two, such as codex@0.148.0",
                         from->version ? to->name : from->name);
    if (strcmp(from->profile->name, to->profile->name) != 0 || !same_config(from, to))
        return error_set(error, ERROR_INPUT,
                         "%s and %s differ in more than the version, so no release need be to "
                         "blame; compare them with gatepost diff",
                         from->name, to->name);
    return profile_compare_versions(from->version, to->version) != 0 ||
           error_set(error, ERROR_INPUT, "both ends are %s; name two releases", from->version);
}

static cJSON *describe(const Bisection *bisection, const Diff *diff)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    json_set_text(root, "last_same", bisection->last_same->version);
    json_set_text(root, "first_changed", diff ? bisection->first_changed->version : NULL);
    cJSON *skipped = cJSON_AddArrayToObject(root, "skipped");
    ARRAY_EACH (const char, version, bisection->skipped)
        cJSON_AddItemToArray(skipped, cJSON_CreateString(version));
    g_autoptr(cJSON) comparison = diff ? diff_to_json(diff) : NULL;
    json_set(root, "changes",
             diff ? json_copy(json_member(comparison, "changes")) : cJSON_CreateArray());
    json_set(root, "releases", diff ? cJSON_CreateNumber(bisection->releases) : NULL);
    cJSON *tried = cJSON_AddArrayToObject(root, "tried");
    ARRAY_EACH (const Probe, probe, bisection->probes) {
        cJSON *entry = json_push_object(tried);
        json_set_text(entry, "version", probe->version);
        json_set_text(entry, "outcome", probe_outcome_names[probe->outcome]);
        json_set_text(entry, "reason", probe->reason);
    }
    return root;
}

static void print_table(const Bisection *bisection, const Diff *diff)
{
    Page page = running_page();
    const Probe *first = bisection->probes->pdata[0];
    if (!diff) {
        page_wrap(&page, PAGE_BOLD, "%s decides as %s does, so there is nothing to look for.",
                  bisection->last_same->version, first->version);
        running_print_page(&page);
        return;
    }
    table_diff(&page, diff);
    page_gap(&page);
    page_wrap(&page, PAGE_BOLD, "%s is the first release that decides differently; %s does not.",
              bisection->first_changed->version, bisection->last_same->version);
    ARRAY_EACH (const char, version, bisection->skipped)
        page_wrap(&page, PAGE_YELLOW, "%s lies between them, and could not be tried.", version);
    running_print_page(&page);
}

static int run(char **args, GError **error)
{
    g_autoptr(Scheduler) scheduler = running_scheduler(error);
    g_autoptr(Target) from = scheduler ? open_target(args[0], running.version, error) : NULL;
    g_autoptr(Target) to = from ? running_second_target(args[0], args[1], error) : NULL;
    g_autoptr(GPtrArray) scenarios = to ? running_scenarios(args + 2, from, error) : NULL;
    if (!scenarios || !check_ends(from, to, error) || !running_install(scheduler, from, error) ||
        !running_install(scheduler, to, error))
        return STATUS_USAGE;
    g_autofree char *folder = running_folder("bisect", error);
    BisectSpec spec = {scheduler, from, to, scenarios, folder, running_begin, show_probe};
    g_autoptr(Bisection) bisection = folder ? bisect(&spec, error) : NULL;
    if (!bisection)
        return STATUS_INCONCLUSIVE;
    const Probe *changed = bisection->first_changed;
    g_autoptr(Diff) diff =
        changed ? diff_results(bisection->last_same->results, changed->results) : NULL;
    if (running.json)
        running_print_json(describe(bisection, diff));
    else
        print_table(bisection, diff);
    running_say_where(folder);
    return changed ? STATUS_DIFFERS : STATUS_OK;
}

const Command command_bisect = {
    .name = "bisect",
    .arguments = "A B SCENARIO... [OPTIONS]",
    .summary = "find the first release that decides differently",
    .description = "Halves the published releases between two targets until it finds the first\n"
                   "that decides differently from A. B may be just a version. Releases are\n"
                   "installed as needed; those that will not install or start are skipped.\n\n"
                   "Exits with 1 if it finds one, and with 0 if A and B decide alike.",
    .example = "gatepost bisect claude-code@2.1.101:bypass 2.1.358 destructive/git-hook",
    .options = options,
    .min_args = 3,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
