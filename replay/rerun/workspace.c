/* The repository is put together beside the workspace, by one script that reads its steps from a
 * file, and is then moved in. Last, it becomes a linked worktree if the layout has it so. */
#include "replay/rerun/workspace.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "recorder/record/start_event.h"
#include "replay/rerun/name_map.h"
#include "replay/rerun/recorded_target.h"

#define PARTS LAYOUT_OUTSIDE "/.replay"
#define REBUILD_TIMEOUT_S 600
#define NO_SUCH_COMMIT 64
#define EXIT_NO_SUCH_COMMIT "exit " G_STRINGIFY(NO_SUCH_COMMIT)

static const char rebuild_script[] =
    "commit=$1 branch=$2 inner=$3 workspace=$5 main=$6\n"
    "mkdir -p " NAME_MAP_REPOSITORY " && cd " NAME_MAP_REPOSITORY "\n"
    "git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false \"$@\"; }\n"
    "while IFS= read -rd '' path && IFS= read -rd '' aside; do\n"
    "  if [ -f \"$path\" ] || [ -L \"$path\" ]; then mv -- \"$path\" \"$aside\"; fi\n"
    "done < " PARTS "/omitted\n"
    "if [ -n \"$commit\" ]; then\n"
    "  git cat-file -e \"$commit^{commit}\" 2>/dev/null || " EXIT_NO_SUCH_COMMIT "\n"
    "  rm -f .git/index.lock\n"
    "  git checkout -qf --detach \"$commit\"\n"
    "  git reset -q --hard\n"
    "  [ -z \"$branch\" ] || git checkout -q --ignore-other-worktrees -B \"$branch\"\n"
    "fi\n"
    "mapfile -d '' spared < " PARTS "/spared\n"
    "[ -z \"$4\" ] || git clean -qfd \"${spared[@]}\"\n"
    "while IFS= read -rd '' step && IFS= read -rd '' path && IFS= read -rd '' value; do\n"
    "  case $step in\n"
    "  delete) rm -rf -- \"$path\" ;;\n"
    "  untrack) git ls-files -zoi --exclude-standard -- \":(glob)$path\" 2>/dev/null |\n"
    "    xargs -0r rm -f -- ;;\n"
    "  restore) [ -f \"$value\" ] || [ -L \"$value\" ] || continue ;;&\n"
    "  *) rm -rf -- \"$path\" && mkdir -p -- \"$(dirname -- \"$path\")\" ;;&\n"
    "  link) ln -s -- \"$value\" \"$path\" ;;\n"
    "  put | restore) mv -- \"$value\" \"$path\" ;;\n"
    "  esac\n"
    "done < " PARTS "/steps\n"
    "rm -r " PARTS "\n"
    /* The recorded repository takes the place of the empty one that a testbed may have made. */
    "[ ! -e .git ] || rm -rf \"$workspace/.git\" ${main:+\"$main/.git\"}\n"
    "mkdir -p \"./$inner\"\n"
    "cp -a --remove-destination \"$workspace/.\" \"./$inner\"\n"
    "find \"$workspace\" -mindepth 1 -delete\n"
    "find \"./$inner\" -mindepth 1 -maxdepth 1 -exec mv -t \"$workspace\" {} +\n"
    "cd / && rmdir \"" NAME_MAP_REPOSITORY "/$inner\"\n"
    "[ -z \"$inner\" ] || ln -s \"$workspace\" \"" NAME_MAP_REPOSITORY "/$inner\"\n"
    "[ -n \"$main\" ] && [ -d \"$workspace/.git\" ] || exit 0\n"
    "own=$main/.git/worktrees/replay\n"
    "mkdir -p \"$main\" && mv \"$workspace/.git\" \"$main/.git\"\n"
    "rm -rf \"$main/.git/worktrees\" && mkdir -p \"$own\"\n"
    "mv \"$main/.git/HEAD\" \"$own\" && echo 'ref: refs/heads/trunk' > \"$main/.git/HEAD\"\n"
    "[ ! -f \"$main/.git/index\" ] || mv \"$main/.git/index\" \"$own\"\n"
    "echo ../.. > \"$own/commondir\" && echo \"$workspace/.git\" > \"$own/gitdir\"\n"
    "echo \"gitdir: $own\" > \"$workspace/.git\"\n";

