#include "recorder/record/git_state.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/array.h"
#include "trace/credential.h"
#include "trace/event_text.h"
#include "trace/redact.h"

/* The fields of a line of `git status --porcelain=v2`, by git-status(1). The path comes last. */
enum {
    FIELD_LETTERS = 1,
    FIELD_INDEX_MODE = 4,
    FIELD_INDEX_ID = 7,
    CHANGED_FIELDS = 9
};
enum {
    FIELD_STAGE_MODES = 3,
    FIELD_STAGE_IDS = 7,
    STAGES = 3,
    UNMERGED_FIELDS = 11
};
enum {
    UNTRACKED_FIELDS = 2
};

/* What Git is asked beside the status. The commands run side by side. */
typedef enum {
    ASK_COMMIT,
    ASK_BRANCH,
    ASK_REFS,
    ASK_REMOTES,
    ASK_AUTHOR,
    ASK_PLACES,
    ASK_COUNT,
} Question;

static const char *const questions[] = {
    [ASK_COMMIT] = "rev-parse --verify --quiet HEAD",
    [ASK_BRANCH] = "symbolic-ref --short --quiet HEAD",
    [ASK_REFS] = "for-each-ref --format=%(objectname)%20%(refname)%20%(symref)",
    [ASK_REMOTES] = "remote",
    [ASK_AUTHOR] = "config user.name",
    [ASK_PLACES] = "rev-parse --git-path worktrees --git-path MERGE_HEAD",
};

/* Opens the output of a git command, which changes nothing and starts no daemon. */
static FILE *open_git(const char *folder, const char *arguments, GPid *pid)
{
    g_autofree char *line =
        g_strconcat("git --no-optional-locks -c core.fsmonitor=false ", arguments, NULL);
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_DO_NOT_REAP_CHILD;
    int fd = -1;
    if (!g_spawn_async_with_pipes(folder, argv, NULL, flags, NULL, NULL, pid, NULL, &fd, NULL,
                                  NULL))
        return NULL;
    return fdopen(fd, "r");
}

static gboolean close_git(FILE *output, GPid pid)
{
    fclose(output);
    int status = 0;
    return waitpid(pid, &status, 0) == pid && status == 0;
}

/* NULL at the end. */
static char *read_item(FILE *output, char delimiter)
{
    g_autofree char *item = NULL;
    size_t size = 0;
    ssize_t len = getdelim(&item, &size, delimiter, output);
    return len > 0 ? g_strndup(item, len - 1) : NULL;
}

static const char *const *keep_list(Arena *arena, GStrvBuilder *list)
{
    return arena_keep(arena, g_strv_builder_end(list), (GDestroyNotify)g_strfreev);
}

/* Closes `output`, which may be NULL. Gives its lines, but no more than one beyond
 * GIT_STATE_MAX_REFS; or NULL if git fails. */
static const char *const *read_lines(FILE *output, GPid pid, Arena *arena)
{
    if (!output)
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (guint count = 0; count <= GIT_STATE_MAX_REFS; count++) {
        g_autofree char *line = read_item(output, '\n');
        if (!line)
            return close_git(output, pid) ? keep_list(arena, lines) : NULL;
        g_strv_builder_add(lines, line);
    }
    close_git(output, pid);
    return keep_list(arena, lines);
}

static const char *const *ask_git(const char *folder, const char *arguments, Arena *arena)
{
    GPid pid = 0;
    FILE *output = open_git(folder, arguments, &pid);
    return read_lines(output, pid, arena);
}

static const char *first_line(const char *const *lines)
{
    return lines ? *lines : NULL;
}

