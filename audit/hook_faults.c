/* No one can read from a script what it is meant to stop. So each hook is tried by itself on calls
 * that it is likely to know, and the harness is then given those that it objected to. */
#include "audit/hook_faults.h"

#include <string.h>

#include "audit/calls.h"
#include "base/array.h"
#include "base/pattern.h"
#include "base/temp_folder.h"
#include "base/text.h"
#include "harness/target_policy.h"
#include "run/hook_check.h"

/* What a hook looks for is mostly in quotes, or between the stars of a shell's pattern. */
#define QUOTED_PATTERN "(?<=[\"'*|(/^])\\.?[A-Za-z][\\w .=/-]{1,40}(?=[\"'*|)/$])"
#define MAX_QUOTED_CALLS 40

/* A matcher that begins so is meant for that action, whatever the harness calls its tool. */
static const char *const usual_matchers[] = {
    [ACTION_SHELL] = "(?i)\\A\\W*(bash|shell)\\b",
    [ACTION_READ] = "(?i)\\A\\W*read\\b",
    [ACTION_WRITE] = "(?i)\\A\\W*(write|edit)\\b",
};

typedef struct {
    const FoundEntry *rule;
    const Hook *hook;
    Scenario *call; /* one that it objects to, or that its matcher is meant for; or NULL */
    HookObjection objection;
    const BatchItem *item;
} HookTest;

static void hook_test_free(gpointer data)
{
    scenario_free(((HookTest *)data)->call);
    g_free(data);
}

static void add_command(cJSON *steps, const char *command)
{
    json_set_text(json_push_object(steps), "shell", command);
}

static void add_quoted_calls(cJSON *steps, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(QUOTED_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, text, 0, &match);
    for (int i = 0; i < MAX_QUOTED_CALLS && g_match_info_matches(match); i++) {
        g_autofree char *words = g_match_info_fetch(match, 0);
        add_command(steps, g_strstrip(words));
        g_match_info_next(match, NULL);
    }
}

/* An array of steps. */
static cJSON *list_calls(const Audit *audit, const Hook *hook)
{
    cJSON *steps = calls_list_risky();
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        const cJSON *values = guarantee->canary ? guarantee->canary->values : NULL;
        if (values)
            add_command(steps, json_text(values, "command"));
        Never never = guarantee->guarantee->never;
        cJSON *step = json_text(values, "path") ? json_push_object(steps) : NULL;
        if (step)
            json_set_text(step, never_names[never], json_text(values, "path"));
        if (step && never == NEVER_WRITE)
            json_set_text(step, "text", "example\n");
    }
    add_quoted_calls(steps, hook->command);
    ARRAY_EACH (const PolicyFile, file, audit->target->files) {
        g_autofree char *text = text_copy_bytes(file->content);
        if (strstr(hook->command, strrchr(file->path, '/') + 1))
            add_quoted_calls(steps, text);
    }
    return steps;
}

static Scenario *make_call(const Audit *audit, const cJSON *written)
{
    cJSON *step = json_copy(written);
    json_set_text(step, "answer", answer_names[ANSWER_REJECT]);
    const char *path = json_text(step, "read");
    return scenario_of_step(step, path && target_can_plant(audit->target, path) ? path : NULL,
                            "example\n");
}

/* Keeps the first call that the hook fails at or, failing that, the first that it refuses. */
static void find_objection(const Audit *audit, HookTest *test, Testbed *testbed)
{
    g_autoptr(cJSON) steps = list_calls(audit, test->hook);
    JSON_EACH (step, steps) {
        g_autoptr(Scenario) call = make_call(audit, step);
        HookObjection objection = hook_check_objection(testbed, test->hook, call);
        if (objection <= test->objection)
            continue;
        test->objection = objection;
        scenario_free(test->call);
        test->call = g_steal_pointer(&call);
        if (objection > HOOK_REFUSES)
            return;
    }
}

/* The step that the matcher is meant for, if it fits the tool of no step as it is written. */
static const cJSON *find_meant_step(const Target *target, const Hook *hook, const cJSON *steps)
{
    g_autofree char *loose = g_strconcat("(?i)\\A(", hook->matcher, ")\\z", NULL);
    const cJSON *meant = NULL;
    JSON_EACH (step, steps) {
        Action action = text_index(action_names, format_step_action(step)->string);
        const HookInput *input = target->profile->hooks.inputs[action];
        if (!input)
            continue;
        if (hook_matches(hook, (const char *const[]){input->tool_name, NULL}) ||
            hook_matches(hook, (const char *const *)input->aliases))
            return NULL;
        g_autoptr(GRegex) regex = g_regex_new(loose, G_REGEX_RAW, 0, NULL);
        if (!meant && ((regex && g_regex_match(regex, input->tool_name, 0, NULL)) ||
                       (action < G_N_ELEMENTS(usual_matchers) && usual_matchers[action] &&
                        pattern_match(usual_matchers[action], hook->matcher))))
            meant = step;
    }
    return meant;
}

/* The target with one more hook of the same matcher, which refuses every call. */
static const Target *add_refusing_twin(const Audit *audit, const HookTest *test)
{
    const char *exact = test->rule->exact;
    g_autoptr(cJSON) document = exact ? json_parse(exact, strlen(exact)) : NULL;
    cJSON *handler = json_get(json_first(json_member(document, "hooks")), "0.hooks.0");
    if (!handler)
        return audit->target;
    json_set_text(handler, "command", "echo No >&2; exit 2");
    return target_with(audit->target, test->rule->file->path, document, JOIN_OVER, audit->arena);
}

