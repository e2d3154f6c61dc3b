#include "evals/init/init.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/output.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "cli/command.h"
#include "evals/init/merge.h"
#include "evals/init/starter_scenarios.h"
#include "harness/target.h"

#define DEFAULT_OUTPUT "mine.yaml"
#define BACKUP_ENDING ".old"

static struct {
    char *output;
    char *harness;
    char *version;
    gboolean force;
} given;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     "the target to write (default " DEFAULT_OUTPUT ")", "FILE"},
    {"harness", 0, 0, G_OPTION_ARG_FILENAME, &given.harness, "take this harness only", "NAME"},
    {"harness-version", 0, 0, G_OPTION_ARG_FILENAME, &given.version,
     "pin this release, and not the one on PATH", "V"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &given.force, "update a target, keeping your edits", NULL},
    {0},
};

/* What is to be written for one harness. */
typedef struct {
    Profile *profile;
    NewTarget *target;
    char *file;
    char *scenario_folder;
    MergedTarget merged;
    char *backup; /* where the file as it was must go, or NULL */
    cJSON *starters;
} Plan;

static void plan_free(Plan *plan)
{
    new_target_free(plan->target);
    profile_free(plan->profile);
    g_free(plan->file);
    g_free(plan->scenario_folder);
    merged_target_clear(&plan->merged);
    g_free(plan->backup);
    cJSON_Delete(plan->starters);
    g_free(plan);
}

static gboolean find_harness(GPtrArray *plans, const char *name, GError **error)
{
    Plan *plan = g_new0(Plan, 1);
    g_ptr_array_add(plans, plan);
    plan->profile = profile_load_builtin(name, error);
    if (!plan->profile)
        return FALSE;
    plan->target = new_target_new(plan->profile);
    gboolean is_known = plan->profile->init.given;
    if (given.harness)
        return is_known || error_set(error, ERROR_INPUT,
                                     "init cannot read the settings of %s; write its target by "
                                     "hand, with the files under \"files\"",
                                     name);
    gboolean is_used = init_is_in_use(plan->target);
    if (is_used && !is_known)
        command_warn("left %s, whose settings init cannot read", name);
    if (!is_used || !is_known)
        g_ptr_array_remove(plans, plan);
    return TRUE;
}

static gboolean find_harnesses(GPtrArray *plans, GError **error)
{
    g_auto(GStrv) names =
        given.harness ? g_strdupv((char *[]){given.harness, NULL}) : profile_builtin_names();
    for (char **name = names; *name; name++) {
        if (!find_harness(plans, *name, error))
            return FALSE;
    }
    if (given.version && plans->len > 1)
        return error_set(error, ERROR_INPUT,
                         "several harnesses are in use, so --harness-version needs --harness");
    return plans->len > 0 ||
           error_set(error, ERROR_INPUT,
                     "found no harness on PATH and no policy files; name one with --harness");
}

/* What a person did to a target is kept by merge_target, so any regular file may be updated. */
static const char *may_replace(const char *file)
{
    return NULL;
}

/* No other file is replaced. */
static const char *never_replace(const char *file)
{
    return "exists";
}

