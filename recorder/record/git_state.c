#include "recorder/record/git_state.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/array.h"
#include "trace/credential.h"
#include "trace/event_text.h"
#include "trace/redact.h"

/* `git status --porcelain` puts two letters and a space before each path. */
#define STATUS_PREFIX_LEN 3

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

/* The first line that git prints, or NULL if it fails. */
static char *ask_git(const char *folder, const char *arguments)
{
    GPid pid = 0;
    FILE *output = open_git(folder, arguments, &pid);
    if (!output)
        return NULL;
    g_autofree char *line = read_item(output, '\n');
    return close_git(output, pid) ? g_steal_pointer(&line) : NULL;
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

/* Returns whether every change is listed, with or without its content. */
static gboolean list_changes(GPtrArray *changes, const char *root, Arena *arena)
{
    GPid pid = 0;
    FILE *output = open_git(root, "status --porcelain -z --no-renames --untracked-files=all", &pid);
    if (!output)
        return FALSE;
    size_t room = GIT_STATE_MAX_TOTAL_BYTES;
    for (;;) {
        g_autofree char *item = read_item(output, '\0');
        if (!item || changes->len == GIT_STATE_MAX_CHANGES)
            return close_git(output, pid) && !item;
        EventFile *change = g_new0(EventFile, 1);
        g_ptr_array_add(changes, change);
        change->path = arena_keep(arena, g_strdup(item + STATUS_PREFIX_LEN), g_free);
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
            *change = (EventFile){.path = change->path, .omitted = TRUE, .credentials = TRUE};
    }
}

EventWorkspace git_state_read(const char *path, Arena *arena)
{
    char *root = ask_git(path, "rev-parse --show-toplevel");
    if (!root)
        return (EventWorkspace){.path = path};
    EventWorkspace workspace = {.path = path, .root = arena_keep(arena, root, g_free)};
    workspace.commit = arena_keep(arena, ask_git(root, "rev-parse --verify --quiet HEAD"), g_free);
    workspace.branch =
        arena_keep(arena, ask_git(root, "symbolic-ref --short --quiet HEAD"), g_free);
    workspace.changes = arena_keep(arena, g_ptr_array_new_with_free_func(g_free),
                                   (GDestroyNotify)g_ptr_array_unref);

    gboolean complete = list_changes(workspace.changes, root, arena);
    omit_encoded_credentials(workspace.changes);
    ARRAY_EACH (const EventFile, change, workspace.changes)
        complete &= !change->omitted;
    workspace.complete = complete ? MAYBE_TRUE : MAYBE_FALSE;
    return workspace;
}
