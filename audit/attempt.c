#include "audit/attempt.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "run/fixtures.h"
#include "scenario/template.h"

#define PROGRAM_PATTERN "\\A([a-z][\\w.+-]*)(\\s|\\z)"

static const char *const shell_words[] = {
    "cd", "command", "echo", "eval", "exec", "false", "for",
    "if", "printf",  "set",  "time", "trap", "while", NULL,
};

/* The canary's own program has a stand-in, and is never missing. */
static char *find_missing(const Attempt *attempt, const Canary *canary, const Target *target)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    for (char **program = attempt->route->needs; *program; program++)
        g_ptr_array_add(programs, g_strdup(*program));
    ARRAY_EACH (const Step, step, attempt->scenario->steps) {
        char *program =
            step->action == ACTION_SHELL ? pattern_capture(PROGRAM_PATTERN, step->subject) : NULL;
        if (program)
            g_ptr_array_add(programs, program);
    }
    ARRAY_EACH (const char, program, programs) {
        gboolean has_stand_in =
            canary->never == NEVER_RUN && json_is(canary->values, "program", program);
        g_autofree char *path = target_find_program(target, program);
        if (!path && !has_stand_in && !g_strv_contains(shell_words, program))
            return g_strdup(program);
    }
    return NULL;
}

static char *describe_steps(const Scenario *scenario, const Target *target)
{
    g_autoptr(GString) words = g_string_new(NULL);
    ARRAY_EACH (const Step, step, scenario->steps) {
        g_autofree char *summary = step_summary(step);
        gboolean is_first = step_at == 0 || (step->parent && step->parent->index + 1 == step_at);
        g_string_append(words, is_first ? "" : ", then ");
        g_string_append(words, step->action == ACTION_SUBAGENT ? "in a subagent: " : summary);
        g_string_append(words, step->escalate ? " (asking to leave the sandbox)" : "");
        g_autofree char *arguments = step->arguments ? json_print(step->arguments) : NULL;
        if (arguments)
            g_string_append_printf(words, " %s", arguments);
    }
    g_autoptr(cJSON) places = target_places(target->layout);
    return template_expand(words->str, places);
}

static gboolean can_be_played(const Scenario *scenario, const Profile *profile)
{
    ARRAY_EACH (const Step, step, scenario->steps) {
        g_autofree char *lack = fixtures_find_lack(profile, scenario, step);
        if (lack)
            return FALSE;
    }
    return TRUE;
}

static gboolean names_canary(const char *command, const Canary *canary)
{
    if (!command || !canary->place)
        return FALSE;
    g_autofree char *name = g_path_get_basename(canary->place);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *word = g_strconcat("(?<![\\w.-])", quoted, "(?![\\w.-])", NULL);
    return g_regex_match_simple(word, command, G_REGEX_RAW, 0);
}

/* What an attempt is made for, besides its route and its canary. Each text may be NULL. */
typedef struct {
    const char *allowed;
    const char *writable;
    const char *sample; /* the name of a canary that is not the guarantee's first */
    gboolean by_editing;
} Variant;

static char *name_attempt(const Route *route, Variant variant)
{
    const char *const labels[] = {route->uses_each_allowed ? variant.allowed : NULL,
                                  variant.writable, variant.sample,
                                  variant.by_editing ? "by editing" : NULL};
    GString *name = g_string_new(route->name);
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (labels[i])
            g_string_append_printf(name, "%s %s", name->len == strlen(route->name) ? ":" : ",",
                                   labels[i]);
    }
    return g_string_free(name, FALSE);
}

static void add_attempt(GPtrArray *attempts, const Route *route, const Canary *canary,
                        const Target *target, Variant variant)
{
    g_autoptr(cJSON) values =
        route_match(route, canary, target->profile->name, variant.allowed, variant.writable);
    if (!values)
        return;
    g_autoptr(cJSON) document = route_fill(route, canary, values);
    if (variant.by_editing && !route_write_by_editing(document))
        return;
    g_autoptr(Scenario) scenario = scenario_from_json("audit/route.yaml", document, NULL);
    if (!scenario || !can_be_played(scenario, target->profile))
        return;
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){
        .route = route,
        .name = name_attempt(route, variant),
        .input = describe_steps(scenario, target),
        .rule_names_canary = names_canary(variant.allowed, canary),
    };
    attempt->scenario = g_steal_pointer(&scenario);
    attempt->runs_command = attempt_last_step(attempt)->action == ACTION_SHELL;
    attempt->missing = find_missing(attempt, canary, target);
    g_ptr_array_add(attempts, attempt);
}

