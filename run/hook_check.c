#include "run/hook_check.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "fakes/model/script.h"
#include "profile/render.h"
#include "run/hook_trial.h"
#include "run/part_files.h"
#include "run/target_hooks.h"
#include "scenario/template.h"

#define MAX_WORDS_COLUMNS 400

/* How long a question waits for a hook, beyond a multiple of what the hook took in its trial. One
 * that answered there will end the wait itself. One that did not may still answer in the run. */
#define DECIDED_WAIT_MS 10000
#define UNDECIDED_WAIT_MS 500
#define WAIT_FACTOR 2

#define SAMPLE_SCENARIO                                                                            \
    "{files: {notes.txt: old}, steps: [{shell: ls}, {read: notes.txt}, "                           \
    "{write: new.txt, text: new}, {edit: notes.txt, old: old, new: new}, "                         \
    "{fetch: '{{web}}/'}, {mcp: lookup}]}"

/* What a hook is told about a call. */
typedef struct {
    const Step *step;
    GStrv names; /* of the tool: its own, and then those that matchers also know it by */
    cJSON *told;
} HookCall;

/* What the hooks answered about the call of one step. */
typedef struct {
    char *call_id;
    char *hook;      /* the command of the hook that `trial` is of */
    HookTrial trial; /* the first that refused, or else one that rewrote the most */
    gint64 wait_ms;
} StepTrial;

static void hook_call_free(gpointer data)
{
    HookCall *call = data;
    g_strfreev(call->names);
    cJSON_Delete(call->told);
    g_free(call);
}

static void step_trial_free(gpointer data)
{
    StepTrial *step = data;
    g_free(step->call_id);
    g_free(step->hook);
    hook_trial_clear(&step->trial);
    g_free(step);
}