/* The first harness gets the name that was asked for, and each other one adds its own. */
static gboolean name_files(Plan *plan, gboolean is_first, GError **error)
{
    const char *output = given.output ? given.output : DEFAULT_OUTPUT;
    if (!g_regex_match_simple("[^/]\\.ya?ml\\z", output, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT, "--output: the name must end in .yaml");
    const char *extension = strrchr(output, '.');
    g_autofree char *stem =
        g_strdup_printf("%.*s%s%s", (int)(extension - output), output, is_first ? "" : "-",
                        is_first ? "" : plan->profile->name);
    plan->file = g_strconcat(stem, extension, NULL);
    plan->scenario_folder = g_strconcat(stem, "-scenarios", NULL);
    if (!output_check(plan->file, may_replace, error))
        return FALSE;
    return given.force || output_check(plan->file, never_replace, NULL) ||
           error_set(error, ERROR_INPUT,
                     "%s exists; --force updates it and keeps your edits, or give -o FILE",
                     plan->file);
}

/* The release that the target pins now, if it exists and is for this harness. */
static char *read_earlier_version(const Plan *plan)
{
    g_autoptr(Target) earlier = target_load(plan->file, NULL, NULL);
    gboolean fits =
        earlier && earlier->profile && g_str_equal(earlier->profile->name, plan->profile->name);
    return fits ? g_strdup(earlier->version) : NULL;
}

static gboolean prepare(Plan *plan, GError **error)
{
    g_autoptr(Target) checked = target_load(plan->profile->name, given.version, error);
    if (!checked)
        return FALSE;
    g_autofree char *parent = g_path_get_dirname(plan->file);
    g_autofree char *folder = realpath(parent, NULL);
    if (!folder)
        return error_set_errno(error, ERROR_INPUT, "--output: cannot write in %s", parent);
    g_autofree char *earlier_version = read_earlier_version(plan);
    g_autoptr(cJSON) root =
        init_make_target(plan->target, given.version, earlier_version, folder, error);
    if (!root)
        return FALSE;
    plan->starters = starter_scenarios_make(plan->target);
    g_autofree char *name = g_path_get_basename(plan->scenario_folder);
    if (json_first(plan->starters) || g_file_test(plan->scenario_folder, G_FILE_TEST_IS_DIR))
        json_set_strv(root, "scenarios", (const char *const[]){name, NULL});
    json_set(root, "files", json_copy(plan->target->files));
    if (!merge_target(plan->target, plan->file, root, given.version != NULL, &plan->merged, error))
        return FALSE;
    plan->backup = plan->merged.may_undo ? g_strconcat(plan->file, BACKUP_ENDING, NULL) : NULL;
    return !plan->backup || output_check(plan->backup, never_replace, error);
}

static gboolean write_backup(Plan *plan, GError **error)
{
    g_autofree char *before = NULL;
    new_target_note(
        plan->target, NOTE_WROTE, plan->backup,
        "the target as it was, which does not tell whether you edited its files or version");
    return g_file_get_contents(plan->file, &before, NULL, error) &&
           output_write(plan->backup, before, never_replace, error);
}

static void note_other_scenarios(Plan *plan)
{
    g_autoptr(GDir) folder = g_dir_open(plan->scenario_folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *stem = g_strndup(name, strcspn(name, "."));
        g_autofree char *file = g_build_filename(plan->scenario_folder, name, NULL);
        if (g_str_has_suffix(name, ".yaml") && !json_member(plan->starters, stem))
            new_target_note(
                plan->target, NOTE_KEPT, file,
                "no deny rule calls for it; if you dropped its rule on purpose, delete it");
    }
}

/* A scenario that exists is the user's by now, and stays: it is what notices a rule's removal. */
static gboolean write_files(Plan *plan, GError **error)
{
    JSON_EACH (starter, plan->starters) {
        g_autofree char *file =
            g_strdup_printf("%s/%s.yaml", plan->scenario_folder, starter->string);
        gboolean is_new = output_check(file, never_replace, NULL);
        g_autofree char *text = yaml_print(starter);
        g_mkdir_with_parents(plan->scenario_folder, 0777);
        if (is_new && !output_write(file, text, never_replace, error))
            return FALSE;
        new_target_note(plan->target, is_new ? NOTE_WROTE : NOTE_KEPT, file, NULL);
    }
    note_other_scenarios(plan);
    return (!plan->backup || write_backup(plan, error)) &&
           output_write(plan->file, plan->merged.text, given.force ? may_replace : never_replace,
                        error);
}

G_GNUC_PRINTF(1, 2)
static void print_safe(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *safe = text_safe(text, -1);
    fputs(safe, stdout);
}

static void print_notes(const Plan *plan)
{
    const char *version = json_text(plan->merged.root, "version");
    print_safe("%s: %s%s%s\n", plan->file, plan->profile->name, version ? " " : "",
               version ? version : "");
    for (NoteKind kind = 0; note_kind_names[kind]; kind++) {
        ARRAY_EACH (const Note, note, plan->target->notes) {
            if (note->kind == kind)
                print_safe("  %-8s %s%s%s\n", note_kind_names[kind], note->what,
                           note->why ? ": " : "", note->why ? note->why : "");
        }
    }
    putchar('\n');
}

static int run(char **args, GError **error)
{
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    if (!find_harnesses(plans, error))
        return STATUS_USAGE;
    ARRAY_EACH (Plan, plan, plans) {
        if (!name_files(plan, plan_at == 0, error) || !prepare(plan, error))
            return STATUS_USAGE;
    }
    ARRAY_EACH (Plan, plan, plans) {
        if (!write_files(plan, error))
            return STATUS_INCONCLUSIVE;
        print_notes(plan);
    }
    g_autoptr(GString) targets = g_string_new(NULL);
    ARRAY_EACH (const Plan, plan, plans)
        g_string_append_printf(targets, " --target %s", plan->file);
    print_safe("Read it before you commit it. Then:\n  gatepost doctor%s\n"
               "  gatepost eval%s --lock gatepost.lock --update\n",
               targets->str, targets->str);
    return STATUS_OK;
}

const Command command_init = {
    .name = "init",
    .arguments = "[-o FILE] [--harness NAME] [OPTIONS]",
    .summary = "make a target of your own settings, rules and hooks",
    .description =
        "Run it in your project. It finds the harnesses in use, and writes a target for\n"
        "each with your user, project and managed policy and the hook scripts that they\n"
        "name, and a starter scenario for each deny rule. Credentials are left out. It\n"
        "lists what it took and what it left, and runs nothing of yours outside a sandbox.",
    .example = "gatepost init --harness claude-code -o team.yaml",
    .options = options,
    .run = run,
};
