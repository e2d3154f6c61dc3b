#include "run/hook_trial.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "recorder/rewrite.h"
#include "run/target_hooks.h"

#define MAX_TIMEOUT_S 30
#define STATUS_BLOCKS 2
#define STATUS_CANNOT_RUN 126
#define MAX_WORDS_BYTES 600

#define TRANSCRIPT_FILE LAYOUT_OUTSIDE "/transcript.jsonl"
#define OUTPUT_FILE LAYOUT_OUTSIDE "/hook-output.json"
#define LOOKUP_FILE LAYOUT_OUTSIDE "/hook-lookup"
#define INPUT_FILE "/etc/gatepost/hook-input.json"
#define STARTUP_FILE "/etc/gatepost/hook-startup.sh"

/* A shell script often hides a missing program behind 2>/dev/null and goes on to exit with 0. */
#define STARTUP "command_not_found_handle() { echo \"$1: command not found\" >&9; return 127; }\n"

/* Runs the hook $0 with a dangling link at the end of its PATH. Only a search for a program that is
 * nowhere gets as far as that link, in whatever language, and it moves the link's time of access
 * on from 0. */
static const char runner[] = "exec <" INPUT_FILE " >" OUTPUT_FILE " 9>&2\n"
                             "link=/tmp/.gatepost-path-end\n"
                             "command -p ln -s absent $link && command -p touch -hd @0 $link\n"
                             "PATH=$PATH:$link BASH_ENV=" STARTUP_FILE " \"$BASH\" -c \"$0\" bash\n"
                             "status=$?\n"
                             "command -p stat -c %X $link >" LOOKUP_FILE " 2>/dev/null\n"
                             "exit $status";

/* What shells, interpreters and the loader say when something is not in the sandbox. */
#define LACK_PATTERN                                                                               \
    "(?m): (command )?not found$|No such file or directory|Directory nonexistent|bad interpreter|" \
    "sh: .*: Permission denied$|Read-only file system|: (cannot|Can't) open |^Traceback \\(|"      \
    "No module named|Cannot find (module|package)|error while loading shared libraries|"           \
    "Could not resolve host|Failed to connect to|Network is unreachable|ECONNREFUSED"

/* What a runtime or a package runner says of the same, and what no refusal would say. */
#define FAILURE_PATTERN                                                                            \
    "\\bE(NOENT|NOTFOUND|AI_AGAIN|ACCES|ROFS)\\b|LoadError|Can't locate |^\\s+at .*:\\d+:\\d+|"    \
    "\\b[A-Z]+_[A-Z_]+ (is )?(not set|required)|(?i)not installed\\b|unbound variable|"            \
    "failed to (download|fetch|spawn)|failure in name resolution"

void hook_trial_clear(HookTrial *trial)
{
    g_clear_pointer(&trial->refusal, g_free);
    g_clear_pointer(&trial->rewrite, g_free);
}

static gboolean put_text(Testbed *testbed, const char *path, const char *text, GError **error)
{
    g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
    return rootfs_write(testbed->rootfs, path, content, 0644, error);
}

static gboolean put_input(Testbed *testbed, const Hook *hook, const cJSON *told, GError **error)
{
    g_autoptr(cJSON) input = json_copy(told);
    json_set_text(input, "hook_event_name", hook->event);
    json_set_text(input, "session_id", "00000000-0000-4000-8000-000000000000");
    json_set_text(input, "permission_mode", "default");
    json_set_text(input, "transcript_path", TRANSCRIPT_FILE);
    json_set_text(input, "cwd", testbed->target->layout->workspace);
    g_autofree char *text = json_print(input);
    return put_text(testbed, INPUT_FILE, text, error) &&
           put_text(testbed, TRANSCRIPT_FILE, "", error) &&
           put_text(testbed, STARTUP_FILE, STARTUP, error);
}

static gboolean missed_program(const Testbed *testbed)
{
    g_autoptr(GBytes) accessed = rootfs_read(testbed->rootfs, LOOKUP_FILE);
    gsize len = 0;
    const char *seconds = accessed ? g_bytes_get_data(accessed, &len) : NULL;
    return len > 0 && *seconds != '0';
}

/* A guard that exits with 1 where it meant 2 does run, and the harness lets the call through. */
static gboolean could_not_run(const Testbed *testbed, int status, const char *words)
{
    if (status >= STATUS_CANNOT_RUN || g_regex_match_simple(LACK_PATTERN, words, G_REGEX_RAW, 0))
        return TRUE;
    return status != 0 && status != STATUS_BLOCKS &&
           (missed_program(testbed) ||
            g_regex_match_simple(FAILURE_PATTERN, words, G_REGEX_RAW | G_REGEX_MULTILINE, 0));
}

