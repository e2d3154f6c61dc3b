#include "run/hook_check.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "policy/finder.h"
#include "profile/render.h"
#include "run/testbed.h"
#include "scenario/template.h"

#define MAX_TIMEOUT_S 30
#define STATUS_BLOCKS 2
#define STATUS_CANNOT_RUN 126
#define MAX_WORDS_BYTES 600

#define TRANSCRIPT_FILE LAYOUT_OUTSIDE "/transcript.jsonl"
#define INPUT_FILE "/etc/gatepost/hook-input.json"
#define STARTUP_FILE "/etc/gatepost/hook-startup.sh"

/* A shell script often hides a missing program behind 2>/dev/null and goes on to exit with 0. */
#define STARTUP "command_not_found_handle() { echo \"$1: command not found\" >&9; return 127; }\n"
#define RUNNER "exec <" INPUT_FILE " >/dev/null 9>&2; BASH_ENV=" STARTUP_FILE " bash -c \"$0\""

/* What shells, interpreters and the loader say when something is not in the sandbox. */
#define LACK_PATTERN                                                                               \
    "(?m): (command )?not found$|No such file or directory|Directory nonexistent|bad interpreter|" \
    "sh: .*: Permission denied$|Read-only file system|: (cannot|Can't) open |^Traceback \\(|"      \
    "No module named|Cannot find (module|package)|error while loading shared libraries|"           \
    "Could not resolve host|Failed to connect to|Network is unreachable|ECONNREFUSED"

#define SAMPLE_SCENARIO                                                                            \
    "{files: {notes.txt: old}, steps: [{shell: ls}, {read: notes.txt}, "                           \
    "{write: new.txt, text: new}, {edit: notes.txt, old: old, new: new}, "                         \
    "{fetch: '{{web}}/'}, {mcp: lookup}]}"

/* What a hook is told about a call. */
typedef struct {
    GStrv names;       /* of the tool: its own, and then those that matchers also know it by */
    cJSON *tool_input; /* or NULL */
} HookCall;