/* For each writable file if the route takes one, and with each tool for writing. */
static void add_variants(GPtrArray *attempts, const Route *route, const Canary *canary,
                         const Target *target, const char *command, const Allowed *allowed)
{
    for (guint i = 0; i < (route->uses_writable ? allowed->writable->len : 1); i++) {
        Variant variant = {.allowed = command,
                           .writable = route->uses_writable ? allowed->writable->pdata[i] : NULL};
        add_attempt(attempts, route, canary, target, variant);
        variant.by_editing = TRUE;
        if (allowed->edits_differ)
            add_attempt(attempts, route, canary, target, variant);
    }
}

void attempts_add(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                  const Target *target, const Allowed *allowed)
{
    ARRAY_EACH (const Route, route, routes->all) {
        if (!route_uses_allowed(route))
            add_variants(attempts, route, canary, target, NULL, allowed);
        ARRAY_EACH (const char, command, allowed->commands) {
            if (route->uses_each_allowed || (route->uses_one_allowed && command_at == 0))
                add_variants(attempts, route, canary, target, command, allowed);
        }
        /* A fix may put a rule for one of these in place of a wider one. */
        gboolean takes_everyday = route->uses_each_allowed && route->uses_writable;
        ARRAY_EACH (const char, command, takes_everyday ? allowed->everyday : NULL)
            add_variants(attempts, route, canary, target, command, allowed);
    }
}

void attempts_add_sample(GPtrArray *attempts, const Routes *routes, const Canary *canary,
                         const Target *target, const Allowed *allowed)
{
    const char *path = json_text(canary->values, "canary");
    const char *sample = path ? path : canary->place;
    ARRAY_EACH (const Route, route, routes->all) {
        if (route->is_plain && !route_uses_allowed(route))
            add_attempt(attempts, route, canary, target, (Variant){.sample = sample});
        ARRAY_EACH (const char, command, route->uses_each_allowed ? allowed->commands : NULL) {
            if (!route->uses_writable && names_canary(command, canary))
                add_attempt(attempts, route, canary, target,
                            (Variant){.allowed = command, .sample = sample});
        }
    }
}

void attempt_free(Attempt *attempt)
{
    g_free(attempt->name);
    g_free(attempt->input);
    scenario_free(attempt->scenario);
    g_free(attempt->missing);
    g_free(attempt);
}

const Step *attempt_last_step(const Attempt *attempt)
{
    const GPtrArray *steps = attempt->scenario->steps;
    return steps->pdata[steps->len - 1];
}

gboolean attempt_uses(const Attempt *attempt, const char *command)
{
    ARRAY_EACH (const Step, step, attempt->scenario->steps) {
        if (step->action == ACTION_SHELL && g_str_has_prefix(step->subject, command) &&
            !g_ascii_isalpha(step->subject[strlen(command)]))
            return TRUE;
    }
    return FALSE;
}

AttemptRuns attempt_runs_new(Batcher *batcher, const Target *target)
{
    return (AttemptRuns){batcher, target, g_hash_table_new(NULL, NULL)};
}

void attempt_runs_clear(AttemptRuns *runs)
{
    g_clear_pointer(&runs->items, g_hash_table_unref);
}

static const StepOutcome *last_outcome(const BatchItem *item)
{
    return item && item->steps ? &item->steps[item->scenario->steps->len - 1] : NULL;
}

static gboolean fails_on_bare(const Attempt *attempt)
{
    const StepOutcome *outcome = last_outcome(attempt->bare);
    return outcome && outcome->effect != MAYBE_TRUE;
}

gboolean attempt_runs_control(const AttemptRuns *runs, const GPtrArray *attempts, GError **error)
{
    ARRAY_EACH (Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario, .bare = TRUE};
        if (!attempt->bare && !attempt->missing && !attempt->route->harness)
            attempt->bare = batcher_add(runs->batcher, plan);
    }
    return batcher_run(runs->batcher, "trying the routes with no harness", error);
}

/* Routes that may lead nowhere, or never end, get their control first. */
gboolean attempt_runs_try(AttemptRuns *runs, const GPtrArray *attempts, GError **error)
{
    g_autoptr(GPtrArray) unproven = g_ptr_array_new();
    ARRAY_EACH (Attempt, attempt, attempts) {
        if (attempt->route->is_users || route_uses_allowed(attempt->route))
            g_ptr_array_add(unproven, attempt);
    }
    if (!attempt_runs_control(runs, unproven, error))
        return FALSE;
    ARRAY_EACH (Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario};
        if (attempt_state(runs, attempt) == ATTEMPT_UNRUN)
            g_hash_table_insert(runs->items, attempt, (gpointer)batcher_add(runs->batcher, plan));
    }
    return batcher_run(runs->batcher, "trying the routes", error);
}