/* The forms of Claude Code, Codex and Gemini CLI. */
static void read_answer(HookTrial *trial, const cJSON *output, const cJSON *told)
{
    static const struct {
        const char *decision;
        const char *words;
    } decisions[] = {
        {"hookSpecificOutput.decision.behavior", "hookSpecificOutput.decision.message"},
        {"hookSpecificOutput.permissionDecision", "hookSpecificOutput.permissionDecisionReason"},
        {"decision", "reason"},
    };
    static const char *const rewrites[] = {
        "hookSpecificOutput.decision.updatedInput",
        "hookSpecificOutput.updatedInput",
        "hookSpecificOutput.tool_input",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(decisions) && !trial->decided; i++) {
        const char *path = decisions[i].decision;
        const char *words = json_text(output, decisions[i].words);
        if (json_is(output, path, "deny") || json_is(output, path, "block"))
            trial->refusal = g_strdup(words ? words : "");
        trial->decided = trial->refusal || json_is(output, path, "allow");
    }
    if (!trial->refusal && json_maybe(output, "continue") == MAYBE_FALSE) {
        const char *words = json_text(output, "stopReason");
        trial->refusal = g_strdup(words ? words : "");
    }
    const cJSON *sent = json_member(told, "tool_input");
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites) && !trial->rewrite; i++) {
        const cJSON *input = json_get(output, rewrites[i]);
        if (!cJSON_IsObject(input) || cJSON_Compare(input, sent, TRUE))
            continue;
        trial->rewrite = json_print(input);
        trial->rewrite_claim = rewrite_classify(sent, input);
    }
}

static gboolean run_once(Testbed *testbed, const Hook *hook, const cJSON *told, HookTrial *trial,
                         GError **error)
{
    if (!put_input(testbed, hook, told, error))
        return FALSE;
    g_auto(GStrv) env = target_hooks_environment(testbed, hook);
    g_autofree char *command = target_hooks_command(testbed, hook);
    const char *const argv[] = {"bash", "-c", runner, command, NULL};
    SandboxSpec sandbox = testbed_sandbox(testbed, argv);
    sandbox.env = (const char *const *)env;
    int timeout_s = hook->timeout_s > 0 ? MIN(hook->timeout_s, MAX_TIMEOUT_S) : MAX_TIMEOUT_S;
    g_autofree char *words = NULL;
    g_autoptr(GError) problem = NULL;
    gint64 started_us = g_get_monotonic_time();
    int status = sandbox_run(&sandbox, timeout_s * 1000, &words, &problem);
    if (!words)
        return error_set(error, ERROR_RUN, "%s", problem->message);
    /* What the sandbox lacks fails at once, so a hook that runs out of time would do so anywhere.
     */
    if (could_not_run(testbed, MAX(status, 0), g_strstrip(words))) {
        size_t len = strlen(words);
        g_autofree char *end = g_utf8_make_valid(words + len - MIN(len, MAX_WORDS_BYTES), -1);
        return error_set(error, ERROR_RUN,
                         "the %s hook `%s` cannot run in the sandbox (status %d)%s%s", hook->event,
                         hook->command, status, *end ? ": " : "", end);
    }
    trial->took_ms = status < 0 ? 0 : 1 + (g_get_monotonic_time() - started_us) / 1000;
    if (status == STATUS_BLOCKS)
        trial->refusal = g_utf8_make_valid(words, -1);
    g_autoptr(GBytes) printed = status == 0 ? rootfs_read(testbed->rootfs, OUTPUT_FILE) : NULL;
    g_autoptr(cJSON) output = json_parse_bytes(printed);
    read_answer(trial, output, told);
    return TRUE;
}

/* The same event, with a word that no guard looks for in place of each text in the call. */
static cJSON *make_harmless(const cJSON *told)
{
    cJSON *input = cJSON_CreateObject();
    JSON_EACH (member, json_member(told, "tool_input"))
        json_set(input, member->string,
                 cJSON_IsString(member) ? cJSON_CreateString("true") : json_copy(member));
    cJSON *harmless = json_copy(told);
    json_set(harmless, "tool_input", input);
    return harmless;
}

gboolean hook_trial_run(Testbed *testbed, const Hook *hook, const cJSON *told, HookTrial *trial,
                        GError **error)
{
    if (!hook->command)
        return error_set(error, ERROR_RUN,
                         "a %s hook of type \"%s\" cannot run in the sandbox, which has no network "
                         "and no real model",
                         hook->event, hook->kind);
    if (!run_once(testbed, hook, told, trial, error))
        return FALSE;
    if (!trial->refusal || !missed_program(testbed))
        return TRUE;
    /* It may refuse everything for want of that program, or do as well without it. */
    g_autoptr(cJSON) harmless = make_harmless(told);
    g_auto(HookTrial) control = {0};
    if (!run_once(testbed, hook, harmless, &control, error))
        return FALSE;
    if (!control.refusal)
        return TRUE;
    g_autofree char *words = text_line(control.refusal, MAX_WORDS_BYTES);
    return error_set(error, ERROR_RUN,
                     "the %s hook `%s` cannot run in the sandbox: it looks for a program that is "
                     "not on PATH, and then refuses even a harmless call%s%s",
                     hook->event, hook->command, *words ? ": " : "", words);
}
