/* The target's own files are moved out of the way, and the user's folder is copied to its place.
 * One script then takes that copy back to the recorded state, by steps that it reads from files,
 * and lays the target's files over it. */
#include "replay/rerun/workspace.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "policy/checkout.h"
#include "recorder/record/git_state.h"
#include "replay/redacted.h"
#include "replay/rerun/recorded_target.h"
#include "replay/rerun/workspace_copy.h"
#include "run/repository.h"

#define PARTS LAYOUT_OUTSIDE "/.replay"
#define TARGETS_FILES PARTS "/target"
#define REBUILD_TIMEOUT_S 600
#define NO_SUCH_COMMIT 64
#define EXIT_NO_SUCH_COMMIT "exit " G_STRINGIFY(NO_SUCH_COMMIT)
/* The script prints this and the number of a step, for a file that is not as it was. */
#define STALE "stale "

static const char rebuild_script[] =
    "commit=$1 branch=$2 cleans=$3 top=$4 store=$5 worktree=$6\n"
    "mkdir -p \"$top\" && cd \"$top\"\n"
    "git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false \"$@\"; }\n"
    /* The history becomes that of the copied checkout alone, and is then linked to if the layout
     * has a worktree. */
    "[ -z \"$store\" ] || rm -rf " TARGETS_FILES "/.git \"$store/index.lock\"\n"
    "for name in ${worktree:+HEAD index}; do\n"
    "  [ ! -f \"$store/worktrees/$worktree/$name\" ] ||\n"
    "    mv \"$store/worktrees/$worktree/$name\" \"$store\"\n"
    "done\n"
    "[ -z \"$worktree\" ] || rm -rf \"$store/worktrees\"\n"
    "if [ -n \"$store\" ] && [ \"$store\" != \"$top/.git\" ]; then\n"
    "  own=$store/worktrees/${top##*/}\n"
    "  rm -rf \"$store/worktrees\" && mkdir -p \"$own\"\n"
    "  mv \"$store/HEAD\" \"$own\" && echo 'ref: refs/heads/trunk' > \"$store/HEAD\"\n"
    "  [ ! -f \"$store/index\" ] || mv \"$store/index\" \"$own\"\n"
    "  echo ../.. > \"$own/commondir\" && echo \"$top/.git\" > \"$own/gitdir\"\n"
    "  echo \"gitdir: $own\" > .git\n"
    "fi\n"
    "xargs -0r rm -rf -- < " PARTS "/created\n"
    "xargs -0r rmdir -- < " PARTS "/emptied 2>/dev/null || true\n"
    "while IFS= read -rd '' path && IFS= read -rd '' aside; do\n"
    "  if [ -f \"$path\" ] || [ -L \"$path\" ]; then mv -- \"$path\" \"$aside\"; fi\n"
    "done < " PARTS "/omitted\n"
    "if [ -n \"$commit\" ]; then\n"
    "  git cat-file -e \"$commit^{commit}\" 2>/dev/null || " EXIT_NO_SUCH_COMMIT "\n"
    "  git checkout -qf --detach \"$commit\"\n"
    "  git reset -q --hard\n"
    "  [ -z \"$branch\" ] || git checkout -q --ignore-other-worktrees -B \"$branch\"\n"
    "fi\n"
    "mapfile -d '' spared < " PARTS "/spared\n"
    "[ -z \"$cleans\" ] || git clean -qfd \"${spared[@]}\"\n"
    "while IFS= read -rd '' step && IFS= read -rd '' path && IFS= read -rd '' value; do\n"
    "  case $step in\n"
    "  delete) rm -rf -- \"$path\" ;;\n"
    "  untrack) git ls-files -zoi --exclude-standard -- \":(glob)$path\" 2>/dev/null |\n"
    "    xargs -0r rm -f -- ;;\n"
    "  folder) mkdir -p -- \"$path\" 2>/dev/null || true ;;\n"
    "  expect) if [ ! -e \"$path\" ] && [ ! -L \"$path\" ]; then\n"
    "      { mkdir -p -- \"$(dirname -- \"$path\")\" && : > \"$path\"; } 2>/dev/null || true\n"
    "    elif git cat-file -e \"$commit:$path\" 2>/dev/null && [ -n \"$commit\" ]; then continue\n"
    "    fi; echo \"" STALE "$value\" ;;\n"
    "  restore) [ -f \"$value\" ] || [ -L \"$value\" ] || continue ;;&\n"
    "  *) rm -rf -- \"$path\" && mkdir -p -- \"$(dirname -- \"$path\")\" ;;&\n"
    "  link) ln -s -- \"$value\" \"$path\" ;;\n"
    "  put | restore) mv -- \"$value\" \"$path\" ;;\n"
    "  esac\n"
    "done < " PARTS "/steps\n"
    /* That link is for scenarios, and would be a new file of the repository. */
    "find " TARGETS_FILES " -lname " LAYOUT_OUTSIDE " -delete\n"
    "cp -a --remove-destination " TARGETS_FILES "/. .\n"
    "rm -rf " PARTS "\n";