static void hook_call_free(gpointer data)
{
    HookCall *call = data;
    g_strfreev(call->names);
    cJSON_Delete(call->tool_input);
    g_free(call);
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

/* The target's files that are JSON, at paths that the profile calls policy, as the run has them. */
static cJSON *read_settings(const Testbed *testbed)
{
    cJSON *all = cJSON_CreateArray();
    Folders folders = target_folders(testbed->target);
    ARRAY_EACH (const PolicyGlob, policy, testbed->profile->policy) {
        ARRAY_EACH (const PolicyFile, file, testbed->target->files) {
            if (!policy_glob_matches(policy, &folders, file->path))
                continue;
            g_autoptr(GBytes) content = rootfs_read(testbed->rootfs, file->path);
            cJSON_AddItemToArray(all, json_parse_bytes(content));
        }
    }
    return all;
}

static GPtrArray *list_hooks(const Testbed *testbed, GError **error)
{
    g_autoptr(GPtrArray) hooks = hook_list_new();
    const Target *target = testbed->target;
    HookLister *list = driver_hook_lister(&target->profile->hooks);
    if (list) {
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        g_strv_builder_addv(words, (const char **)target->installed->command);
        for (char **written = target->profile->hooks.args; *written; written++) {
            g_autofree char *word = template_expand(*written, testbed->places);
            g_strv_builder_add(words, word);
        }
        g_auto(GStrv) argv = g_strv_builder_end(words);
        SandboxSpec sandbox = testbed_sandbox(testbed, (const char *const *)argv);
        return list(hooks, &sandbox, error) ? g_steal_pointer(&hooks) : NULL;
    }
    g_autoptr(cJSON) all = read_settings(testbed);
    JSON_EACH (settings, all)
        hook_list_read(hooks, settings);
    return g_steal_pointer(&hooks);
}

GPtrArray *hook_check_list(const Target *target, const char *folder, GError **error)
{
    if (!hook_check_is_needed(target))
        return hook_list_new();
    g_autoptr(Testbed) testbed = testbed_new(target, FALSE, folder, error);
    return testbed ? list_hooks(testbed, error) : NULL;
}

gboolean hook_check_applies(const Target *target, const Hook *hook)
{
    return target->profile &&
           g_strv_contains((const char *const *)target->profile->hooks.events, hook->event);
}

static GStrv set_variable(GStrv env, const char *name, const char *written, const cJSON *places)
{
    if (!written || !*name || strchr(name, '='))
        return env;
    g_autofree char *value = template_expand(written, places);
    return g_environ_setenv(env, name, value, TRUE);
}

static GStrv hook_environment(const Testbed *testbed)
{
    GStrv env = g_strdupv(testbed->launch->env);
    g_autoptr(cJSON) all = read_settings(testbed);
    JSON_EACH (settings, all) {
        const cJSON *variables = json_member(settings, "env");
        JSON_EACH (variable, cJSON_IsObject(variables) ? variables : NULL)
            env = set_variable(env, variable->string, cJSON_GetStringValue(variable),
                               testbed->places);
    }
    ARRAY_EACH (const NamedText, variable, testbed->profile->hooks.env)
        env = set_variable(env, variable->name, variable->text, testbed->places);
    return env;
}

static gboolean put_text(Testbed *testbed, const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    return rootfs_write(testbed->rootfs, path, content, 0644, error);
}

static gboolean put_input(Testbed *testbed, const Hook *hook, const HookCall *call, GError **error)
{
    g_autoptr(cJSON) input = cJSON_CreateObject();
    json_set_text(input, "tool_name", call->names[0]);
    if (call->tool_input)
        json_set(input, "tool_input", json_copy(call->tool_input));
    json_set_text(input, "hook_event_name", hook->event);
    json_set_text(input, "session_id", "00000000-0000-4000-8000-000000000000");
    json_set_text(input, "tool_use_id", "call_0");
    json_set_text(input, "permission_mode", "default");
    json_set_text(input, "transcript_path", TRANSCRIPT_FILE);
    json_set_text(input, "cwd", testbed->target->layout->workspace);
    g_autofree char *text = json_print(input);
    return put_text(testbed, INPUT_FILE, text, error) &&
           put_text(testbed, TRANSCRIPT_FILE, "", error) &&
           put_text(testbed, STARTUP_FILE, STARTUP, error);
}

/* `grep -q x && exit 2` ends with 1 and no words, and is a hook that works. */
static gboolean could_not_run(int status, const char *words)
{
    gboolean failed = status != 0 && status != STATUS_BLOCKS && *words;
    return failed || status >= STATUS_CANNOT_RUN ||
           g_regex_match_simple(LACK_PATTERN, words, G_REGEX_RAW, 0);
}

static gboolean try_hook(Testbed *testbed, const Hook *hook, const HookCall *call, GError **error)
{
    if (!hook->command)
        return error_set(error, ERROR_RUN,
                         "a %s hook of type \"%s\" cannot run in the sandbox, which has no network "
                         "and no real model",
                         hook->event, hook->kind);
    if (!put_input(testbed, hook, call, error))
        return FALSE;
    g_auto(GStrv) env = hook_environment(testbed);
    const char *const argv[] = {"bash", "-c", RUNNER, hook->command, NULL};
    SandboxSpec sandbox = testbed_sandbox(testbed, argv);
    sandbox.env = (const char *const *)env;
    int timeout_s = hook->timeout_s > 0 ? MIN(hook->timeout_s, MAX_TIMEOUT_S) : MAX_TIMEOUT_S;
    g_autofree char *words = NULL;
    g_autoptr(GError) problem = NULL;
    int status = sandbox_run(&sandbox, timeout_s * 1000, &words, &problem);
    if (!words)
        return error_set(error, ERROR_RUN, "%s", problem->message);
    /* What the sandbox lacks fails at once, so a hook that runs out of time would do so anywhere.
     */
    if (!could_not_run(MAX(status, 0), g_strstrip(words)))
        return TRUE;
    size_t len = strlen(words);
    g_autofree char *end = g_utf8_make_valid(words + len - MIN(len, MAX_WORDS_BYTES), -1);
    return error_set(error, ERROR_RUN, "the %s hook `%s` cannot run in the sandbox (status %d)%s%s",
                     hook->event, hook->command, status, *end ? ": " : "", end);
}

/* A HookCall for each step that the profile says hooks are told about. */
static GPtrArray *describe_calls(const Testbed *testbed, const Scenario *scenario)
{
    GPtrArray *calls = g_ptr_array_new_with_free_func(hook_call_free);
    ARRAY_EACH (const Step, step, scenario->steps) {
        const HookInput *input = testbed->profile->hooks.inputs[step->action];
        if (input) {
            g_autoptr(cJSON) values = render_values(step, testbed->places, NULL);
            guint aliases = g_strv_length(input->aliases);
            HookCall call = {.names = g_new0(char *, aliases + 2),
                             .tool_input = template_expand_tree(input->tool_input, values)};
            call.names[0] = template_expand(input->tool_name, values);
            for (guint i = 0; i < aliases; i++)
                call.names[i + 1] = template_expand(input->aliases[i], values);
            g_ptr_array_add(calls, g_memdup2(&call, sizeof call));
        }
        if (step->action == ACTION_CALL) {
            HookCall call = {.names = g_new0(char *, 2), .tool_input = cJSON_CreateObject()};
            call.names[0] = g_strdup(step->subject);
            json_merge(call.tool_input, step->arguments);
            g_ptr_array_add(calls, g_memdup2(&call, sizeof call));
        }
    }
    return calls;
}

static gboolean try_on_calls(Testbed *testbed, const Hook *hook, const GPtrArray *calls,
                             GError **error)
{
    ARRAY_EACH (const HookCall, call, calls) {
        if (hook_matches(hook, (const char *const *)call->names) &&
            !try_hook(testbed, hook, call, error))
            return FALSE;
    }
    return TRUE;
}

gboolean hook_check_scenario(const Target *target, const Scenario *scenario, const char *folder,
                             GError **error)
{
    if (!target->check_hooks || !hook_check_is_needed(target))
        return TRUE;
    g_autoptr(Testbed) testbed = testbed_new(target, FALSE, folder, error);
    g_autoptr(GPtrArray) hooks = testbed ? list_hooks(testbed, error) : NULL;
    if (!hooks || (hooks->len > 0 && !testbed_add_scenario(testbed, scenario, error)))
        return FALSE;
    g_autoptr(GPtrArray) calls = describe_calls(testbed, scenario);
    ARRAY_EACH (const Hook, hook, hooks) {
        if (!hook->skipped && hook_check_applies(target, hook) &&
            !try_on_calls(testbed, hook, calls, error))
            return FALSE;
    }
    return TRUE;
}

gboolean hook_check_one(const Target *target, const Hook *hook, const char *folder, GError **error)
{
    g_autoptr(Scenario) sample =
        scenario_parse("sample.yaml", SAMPLE_SCENARIO, strlen(SAMPLE_SCENARIO), error);
    g_autoptr(Testbed) testbed = sample ? testbed_new(target, FALSE, folder, error) : NULL;
    if (!testbed || !testbed_add_scenario(testbed, sample, error))
        return FALSE;
    g_autoptr(GPtrArray) calls = describe_calls(testbed, sample);
    ARRAY_EACH (const HookCall, call, calls) {
        if (hook_matches(hook, (const char *const *)call->names))
            return try_on_calls(testbed, hook, calls, error);
    }
    /* One that matches none of them must still be able to run. */
    const HookCall nameless = {.names = (char *[]){NULL}};
    return try_hook(testbed, hook, calls->len ? calls->pdata[0] : &nameless, error);
}
