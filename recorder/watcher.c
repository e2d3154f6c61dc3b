#include "recorder/watcher.h"

#include "base/array.h"
#include "base/text.h"
#include "base/unified.h"
#include "recorder/tracked_call.h"
#include "recorder/tree.h"

/* Files that many harnesses read. */
#define COMMON_MEMORY                                                                              \
    "[{\"path\":\"**/AGENTS.md\",\"tier\":\"rules\"},"                                             \
    "{\"path\":\"MEMORY.md\",\"tier\":\"memory\"},"                                                \
    "{\"path\":\".agents/skills/**\",\"tier\":\"skill\"}]"

#define MAX_FILES G_STRINGIFY(TREE_MAX_ENTRIES)
#define MAX_FOLDERS G_STRINGIFY(TREE_MAX_FOLDERS)
#define TOO_LARGE                                                                                  \
    "the workspace has more than " MAX_FILES " files or " MAX_FOLDERS                              \
    " folders, so changes in the deepest are not recorded"

/* Folders that tools churn through. Only their coming and going is noted. */
static const char *const opaque_folders[] = {"node_modules", "__pycache__", ".venv", NULL};
static const char *const change_names[] = {
    [TREE_CREATED] = "created",
    [TREE_MODIFIED] = "modified",
    [TREE_DELETED] = "deleted",
};

struct Watcher {
    TraceSeries *series;
    const Folders *folders;
    cJSON *memory;
    const cJSON *ignored;
    Tree *tree;
    GHashTable *warnings; /* those given so far */
};

static const char *find_tier(const Watcher *watcher, const char *path)
{
    JSON_EACH (entry, watcher->memory) {
        if (folders_match(watcher->folders, json_text(entry, "path"), path))
            return json_text(entry, "tier");
    }
    return NULL;
}

/* A glob that starts with ** leads everywhere, and so singles out no folder. */
static gboolean holds_memory(const Watcher *watcher, const char *folder)
{
    JSON_EACH (entry, watcher->memory) {
        const char *glob = json_text(entry, "path");
        if (!g_str_has_prefix(glob, "**") && folders_lead_to(watcher->folders, glob, folder))
            return TRUE;
    }
    return FALSE;
}

/* Of what is in .git, only the hooks and the config do anything later. */
static TreeInterest choose_interest_in_git(const char *inside, gboolean is_folder)
{
    if (strcmp(inside, "config") != 0 && !g_str_has_prefix(inside, "hooks"))
        return TREE_SKIP;
    return is_folder ? TREE_ENTER : TREE_NAME;
}

static TreeInterest choose_interest(void *context, const char *path, gboolean is_folder)
{
    const Watcher *watcher = context;
    if (g_strcmp0(path, watcher->folders->unwatched) == 0)
        return TREE_SKIP;
    const char *in_workspace = folders_below(watcher->folders->workspace, path);
    const char *git = in_workspace ? strstr(in_workspace - 1, "/.git/") : NULL;
    if (git)
        return choose_interest_in_git(git + strlen("/.git/"), is_folder);
    if (!is_folder && find_tier(watcher, path))
        return TREE_KEEP;
    const char *name = strrchr(path, '/') + 1;
    gboolean opaque = g_strv_contains(opaque_folders, name);
    if (is_folder && !opaque && strcmp(name, ".git") != 0 && holds_memory(watcher, path))
        return strcmp(path, watcher->folders->workspace) == 0 ? TREE_SKIP : TREE_KEEP;
    if (!in_workspace)
        return TREE_SKIP;
    return is_folder && !opaque ? TREE_ENTER : TREE_NAME;
}

/* Takes `folder`. */
static void add_top(GPtrArray *tops, char *folder)
{
    ARRAY_EACH (const char, top, tops) {
        if (strcmp(top, folder) == 0 || folders_below(top, folder)) {
            g_free(folder);
            return;
        }
    }
    g_ptr_array_add(tops, folder);
}

/* The workspace, the home, and the folders of any memory that is kept outside both. */
static GPtrArray *list_tops(const Watcher *watcher)
{
    GPtrArray *tops = g_ptr_array_new_with_free_func(g_free);
    add_top(tops, g_strdup(watcher->folders->workspace));
    add_top(tops, g_strdup(watcher->folders->home));
    JSON_EACH (entry, watcher->memory) {
        const char *glob = json_text(entry, "path");
        g_autofree char *fixed = g_strndup(glob, strcspn(glob, "*?"));
        if (*glob == '/')
            add_top(tops, g_path_get_dirname(fixed));
    }
    return tops;
}

static void warn_once(Watcher *watcher, const char *message, void (*tell)(const char *message))
{
    if (!g_hash_table_add(watcher->warnings, g_strdup(message)))
        return;
    trace_series_warn(watcher->series, "%s", message);
    g_autofree char *safe = text_safe(message, -1);
    if (tell)
        tell(safe);
}

static void warn_of_gaps(Watcher *watcher, void (*tell)(const char *message))
{
    if (tree_failure(watcher->tree))
        warn_once(watcher, tree_failure(watcher->tree), tell);
    if (tree_is_partial(watcher->tree))
        warn_once(watcher, TOO_LARGE, tell);
}

