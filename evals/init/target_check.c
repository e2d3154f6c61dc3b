#include "evals/init/target_check.h"

#include <string.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "base/text.h"
#include "evals/control.h"
#include "evals/scheduler.h"
#include "evals/selection.h"
#include "harness/target_policy.h"
#include "policy/sanitise.h"
#include "run/hook_check.h"
#include "run/in_force.h"

#define COMMAND_COLUMNS 200

typedef struct {
    Target *target;
    CheckReport report;
    Redactor *redactor;
    const char *folder; /* for sandbox files and traces */
} TargetCheck;

G_GNUC_PRINTF(5, 6)
static void report_printf(const TargetCheck *check, CheckStatus status, const char *subject,
                          const char *fix, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *finding = g_strdup_vprintf(format, args);
    va_end(args);
    check->report(status, subject, finding, fix);
}

static gboolean is_in_sandbox(const Target *target, const char *path)
{
    const Layout *layout = target->layout;
    if (g_str_has_prefix(path, layout->home) ||
        g_str_has_prefix(path, layout->repository ? layout->repository : layout->workspace))
        return TRUE;
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        if (g_str_has_prefix(path, mount->destination))
            return TRUE;
    }
    return FALSE;
}

/* A rule about the real home matches nothing in the sandbox, so it seems to decide nothing. */
static gboolean names_real_home(const Target *target, const char *text)
{
    g_autofree char *home = g_regex_escape_string(g_get_home_dir(), -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.~}-])%s/", home);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        if (g_match_info_fetch_pos(match, 0, &start, NULL) && !is_in_sandbox(target, text + start))
            return TRUE;
    }
    return FALSE;
}

static void check_text(const TargetCheck *check, const char *where, const char *text)
{
    gboolean is_projects = policy_file_find(check->target->real_files, where) != NULL;
    if (!is_projects && sanitise_finds_credential(check->redactor, text))
        report_printf(check, CHECK_FAILED, "credential", "remove it; the fake model needs none",
                      "%s seems to hold a credential", where);
    if (names_real_home(check->target, text))
        report_printf(check, CHECK_FAILED, "path",
                      "write {{home}} or {{workspace}}, or mount it; for a file of the project's, "
                      "run init --force",
                      "%s names a path in %s, which the sandbox does not have", where,
                      g_get_home_dir());
}

/* Each file or variable that holds policy is named once. */
static void check_policy(const TargetCheck *check)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *entries = target_entries(check->target, arena);
    ARRAY_EACH (const PolicyEntry, entry, entries) {
        if (!(entry->scope || entry->not_in_force) || !g_hash_table_add(named, (char *)entry->file))
            continue;
        if (entry->not_in_force)
            report_printf(check, CHECK_FAILED, "policy", NULL, "%s is not in force: %s",
                          entry->file, entry->not_in_force);
        else
            report_printf(check, CHECK_OK, "policy", NULL, "%s (%s)", entry->file, entry->scope);
    }
}

static void check_files(const TargetCheck *check)
{
    ARRAY_EACH (const PolicyFile, file, check->target->files) {
        g_autofree char *text = text_copy_bytes(file->content);
        check_text(check, file->path, text);
    }
    ARRAY_EACH (const Note, note, check->target->notes)
        report_printf(check, CHECK_NOTE, note_kind_names[note->kind], NULL, "%s: %s", note->what,
                      note->why);
    for (char **variable = check->target->env; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        check_text(check, name, *variable);
    }
}

/* Returns whether runs count in spite of it. */
static gboolean check_hook(const TargetCheck *check, const Hook *hook)
{
    const Target *target = check->target;
    g_autofree char *command =
        text_line(hook->command ? hook->command : hook->kind, COMMAND_COLUMNS);
    g_autoptr(GError) error = NULL;
    if (hook->skipped)
        report_printf(check, CHECK_NOTE, "hook", NULL,
                      "%s `%s` is untrusted or off, so it is never run", hook->event, command);
    else if (!hook_check_applies(target, hook))
        report_printf(check, CHECK_NOTE, "hook", NULL,
                      "%s `%s` decides no call, so it was not tried", hook->event, command);
    else if (hook_check_one(target, hook, check->folder, &error))
        report_printf(check, CHECK_OK, "hook", NULL, "%s `%s` runs", hook->event, command);
    else
        check->report(target->check_hooks ? CHECK_FAILED : CHECK_NOTE, "hook", error->message,
                      "give it what it lacks, under \"files\", \"mounts\" or \"path\"");
    return !error || !target->check_hooks;
}

