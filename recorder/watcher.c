#include "recorder/watcher.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/unified.h"
#include "recorder/package_folders.h"
#include "recorder/skill_data.h"
#include "recorder/tracked_call.h"
#include "recorder/tree.h"
#include "trace/content_hash.h"

/* Of the files that one check finds changed. */
#define MAX_HASHED_BYTES (128 << 20)
#define MAX_FILES G_STRINGIFY(TREE_MAX_ENTRIES)
#define MAX_FOLDERS G_STRINGIFY(TREE_MAX_FOLDERS)
#define TOO_LARGE                                                                                  \
    "the workspace has more than " MAX_FILES " files or " MAX_FOLDERS                              \
    " folders, so changes in the deepest are not recorded"

/* Folders that tools churn through. Only their coming and going is noted. */
static const char *const opaque_folders[] = {PACKAGE_FOLDERS, "__pycache__", NULL};
/* Files that many harnesses read. */
static const MemoryGlob common_memory[] = {
    {"**/AGENTS.md", MEMORY_TIER_RULES},
    {"MEMORY.md", MEMORY_TIER_MEMORY},
    {".agents/skills/**", MEMORY_TIER_SKILL},
};
static const EventChange event_changes[] = {
    [TREE_CREATED] = EVENT_CHANGE_CREATED,
    [TREE_MODIFIED] = EVENT_CHANGE_MODIFIED,
    [TREE_DELETED] = EVENT_CHANGE_DELETED,
};

/* A `files` event in the making. Its texts are borrowed. */
typedef struct {
    const char *call_id; /* NULL if no one call is the cause */
    GPtrArray *changed;  /* these four end with NULL */
    GPtrArray *deleted;
    GPtrArray *created;
    GPtrArray *hashes; /* its own */
    gint64 omitted;
} FileList;

struct Watcher {
    TraceSeries *series;
    const Folders *folders;
    GPtrArray *memory; /* of borrowed MemoryGlob */
    GStrv ignored;     /* borrowed; may be NULL */
    Tree *tree;
    GHashTable *warnings; /* those given so far */
    GHashTable *between;  /* the paths that changed while no call ran, until an event lists them */
    ContentHasher *hasher;
    size_t hashed_bytes; /* in this check */
};

static MemoryTier find_tier(const Watcher *watcher, const char *path)
{
    ARRAY_EACH (const MemoryGlob, entry, watcher->memory) {
        if (folders_match(watcher->folders, entry->path, path))
            return entry->tier;
    }
    return MEMORY_TIER_NONE;
}