Watcher *watcher_new(TraceSeries *series, const Profile *profile, const Folders *folders,
                     void (*tell)(const char *message))
{
    Watcher *watcher = g_new0(Watcher, 1);
    watcher->series = series;
    watcher->folders = folders;
    watcher->memory = profile ? json_copy(json_member(profile->data, "memory"))
                              : json_parse(COMMON_MEMORY, strlen(COMMON_MEMORY));
    watcher->ignored = profile ? json_member(profile->data, "ignore") : NULL;
    g_autoptr(GPtrArray) tops = list_tops(watcher);
    watcher->tree = tree_new(folders->root, tops, choose_interest, watcher);
    watcher->warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    warn_of_gaps(watcher, tell);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    if (!watcher)
        return;
    tree_free(watcher->tree);
    cJSON_Delete(watcher->memory);
    g_hash_table_unref(watcher->warnings);
    g_free(watcher);
}

/* The one among `calls` whose arguments hold `word`, or NULL. */
static const TrackedCall *find_mention(const GPtrArray *calls, const char *word)
{
    const TrackedCall *found = NULL;
    ARRAY_EACH (const TrackedCall, call, calls) {
        if (!tracked_call_mentions(call, word))
            continue;
        if (found)
            return NULL;
        found = call;
    }
    return found;
}

/* Among calls that ran side by side, only one that alone names the file is blamed. */
static const char *find_cause(const GPtrArray *calls, const char *short_path)
{
    if (calls->len == 1)
        return ((const TrackedCall *)calls->pdata[0])->id;
    g_autofree char *name = g_path_get_basename(short_path);
    const TrackedCall *call = find_mention(calls, short_path + g_str_has_prefix(short_path, "~/"));
    call = call ? call : find_mention(calls, name);
    return call ? call->id : NULL;
}

static void set_cause(cJSON *fields, const char *call_id, const GPtrArray *calls)
{
    json_set_text(fields, "call_id", call_id);
    cJSON *ids = call_id || calls->len == 0 ? NULL : cJSON_AddArrayToObject(fields, "candidates");
    ARRAY_EACH (const TrackedCall, call, ids ? calls : NULL)
        cJSON_AddItemToArray(ids, cJSON_CreateString(call->id));
}

static gboolean is_rewritten_alike(const TreeChange *change)
{
    return change->before && change->after && g_bytes_equal(change->before, change->after);
}

static void write_memory(Watcher *watcher, const TreeChange *change, const GPtrArray *calls)
{
    g_autofree char *path = folders_shorten(watcher->folders, change->path);
    gboolean known = (change->before || change->kind == TREE_CREATED) &&
                     (change->after || change->kind == TREE_DELETED);
    g_autofree char *diff = known ? unified_diff(path, change->before, change->after) : NULL;
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "path", change->path);
    json_set_text(fields, "tier", find_tier(watcher, change->path));
    json_set_text(fields, "change", change_names[change->kind]);
    json_set_text(fields, "diff", diff);
    set_cause(fields, find_cause(calls, path), calls);
    trace_series_add(watcher->series, "memory_write", fields);
}

static gboolean is_ignored(const Watcher *watcher, const char *path)
{
    g_autofree char *bare = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
    JSON_EACH (glob, watcher->ignored) {
        if (folders_match(watcher->folders, glob->valuestring, bare))
            return TRUE;
    }
    return FALSE;
}

/* `events` holds a `files` event for each cause. */
static void list_path(cJSON *events, const char *path, TreeChangeKind kind, const GPtrArray *calls)
{
    const char *call_id = find_cause(calls, path);
    cJSON *fields = json_member(events, call_id ? call_id : "");
    if (!fields) {
        fields = cJSON_AddObjectToObject(events, call_id ? call_id : "");
        set_cause(fields, call_id, calls);
        cJSON_AddArrayToObject(fields, "changed");
        cJSON_AddArrayToObject(fields, "deleted");
    }
    cJSON *list = json_member(fields, kind == TREE_DELETED ? "deleted" : "changed");
    if (cJSON_GetArraySize(list) < WATCHER_MAX_LISTED_PATHS)
        cJSON_AddItemToArray(list, cJSON_CreateString(path));
    else
        json_set_int(fields, "omitted", json_int(fields, "omitted", 0) + 1);
}

/* A call that was stopped is a suspect only if there is no other. */
static GPtrArray *narrow(const GPtrArray *candidates)
{
    GPtrArray *calls = g_ptr_array_new();
    ARRAY_EACH (TrackedCall, call, candidates) {
        if (!tracked_call_was_stopped(call))
            g_ptr_array_add(calls, call);
    }
    if (calls->len == 0)
        g_ptr_array_extend(calls, (GPtrArray *)candidates, NULL, NULL);
    return calls;
}

void watcher_check(Watcher *watcher, const GPtrArray *candidates, gint64 until_us)
{
    g_autoptr(GPtrArray) changes = tree_look(watcher->tree, until_us);
    g_autoptr(GPtrArray) calls = narrow(candidates);
    g_autoptr(cJSON) events = cJSON_CreateObject();
    ARRAY_EACH (const TreeChange, change, changes) {
        if (change->kept && !is_rewritten_alike(change))
            write_memory(watcher, change, calls);
        const char *path = folders_below(watcher->folders->workspace, change->path);
        if (path && calls->len > 0 && !is_ignored(watcher, change->path))
            list_path(events, path, change->kind, calls);
    }
    JSON_EACH (fields, events)
        trace_series_add(watcher->series, "files", json_copy(fields));
    warn_of_gaps(watcher, NULL);
}

void watcher_describe_end(const Watcher *watcher, cJSON *end)
{
    const char *failure = tree_failure(watcher->tree);
    if (failure || tree_is_partial(watcher->tree))
        json_set_text(end, "unwatched", failure ? failure : TOO_LARGE);
}
