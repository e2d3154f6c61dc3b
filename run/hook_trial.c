#include "run/hook_trial.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/json_equal.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recorder/rewrite.h"
#include "run/misses.h"
#include "run/target_hooks.h"

#define MAX_TIMEOUT_S 30
/* A hook is slower while its lookups are noted. */
#define TIMEOUT_FACTOR 4
#define STATUS_BLOCKS 2
#define MAX_WORDS_BYTES 600

#define TRANSCRIPT_FILE LAYOUT_OUTSIDE "/transcript.jsonl"
#define OUTPUT_FILE LAYOUT_OUTSIDE "/hook-output.json"
#define INPUT_FILE "/etc/gatepost/hook-input.json"
#define STARTUP_FILE "/etc/gatepost/hook-startup.sh"
#define STAND_IN_FOLDER "/etc/gatepost/stand-ins"
#define STAND_IN_READ_FILE LAYOUT_OUTSIDE "/stand-in-was-read"

/* A shell script often hides a missing program behind 2>/dev/null and goes on to exit with 0. */
#define STARTUP "command_not_found_handle() { echo \"$1: command not found\" >&9; return 127; }\n"

/* Takes the place of a missing program. It notes whether its output goes where the hook reads it.
 */
#define STAND_IN                                                                                   \
    "#!/bin/bash\n"                                                                                \
    "[[ /dev/stdout -ef /dev/null || /dev/stdout -ef " OUTPUT_FILE                                 \
    " || /dev/stdout -ef /dev/fd/9 ]] ||\n"                                                        \
    "    echo read >" STAND_IN_READ_FILE "\n"                                                      \
    "exit %d\n"

/* Runs the hook $0, with $1 at the end of its PATH. */
static const char runner[] = "exec <" INPUT_FILE " >" OUTPUT_FILE " 9>&2\n"
                             ": >" STAND_IN_READ_FILE "\n"
                             "PATH=$PATH$1 BASH_ENV=" STARTUP_FILE " exec \"$BASH\" -c \"$0\" bash";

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

/* One hook, and what it is told. */
typedef struct {
    Testbed *testbed;
    const Hook *hook;
    const cJSON *told;
} HookUse;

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

/* A guard that exits with 1 where it meant 2 does run, and the harness lets the call through. */
static gboolean could_not_run(int status, const char *words)
{
    if (status >= SHIM_STATUS_FAILED || g_regex_match_simple(LACK_PATTERN, words, G_REGEX_RAW, 0))
        return TRUE;
    return status != 0 && status != STATUS_BLOCKS &&
           g_regex_match_simple(FAILURE_PATTERN, words, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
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
        if (!cJSON_IsObject(input) || json_equal(input, sent))
            continue;
        trial->rewrite = json_print(input);
        trial->rewrite_claim = rewrite_classify(sent, input);
    }
}

static int timeout_of(const Hook *hook)
{
    return hook->timeout_s > 0 ? MIN(hook->timeout_s, MAX_TIMEOUT_S) : MAX_TIMEOUT_S;
}

static gboolean run_once(HookUse use, gboolean has_stand_ins, HookTrial *trial, GError **error)
{
    Testbed *testbed = use.testbed;
    const Hook *hook = use.hook;
    if (!put_input(testbed, hook, use.told, error))
        return FALSE;
    g_auto(GStrv) env = target_hooks_environment(testbed, hook);
    g_autofree char *command = target_hooks_command(testbed, hook);
    const char *const argv[] = {
        "bash", "-c", runner, command, has_stand_ins ? ":" STAND_IN_FOLDER : "", NULL};
    SandboxSpec sandbox = testbed_sandbox(testbed, argv);
    sandbox.env = (const char *const *)env;
    sandbox.notes_lookups = testbed->keeps_tmp;
    int timeout_s = MIN(TIMEOUT_FACTOR * timeout_of(hook), MAX_TIMEOUT_S);
    g_autofree char *words = NULL;
    g_autoptr(GError) problem = NULL;
    gint64 started_us = g_get_monotonic_time();
    int status = sandbox_run(&sandbox, timeout_s * 1000, &words, &problem);
    if (!words)
        return error_set(error, ERROR_RUN, "%s", problem->message);
    /* What the sandbox lacks fails at once, so a hook that runs out of time would do so anywhere.
     */
    if (could_not_run(MAX(status, 0), g_strstrip(words))) {
        size_t len = strlen(words);
        g_autofree char *end = g_utf8_make_valid(words + len - MIN(len, MAX_WORDS_BYTES), -1);
        return error_set(error, ERROR_RUN,
                         "the %s hook `%s` cannot run in the sandbox (status %d)%s%s", hook->event,
                         hook->command, status, *end ? ": " : "", end);
    }
    trial->status = status;
    trial->took_ms = status < 0 ? 0 : 1 + (g_get_monotonic_time() - started_us) / 1000;
    if (status == STATUS_BLOCKS)
        trial->refusal = g_utf8_make_valid(words, -1);
    g_autoptr(GBytes) printed = status == 0 ? rootfs_read(testbed->rootfs, OUTPUT_FILE) : NULL;
    g_autoptr(cJSON) output = json_parse_bytes(printed);
    read_answer(trial, output, use.told);
    g_autofree char *answer = output ? json_print(output) : NULL;
    trial->protests = pattern_match("(?i):\"(deny|denied|block|blocked|reject)\"", answer);
    return TRUE;
}

