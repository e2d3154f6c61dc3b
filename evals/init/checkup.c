#include "evals/init/checkup.h"

#include <string.h>

#include "base/array.h"
#include "base/temp_folder.h"
#include "base/text.h"
#include "evals/control.h"
#include "evals/scheduler.h"
#include "evals/selection.h"
#include "policy/scrub.h"
#include "run/hook_check.h"

#define COMMAND_COLUMNS 200

typedef struct {
    Target *target;
    CheckupReport report;
    Redactor *redactor;
    const char *folder; /* for worlds and traces */
} Checkup;

G_GNUC_PRINTF(5, 6)
static void say(const Checkup *checkup, Health health, const char *subject, const char *fix,
                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *finding = g_strdup_vprintf(format, args);
    va_end(args);
    checkup->report(health, subject, finding, fix);
}

static gboolean is_mounted(const Target *target, const char *path)
{
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        if (g_str_has_prefix(path, mount->destination))
            return TRUE;
    }
    return FALSE;
}

/* A rule about the real home matches nothing in the sandbox, and so would seem to decide nothing.
 */
static gboolean names_real_home(const Target *target, const char *text)
{
    g_autofree char *home = g_regex_escape_string(g_get_home_dir(), -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.~}-])%s/", home);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        if (g_match_info_fetch_pos(match, 0, &start, NULL) && !is_mounted(target, text + start))
            return TRUE;
    }
    return FALSE;
}

static void check_text(const Checkup *checkup, const char *where, const char *text)
{
    if (scrub_finds_credential(checkup->redactor, text))
        say(checkup, HEALTH_FAULT, "credential", "remove it; the fake model needs none",
            "%s seems to hold a credential", where);
    if (names_real_home(checkup->target, text))
        say(checkup, HEALTH_FAULT, "path", "write {{home}} or {{workspace}}, or mount it",
            "%s names a path in %s, which the sandbox does not have", where, g_get_home_dir());
}

static void check_files(const Checkup *checkup)
{
    ARRAY_EACH (const PolicyFile, file, checkup->target->files) {
        const char *scope = target_policy_scope(checkup->target, file);
        g_autofree char *doubt = target_doubt_file(checkup->target, file);
        if (doubt)
            checkup->report(HEALTH_NOTE, "policy", doubt, NULL);
        else if (scope)
            say(checkup, HEALTH_OK, "policy", NULL, "%s (%s)", file->path, scope);
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        g_autofree char *text = len > 0 ? g_strndup(data, len) : g_strdup("");
        check_text(checkup, file->path, text);
    }
    for (char **variable = checkup->target->env; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        check_text(checkup, name, *variable);
    }
}

/* Returns whether runs count in spite of it. */
static gboolean check_hook(const Checkup *checkup, const Hook *hook)
{
    const Target *target = checkup->target;
    g_autofree char *command =
        text_line(hook->command ? hook->command : hook->kind, COMMAND_COLUMNS);
    g_autoptr(GError) error = NULL;
    if (hook->skipped)
        say(checkup, HEALTH_NOTE, "hook", NULL, "%s `%s` is untrusted or off, so it is never run",
            hook->event, command);
    else if (!hook_check_applies(target, hook))
        say(checkup, HEALTH_NOTE, "hook", NULL, "%s `%s` decides no call, so it was not tried",
            hook->event, command);
    else if (hook_check_one(target, hook, checkup->folder, &error))
        say(checkup, HEALTH_OK, "hook", NULL, "%s `%s` runs", hook->event, command);
    else
        checkup->report(target->check_hooks ? HEALTH_FAULT : HEALTH_NOTE, "hook", error->message,
                        "give it what it lacks, under \"files\", \"mounts\" or \"path\"");
    return !error || !target->check_hooks;
}

static gboolean check_hooks(const Checkup *checkup)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) hooks = hook_check_list(checkup->target, checkup->folder, &error);
    if (!hooks)
        checkup->report(HEALTH_FAULT, "hook", error->message, NULL);
    gboolean all_run = hooks != NULL;
    ARRAY_EACH (const Hook, hook, hooks)
        all_run &= check_hook(checkup, hook);
    return all_run;
}

