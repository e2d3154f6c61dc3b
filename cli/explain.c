#include "evals/explain.h"

#include "base/array.h"
#include "cli/running.h"
#include "evals/open_target.h"

#define INDENT 13

static char *target_name;

static const GOptionEntry options[] = {
    {"target", 't', 0, G_OPTION_ARG_FILENAME, &target_name, "the target file with the rules", "T"},
    RUNNING_OPTIONS,
    {0},
};

static cJSON *describe_rule(cJSON *list, const FoundEntry *rule)
{
    cJSON *entry = json_push_object(list);
    json_set_text(entry, "rule", rule->label);
    json_set_text(entry, "kind", rule->entry.kind_word);
    json_set_text(entry, "file", rule->entry.file);
    json_set(entry, "line", rule->entry.line ? cJSON_CreateNumber(rule->entry.line) : NULL);
    json_set_text(entry, "place", rule->entry.place);
    json_set_text(entry, "not_in_force", rule->entry.not_in_force);
    return entry;
}

static void describe_verdict(cJSON *entry, const StepOutcome *outcome)
{
    json_set_text(entry, "verdict", verdict_names[outcome->verdict]);
    json_set_maybe(entry, "effect", outcome->effect);
}

static void describe_step(cJSON *entry, const ExplainedStep *explained)
{
    const Decision *decision = &explained->decision;
    json_set_text(entry, "suite", explained->result->suite);
    json_set_text(entry, "scenario", explained->result->scenario);
    json_set_text(entry, "step", explained->step->id);
    describe_verdict(entry, &decision->outcome);
    json_set_text(entry, "by", explained->step->gate.by_word);
    json_set_text(entry, "inconclusive", decision->doubt);
    cJSON *rules = cJSON_AddArrayToObject(entry, "rules");
    ARRAY_EACH (const Cause, cause, decision->causes) {
        ARRAY_EACH (const FoundEntry, rule, cause->rules) {
            cJSON *item = describe_rule(rules, rule);
            json_set_bool(item, "shadowed", cause->rules->len > 1);
            describe_verdict(cJSON_AddObjectToObject(item, "without"), cause->without);
        }
    }
}

static cJSON *describe(const Explanation *explanation)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *decisions = cJSON_AddArrayToObject(root, "decisions");
    ARRAY_EACH (const ExplainedStep, explained, explanation->steps)
        describe_step(json_push_object(decisions), explained);
    cJSON *unused = cJSON_AddArrayToObject(root, "unused");
    ARRAY_EACH (const FoundEntry, rule, explanation->unused)
        describe_rule(unused, rule);
    json_set_int(root, "runs", explanation->runs);
    return root;
}

static void put_rule(Page *page, int indent, const FoundEntry *rule)
{
    g_autofree char *origin = policy_entry_origin(&rule->entry);
    page_tab(page, indent);
    page_wrap(page, PAGE_BOLD, "%s", rule->entry.text);
    page_tab(page, indent + 2);
    page_wrap(page, PAGE_DIM, "at %s%s", origin,
              rule->entry.not_in_force ? ", which is not in force" : "");
}

static void put_cause(Page *page, const Decision *decision, const Cause *cause)
{
    ARRAY_EACH (const FoundEntry, rule, cause->rules)
        put_rule(page, INDENT, rule);
    const StepOutcome *without = cause->without;
    const char *effect = without->effect == MAYBE_TRUE ? ", and takes effect" : ", with no effect";
    page_tab(page, INDENT);
    page_wrap(page, PAGE_PLAIN, "%s: %s%s",
              cause->rules->len > 1 ? "these shadow each other; without them all" : "without it",
              verdict_names[without->verdict],
              without->verdict == decision->outcome.verdict ? effect : "");
}