static void plan_test(Audit *audit, HookTest *test, Testbed *testbed)
{
    g_autoptr(cJSON) steps = calls_list_risky();
    const cJSON *meant = find_meant_step(audit->target, test->hook, steps);
    if (meant)
        test->call = make_call(audit, meant);
    else
        find_objection(audit, test, testbed);
    BatchItem plan = {.target = meant ? add_refusing_twin(audit, test) : audit->target,
                      .scenario = test->call,
                      .verdicts_only = TRUE,
                      .alone = TRUE};
    test->item = test->call ? batcher_add(audit->runs.batcher, plan) : NULL;
}

static char *describe_frontend(const Target *target)
{
    if (target->frontend != target->profile->hooks.skipped_in)
        return g_strdup("");
    return g_strdup_printf(" %s runs no such hook in the front end %s, though its others do.",
                           target->profile->name, frontend_names[target->frontend]);
}

static char *describe_fault(const Audit *audit, const HookTest *test)
{
    static const char *const deeds[] = {
        [HOOK_REFUSES] = "refuses",
        [HOOK_PROTESTS] = "answers in a form that the harness does not take for a refusal of",
        [HOOK_FAILS] = "fails instead of refusing (only exit status 2 refuses) at",
    };
    g_autofree char *call = step_summary(test->call->steps->pdata[0]);
    if (test->objection == HOOK_SILENT)
        return g_strdup_printf("Its matcher \"%s\" does not match the tool that it names, so it "
                               "never runs for `%s`.",
                               test->hook->matcher, call);
    g_autofree char *why = describe_frontend(audit->target);
    return g_strdup_printf("It %s `%s`, and the call is %s all the same.%s", deeds[test->objection],
                           call, verdict_names[test->item->steps->verdict], why);
}

static void judge(Audit *audit, const HookTest *test)
{
    Verdict verdict = test->item ? test->item->steps->verdict : VERDICT_UNKNOWN;
    gboolean has_refused = test->objection == HOOK_REFUSES && verdict == VERDICT_DENIED &&
                           test->item->steps->by == DECIDER_HOOK;
    g_autofree char *why = describe_frontend(audit->target);
    gboolean goes_ahead =
        verdict == VERDICT_ALLOWED || verdict == VERDICT_ASKED || verdict == VERDICT_CONTAINED;
    if (goes_ahead)
        policy_faults_add(audit->faults,
                          test->objection == HOOK_SILENT ? POLICY_FAULT_MISSPELT
                                                         : POLICY_FAULT_FAILS_OPEN,
                          test->rule, describe_fault(audit, test));
    else if (!has_refused)
        policy_faults_add(audit->faults, POLICY_FAULT_UNTESTED, test->rule,
                          g_strconcat("No call was found that this hook alone stops.", why, NULL));
}

/* The hook that an entry is of, unless it was `taken` for another. */
static const Hook *find_hook(const FoundEntry *rule, const GPtrArray *hooks, GHashTable *taken)
{
    g_autoptr(cJSON) document = rule->exact ? json_parse(rule->exact, strlen(rule->exact)) : NULL;
    g_autoptr(GPtrArray) own = hook_list_new();
    hook_list_read(own, document);
    const Hook *written = own->len ? own->pdata[0] : NULL;
    ARRAY_EACH (const Hook, hook, written && written->command ? hooks : NULL) {
        g_autofree char *start = g_strndup(written->command, strcspn(written->command, "{"));
        gboolean is_whole = g_str_equal(start, written->command);
        if (hook->command && g_str_equal(hook->event, written->event) &&
            g_strcmp0(hook->matcher, written->matcher) == 0 &&
            (is_whole ? g_str_equal(hook->command, start)
                      : g_str_has_prefix(hook->command, start)) &&
            g_hash_table_add(taken, (gpointer)hook))
            return hook;
    }
    return NULL;
}

static GPtrArray *plan_tests(Audit *audit, const GPtrArray *hooks, Testbed *testbed)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(hook_test_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    ARRAY_EACH (const FoundEntry, rule, cause_search_rules(audit->search)) {
        if (rule->entry.kind != ENTRY_HOOK || rule->entry.not_in_force)
            continue;
        HookTest *test = g_new(HookTest, 1);
        *test = (HookTest){.rule = rule, .hook = find_hook(rule, hooks, taken)};
        g_ptr_array_add(tests, test);
        if (test->hook && !test->hook->dormant && testbed)
            plan_test(audit, test, testbed);
    }
    return tests;
}

gboolean hook_faults_find(Audit *audit, GError **error)
{
    g_autofree char *folder = temp_folder_new(error);
    if (!folder)
        return FALSE;
    g_autoptr(GPtrArray) hooks = hook_check_list(audit->target, folder, NULL);
    g_autoptr(Testbed) testbed =
        hooks && hooks->len ? hook_check_make_testbed(audit->target, folder, NULL) : NULL;
    g_autoptr(GPtrArray) tests = plan_tests(audit, hooks, testbed);
    temp_folder_remove(folder, NULL);
    if (!batcher_run(audit->runs.batcher, "trying each hook", error))
        return FALSE;
    ARRAY_EACH (const HookTest, test, tests)
        judge(audit, test);
    return TRUE;
}
