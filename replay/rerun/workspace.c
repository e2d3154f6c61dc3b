/* The target's own files are moved out of the way, and the user's folder is copied to its place.
 * Then scripts/rebuild.sh takes that copy back to the recorded state, by a plan that is written in
 * front of it, and lays the target's files over it. */
#include "replay/rerun/workspace.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/error.h"
#include "base/text.h"
#include "policy/checkout.h"
#include "recorder/record/git_state.h"
#include "replay/redacted.h"
#include "replay/rerun/recorded_target.h"
#include "replay/rerun/workspace_copy.h"
#include "run/repository.h"
#include "trace/event_text.h"

#define PARTS LAYOUT_OUTSIDE "/.replay"
#define TARGETS_FILES PARTS "/target"
#define REBUILD_TIMEOUT_S 600
#define NO_SUCH_COMMIT 64
#define SCRIPT PARTS "/rebuild.sh"
#define SYSTEM_GIT_CONFIG "/etc/gitconfig"
/* How the lines that the script prints begin. */
#define STALE "stale "
#define LACKS "lacks"

extern const Builtin builtin_rerun_scripts[];

/* The script's arrays, which it describes. */
typedef enum {
    LIST_CREATED,
    LIST_EMPTIED,
    LIST_KEPT,
    LIST_SPARED,
    LIST_STEPS,
    LIST_COUNT,
} PlanList;

static const char *const list_names[] = {"created", "emptied", "kept", "spared", "steps"};

/* Its paths are from the top of the repository, or from the workspace if there was none. */
typedef struct {
    Testbed *testbed;
    const EventStart *start;
    const char *subfolder;      /* the workspace; "" if it is the top */
    GString *lists[LIST_COUNT]; /* as words of the shell */
    GHashTable
        *recorded; /* for each path that the trace describes, whether it is put back exactly */
    guint parts;
} RebuildPlan;