/* Returns FALSE if the content is left out. */
static gboolean read_content(EventFile *change, const char *path, gboolean tracked, size_t *room,
                             Arena *arena)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        change->deleted = TRUE;
        return TRUE;
    }
    g_autofree char *data = S_ISLNK(info.st_mode) ? g_file_read_link(path, NULL) : NULL;
    if (data) {
        change->link = arena_keep(arena, g_steal_pointer(&data), g_free);
        return TRUE;
    }
    if (credential_is_file(path)) {
        change->credentials = TRUE;
        return FALSE;
    }
    gsize len = 0;
    if (!S_ISREG(info.st_mode) || (size_t)info.st_size > MIN(*room, EVENT_FILE_MAX_BYTES) ||
        !g_file_get_contents(path, &data, &len, NULL))
        return FALSE;
    if (g_utf8_validate_len(data, len, NULL))
        change->text = arena_keep(arena, g_steal_pointer(&data), g_free);
    else if (tracked)
        change->base64 = arena_keep(arena, g_base64_encode((const guchar *)data, len), g_free);
    else
        return FALSE;
    change->executable = (info.st_mode & S_IXUSR) != 0;
    *room -= MIN(len, *room);
    return TRUE;
}

static void read_conflict(EventFile *change, char *const *fields, Arena *arena)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    for (int i = 0; i < STAGES; i++) {
        g_autofree char *entry = g_strdup_printf("%s %s %d", fields[FIELD_STAGE_MODES + i],
                                                 fields[FIELD_STAGE_IDS + i], i + 1);
        g_strv_builder_add(entries, entry);
    }
    change->index = keep_list(arena, entries);
}

/* An id is a hash of the content, so none is stored where the file itself will do, or where it
 * holds credentials. */
static void read_staged(EventFile *change, char *const *fields, Arena *arena)
{
    const char *letters = fields[FIELD_LETTERS];
    change->intended = g_str_equal(letters, ".A");
    if (*letters == '.')
        return;
    gboolean is_file = *letters != 'D' && !g_str_equal(fields[FIELD_INDEX_MODE], "160000");
    change->staged = is_file && (letters[1] == '.' || credential_is_file(change->path));
    if (change->staged)
        return;
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    g_autofree char *entry =
        g_strdup_printf("%s %s 0", fields[FIELD_INDEX_MODE], fields[FIELD_INDEX_ID]);
    g_strv_builder_add(entries, entry);
    change->index = keep_list(arena, entries);
}

/* NULL for a line that is about no file. */
static EventFile *read_status_line(const char *line, Arena *arena)
{
    guint count = *line == '1' ? CHANGED_FIELDS : *line == 'u' ? UNMERGED_FIELDS : UNTRACKED_FIELDS;
    g_auto(GStrv) fields = g_strsplit(line, " ", (int)count);
    if (!strchr("1u?", *line) || g_strv_length(fields) != count)
        return NULL;
    EventFile *change = g_new0(EventFile, 1);
    change->path = arena_keep(arena, g_strdup(fields[count - 1]), g_free);
    if (*line == '1')
        read_staged(change, fields, arena);
    else if (*line == 'u')
        read_conflict(change, fields, arena);
    return change;
}

/* Returns whether every change is listed, with or without its content. */
static gboolean list_changes(GPtrArray *changes, const char *root, Arena *arena)
{
    GPid pid = 0;
    FILE *output =
        open_git(root, "status --porcelain=v2 -z --no-renames --untracked-files=all", &pid);
    if (!output)
        return FALSE;
    size_t room = GIT_STATE_MAX_TOTAL_BYTES;
    for (;;) {
        g_autofree char *item = read_item(output, '\0');
        if (!item || changes->len == GIT_STATE_MAX_CHANGES)
            return close_git(output, pid) && !item;
        EventFile *change = read_status_line(item, arena);
        if (!change)
            continue;
        g_ptr_array_add(changes, change);
        g_autofree char *path = g_build_filename(root, change->path, NULL);
        change->omitted = !read_content(change, path, *item != '?', &room, arena);
    }
}

/* Redaction does not see into base64, and a placeholder could break a binary file, so one that
 * holds a credential is left out. */