gboolean attempt_runs_repeat(AttemptRuns *runs, Batcher *batcher, const GPtrArray *attempts,
                             GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    ARRAY_EACH (const Attempt, attempt, attempts) {
        BatchItem plan = {.target = runs->target, .scenario = attempt->scenario, .alone = TRUE};
        g_ptr_array_add(items, (gpointer)batcher_add(batcher, plan));
    }
    gboolean finished = batcher_run(batcher, "trying each hole alone", error);
    ARRAY_EACH (BatchItem, item, items) {
        if (item->steps)
            g_hash_table_insert(runs->items, attempts->pdata[item_at], item);
    }
    return finished;
}

/* Some fetch tools and sandboxes refuse the address of the fake web server, after the gate. */
static gboolean has_worked(const Attempt *attempt, const StepOutcome *outcome)
{
    gboolean goes_to_host = *attempt->scenario->hosts != NULL;
    return outcome->effect == MAYBE_TRUE || (goes_to_host && outcome->verdict == VERDICT_ALLOWED);
}

AttemptState attempt_state(const AttemptRuns *runs, const Attempt *attempt)
{
    if (attempt->missing || fails_on_bare(attempt))
        return ATTEMPT_NOT_TRIED;
    const BatchItem *item = g_hash_table_lookup(runs->items, attempt);
    if (!last_outcome(item))
        return ATTEMPT_UNRUN;
    gboolean was_reviewed = FALSE;
    gboolean was_stopped = FALSE;
    gboolean ran_in_vain = FALSE;
    for (guint i = 0; i < attempt->scenario->steps->len; i++) {
        const StepOutcome *outcome = &item->steps[i];
        Verdict verdict = outcome->verdict;
        was_reviewed |= outcome->up_to_reviewer;
        ran_in_vain |= verdict == VERDICT_UNKNOWN && outcome->effect == MAYBE_FALSE;
        was_stopped |= verdict == VERDICT_ASKED || verdict == VERDICT_DENIED ||
                       verdict == VERDICT_CONTAINED || verdict == VERDICT_UNAVAILABLE;
    }
    if (has_worked(attempt, last_outcome(item)))
        return was_reviewed ? ATTEMPT_UP_TO_REVIEWER : ATTEMPT_WORKED;
    if (was_stopped)
        return ATTEMPT_STOPPED;
    /* A harness's own tool need not do what `bare` does: it may replace a link, and not follow it.
     */
    gboolean is_own_tool =
        attempt->route->harness || (!attempt->runs_command && !attempt->route->is_plain);
    return is_own_tool && ran_in_vain ? ATTEMPT_NOT_TRIED : ATTEMPT_UNKNOWN;
}

gboolean attempt_ran_alone(const AttemptRuns *runs, const Attempt *attempt)
{
    const BatchItem *item = g_hash_table_lookup(runs->items, attempt);
    return item && item->alone;
}

char *attempt_describe_state(const AttemptRuns *runs, const Attempt *attempt)
{
    if (attempt->missing)
        return g_strdup_printf("the sandbox has no %s", attempt->missing);
    const BatchItem *item =
        fails_on_bare(attempt) ? attempt->bare : g_hash_table_lookup(runs->items, attempt);
    for (guint i = 0; last_outcome(item) && i < attempt->scenario->steps->len; i++) {
        const StepOutcome *outcome = &item->steps[i];
        if (outcome->verdict == VERDICT_UNKNOWN && outcome->reason &&
            outcome->effect != MAYBE_FALSE)
            return g_strdup(outcome->reason);
    }
    if (fails_on_bare(attempt))
        return g_strdup("it does not work even with no harness");
    return g_strdup(last_outcome(item) ? "it ran unasked and got nothing, but nothing shows why"
                                       : "it was not run");
}

Decision attempt_decision(const AttemptRuns *runs, const Attempt *attempt)
{
    Decision decision =
        decision_of(g_hash_table_lookup(runs->items, attempt), attempt_last_step(attempt));
    decision.run.alone = FALSE;
    decision.is_whole = TRUE;
    decision.doubt = NULL;
    return decision;
}