gboolean workspace_choose(const EventStart *start, const char *named, char **source, GError **error)
{
    if (named && !g_file_test(named, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "--workspace: %s is not a folder", named);
    g_autofree char *folder = realpath(named ? named : ".", NULL);
    if (!folder)
        return error_set_errno(error, ERROR_INPUT, "cannot find the working folder");
    const char *commit = start->workspace.commit;
    if (!commit) {
        *source = named ? g_steal_pointer(&folder) : NULL;
        return TRUE;
    }
    if (!g_regex_match_simple("\\A[0-9a-f]{40,64}\\z", commit, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT, "the trace's starting commit is not a commit id");
    g_auto(Checkout) checkout = checkout_find(folder);
    *source = g_strdup(checkout.top);
    g_autofree char *git = *source ? workspace_copy_find_git(*source, NULL) : NULL;
    if (*source && !git)
        return error_set(
            error, ERROR_INPUT,
            "%s is a submodule or a bare repository's worktree, whose history is elsewhere; give "
            "a clone as --workspace",
            *source);
    const char *place = start->workspace.path;
    return git || error_set(error, ERROR_INPUT,
                            "the recording starts from commit %.12s, but %s is not in a Git "
                            "repository; name one with --workspace (it was recorded in %s)",
                            commit, folder, place ? place : "an unknown folder");
}

static void add_word(GString *words, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(words, " %s", quoted);
}

static void add_item(RebuildPlan *plan, PlanList list, const char *item)
{
    add_word(plan->lists[list], item);
}

static void add_step(RebuildPlan *plan, const char *step, const char *path, const char *value)
{
    add_item(plan, LIST_STEPS, step);
    add_item(plan, LIST_STEPS, path);
    add_item(plan, LIST_STEPS, value);
}

static void note_recorded(RebuildPlan *plan, const char *path, gboolean is_exact)
{
    g_hash_table_insert(plan->recorded, g_strdup(path), GINT_TO_POINTER(is_exact));
}

/* Takes `content`. */
static gboolean add_file(RebuildPlan *plan, const char *path, GBytes *content, gboolean executable,
                         GError **error)
{
    g_autoptr(GBytes) bytes = content;
    g_autofree char *part = g_strdup_printf(PARTS "/%u", plan->parts++);
    add_item(plan, LIST_KEPT, path);
    add_step(plan, "put", path, part);
    return rootfs_write(plan->testbed->rootfs, part, bytes, executable ? 0755 : 0644, error);
}

/* Where the trace left a file's content out, today's file is a better guess than the committed one.
 */
static void keep_as_it_is(RebuildPlan *plan, const char *path)
{
    g_autofree char *pattern = g_regex_escape_string(path, -1);
    g_autofree char *option = g_strconcat("--exclude=/", pattern, NULL);
    add_item(plan, LIST_KEPT, path);
    add_item(plan, LIST_SPARED, option);
    add_step(plan, "restore", path, "");
}

static gboolean plan_change(RebuildPlan *plan, const EventFile *change, GError **error)
{
    const char *path = change->path;
    const char *text = change->text;
    const char *base64 = change->base64;
    if (!written_path_stays_inside(path))
        return error_set(error, ERROR_INPUT, "the trace has a change outside its workspace: \"%s\"",
                         path ? path : "");
    note_recorded(plan, path,
                  !change->deleted && !change->omitted && !redacted_in(text) &&
                      !redacted_in(base64));
    if (change->deleted)
        add_step(plan, "delete", path, "");
    else if (change->link)
        add_step(plan, "link", path, change->link);
    else if (change->omitted)
        keep_as_it_is(plan, path);
    if (!text && !base64)
        return TRUE;
    gsize len = text ? strlen(text) : 0;
    gpointer data = text ? (gpointer)g_strdup(text) : g_base64_decode(base64, &len);
    return add_file(plan, path, g_bytes_new_take(data, len), change->executable, error);
}

/* `path` may be NULL. */
static gboolean plan_policy_file(RebuildPlan *plan, const char *path, const EventFile *file,
                                 GError **error)
{
    if (!file->text || !written_path_stays_inside(path))
        return TRUE;
    char *moved = recorded_policy_text(plan->testbed->target, plan->start, file);
    note_recorded(plan, path, g_str_equal(moved, file->text) && !redacted_in(moved));
    return add_file(plan, path, g_bytes_new_take(moved, strlen(moved)), file->executable, error);
}

/* Git ignores a project's local policy, so the copy has it as it is today, perhaps with rules that
 * the recorded run itself went on to add. */
static gboolean plan_policy(RebuildPlan *plan, GError **error)
{
    const EventStart *start = plan->start;
    const Profile *profile = plan->testbed->target->profile;
    ARRAY_EACH (const PolicyGlob, entry, start->workspace.root ? profile->policy : NULL) {
        g_autofree char *glob =
            g_build_filename(entry->anywhere ? "**" : plan->subfolder, entry->path, NULL);
        if (entry->scope == POLICY_SCOPE_PROJECT)
            add_step(plan, "untrack", glob, "");
    }
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        g_autofree char *path = recorded_path_in_repository(start, file);
        if (!plan_policy_file(plan, path, file, error))
            return FALSE;
    }
    /* Git may have a script whole that the trace has only with a placeholder. */
    ARRAY_EACH (const EventFile, file, start->hook_files) {
        g_autofree char *path = recorded_script_in_repository(start, file);
        if (!redacted_in(file->text) && !plan_policy_file(plan, path, file, error))
            return FALSE;
    }
    return TRUE;
}

static void plan_removals(RebuildPlan *plan, const WorkspaceCopySpec *spec, GHashTable *older)
{
    ARRAY_EACH (const char, created, spec->written->created) {
        g_autofree char *path = g_build_filename(plan->subfolder, created, NULL);
        if (g_str_has_suffix(path, "/"))
            path[strlen(path) - 1] = '\0';
        add_item(plan, LIST_CREATED, path);
    }
    g_auto(WrittenFolders) folders =
        written_folders_find(spec->recording, spec->written, plan->subfolder, older);
    ARRAY_EACH (const char, folder, folders.old)
        add_step(plan, "folder", folder, "");
    ARRAY_EACH (const char, folder, folders.made)
        add_item(plan, LIST_EMPTIED, folder);
}

static void plan_index(RebuildPlan *plan)
{
    ARRAY_EACH (const EventFile, change, plan->start->workspace.changes) {
        g_autofree char *entries = change->index ? g_strjoinv("\n", (GStrv)change->index) : NULL;
        if (entries)
            add_step(plan, "index", change->path, entries);
        else if (change->staged || change->intended)
            add_step(plan, change->staged ? "stage" : "intend", change->path, "");
    }
}

/* Whether the trace names every file that differed from the commit, so that any other came later.
 */
static gboolean lists_every_change(const RebuildPlan *plan)
{
    const EventWorkspace *workspace = &plan->start->workspace;
    gboolean omits_any = plan->lists[LIST_SPARED]->len > 0;
    return workspace->commit && (workspace->complete == MAYBE_TRUE ||
                                 (omits_any && workspace->changes->len < GIT_STATE_MAX_CHANGES));
}

/* What the recording changed or deleted must be there, if only as an empty file. Adds to `stale`
 * the paths that are known by now not to start out as they did. */
static void plan_expected(RebuildPlan *plan, const WrittenPaths *written, GHashTable *stale)
{
    ARRAY_EACH (char, changed, written->changed) {
        g_autofree char *path = g_build_filename(plan->subfolder, changed, NULL);
        g_autofree char *number = g_strdup_printf("%u", changed_at);
        gpointer is_exact = NULL;
        gboolean is_recorded = g_hash_table_lookup_extended(plan->recorded, path, NULL, &is_exact);
        gboolean is_folder = g_str_has_suffix(path, "/");
        if (!is_exact)
            add_step(plan, is_folder ? "folder" : "expect", path, number);
        if (is_folder)
            continue;
        add_step(plan, "outdate", path, number);
        if (!is_exact && (is_recorded || !lists_every_change(plan)))
            g_hash_table_add(stale, changed);
    }
}

/* `value` may be NULL. */
static void assign(GString *script, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value ? value : "");
    g_string_append_printf(script, "%s=%s\n", name, quoted);
}

