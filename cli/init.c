#include "evals/init/init.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/output.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "cli/command.h"
#include "evals/init/merge.h"
#include "evals/init/starter_scenarios.h"
#include "harness/target_load.h"
#include "harness/target_reader.h"

#define DEFAULT_OUTPUT "mine.yaml"
#define BACKUP_ENDING ".old"

static struct {
    char *output;
    char *harness;
    char *version;
    char **managed;
    gboolean server_policy;
    gboolean force;
} given;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     "the target to write (default " DEFAULT_OUTPUT ")", "FILE"},
    {"harness", 0, 0, G_OPTION_ARG_FILENAME, &given.harness, "take this harness only", "NAME"},
    {"harness-version", 0, 0, G_OPTION_ARG_FILENAME, &given.version,
     "pin this release, and not the one on PATH", "V"},
    {"server-policy", 0, 0, G_OPTION_ARG_NONE, &given.server_policy,
     "also take your organisation's cached policy", NULL},
    {"managed", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.managed,
     "test FILE as if it were deployed; may be repeated", "FILE"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &given.force, "update a target, keeping your edits", NULL},
    {0},
};

/* What is to be written for one harness. */
typedef struct {
    Target *plain; /* the harness, with no policy */
    PolicyCopy *copy;
    char *file;
    char *scenario_folder;
    MergedTarget merged;
    char *backup; /* where the file as it was must go, or NULL */
    cJSON *starters;
} Plan;

static void plan_free(Plan *plan)
{
    policy_copy_free(plan->copy);
    target_free(plan->plain);
    g_free(plan->file);
    g_free(plan->scenario_folder);
    merged_target_clear(&plan->merged);
    g_free(plan->backup);
    cJSON_Delete(plan->starters);
    g_free(plan);
}

static GStrv find_harnesses(GError **error)
{
    if (given.harness)
        return g_strdupv((char *[]){given.harness, NULL});
    g_auto(GStrv) others = NULL;
    g_auto(GStrv) names = init_find_harnesses(&others, error);
    if (!names)
        return NULL;
    for (char **name = others; *name; name++)
        command_warn("left %s, whose settings init cannot read", *name);
    if (!*names)
        error_set(error, ERROR_INPUT,
                  "found no harness on PATH and no policy files; name one with --harness");
    else if (names[1] && (given.version || given.managed))
        error_set(error, ERROR_INPUT, "several harnesses are in use, so %s needs --harness",
                  given.version ? "--harness-version" : "--managed");
    else
        return g_steal_pointer(&names);
    return NULL;
}