/* The files that the script reads. Each item in them ends with a zero byte. */
typedef enum {
    LIST_CREATED, /* what the recording made */
    LIST_EMPTIED, /* the folders that it may have made for those, the deepest first */
    LIST_OMITTED, /* each such path, and where its file waits while Git resets the rest */
    LIST_SPARED,  /* the options that keep `git clean` from those, which may be folders */
    LIST_STEPS,   /* each step, its path and its value */
    LIST_COUNT,
} PlanList;

static const char *const list_names[] = {"created", "emptied", "omitted", "spared", "steps"};

/* Its paths are from the top of the repository, or from the workspace if there was none. */
typedef struct {
    Testbed *testbed;
    const EventStart *start;
    const char *subfolder; /* the workspace; "" if it is the top */
    GString *lists[LIST_COUNT];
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

static void add_item(RebuildPlan *plan, PlanList list, const char *item)
{
    g_string_append_len(plan->lists[list], item, (gssize)strlen(item) + 1);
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
    add_step(plan, "put", path, part);
    return rootfs_write(plan->testbed->rootfs, part, bytes, executable ? 0755 : 0644, error);
}

/* Where the trace left a file's content out, today's file is a better guess than the committed one.
 */
static void keep_as_it_is(RebuildPlan *plan, const char *path)
{
    g_autofree char *aside = g_strdup_printf(PARTS "/%u", plan->parts++);
    g_autofree char *pattern = g_regex_escape_string(path, -1);
    g_autofree char *option = g_strconcat("--exclude=/", pattern, NULL);
    add_item(plan, LIST_OMITTED, path);
    add_item(plan, LIST_OMITTED, aside);
    add_item(plan, LIST_SPARED, option);
    add_step(plan, "restore", path, aside);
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

/* A folder keeps its age when it is renamed. `inside` is a new file's path below it, with a slash
 * in front. */
static gboolean may_be_renamed(const WrittenPaths *written, const char *inside)
{
    ARRAY_EACH (const char, path, written->deleted) {
        if (g_str_has_suffix(path, inside))
            return TRUE;
    }
    return FALSE;
}

/* A trace does not say whether the folder of a new file was new too, so its age today decides.
 * `older` may be NULL. */
static void plan_removals(RebuildPlan *plan, const WrittenPaths *written, GHashTable *older)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) emptied = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const char, created, written->created) {
        g_autofree char *path = g_build_filename(plan->subfolder, created, NULL);
        if (g_str_has_suffix(path, "/"))
            path[strlen(path) - 1] = '\0';
        add_item(plan, LIST_CREATED, path);
        for (const char *slash = path + strlen(plan->subfolder);
             (slash = strchr(slash + 1, '/'));) {
            g_autofree char *folder = g_strndup(path, slash - path);
            if (!g_hash_table_add(seen, g_strdup(folder)))
                continue;
            if (older && g_hash_table_contains(older, folder) && !may_be_renamed(written, slash))
                add_step(plan, "folder", folder, "");
            else
                g_ptr_array_add(emptied, g_steal_pointer(&folder));
        }
    }
    for (guint i = emptied->len; i-- > 0;)
        add_item(plan, LIST_EMPTIED, emptied->pdata[i]);
}