static void assign_list(GString *script, const char *name, const char *const *words)
{
    g_string_append_printf(script, "%s=(", name);
    for (; words && *words; words++)
        add_word(script, *words);
    g_string_append(script, ")\n");
}

static void assign_git_state(GString *script, const EventWorkspace *recorded)
{
    assign(script, "commit", recorded->commit);
    assign(script, "branch", recorded->branch);
    assign(script, "merging", recorded->merging);
    assign(script, "author", recorded->author);
    assign(script, "knows_git", recorded->refs ? "yes" : NULL);
    assign(script, "knows_all_refs", recorded->refs && !recorded->more_refs ? "yes" : NULL);
    assign_list(script, "refs", recorded->refs);
    assign_list(script, "stash", recorded->stash);
    assign_list(script, "remotes", recorded->remotes);
    assign_list(script, "worktrees", recorded->worktrees);
}

static gboolean write_script(const RebuildPlan *plan, const WorkspaceCopySpec *copy, GError **error)
{
    g_autofree char *worktree = NULL;
    g_autofree char *git = copy->source ? workspace_copy_find_git(copy->source, &worktree) : NULL;
    GString *script = g_string_new(NULL);
    g_string_printf(script, "no_such_commit=%d started=%" G_GINT64_FORMAT "\n", NO_SUCH_COMMIT,
                    event_time_us(copy->recording->events->pdata[0]) / G_USEC_PER_SEC);
    assign(script, "top", copy->top);
    assign(script, "parts", PARTS);
    assign(script, "outside", LAYOUT_OUTSIDE);
    assign(script, "store", git ? copy->git : NULL);
    assign(script, "worktree", worktree);
    assign(script, "cleans", lists_every_change(plan) ? "yes" : NULL);
    assign_git_state(script, &plan->start->workspace);
    for (PlanList list = 0; list < LIST_COUNT; list++)
        g_string_append_printf(script, "%s=(%s)\n", list_names[list], plan->lists[list]->str);
    g_string_append(script, builtin_find(builtin_rerun_scripts, "rebuild.sh")->data);
    g_autoptr(GBytes) content = g_string_free_to_bytes(script);
    return rootfs_write(plan->testbed->rootfs, SCRIPT, content, 0644, error);
}

/* The name goes into the system's settings, since the repository's and the home's are compared. */
static gboolean name_author(Rootfs *rootfs, const char *author, GError **error)
{
    g_autoptr(GBytes) usual = author ? rootfs_read(rootfs, SYSTEM_GIT_CONFIG) : NULL;
    if (!usual)
        return TRUE;
    g_autoptr(GString) name = g_string_new(author);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    g_string_replace(name, "\n", "\\n", 0);
    g_autofree char *before = text_copy_bytes(usual);
    char *text = g_strdup_printf("%s\n[user]\nname = \"%s\"\n", before, name->str);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    return rootfs_write(rootfs, SYSTEM_GIT_CONFIG, content, 0644, error);
}