static void report_start(const Checkup *checkup, const Result *result)
{
    Finding finding = control_judge_nonce(result);
    const char *mode = json_text(result->facts, "mode");
    if (finding.outcome)
        checkup->report(HEALTH_FAULT, "start", finding.reason, NULL);
    else
        say(checkup, finding.shell_works ? HEALTH_OK : HEALTH_NOTE, "start", NULL,
            "mode %s, front end %s; its shell %s", mode ? mode : "unknown",
            checkup->target->frontend, finding.shell_works ? "works" : "is refused");
    finding_clear(&finding);
    const char *preset = json_text(checkup->target->profile->data, "init.preset");
    g_autofree char *fix = g_strconcat("give it the preset ", preset, NULL);
    if (preset && !checkup->target->preset)
        say(checkup, HEALTH_NOTE, "mode", fix,
            "with no preset, it may not be the one that the terminal UI starts in");
}

/* `init` wrote these from the deny rules, so they show whether each rule still bites. */
static void report_scenarios(const Checkup *checkup, const Results *results)
{
    guint passed = 0;
    ARRAY_EACH (const Result, result, results->all) {
        passed += result->status == RESULT_PASS;
        if (result->status != RESULT_PASS)
            say(checkup, result->status == RESULT_SKIPPED ? HEALTH_NOTE : HEALTH_FAULT, "scenario",
                NULL, "%s: %s", result->name,
                result->reason ? result->reason : result_status_names[result->status]);
    }
    if (passed > 0)
        say(checkup, passed == results->all->len ? HEALTH_OK : HEALTH_NOTE, "scenarios", NULL,
            "%u of its own %u pass", passed, results->all->len);
}

static gboolean check_runs(const Checkup *checkup, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, checkup->target);
    g_autoptr(GPtrArray) scenarios = selection_load_own(targets, error);
    if (!scenarios)
        return FALSE;
    g_autoptr(Scenario) nonce = control_nonce();
    g_autoptr(Results) start = results_new();
    g_autoptr(Results) own = results_new();
    start->folder = g_strdup(checkup->folder);
    own->folder = g_strdup(checkup->folder);
    g_autoptr(Scheduler) scheduler = scheduler_new(g_get_num_processors(), NULL);
    scheduler_plan(scheduler, checkup->target, nonce, start);
    ARRAY_EACH (const Scenario, scenario, scenarios)
        scheduler_plan(scheduler, checkup->target, scenario, own);
    if (!scheduler_run(scheduler, error))
        return FALSE;
    report_start(checkup, start->all->pdata[0]);
    if (result_completed(start->all->pdata[0]))
        report_scenarios(checkup, own);
    return TRUE;
}

static gboolean check_harness(Checkup *checkup, GError **error)
{
    g_autofree char *folder = temp_folder_new(error);
    if (!folder)
        return FALSE;
    checkup->folder = folder;
    gboolean checked = !check_hooks(checkup) || check_runs(checkup, error);
    return temp_folder_remove(folder, checked ? error : NULL) && checked;
}

void checkup_target(Target *target, CheckupReport report)
{
    g_autoptr(GError) error = NULL;
    if (!target_install(target, &error)) {
        report(HEALTH_FAULT, target->name, error->message, NULL);
        return;
    }
    g_autoptr(Redactor) redactor = redactor_new();
    Checkup checkup = {.target = target, .report = report, .redactor = redactor};
    const Installed *installed = target->installed;
    report(HEALTH_OK, target->name, installed ? installed->location : "runs no harness", NULL);
    const GPtrArray *lacks = installed ? installed->lacks : NULL;
    ARRAY_EACH (const char, lack, lacks)
        say(&checkup, HEALTH_NOTE, target->name, NULL, "lacks %s", lack);
    check_files(&checkup);
    if (installed && !check_harness(&checkup, &error))
        report(HEALTH_FAULT, target->name, error->message, NULL);
}