/* Whether the trace names every file that differed from the commit, so that any other came later.
 */
static gboolean lists_every_change(const RebuildPlan *plan)
{
    const EventWorkspace *workspace = &plan->start->workspace;
    gboolean omits_any = plan->lists[LIST_OMITTED]->len > 0;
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
        if (is_exact)
            continue;
        gboolean is_folder = g_str_has_suffix(path, "/");
        add_step(plan, is_folder ? "folder" : "expect", path, number);
        if (!is_folder && (is_recorded || !lists_every_change(plan)))
            g_hash_table_add(stale, changed);
    }
}

static gboolean write_lists(const RebuildPlan *plan, GError **error)
{
    for (PlanList list = 0; list < LIST_COUNT; list++) {
        g_autofree char *path = g_build_filename(PARTS, list_names[list], NULL);
        g_autoptr(GBytes) bytes = g_bytes_new(plan->lists[list]->str, plan->lists[list]->len);
        if (!rootfs_write(plan->testbed->rootfs, path, bytes, 0644, error))
            return FALSE;
    }
    return TRUE;
}

static void plan_clear(RebuildPlan *plan)
{
    for (PlanList list = 0; list < LIST_COUNT; list++)
        g_string_free(plan->lists[list], TRUE);
    g_hash_table_unref(plan->recorded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RebuildPlan, plan_clear)

static gboolean plan_changes(RebuildPlan *plan, GError **error)
{
    ARRAY_EACH (const EventFile, change, plan->start->workspace.changes) {
        if (!plan_change(plan, change, error))
            return FALSE;
    }
    return plan_policy(plan, error);
}

/* Returns what the script printed. A mount inside the repository would be in Git's way. */
static char *run_script(const RebuildPlan *plan, const WorkspaceCopySpec *copy, GError **error)
{
    const EventWorkspace *recorded = &plan->start->workspace;
    g_autofree char *worktree = NULL;
    g_autofree char *git = copy->source ? workspace_copy_find_git(copy->source, &worktree) : NULL;
    const char *const argv[] = {"bash",
                                "-ec",
                                rebuild_script,
                                "rebuild",
                                recorded->commit ? recorded->commit : "",
                                recorded->branch ? recorded->branch : "",
                                lists_every_change(plan) ? "clean" : "",
                                copy->top,
                                git ? copy->git : "",
                                worktree ? worktree : "",
                                NULL};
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

/* Those in `stale`, and those that the script named. */
static GStrv list_stale(const WrittenPaths *written, GHashTable *stale, const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        guint64 at = 0;
        if (g_str_has_prefix(*line, STALE) &&
            g_ascii_string_to_unsigned(*line + strlen(STALE), 10, 0, G_MAXUINT, &at, NULL) &&
            at < written->changed->len)
            g_hash_table_add(stale, written->changed->pdata[at]);
    }
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    ARRAY_EACH (const char, path, written->changed) {
        if (g_hash_table_contains(stale, path))
            g_strv_builder_add(paths, path);
    }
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
    if (!plan_changes(&plan, error))
        return NULL;
    g_autoptr(GHashTable) stale = g_hash_table_new(g_str_hash, g_str_equal);
    plan_removals(&plan, &written, copy ? copy->older : NULL);
    plan_expected(&plan, &written, stale);
    g_autofree char *output = write_lists(&plan, error) ? run_script(&plan, &spec, error) : NULL;
    if (!output || (start->workspace.root && !repository_make(testbed->rootfs, error)))
        return NULL;
    if (copy)
        workspace_copy_mount(copy, testbed);
    return list_stale(&written, stale, output);
}