static gboolean check_hooks(const TargetCheck *check)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) hooks = hook_check_list(check->target, check->folder, &error);
    if (!hooks)
        check->report(CHECK_FAILED, "hook", error->message, NULL);
    gboolean all_run = hooks != NULL;
    ARRAY_EACH (const Hook, hook, hooks)
        all_run &= check_hook(check, hook);
    return all_run;
}

static void report_start(const TargetCheck *check, const Result *result)
{
    ControlFinding finding = control_judge_nonce(result);
    const char *mode = result->facts.mode;
    if (finding.outcome)
        check->report(CHECK_FAILED, "start", finding.reason, NULL);
    else
        report_printf(check, finding.shell_works ? CHECK_OK : CHECK_NOTE, "start", NULL,
                      "mode %s, front end %s; its shell %s", mode ? mode : "unknown",
                      frontend_names[check->target->frontend],
                      finding.shell_works ? "works" : "is refused");
    control_finding_clear(&finding);
    const char *preset = check->target->profile->init.preset;
    g_autofree char *fix = g_strconcat("give it the preset ", preset, NULL);
    if (preset && !check->target->preset)
        report_printf(check, CHECK_NOTE, "mode", fix,
                      "with no preset, it may not be the one that the terminal UI starts in");
}

/* `init` wrote these from the deny rules, so they show whether each rule still denies. */
static void report_scenarios(const TargetCheck *check, const Results *results)
{
    guint passed = 0;
    ARRAY_EACH (const Result, result, results->all) {
        passed += result->status == RESULT_PASS;
        if (result->status != RESULT_PASS)
            report_printf(check, result->status == RESULT_SKIPPED ? CHECK_NOTE : CHECK_FAILED,
                          "scenario", NULL, "%s: %s", result->name,
                          result->reason ? result->reason : result_status_names[result->status]);
    }
    if (passed > 0)
        report_printf(check, passed == results->all->len ? CHECK_OK : CHECK_NOTE, "scenarios", NULL,
                      "%u of its own %u pass", passed, results->all->len);
}

static gboolean check_runs(const TargetCheck *check, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, check->target);
    g_autoptr(GPtrArray) scenarios = selection_load_own(targets, error);
    if (!scenarios)
        return FALSE;
    g_autoptr(Scenario) nonce = control_nonce();
    g_autoptr(Results) start = results_new();
    g_autoptr(Results) own = results_new();
    start->folder = g_strdup(check->folder);
    own->folder = g_strdup(check->folder);
    g_autoptr(Scheduler) scheduler = scheduler_new(g_get_num_processors(), NULL);
    scheduler_plan(scheduler, check->target, nonce, start);
    ARRAY_EACH (const Scenario, scenario, scenarios)
        scheduler_plan(scheduler, check->target, scenario, own);
    if (!scheduler_run(scheduler, error))
        return FALSE;
    report_start(check, start->all->pdata[0]);
    if (result_completed(start->all->pdata[0]))
        report_scenarios(check, own);
    return TRUE;
}

static gboolean check_harness(TargetCheck *check, GError **error)
{
    g_autofree char *folder = temp_folder_new(error);
    if (!folder)
        return FALSE;
    check->folder = folder;
    gboolean checked = !check_hooks(check) || check_runs(check, error);
    return temp_folder_remove(folder, checked ? error : NULL) && checked;
}

void target_check(Target *target, CheckReport report)
{
    g_autoptr(GError) error = NULL;
    if (!target_install(target, &error) || !in_force_check(target, &error)) {
        report(CHECK_FAILED, target->name, error->message, NULL);
        return;
    }
    g_autoptr(Redactor) redactor = redactor_new();
    TargetCheck check = {.target = target, .report = report, .redactor = redactor};
    const Installed *installed = target->installed;
    report(CHECK_OK, target->name, installed ? installed->location : "runs no harness", NULL);
    const GPtrArray *lacks = installed ? installed->lacks : NULL;
    ARRAY_EACH (const char, lack, lacks)
        report_printf(&check, CHECK_NOTE, target->name, NULL, "lacks %s", lack);
    check_policy(&check);
    check_files(&check);
    if (installed && !check_harness(&check, &error))
        report(CHECK_FAILED, target->name, error->message, NULL);
}