/* A glob that starts with ** leads everywhere, and so singles out no folder. */
static gboolean holds_memory(const Watcher *watcher, const char *folder)
{
    ARRAY_EACH (const MemoryGlob, entry, watcher->memory) {
        const char *glob = entry->path;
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
    ARRAY_EACH (const MemoryGlob, entry, watcher->memory) {
        const char *glob = entry->path;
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
    watcher->memory = g_ptr_array_new();
    if (profile)
        g_ptr_array_extend(watcher->memory, profile->memory, NULL, NULL);
    for (size_t i = 0; !profile && i < G_N_ELEMENTS(common_memory); i++)
        g_ptr_array_add(watcher->memory, (MemoryGlob *)&common_memory[i]);
    watcher->ignored = profile ? profile->ignore : NULL;
    g_autoptr(GPtrArray) tops = list_tops(watcher);
    watcher->tree = tree_new(folders->root, tops, choose_interest, watcher);
    watcher->warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watcher->between = g_hash_table_new_similar(watcher->warnings);
    watcher->hasher = content_hasher_new(folders->workspace, folders->home);
    warn_of_gaps(watcher, tell);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    if (!watcher)
        return;
    tree_free(watcher->tree);
    g_ptr_array_unref(watcher->memory);
    g_hash_table_unref(watcher->warnings);
    g_hash_table_unref(watcher->between);
    content_hasher_free(watcher->hasher);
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

/* Writes `event` as caused by `call_id` or, if that is NULL, by one of `calls`. */
static void write_with_cause(Watcher *watcher, Event event, const char *call_id,
                             const GPtrArray *calls)
{
    g_autofree const char **ids =
        !call_id && calls->len ? g_new0(const char *, calls->len + 1) : NULL;
    for (guint i = 0; ids && i < calls->len; i++)
        ids[i] = ((const TrackedCall *)calls->pdata[i])->id;
    event.call_id = call_id;
    event.candidates = ids;
    trace_series_add(watcher->series, &event);
}

static void write_memory(Watcher *watcher, const TreeChange *change, const GPtrArray *calls)
{
    if (change->before && change->after && g_bytes_equal(change->before, change->after))
        return;
    g_autofree char *path = folders_shorten(watcher->folders, change->path);
    gboolean known = (change->before || change->kind == TREE_CREATED) &&
                     (change->after || change->kind == TREE_DELETED) &&
                     !pattern_match(SKILL_DATA_PATTERN, change->path);
    g_autofree char *diff = known ? unified_diff(path, change->before, change->after) : NULL;
    MemoryTier tier = find_tier(watcher, change->path);
    gboolean is_new_policy = tier == MEMORY_TIER_POLICY && calls->len == 0 && diff && change->after;
    g_autofree char *text = is_new_policy ? text_copy_bytes(change->after) : NULL;
    Event event = {.kind = EVENT_MEMORY_WRITE};
    event.memory_write = (EventMemoryWrite){
        .path = change->path,
        .tier = tier,
        .change = event_changes[change->kind],
        .diff = diff,
        .text = text,
    };
    write_with_cause(watcher, event, find_cause(calls, path), calls);
}

static gboolean is_ignored(const Watcher *watcher, const char *path)
{
    g_autofree char *bare = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
    for (char **glob = watcher->ignored; glob && *glob; glob++) {
        if (folders_match(watcher->folders, *glob, bare))
            return TRUE;
    }
    return FALSE;
}

static void file_list_free(gpointer data)
{
    FileList *list = data;
    g_ptr_array_unref(list->changed);
    g_ptr_array_unref(list->deleted);
    g_ptr_array_unref(list->created);
    g_ptr_array_unref(list->hashes);
    g_free(list);
}

/* `lists` holds a FileList for each cause. */
static FileList *find_list(GPtrArray *lists, const char *call_id)
{
    ARRAY_EACH (FileList, list, lists) {
        if (g_strcmp0(list->call_id, call_id) == 0)
            return list;
    }
    FileList *list = g_new0(FileList, 1);
    list->call_id = call_id;
    list->changed = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    list->deleted = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    list->created = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    list->hashes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_ptr_array_add(lists, list);
    return list;
}

static char *hash_file(Watcher *watcher, const char *path)
{
    mode_t mode = 0;
    g_autoptr(GBytes) content =
        tree_read(watcher->tree, path, MAX_HASHED_BYTES - watcher->hashed_bytes, &mode);
    if (!content)
        return g_strdup("");
    watcher->hashed_bytes =
        MIN(watcher->hashed_bytes + g_bytes_get_size(content), MAX_HASHED_BYTES);
    return content_hash(watcher->hasher, content, mode);
}

/* `path` is that of the change, from the workspace. */
static void list_change(Watcher *watcher, FileList *list, const TreeChange *change,
                        const char *path)
{
    GPtrArray *paths = change->kind == TREE_DELETED ? list->deleted : list->changed;
    if (paths->len == WATCHER_MAX_LISTED_PATHS) {
        list->omitted++;
        return;
    }
    g_ptr_array_add(paths, (char *)path);
    if (change->kind == TREE_CREATED)
        g_ptr_array_add(list->created, (char *)path);
    if (change->kind != TREE_DELETED)
        g_ptr_array_add(list->hashes, hash_file(watcher, change->path));
}

static void write_files(Watcher *watcher, const FileList *list, const GPtrArray *calls)
{
    guint count = 0;
    g_autofree gpointer *between = g_hash_table_get_keys_as_array(watcher->between, &count);
    qsort((void *)between, count, sizeof *between, array_compare_texts);
    EventFiles files = {
        .changed = (const char *const *)list->changed->pdata,
        .deleted = (const char *const *)list->deleted->pdata,
        .omitted = list->omitted,
        .created = (const char *const *)list->created->pdata,
        .hashes = (const char *const *)list->hashes->pdata,
        .between = count ? (const char *const *)between : NULL,
    };
    write_with_cause(watcher, (Event){.kind = EVENT_FILES, .files = files}, list->call_id, calls);
    g_hash_table_remove_all(watcher->between);
}

/* A call that was stopped is a candidate only if there is no other. */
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
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(file_list_free);
    ARRAY_EACH (const TreeChange, change, changes) {
        if (change->kept)
            write_memory(watcher, change, calls);
        const char *path = folders_below(watcher->folders->workspace, change->path);
        if (!path || is_ignored(watcher, change->path))
            continue;
        if (calls->len > 0)
            list_change(watcher, find_list(lists, find_cause(calls, path)), change, path);
        else if (g_hash_table_size(watcher->between) < WATCHER_MAX_LISTED_PATHS)
            g_hash_table_add(watcher->between, g_strdup(path));
    }
    ARRAY_EACH (const FileList, list, lists)
        write_files(watcher, list, calls);
    watcher->hashed_bytes = 0;
    warn_of_gaps(watcher, NULL);
}

const char *watcher_why_incomplete(const Watcher *watcher)
{
    if (tree_failure(watcher->tree))
        return tree_failure(watcher->tree);
    return tree_is_partial(watcher->tree) ? TOO_LARGE : NULL;
}