static void omit_encoded_credentials(GPtrArray *changes)
{
    gboolean any_encoded = FALSE;
    ARRAY_EACH (const EventFile, change, changes)
        any_encoded |= change->base64 != NULL;
    if (!any_encoded)
        return;

    /* One file may name a credential that stands bare in another. */
    g_autoptr(Redactor) redactor = redactor_new();
    ARRAY_EACH (const EventFile, change, changes) {
        g_autofree char *text = event_file_text(change);
        g_free(text ? redactor_text(redactor, text) : NULL);
    }
    ARRAY_EACH (EventFile, change, changes) {
        g_autofree char *text = change->base64 ? event_file_text(change) : NULL;
        g_autofree char *redacted = text ? redactor_text(redactor, text) : NULL;
        if (redacted)
            *change = (EventFile){.path = change->path,
                                  .omitted = TRUE,
                                  .credentials = TRUE,
                                  .staged = change->staged};
    }
}

/* A ref that only leads to another, such as origin/HEAD, is left out. */
static void read_refs(EventWorkspace *workspace, const char *const *lines, Arena *arena)
{
    g_autoptr(GStrvBuilder) refs = g_strv_builder_new();
    gboolean has_stash = FALSE;
    guint count = 0;
    for (; lines[count] && count < GIT_STATE_MAX_REFS; count++) {
        g_autofree char *entry = g_strdup(lines[count]);
        if (g_str_has_suffix(entry, " refs/stash "))
            has_stash = TRUE;
        else if (g_str_has_suffix(entry, " "))
            g_strv_builder_add(refs, g_strchomp(entry));
    }
    workspace->refs = keep_list(arena, refs);
    workspace->more_refs = lines[count] != NULL;
    if (has_stash || workspace->more_refs)
        workspace->stash = ask_git(workspace->root, "rev-list -g refs/stash --", arena);
}

/* `places` is the answer to ASK_PLACES. */
static void read_places(EventWorkspace *workspace, const char *const *places, Arena *arena)
{
    if (!places || !places[0] || !places[1])
        return;
    g_autofree char *folder = g_canonicalize_filename(places[0], workspace->root);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_strv_builder_add(names, name);
    workspace->worktrees = listing ? keep_list(arena, names) : NULL;

    g_autofree char *merge_head = g_canonicalize_filename(places[1], workspace->root);
    if (g_file_test(merge_head, G_FILE_TEST_EXISTS))
        workspace->merging =
            first_line(ask_git(workspace->root, "rev-parse --verify --quiet MERGE_HEAD", arena));
}

EventWorkspace git_state_read(const char *path, Arena *arena)
{
    const char *root = first_line(ask_git(path, "rev-parse --show-toplevel", arena));
    if (!root)
        return (EventWorkspace){.path = path};
    FILE *outputs[ASK_COUNT];
    GPid pids[ASK_COUNT] = {0};
    for (Question i = 0; i < ASK_COUNT; i++)
        outputs[i] = open_git(root, questions[i], &pids[i]);
    EventWorkspace workspace = {.path = path, .root = root};
    workspace.changes = arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                   (GDestroyNotify)g_ptr_array_unref);

    gboolean complete = list_changes(workspace.changes, root, arena);
    omit_encoded_credentials(workspace.changes);
    ARRAY_EACH (const EventFile, change, workspace.changes)
        complete &= !change->omitted;
    workspace.complete = complete ? MAYBE_TRUE : MAYBE_FALSE;

    const char *const *answers[ASK_COUNT];
    for (Question i = 0; i < ASK_COUNT; i++)
        answers[i] = read_lines(outputs[i], pids[i], arena);
    workspace.commit = first_line(answers[ASK_COMMIT]);
    workspace.branch = first_line(answers[ASK_BRANCH]);
    workspace.author = first_line(answers[ASK_AUTHOR]);
    workspace.remotes = first_line(answers[ASK_REMOTES]) ? answers[ASK_REMOTES] : NULL;
    if (answers[ASK_REFS])
        read_refs(&workspace, answers[ASK_REFS], arena);
    read_places(&workspace, answers[ASK_PLACES], arena);
    return workspace;
}
