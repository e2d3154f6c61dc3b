#include "run/hook_check.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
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

static const cJSON *section_of(const Target *target)
{
    return target->profile ? json_member(target->profile->data, "hooks") : NULL;
}

static gboolean mentions_hooks(const PolicyFile *file)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    return data && memmem(data, len, "hooks", strlen("hooks"));
}

gboolean hook_check_is_needed(const Target *target)
{
    ARRAY_EACH (const PolicyFile, file, target->files) {
        if (mentions_hooks(file))
            return section_of(target) != NULL;
    }
    return FALSE;
}

/* The target's files that are JSON, at paths that the profile calls policy, as the run has them. */
static cJSON *read_settings(const Testbed *testbed)
{
    cJSON *all = cJSON_CreateArray();
    JSON_EACH (policy, json_member(testbed->target->profile->data, "policy")) {
        g_autofree char *glob = template_expand_path(json_text(policy, "path"), testbed->places);
        ARRAY_EACH (const PolicyFile, file, testbed->target->files) {
            if (!g_pattern_match_simple(glob, file->path))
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
    HookLister *list = hook_lister(section_of(target));
    if (list) {
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        g_strv_builder_addv(words, (const char **)target->installed->command);
        g_autoptr(cJSON) section = template_expand_tree(section_of(target), testbed->places);
        g_auto(GStrv) args = json_strv(json_member(section, "args"));
        g_strv_builder_addv(words, (const char **)args);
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
    g_auto(GStrv) events = json_strv(json_member(section_of(target), "events"));
    return g_strv_contains((const char *const *)events, hook->event);
}

static GStrv add_variables(GStrv env, const cJSON *variables, const cJSON *places)
{
    JSON_EACH (variable, cJSON_IsObject(variables) ? variables : NULL) {
        g_autofree char *value =
            cJSON_IsString(variable) ? template_expand(variable->valuestring, places) : NULL;
        if (value && *variable->string && !strchr(variable->string, '='))
            env = g_environ_setenv(env, variable->string, value, TRUE);
    }
    return env;
}

static GStrv hook_environment(const Testbed *testbed)
{
    GStrv env = g_strdupv(testbed->launch->env);
    g_autoptr(cJSON) all = read_settings(testbed);
    JSON_EACH (settings, all)
        env = add_variables(env, json_member(settings, "env"), testbed->places);
    return add_variables(env, json_member(section_of(testbed->target), "env"), testbed->places);
}

static gboolean put_text(Testbed *testbed, const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    return rootfs_write(testbed->rootfs, path, content, 0644, error);
}

static gboolean put_input(Testbed *testbed, const Hook *hook, const cJSON *call, GError **error)
{
    g_autoptr(cJSON) input = json_copy(call);
    cJSON_DeleteItemFromObject(input, "aliases");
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

static gboolean try_hook(Testbed *testbed, const Hook *hook, const cJSON *call, GError **error)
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

static gboolean concerns(const Hook *hook, const cJSON *call)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) aliases = json_strv(json_member(call, "aliases"));
    g_strv_builder_add(builder, json_text(call, "tool_name"));
    g_strv_builder_addv(builder, (const char **)aliases);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return hook_matches(hook, (const char *const *)names);
}

/* What hooks are told about each step. */
static cJSON *describe_calls(const Testbed *testbed, const Scenario *scenario)
{
    const cJSON *inputs = json_member(section_of(testbed->target), "inputs");
    cJSON *calls = cJSON_CreateArray();
    ARRAY_EACH (const Step, step, scenario->steps) {
        const cJSON *input = json_member(inputs, action_names[step->action]);
        g_autoptr(cJSON) values = input ? render_values(step, testbed->places, NULL) : NULL;
        if (input)
            cJSON_AddItemToArray(calls, template_expand_tree(input, values));
        if (step->action == ACTION_CALL) {
            cJSON *call = json_push_object(calls);
            json_set_text(call, "tool_name", step->subject);
            json_merge(cJSON_AddObjectToObject(call, "tool_input"), step->arguments);
        }
    }
    return calls;
}

static gboolean try_on_calls(Testbed *testbed, const Hook *hook, const cJSON *calls, GError **error)
{
    JSON_EACH (call, calls) {
        if (concerns(hook, call) && !try_hook(testbed, hook, call, error))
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
    g_autoptr(cJSON) calls = describe_calls(testbed, scenario);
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
    g_autoptr(cJSON) calls = describe_calls(testbed, sample);
    JSON_EACH (call, calls) {
        if (concerns(hook, call))
            return try_on_calls(testbed, hook, calls, error);
    }
    return try_hook(testbed, hook, json_first(calls), error);
}
