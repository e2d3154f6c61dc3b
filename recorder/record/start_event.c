#include "recorder/record/start_event.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/array.h"
#include "base/text.h"
#include "trace/credential.h"
#include "trace/event.h"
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
static gboolean describe_content(cJSON *change, const char *path, gboolean tracked, size_t *room)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        json_set_bool(change, "deleted", TRUE);
        return TRUE;
    }
    g_autofree char *data = S_ISLNK(info.st_mode) ? g_file_read_link(path, NULL) : NULL;
    if (data) {
        json_set_text(change, "link", data);
        return TRUE;
    }
    if (credential_is_file(path)) {
        json_set_bool(change, "credentials", TRUE);
        return FALSE;
    }
    gsize len = 0;
    if (!S_ISREG(info.st_mode) || (size_t)info.st_size > MIN(*room, START_EVENT_MAX_FILE_BYTES) ||
        !g_file_get_contents(path, &data, &len, NULL))
        return FALSE;
    gboolean is_text = g_utf8_validate_len(data, len, NULL);
    if (!is_text && !tracked)
        return FALSE;
    g_autofree char *encoded = is_text ? NULL : g_base64_encode((const guchar *)data, len);
    json_set_text(change, is_text ? "text" : "base64", is_text ? data : encoded);
    if (info.st_mode & S_IXUSR)
        json_set_bool(change, "executable", TRUE);
    *room -= MIN(len, *room);
    return TRUE;
}

/* Returns whether all is there. */
static gboolean list_changes(cJSON *changes, const char *root)
{
    GPid pid = 0;
    FILE *output = open_git(root, "status --porcelain -z --no-renames --untracked-files=all", &pid);
    if (!output)
        return FALSE;
    gboolean complete = TRUE;
    size_t room = START_EVENT_MAX_TOTAL_BYTES;
    for (int count = 0;; count++) {
        g_autofree char *item = read_item(output, '\0');
        if (!item || count == START_EVENT_MAX_CHANGES)
            return close_git(output, pid) && complete && !item;
        cJSON *change = json_push_object(changes);
        g_autofree char *path = g_build_filename(root, item + STATUS_PREFIX_LEN, NULL);
        json_set_text(change, "path", item + STATUS_PREFIX_LEN);
        if (!describe_content(change, path, *item != '?', &room)) {
            json_set_bool(change, "omitted", TRUE);
            complete = FALSE;
        }
    }
}

/* Redaction does not see into base64, and a placeholder could break a binary file, so one that
 * holds a credential is left out. Returns whether any was. */
static gboolean omit_encoded_credentials(cJSON *changes)
{
    g_autoptr(Redactor) redactor = NULL;
    JSON_EACH (change, changes) {
        if (!redactor && json_text(change, "base64"))
            redactor = redactor_new();
    }
    /* One file may name a credential that stands bare in another. */
    JSON_EACH (change, redactor ? changes : NULL) {
        g_autofree char *text = event_stored_text(change);
        g_free(text ? redactor_text(redactor, text) : NULL);
    }
    gboolean omitted = FALSE;
    JSON_EACH (change, changes) {
        g_autofree char *text = json_text(change, "base64") ? event_stored_text(change) : NULL;
        g_autofree char *redacted = text ? redactor_text(redactor, text) : NULL;
        if (!redacted)
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(change, "base64");
        cJSON_DeleteItemFromObjectCaseSensitive(change, "executable");
        json_set_bool(change, "credentials", TRUE);
        json_set_bool(change, "omitted", TRUE);
        omitted = TRUE;
    }
    return omitted;
}

cJSON *start_event_describe_workspace(const char *workspace)
{
    cJSON *state = cJSON_CreateObject();
    json_set_text(state, "path", workspace);
    g_autofree char *root = ask_git(workspace, "rev-parse --show-toplevel");
    if (!root)
        return state;
    g_autofree char *commit = ask_git(root, "rev-parse --verify --quiet HEAD");
    g_autofree char *branch = ask_git(root, "symbolic-ref --short --quiet HEAD");
    json_set_text(state, "root", root);
    json_set_text(state, "commit", commit);
    json_set_text(state, "branch", branch);
    cJSON *changes = cJSON_AddArrayToObject(state, "changes");
    gboolean complete = list_changes(changes, root);
    gboolean omitted = omit_encoded_credentials(changes);
    json_set_bool(state, "complete", complete && !omitted);
    return state;
}

void start_event_add_policy(cJSON *files, const char *name, const char *scope, const char *data,
                            size_t len)
{
    g_autofree char *hash = text_sha256(data, len);
    gboolean is_text = len <= START_EVENT_MAX_FILE_BYTES && g_utf8_validate_len(data, len, NULL);
    cJSON *entry = json_push_object(files);
    json_set_text(entry, "path", name);
    json_set_text(entry, "scope", scope);
    json_set_text(entry, "sha256", hash);
    json_set_text(entry, "text", is_text ? (len ? data : "") : NULL);
}

cJSON *start_event_describe_policy(const Profile *profile, const Folders *places)
{
    cJSON *files = cJSON_CreateArray();
    g_autoptr(GPtrArray) found = profile ? policy_find(profile, places) : NULL;
    ARRAY_EACH (const FoundFile, file, found) {
        if (!g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autoptr(GBytes) content = document_read_file(file->path, NULL);
        if (content)
            start_event_add_policy(files, file->name, policy_scope_names[file->scope],
                                   g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    }
    return files;
}