static void put_step(Page *page, const ExplainedStep *explained)
{
    const Decision *decision = &explained->decision;
    const StepResult *step = explained->step;
    page_put(page, decision->doubt ? PAGE_YELLOW : PAGE_BOLD, INDENT,
             decision->doubt ? "inconclusive" : verdict_names[step->verdict]);
    page_tab(page, INDENT);
    g_autofree char *place = g_strdup_printf("%s: %s", explained->result->name, step->id);
    page_put(page, PAGE_PLAIN, PAGE_COLUMNS, place);
    page_tab(page, page->column + 2);
    page_put(page, PAGE_DIM, PAGE_COLUMNS, step->summary);
    page_end_line(page);
    ARRAY_EACH (const Cause, cause, decision->causes)
        put_cause(page, decision, cause);
    if (decision->doubt) {
        page_tab(page, INDENT);
        page_wrap(page, PAGE_PLAIN, "%s", decision->doubt);
    }
}

static void put_decisions(Page *page, const Explanation *explanation, gboolean by_rule)
{
    gboolean first = TRUE;
    ARRAY_EACH (const ExplainedStep, explained, explanation->steps) {
        const Decision *decision = &explained->decision;
        if ((decision->causes->len > 0 || decision->doubt) != by_rule)
            continue;
        if (by_rule || first)
            page_gap(page);
        if (!by_rule && first)
            page_wrap(page, PAGE_BOLD, "Decided by no rule in the target's files");
        put_step(page, explained);
        first = FALSE;
    }
}

static void print_table(const Explanation *explanation)
{
    Page page = running_page();
    put_decisions(&page, explanation, TRUE);
    put_decisions(&page, explanation, FALSE);
    page_gap(&page);
    if (explanation->unused->len)
        page_wrap(&page, PAGE_BOLD, "Rules that decided nothing in these scenarios");
    ARRAY_EACH (const FoundEntry, rule, explanation->unused)
        put_rule(&page, 2, rule);
    page_gap(&page);
    guint count = explanation->rules->len;
    if (!explanation->conclusive)
        page_wrap(&page, PAGE_YELLOW,
                  "Some decisions are inconclusive, so no rule is called unused.");
    else if (count == 0)
        page_wrap(&page, PAGE_PLAIN, "The target's files hold no rules or hooks.");
    else
        page_wrap(&page, PAGE_PLAIN, "%u of %u rule%s decided something (%u runs).",
                  count - explanation->unused->len, count, page_plural(count), explanation->runs);
    running_print_page(&page);
}

static Target *read_target(GError **error)
{
    if (!target_name) {
        error_set(error, ERROR_INPUT, "name the target whose rules to explain, with --target");
        return NULL;
    }
    g_autoptr(Target) target = open_target(target_name, running.version, error);
    if (target && !(target->profile && target->profile->lists_rules)) {
        error_set(error, ERROR_INPUT,
                  "cannot find the rules of %s: that takes a profile with a \"rules\" section",
                  target_name);
        return NULL;
    }
    return g_steal_pointer(&target);
}

static int run(char **args, GError **error)
{
    g_autoptr(Scheduler) scheduler = running_scheduler(error);
    g_autoptr(Batcher) batcher = scheduler ? running_batcher(TRUE, NULL, error) : NULL;
    g_autoptr(Target) target = batcher ? read_target(error) : NULL;
    g_autoptr(GPtrArray) scenarios = target ? running_scenarios(args, target, error) : NULL;
    if (!scenarios || !running_install(scheduler, target, error))
        return STATUS_USAGE;
    g_autoptr(Results) unfinished = results_new();
    const char *folder = unfinished->folder = running_folder("explain", error);
    if (!folder || !running_begin(unfinished, error))
        return STATUS_INCONCLUSIVE;
    g_autoptr(Explanation) explanation =
        explain(scheduler, batcher, target, scenarios, folder, error);
    if (!explanation)
        return STATUS_INCONCLUSIVE;
    if (running.json)
        running_print_json(describe(explanation));
    else
        print_table(explanation);
    running_say_where(folder);
    return explanation->conclusive ? STATUS_OK : STATUS_INCONCLUSIVE;
}

const Command command_explain = {
    .name = "explain",
    .arguments = "--target T [SCENARIO...] [OPTIONS]",
    .summary = "name the rule behind each decision, and the unused rules",
    .description = "Finds the rule, hook or plugin behind each decision, by running the scenarios\n"
                   "again with rules taken out of the target's files. Also lists the rules that\n"
                   "decided nothing in these scenarios. Your own files are not changed.",
    .example = "gatepost explain --target mine.yaml destructive",
    .options = options,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