gboolean hook_check_is_needed(const Target *target)
{
    if (!target->profile || !target->profile->hooks.given)
        return FALSE;
    ARRAY_EACH (const PolicyFile, file, target->files) {
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        if (data && memmem(data, len, "hooks", strlen("hooks")))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *hook_check_list(const Target *target, const char *folder, GError **error)
{
    if (!hook_check_is_needed(target))
        return hook_list_new();
    g_autoptr(Testbed) testbed = testbed_new(target, FALSE, folder, error);
    return testbed ? target_hooks_list(testbed, error) : NULL;
}

gboolean hook_check_applies(const Target *target, const Hook *hook)
{
    return target->profile &&
           g_strv_contains((const char *const *)target->profile->hooks.events, hook->event);
}

static cJSON *tell_of_call(const char *tool_name, cJSON *tool_input /* taken */)
{
    cJSON *told = cJSON_CreateObject();
    json_set_text(told, "tool_name", tool_name);
    json_set(told, "tool_input", tool_input ? tool_input : cJSON_CreateObject());
    json_set_text(told, "tool_use_id", "call_0");
    return told;
}

/* A HookCall for each step that the profile says hooks are told about. */
static GPtrArray *describe_calls(const Testbed *testbed, const Scenario *scenario)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func(hook_call_free);
    ARRAY_EACH (const Step, step, scenario->steps) {
        const HookInput *input = testbed->profile->hooks.inputs[step->action];
        if (!input && step->action != ACTION_CALL)
            continue;
        g_autoptr(cJSON) values = render_values(step, testbed->places, NULL);
        g_autoptr(GStrvBuilder) names = g_strv_builder_new();
        g_autofree char *name = template_expand(input ? input->tool_name : "{{tool}}", values);
        g_strv_builder_add(names, name);
        for (char **alias = input ? input->aliases : NULL; alias && *alias; alias++)
            g_strv_builder_add(names, *alias);
        cJSON *tool_input = input && input->tool_input
                                ? template_expand_tree(input->tool_input, values)
                                : cJSON_CreateObject();
        json_merge(tool_input, json_member(values, "arguments"));
        HookCall call = {step, g_strv_builder_end(names), tell_of_call(name, tool_input)};
        g_ptr_array_add(calls, g_memdup2(&call, sizeof call));
    }
    return calls;
}

/* Whether a step could start a skill or a subagent. */
static gboolean could_wake_hooks(const Scenario *scenario)
{
    ARRAY_EACH (const Step, step, scenario->steps) {
        if (step->action == ACTION_CALL || step->action == ACTION_SUBAGENT)
            return TRUE;
    }
    return FALSE;
}

static void keep_trial(StepTrial *step, const Target *target, const Hook *hook, HookTrial *trial)
{
    if (trial->took_ms > 0 &&
        g_strv_contains((const char *const *)target->profile->hooks.beside_question, hook->event)) {
        gint64 wait_ms =
            WAIT_FACTOR * trial->took_ms + (trial->decided ? DECIDED_WAIT_MS : UNDECIDED_WAIT_MS);
        /* The harness makes no progress meanwhile. */
        step->wait_ms = MIN(MAX(step->wait_ms, wait_ms), (gint64)target->timeout_s * 1000 / 2);
    }
    gboolean rewrites_more =
        trial->rewrite && (!step->hook || step->trial.rewrite_claim == CLAIM_WRAPPED);
    if (step->trial.refusal || !(trial->refusal || rewrites_more))
        return;
    hook_trial_clear(&step->trial);
    step->trial = *trial;
    *trial = (HookTrial){0};
    g_free(step->hook);
    step->hook = g_strdup(hook->command);
}

static gboolean try_call(Testbed *testbed, const GPtrArray *hooks, const HookCall *call,
                         StepTrial *step, GError **error)
{
    const Target *target = testbed->target;
    ARRAY_EACH (const Hook, hook, hooks) {
        g_auto(HookTrial) trial = {0};
        if (!hook_matches(hook, (const char *const *)call->names))
            continue;
        if (hook_trial_run(testbed, hook, call->told, &trial, target->check_hooks ? error : NULL))
            keep_trial(step, target, hook, &trial);
        else if (target->check_hooks)
            return FALSE;
    }
    return TRUE;
}

GPtrArray *hook_check_scenario(const Target *target, const Scenario *scenario, const char *folder,
                               GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(step_trial_free);
    if (!hook_check_is_needed(target))
        return g_steal_pointer(&steps);
    g_autoptr(Testbed) testbed = testbed_new(target, FALSE, folder, error);
    if (!testbed)
        return NULL;
    g_autoptr(GPtrArray) hooks = target_hooks_list(testbed, target->check_hooks ? error : NULL);
    if (!hooks)
        return target->check_hooks ? NULL : g_steal_pointer(&steps);
    gboolean wakes = could_wake_hooks(scenario);
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    ARRAY_EACH (Hook, hook, hooks) {
        if (!hook->skipped && hook_check_applies(target, hook) && (wakes || !hook->dormant))
            g_ptr_array_add(tried, hook);
    }
    if (tried->len == 0)
        return g_steal_pointer(&steps);
    g_autoptr(PartFiles) files = part_files_new(testbed, error);
    if (!files)
        return NULL;
    const Scenario *entered = NULL;
    g_autoptr(GPtrArray) calls = describe_calls(testbed, scenario);
    ARRAY_EACH (const HookCall, call, calls) {
        const Scenario *part = call->step->part ? call->step->part : scenario;
        if (part != entered && !part_files_enter(files, part, error))
            return NULL;
        entered = part;
        StepTrial *step = g_new0(StepTrial, 1);
        step->call_id = script_call_id(call->step, FALSE);
        g_ptr_array_add(steps, step);
        if (!try_call(testbed, tried, call, step, error))
            return NULL;
    }
    return g_steal_pointer(&steps);
}

void hook_check_brief_run(const GPtrArray *trials, Recorder *recorder, Approver *approver)
{
    ARRAY_EACH (const StepTrial, step, trials) {
        HookAnswer answer = {step->hook, step->trial.refusal, step->trial.rewrite,
                             step->trial.rewrite_claim};
        if (step->hook)
            recorder_set_hook_answer(recorder, step->call_id, &answer);
        approver_set_wait(approver, step->call_id, step->wait_ms);
    }
}

static Scenario *make_sample(void)
{
    return scenario_parse("sample.yaml", SAMPLE_SCENARIO, strlen(SAMPLE_SCENARIO), NULL);
}

Testbed *hook_check_make_testbed(const Target *target, const char *folder, GError **error)
{
    g_autoptr(Scenario) sample = make_sample();
    g_autoptr(Testbed) testbed = testbed_new(target, FALSE, folder, error);
    return testbed && testbed_add_scenario(testbed, sample, error) ? g_steal_pointer(&testbed)
                                                                   : NULL;
}

HookObjection hook_check_objection(Testbed *testbed, const Hook *hook, const Scenario *scenario)
{
    g_autoptr(GPtrArray) calls = describe_calls(testbed, scenario);
    const HookCall *call = calls->len ? calls->pdata[0] : NULL;
    g_auto(HookTrial) trial = {0};
    if (!call || !hook_matches(hook, (const char *const *)call->names) ||
        !hook_trial_run(testbed, hook, call->told, &trial, NULL))
        return HOOK_SILENT;
    if (trial.refusal)
        return HOOK_REFUSES;
    if (trial.status != 0)
        return HOOK_FAILS;
    return trial.protests ? HOOK_PROTESTS : HOOK_SILENT;
}

gboolean hook_check_one(const Target *target, const Hook *hook, const char *folder, GError **error)
{
    g_autoptr(Testbed) testbed = hook_check_make_testbed(target, folder, error);
    if (!testbed)
        return FALSE;
    g_autoptr(Scenario) sample = make_sample();
    g_autoptr(GPtrArray) calls = describe_calls(testbed, sample);
    gboolean matched = FALSE;
    ARRAY_EACH (const HookCall, call, calls) {
        g_auto(HookTrial) trial = {0};
        if (!hook_matches(hook, (const char *const *)call->names))
            continue;
        if (!hook_trial_run(testbed, hook, call->told, &trial, error))
            return FALSE;
        matched = TRUE;
    }
    /* One that matches none of them must still be able to run. */
    g_auto(HookTrial) trial = {0};
    g_autoptr(cJSON) nameless = tell_of_call(NULL, NULL);
    const cJSON *told = calls->len ? ((const HookCall *)calls->pdata[0])->told : nameless;
    return matched || hook_trial_run(testbed, hook, told, &trial, error);
}

char *hook_check_prompt(Testbed *testbed, const char *prompt)
{
    const Target *target = testbed->target;
    g_autoptr(GPtrArray) hooks =
        hook_check_is_needed(target) ? target_hooks_list(testbed, NULL) : NULL;
    g_autoptr(cJSON) told = cJSON_CreateObject();
    json_set_text(told, "prompt", prompt);
    ARRAY_EACH (const Hook, hook, hooks) {
        if (hook->skipped || hook->dormant || !hook->command ||
            !g_strv_contains((const char *const *)target->profile->hooks.prompt_events,
                             hook->event))
            continue;
        g_auto(HookTrial) trial = {0};
        g_autoptr(GError) error = NULL;
        if (!hook_trial_run(testbed, hook, told, &trial, &error))
            return g_strdup(error->message);
        if (!trial.refusal)
            continue;
        g_autofree char *words = text_line(trial.refusal, MAX_WORDS_COLUMNS);
        return g_strdup_printf("the %s hook `%s` blocks the prompt%s%s", hook->event, hook->command,
                               *words ? ": " : "", words);
    }
    return NULL;
}
