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