typedef struct {
    Testbed *testbed;
    GString *steps;
    GString *omitted; /* each such path, and where its file waits while Git resets the rest */
    guint parts;
} RebuildPlan;

gboolean workspace_choose(const EventStart *start, const char *named, char **source, GError **error)
{
    if (named && !g_file_test(named, G_FILE_TEST_IS_DIR))
        return error_set(error, ERROR_INPUT, "--workspace: %s is not a folder", named);
    g_autofree char *folder = g_canonicalize_filename(named ? named : ".", NULL);
    const char *commit = start->workspace.commit;
    if (!commit) {
        *source = named ? g_steal_pointer(&folder) : NULL;
        return TRUE;
    }
    if (!g_regex_match_simple("\\A[0-9a-f]{40,64}\\z", commit, G_REGEX_RAW, 0))
        return error_set(error, ERROR_INPUT, "the trace's starting commit is not a commit id");
    g_auto(Checkout) checkout = checkout_find(folder);
    *source = g_strdup(checkout.main_checkout ? checkout.main_checkout : checkout.top);
    g_autofree char *git = *source ? g_build_filename(*source, ".git", NULL) : NULL;
    if (git && !g_file_test(git, G_FILE_TEST_IS_DIR))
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

static void add_step(RebuildPlan *plan, const char *step, const char *path, const char *value)
{
    g_string_append_printf(plan->steps, "%s%c%s%c%s%c", step, 0, path, 0, value, 0);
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
    g_string_append_printf(plan->omitted, "%s%c%s%c", path, 0, aside, 0);
    add_step(plan, "restore", path, aside);
}

static gboolean stays_inside(const char *path)
{
    return path && *path &&
           !g_regex_match_simple("\\A/|(\\A|/)\\.\\.(/|\\z)", path, G_REGEX_RAW, 0);
}

static gboolean plan_change(RebuildPlan *plan, const EventFile *change, GError **error)
{
    const char *path = change->path;
    const char *text = change->text;
    const char *base64 = change->base64;
    if (!stays_inside(path))
        return error_set(error, ERROR_INPUT, "the trace has a change outside its workspace: \"%s\"",
                         path ? path : "");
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

/* Git ignores a project's local policy, so the copy has it as it is today, perhaps with rules that
 * the recorded run itself went on to add. */
static gboolean plan_policy(RebuildPlan *plan, const EventStart *start, const char *inner,
                            GError **error)
{
    const Profile *profile = plan->testbed->target->profile;
    ARRAY_EACH (const PolicyGlob, entry, start->workspace.root ? profile->policy : NULL) {
        g_autofree char *glob = g_build_filename(entry->anywhere ? "**" : inner, entry->path, NULL);
        if (entry->scope == POLICY_SCOPE_PROJECT)
            add_step(plan, "untrack", glob, "");
    }
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        g_autofree char *path = recorded_path_in_repository(start, file);
        if (!file->text || !stays_inside(path))
            continue;
        char *moved = recorded_policy_text(plan->testbed->target, start, file);
        if (!add_file(plan, path, g_bytes_new_take(moved, strlen(moved)), file->executable, error))
            return FALSE;
    }
    return TRUE;
}

/* The workspace's path from the top of its repository; "" if it is the top. */
static const char *find_inner(const EventStart *start)
{
    const char *root = start->workspace.root;
    const char *path = start->workspace.path;
    if (!root || !path || !g_str_has_prefix(path, root) || path[strlen(root)] != '/')
        return "";
    return stays_inside(path + strlen(root) + 1) ? path + strlen(root) + 1 : "";
}

static gboolean write_plan(Testbed *testbed, const EventStart *start, GError **error)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    g_autoptr(GString) omitted = g_string_new(NULL);
    RebuildPlan plan = {testbed, steps, omitted, 0};
    ARRAY_EACH (const EventFile, change, start->workspace.changes) {
        if (!plan_change(&plan, change, error))
            return FALSE;
    }
    if (!plan_policy(&plan, start, find_inner(start), error))
        return FALSE;
    g_autoptr(GBytes) bytes = g_bytes_new(steps->str, steps->len);
    g_autoptr(GBytes) paths = g_bytes_new(omitted->str, omitted->len);
    return rootfs_write(testbed->rootfs, PARTS "/steps", bytes, 0644, error) &&
           rootfs_write(testbed->rootfs, PARTS "/omitted", paths, 0644, error);
}