static gboolean add_plans(GPtrArray *plans, GError **error)
{
    g_auto(GStrv) names = find_harnesses(error);
    for (char **name = names; name && *name; name++) {
        Plan *plan = g_new0(Plan, 1);
        g_ptr_array_add(plans, plan);
        g_autoptr(Profile) known = profile_load_builtin(*name, error);
        plan->plain = known ? target_load(*name, given.version, error) : NULL;
        plan->copy = plan->plain ? init_begin(plan->plain->profile, error) : NULL;
        if (!plan->copy)
            return FALSE;
    }
    return names != NULL;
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

/* What the file holds now; NULL unless it is a target for the plan's harness. */
static cJSON *read_earlier(const Plan *plan, const char *file)
{
    g_autoptr(Document) earlier = document_load(file, &target_schema, NULL);
    gboolean fits = earlier && json_is(earlier->root, "harness", plan->plain->profile->name);
    return fits ? json_copy(earlier->root) : NULL;
}

/* The plan that gets the name which was asked for: the one that has it already, or else the first.
 */
static const Plan *choose_main(const GPtrArray *plans, const char *output)
{
    ARRAY_EACH (const Plan, plan, plans) {
        g_autoptr(cJSON) earlier = read_earlier(plan, output);
        if (earlier)
            return plan;
    }
    return plans->pdata[0];
}

/* Each other harness adds its own name. */
static gboolean name_files(Plan *plan, const char *output, gboolean is_main, GError **error)
{
    if (!g_regex_match_simple("[^/]\\.ya?ml\\z", output, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT, "--output: the name must end in .yaml");
    const char *extension = strrchr(output, '.');
    g_autofree char *start = g_strndup(output, extension - output);
    g_autofree char *own = g_strconcat(start, "-", plan->plain->profile->name, extension, NULL);
    gboolean had_own = !given.output && g_file_test(own, G_FILE_TEST_EXISTS);
    plan->file = g_strdup(is_main && !had_own ? output : own);
    g_autofree char *stem = g_strndup(plan->file, strlen(plan->file) - strlen(extension));
    plan->scenario_folder = g_strconcat(stem, "-scenarios", NULL);
    if (!output_check(plan->file, may_replace, error))
        return FALSE;
    return given.force || output_check(plan->file, never_replace, NULL) ||
           error_set(error, ERROR_INPUT,
                     "%s exists; --force updates it and keeps your edits, or give -o FILE",
                     plan->file);
}

/* The release on PATH, unless one was asked for. */
static char *find_version(const Plan *plan)
{
    if (plan->plain->version)
        return g_strdup(plan->plain->version);
    g_autoptr(Installed) installed = install_find_on_path(plan->plain->profile, NULL);
    return installed ? g_strdup(installed->version) : NULL;
}

static gboolean add_managed(const Profile *profile, cJSON *managed, const char *file,
                            GError **error)
{
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *source = realpath(file, NULL);
    if (!source)
        return error_set_errno(error, ERROR_INPUT, "--managed: cannot read %s", file);
    ARRAY_EACH (const NamedText, place, profile->init.managed) {
        g_autofree char *path =
            g_strconcat(place->text, g_str_has_suffix(place->text, "/") ? name : "", NULL);
        const char *other = cJSON_GetStringValue(json_member(managed, path));
        if (pattern_match(place->name, name) && (!other || g_str_equal(other, source))) {
            json_set_text(managed, path, source);
            return TRUE;
        }
    }
    return error_set(error, ERROR_INPUT,
                     "--managed: %s has no managed file of the kind of %s, or another is named for "
                     "its place; put it under \"files\" by hand",
                     profile->name, name);
}

/* The files of --managed by where each is deployed, or else those that the target names already. */
static cJSON *find_managed(const Plan *plan, const cJSON *earlier, const char *folder,
                           GError **error)
{
    g_autoptr(cJSON) managed = cJSON_CreateObject();
    for (char **file = given.managed; file && *file; file++) {
        if (!add_managed(plan->plain->profile, managed, *file, error))
            return NULL;
    }
    JSON_EACH (file, given.managed ? NULL : json_member(earlier, "files")) {
        const char *from = json_text(file, "from");
        g_autofree char *source =
            from ? target_reader_host_path(&(TargetReader){.folder = folder}, from) : NULL;
        if (source && g_str_has_prefix(file->string, "/etc/") &&
            g_file_test(source, G_FILE_TEST_IS_REGULAR))
            json_set_text(managed, file->string, source);
    }
    return g_steal_pointer(&managed);
}

static cJSON *make_target(Plan *plan, const char *folder, GError **error)
{
    g_autoptr(cJSON) earlier = read_earlier(plan, plan->file);
    g_autoptr(cJSON) managed = find_managed(plan, earlier, folder, error);
    g_autofree char *version = find_version(plan);
    InitSpec spec = {version ? version : json_text(earlier, "version"), folder, given.server_policy,
                     managed};
    cJSON *root = managed ? init_make_target(plan->copy, &spec, error) : NULL;
    if (root && !version) {
        notes_add(plan->copy->notes, spec.version ? NOTE_KEPT : NOTE_LEFT, "version",
                  "no release on PATH tells it; give --harness-version");
        cJSON_DeleteItemFromObjectCaseSensitive(root, "version");
    }
    return root;
}

static gboolean make_starters(Plan *plan, const char *folder, const cJSON *root, GError **error)
{
    g_autoptr(Target) target = target_from_json(plan->file, folder, root, NULL, error);
    if (!target)
        return FALSE;
    plan->starters = starter_scenarios_make(target, plan->copy->notes);
    return TRUE;
}

static gboolean prepare(Plan *plan, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(plan->file);
    g_autofree char *folder = realpath(parent, NULL);
    if (!folder)
        return error_set_errno(error, ERROR_INPUT, "--output: cannot write in %s", parent);
    g_autoptr(cJSON) root = make_target(plan, folder, error);
    if (!root || !make_starters(plan, folder, root, error))
        return FALSE;
    g_autofree char *name = g_path_get_basename(plan->scenario_folder);
    if (json_first(plan->starters) || g_file_test(plan->scenario_folder, G_FILE_TEST_IS_DIR))
        json_set_strv(root, "scenarios", (const char *const[]){name, NULL});
    /* The longest entry goes last. */
    cJSON *files = cJSON_DetachItemFromObjectCaseSensitive(root, "files");
    json_set(root, "files", files);
    if (!merge_target(plan->copy, plan->file, root, given.version != NULL, &plan->merged, error))
        return FALSE;
    plan->backup = plan->merged.may_undo ? g_strconcat(plan->file, BACKUP_ENDING, NULL) : NULL;
    return !plan->backup || output_check(plan->backup, never_replace, error);
}

static gboolean write_backup(Plan *plan, GError **error)
{
    g_autofree char *before = NULL;
    notes_add(plan->copy->notes, NOTE_WROTE, plan->backup,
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
            notes_add(plan->copy->notes, NOTE_KEPT, file,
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
        notes_add(plan->copy->notes, is_new ? NOTE_WROTE : NOTE_KEPT, file, NULL);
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
    print_safe("%s: %s%s%s\n", plan->file, plan->plain->profile->name, version ? " " : "",
               version ? version : "");
    for (NoteKind kind = 0; note_kind_names[kind]; kind++) {
        ARRAY_EACH (const Note, note, plan->copy->notes) {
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
    if (!add_plans(plans, error))
        return STATUS_USAGE;
    const char *output = given.output ? given.output : DEFAULT_OUTPUT;
    const Plan *main_plan = choose_main(plans, output);
    ARRAY_EACH (Plan, plan, plans) {
        if (!name_files(plan, output, plan == main_plan, error) || !prepare(plan, error))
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
        "Run it where you start your harness. It finds the harnesses in use, and writes a\n"
        "target for each, and a starter scenario for each deny rule. The target reads the\n"
        "repository's own policy at every run, and holds a copy of your user and managed\n"
        "policy, plugins and hook scripts. Credentials are left out. It lists what it took\n"
        "and what it left, and runs nothing of yours outside a sandbox.",
    .example = "gatepost init --harness claude-code -o team.yaml",
    .options = options,
    .run = run,
};