static void plan_clear(RebuildPlan *plan)
{
    for (PlanList list = 0; list < LIST_COUNT; list++)
        g_string_free(plan->lists[list], TRUE);
    g_hash_table_unref(plan->recorded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RebuildPlan, plan_clear)

static gboolean plan_changes(RebuildPlan *plan, gboolean has_source, GError **error)
{
    ARRAY_EACH (const EventFile, change, plan->start->workspace.changes) {
        if (!plan_change(plan, change, error))
            return FALSE;
    }
    /* The index is to have a policy file as it was recorded, not as it is moved to the sandbox. */
    if (has_source)
        plan_index(plan);
    return plan_policy(plan, error);
}

/* Returns what the script printed. A mount inside the repository would be in Git's way. */
static char *run_script(const RebuildPlan *plan, const WorkspaceCopySpec *copy, GError **error)
{
    const EventWorkspace *recorded = &plan->start->workspace;
    const char *const argv[] = {"bash", SCRIPT, NULL};
    g_autoptr(GPtrArray) mounts = g_ptr_array_new();
    ARRAY_EACH (SandboxMount, mount, plan->testbed->mounts) {
        if (!text_path_is_within(mount->destination, copy->top))
            g_ptr_array_add(mounts, mount);
    }
    SandboxSpec spec = testbed_sandbox(plan->testbed, argv);
    spec.mounts = mounts;
    g_autofree char *output = NULL;
    int status = sandbox_run(&spec, REBUILD_TIMEOUT_S * 1000, &output, error);
    if (status == NO_SUCH_COMMIT)
        error_set(error, ERROR_INPUT,
                  "the repository in %s lacks commit %.12s, which the recording starts from; fetch "
                  "it, or name another with --workspace",
                  copy->source, recorded->commit);
    else if (status > 0)
        error_set(error, ERROR_RUN, "cannot rebuild the workspace: %s", g_strstrip(output));
    return status == 0 ? g_steal_pointer(&output) : NULL;
}

/* Whether a recorded call may have needed what this line of the script's says that Git lacks. */
static gboolean misses_part_of_git(const Recording *recording, const char *line)
{
    if (!g_str_has_prefix(line, LACKS))
        return FALSE;
    g_autofree char *word = g_strstrip(g_strdup(line + strlen(LACKS)));
    g_autofree char *literal = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strdup_printf("(\\b|\\\\n)git\\s[^;&|]*\\b%s\\b", literal);
    return written_paths_has_call(recording, pattern);
}

/* Those in `stale`, and those that the script named; or all, if Git lacks what a call needs. */
static GStrv list_stale(const WorkspaceCopySpec *spec, GHashTable *stale, const char *output)
{
    const WrittenPaths *written = spec->written;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    gboolean doubts_all = FALSE;
    for (char **line = lines; *line; line++) {
        guint64 at = 0;
        if (g_str_has_prefix(*line, STALE) &&
            g_ascii_string_to_unsigned(*line + strlen(STALE), 10, 0, G_MAXUINT, &at, NULL) &&
            at < written->changed->len)
            g_hash_table_add(stale, written->changed->pdata[at]);
        doubts_all = doubts_all || misses_part_of_git(spec->recording, *line);
    }
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    ARRAY_EACH (const char, path, written->changed) {
        if (doubts_all || g_hash_table_contains(stale, path))
            g_strv_builder_add(paths, path);
    }
    ARRAY_EACH (const char, path, doubts_all ? written->created : NULL)
        g_strv_builder_add(paths, path);
    return g_strv_builder_end(paths);
}

/* The recorded repository takes the place of the empty one that a testbed may have made. */
static gboolean make_room(const Rootfs *rootfs, const WorkspaceCopySpec *copy, GError **error)
{
    g_autofree char *git = copy->source ? workspace_copy_find_git(copy->source, NULL) : NULL;
    return rootfs_move(rootfs, copy->top, TARGETS_FILES, error) &&
           (!git || !rootfs_exists(rootfs, copy->git) ||
            rootfs_move(rootfs, copy->git, PARTS "/git", error));
}

GStrv workspace_rebuild(Testbed *testbed, const Recording *recording, const char *source,
                        GError **error)
{
    const EventStart *start = recording->start;
    if (!source && start->target)
        return g_new0(char *, 1);
    const Layout *layout = testbed->target->layout;
    gboolean has_top = start->workspace.root && layout->repository;
    const char *top = has_top ? layout->repository : layout->workspace;
    const char *subfolder = folders_below(top, layout->workspace);
    g_autofree char *git = g_build_filename(
        has_top && layout->main_checkout ? layout->main_checkout : top, ".git", NULL);
    g_auto(WrittenPaths) written = written_paths_read(recording);
    WorkspaceCopySpec spec = {source, top, git, subfolder ? subfolder : "", recording, &written};
    if (!make_room(testbed->rootfs, &spec, error))
        return NULL;
    g_autoptr(WorkspaceCopy) copy =
        source ? workspace_copy_new(testbed->rootfs, &spec, error) : NULL;
    if (source && !copy)
        return NULL;

    g_auto(RebuildPlan) plan = {testbed, start, spec.subfolder,
                                .recorded =
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (PlanList list = 0; list < LIST_COUNT; list++)
        plan.lists[list] = g_string_new(NULL);
    if (!plan_changes(&plan, source != NULL, error) ||
        !name_author(testbed->rootfs, start->workspace.author, error))
        return NULL;
    g_autoptr(GHashTable) stale = g_hash_table_new(g_str_hash, g_str_equal);
    plan_removals(&plan, &spec, copy ? copy->older : NULL);
    plan_expected(&plan, &written, stale);
    g_autofree char *output =
        write_script(&plan, &spec, error) ? run_script(&plan, &spec, error) : NULL;
    if (!output || (start->workspace.root && !repository_make(testbed->rootfs, error)))
        return NULL;
    if (copy)
        workspace_copy_mount(copy, testbed);
    return list_stale(&spec, stale, output);
}