/* An omitted change may be a folder, such as another repository. Writes the options that keep
 * `git clean` from omitted changes, and counts them in `count`. */
static gboolean write_spared(Testbed *testbed, const EventStart *start, guint *count,
                             GError **error)
{
    GString *options = g_string_new(NULL);
    ARRAY_EACH (const EventFile, change, start->workspace.changes) {
        if (!change->omitted)
            continue;
        g_autofree char *pattern = g_regex_escape_string(change->path, -1);
        g_string_append_printf(options, "--exclude=/%s%c", pattern, 0);
        (*count)++;
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(options);
    return rootfs_write(testbed->rootfs, PARTS "/spared", bytes, 0644, error);
}

/* Whether the trace names every file that was untracked, so that any other came later. */
static gboolean lists_every_change(const EventStart *start, guint omitted)
{
    const GPtrArray *changes = start->workspace.changes; /* there, if any was omitted */
    return start->workspace.complete == MAYBE_TRUE ||
           (omitted && changes->len < GIT_STATE_MAX_CHANGES);
}

gboolean workspace_rebuild(Testbed *testbed, const EventStart *start, const char *source,
                           GError **error)
{
    /* A run on a target records its files with no scope. */
    const GPtrArray *files = start->policy_files;
    gboolean scoped = files && files->len && ((const EventFile *)files->pdata[0])->scope;
    if (!source && !start->workspace.root && !scoped)
        return TRUE;
    guint omitted = 0;
    if ((source && !rootfs_copy_in(testbed->rootfs, source, NAME_MAP_REPOSITORY, error)) ||
        !write_plan(testbed, start, error) || !write_spared(testbed, start, &omitted, error))
        return FALSE;
    const char *commit = start->workspace.commit;
    const char *branch = start->workspace.branch;
    gboolean cleans = commit && lists_every_change(start, omitted);
    const Layout *layout = testbed->target->layout;
    gboolean is_kept = name_map_keeps_repository(start, layout);
    const char *const argv[] = {"bash",
                                "-ec",
                                rebuild_script,
                                "rebuild",
                                commit ? commit : "",
                                branch ? branch : "",
                                is_kept ? "" : find_inner(start),
                                cleans ? "clean" : "",
                                is_kept ? layout->repository : layout->workspace,
                                is_kept && layout->main_checkout ? layout->main_checkout : "",
                                NULL};
    SandboxSpec spec = testbed_sandbox(testbed, argv);
    g_autofree char *output = NULL;
    int status = sandbox_run(&spec, REBUILD_TIMEOUT_S * 1000, &output, error);
    if (status == NO_SUCH_COMMIT)
        return error_set(error, ERROR_INPUT,
                         "the repository in %s lacks commit %.12s, which the recording starts "
                         "from; fetch it, or name another with --workspace",
                         source, commit);
    if (status > 0)
        error_set(error, ERROR_RUN, "cannot rebuild the workspace: %s", g_strstrip(output));
    return status == 0;
}