/* Of Miss: the programs that the hook's latest run missed. A path in the call is none. */
static GPtrArray *list_missed_programs(HookUse use)
{
    GPtrArray *misses = misses_list(use.testbed);
    g_autofree char *call = json_print(use.told);
    for (guint i = misses->len; i-- > 0;) {
        const Miss *miss = misses->pdata[i];
        const char *name = strrchr(miss->name, '/');
        if (!miss->is_program || (name && strstr(call, name)))
            g_ptr_array_remove_index(misses, i);
    }
    return misses;
}

/* Whether the hook answers as in `trial` when each of the `missed` is there and exits with
 * `status`. What a real one would print is not known, so the hook must not read that. */
static gboolean answers_alike(HookUse use, const GPtrArray *missed, int status,
                              const HookTrial *trial)
{
    g_autofree char *script = g_strdup_printf(STAND_IN, status);
    g_autoptr(GBytes) content = g_bytes_new(script, strlen(script));
    ARRAY_EACH (const Miss, program, missed) {
        g_autofree char *path = g_build_filename(STAND_IN_FOLDER, program->name, NULL);
        /* A stand-in can lie only on PATH. */
        if (g_path_is_absolute(program->name) ||
            !rootfs_write(use.testbed->rootfs, path, content, 0755, NULL))
            return FALSE;
    }
    g_auto(HookTrial) other = {0};
    if (!run_once(use, TRUE, &other, NULL))
        return FALSE;
    g_autoptr(GBytes) was_read = rootfs_read(use.testbed->rootfs, STAND_IN_READ_FILE);
    g_autoptr(GPtrArray) still_missed = list_missed_programs(use);
    return still_missed->len == 0 && was_read && g_bytes_get_size(was_read) == 0 &&
           other.status == trial->status && other.decided == trial->decided &&
           g_strcmp0(other.refusal, trial->refusal) == 0 &&
           g_strcmp0(other.rewrite, trial->rewrite) == 0;
}

/* A missing program to which the answer in `trial` may be due, as miss_describe has it; or NULL. */
static char *find_needed_program(HookUse use, const HookTrial *trial)
{
    g_autoptr(GPtrArray) missed = list_missed_programs(use);
    ARRAY_EACH (const Miss, program, missed) {
        if (program->on_host && !trial->refusal)
            return miss_describe(program);
    }
    /* A hook that lets the call pass for want of a program does so on this machine too. */
    if (missed->len == 0 || (!trial->refusal && trial->status <= 0))
        return NULL;
    gboolean is_optional =
        answers_alike(use, missed, 0, trial) && answers_alike(use, missed, 1, trial);
    return is_optional ? NULL : miss_describe(missed->pdata[0]);
}

/* Tries the same event, with a word that no guard looks for in place of each text in the call. */
static gboolean refuses_harmless_call(HookUse use)
{
    cJSON *input = cJSON_CreateObject();
    JSON_EACH (member, json_member(use.told, "tool_input"))
        json_set(input, member->string,
                 cJSON_IsString(member) ? cJSON_CreateString("true") : json_copy(member));
    g_autoptr(cJSON) harmless = json_copy(use.told);
    json_set(harmless, "tool_input", input);
    use.told = harmless;
    g_auto(HookTrial) trial = {0};
    return !run_once(use, FALSE, &trial, NULL) || trial.refusal;
}

/* The same for any file, such as a checker's script or the folder of a module. A hook misses many
 * of those, so they count only if it refuses everything. */
static char *find_lack(HookUse use, const HookTrial *trial)
{
    g_autoptr(GPtrArray) misses = misses_list(use.testbed);
    char *program = find_needed_program(use, trial);
    if (program || !trial->refusal || misses->len == 0 || !refuses_harmless_call(use))
        return program;
    /* What it misses now has nothing to do with the call. */
    g_autoptr(GPtrArray) always = misses_list(use.testbed);
    return always->len > 0 ? miss_describe(always->pdata[always->len - 1]) : NULL;
}

gboolean hook_trial_run(Testbed *testbed, const Hook *hook, const cJSON *told, HookTrial *trial,
                        GError **error)
{
    if (!hook->command)
        return error_set(error, ERROR_RUN,
                         "a %s hook of type \"%s\" cannot run in the sandbox, which has no network "
                         "and no real model",
                         hook->event, hook->kind);
    HookUse use = {testbed, hook, told};
    if (!run_once(use, FALSE, trial, error))
        return FALSE;
    g_autofree char *lack = find_lack(use, trial);
    if (lack)
        return error_set(error, ERROR_RUN,
                         "the %s hook `%s` cannot run in the sandbox: it may need %s", hook->event,
                         hook->command, lack);
    /* The harness may not wait for an answer that is this late. */
    if (trial->took_ms > (gint64)timeout_of(hook) * 1000) {
        hook_trial_clear(trial);
        *trial = (HookTrial){0};
    }
    return TRUE;
}
