/* One call may be stored several times: in a transcript, in a fork of it, in its import and in a
 * recording. Its key tells the first three, and the last if the model gave it a random id. Else a
 * recorded call is paired with one like it that a transcript has from the time of the recording. */
#include "history/history.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "evals/draft/path_map.h"
#include "history/cache.h"
#include "history/past_call.h"
#include "history/project.h"
#include "recorder/import/locate.h"
#include "trace/store.h"

/* Brackets would be a wildcard to a shell, which a gate may treat otherwise. */
#define REDACTED_WORD "REDACTED"
#define QUARTER_HOUR_S (15 * 60)

/* A row of `sources`. All is borrowed. */
typedef struct {
    gint64 id;
    const char *harness; /* interned */
    const char *workspace;
    PathMap map; /* from the folder that project_find_root gives */
    gint64 recorded_from_us;
    gint64 recorded_to_us;
} Source;

/* A call that a recording may also have. */
typedef struct {
    const char *harness;
    gint64 time_us;
} Unpaired;

typedef struct {
    const HistorySpec *spec;
    const UserPaths *user;
    const GPtrArray *profiles;
    History *history;
    GHashTable *keys;
    GHashTable *calls;    /* from what tells distinct calls apart to CheckCall */
    GHashTable *others;   /* from its name to OtherTool */
    GHashTable *unpaired; /* from the hash of an input to an array of Unpaired */
    GHashTable *quarters; /* of an hour, in which a call was made */
} Gathering;

static const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static gboolean is_repeat(const Gathering *gathering, const Source *source, const PastCall *call)
{
    if (!g_hash_table_add(gathering->keys, GSIZE_TO_POINTER(call->key)))
        return TRUE;
    if (call->has_own_id)
        return FALSE;
    gpointer hash = GUINT_TO_POINTER(g_str_hash(call->input));
    GArray *alike = g_hash_table_lookup(gathering->unpaired, hash);
    if (!source->recorded_from_us) {
        if (!alike) {
            alike = g_array_new(FALSE, FALSE, sizeof(Unpaired));
            g_hash_table_insert(gathering->unpaired, hash, alike);
        }
        g_array_append_vals(alike, &(Unpaired){source->harness, call->time_us}, 1);
        return FALSE;
    }
    for (guint i = 0; alike && i < alike->len; i++) {
        Unpaired other = g_array_index(alike, Unpaired, i);
        if (other.harness == source->harness && other.time_us >= source->recorded_from_us &&
            other.time_us <= source->recorded_to_us) {
            g_array_remove_index_fast(alike, i);
            return TRUE;
        }
    }
    return FALSE;
}

/* A harness names the folder of a project's memory after the project's path, and treats only that
 * one as its own. NULL for a file in no such folder. */
static char *map_memory_file(const GPtrArray *profiles, const char *file)
{
    ARRAY_EACH (const Profile, profile, g_str_has_prefix(file, "~/") ? profiles : NULL) {
        const char *place = json_text(profile->places, "memory_file");
        const char *open = place ? strstr(place, "{{") : NULL;
        if (!open || strncmp(file, place, open - place) != 0)
            continue;
        const char *rest = strchr(file + (open - place), '/');
        const char *after = strchr(open, '/');
        if (rest && strncmp(rest, after, strrchr(place, '/') + 1 - after) == 0)
            return g_strdup_printf("%.*s%s", (int)(after - place), place, rest);
    }
    return NULL;
}

/* Fills in the input, the subject and the folder. */
static void map_call(const Gathering *gathering, const Source *source, const PastCall *past,
                     CheckCall *call)
{
    const PathMap *map = &source->map;
    Folders folders = {.home = map->home, .workspace = map->workspace};
    g_autofree char *directory =
        path_map_resolve(map, source->workspace, past->directory ? past->directory : ".");
    /* The user's own paths are left for `check`, which also knows their repository. */
    gboolean is_own = g_str_equal(map->workspace, gathering->user->workspace) &&
                      g_str_equal(map->home, gathering->user->home);
    if (past->action == ACTION_SHELL || past->action == ACTION_FETCH ||
        past->action == ACTION_MCP) {
        call->input = g_strdup(past->input);
        call->subject = is_own || past->action != ACTION_SHELL ? g_strdup(past->input)
                                                               : path_map_text(map, past->input);
    } else {
        g_autofree char *path = path_map_resolve(map, directory, past->input);
        call->input = folders_shorten(&folders, path);
        call->subject = map_memory_file(gathering->profiles, call->input);
        if (!call->subject)
            call->subject = is_own ? g_strdup(path) : path_map_text(map, path);
    }
    GString *subject = g_string_new(call->subject);
    g_string_replace(subject, REDACTED, REDACTED_WORD, 0);
    g_free(call->subject);
    call->subject = g_string_free(subject, FALSE);
    if (past->action == ACTION_SHELL && !g_str_equal(directory, map->workspace))
        call->folder = g_str_equal(directory, map->home) ? g_strdup("~")
                                                         : folders_shorten(&folders, directory);
}

static void count_call(const Gathering *gathering, const Source *source, const PastCall *past)
{
    CheckCall *call = g_new(CheckCall, 1);
    *call = (CheckCall){.action = past->action, .escalate = past->escalate};
    map_call(gathering, source, past, call);
    g_autofree char *key = g_strdup_printf("%d %d %s\n%s", call->action, call->escalate,
                                           call->folder ? call->folder : "", call->input);
    CheckCall *known = g_hash_table_lookup(gathering->calls, key);
    if (known) {
        check_call_free(call);
    } else {
        const char *fault = check_call_find_fault(call->action, call->subject);
        call->fault =
            fault ? g_strdup_printf("the recorded call %.*s", (int)strcspn(fault, ";"), fault)
                  : NULL;
        g_hash_table_insert(gathering->calls, g_steal_pointer(&key), known = call);
        g_ptr_array_add(gathering->history->calls, call);
    }
    known->count++;
    gathering->history->count++;
}

static void count_other_tool(const Gathering *gathering, const char *name)
{
    OtherTool *tool = g_hash_table_lookup(gathering->others, name);
    if (!tool) {
        tool = g_new(OtherTool, 1);
        *tool = (OtherTool){.name = g_strdup(name)};
        g_hash_table_insert(gathering->others, tool->name, tool);
        g_ptr_array_add(gathering->history->others, tool);
    }
    tool->count++;
}

static void note_time(const Gathering *gathering, gint64 time)
{
    History *history = gathering->history;
    if (!time)
        return;
    history->first = history->first ? MIN(history->first, time) : time;
    history->last = MAX(history->last, time);
    g_hash_table_add(gathering->quarters, GSIZE_TO_POINTER(time / QUARTER_HOUR_S));
}

static void gather_calls(Db *db, const Gathering *gathering, const Source *source)
{
    History *history = gathering->history;
    gboolean has_counted = FALSE;
    sqlite3_stmt *row = db_query(db,
                                 "SELECT key, has_own_id, time, action, input, directory, escalate"
                                 " FROM past_calls WHERE source = ?1",
                                 "i", source->id);
    while (history->calls->len <= CHECK_MAX_CALLS && db_next(db, row)) {
        PastCall call = {sqlite3_column_int64(row, 0), sqlite3_column_int(row, 1),
                         sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3),
                         column_text(row, 4),          column_text(row, 5),
                         sqlite3_column_int(row, 6)};
        gint64 time = call.time_us / G_USEC_PER_SEC;
        if (is_repeat(gathering, source, &call))
            continue;
        if (time < gathering->spec->since) {
            history->earlier++;
            continue;
        }
        has_counted = TRUE;
        note_time(gathering, time);
        if (call.action == ACTION_CALL)
            count_other_tool(gathering, call.input);
        else
            count_call(gathering, source, &call);
    }
    history->sessions += has_counted;
}

static void add_problems(History *history, const char *lines)
{
    g_auto(GStrv) problems = g_strsplit(lines ? lines : "", "\n", -1);
    for (char **problem = problems; *problem; problem++)
        g_ptr_array_add(history->problems, g_strdup(*problem));
}

/* `row` is of the query in gather_sources. */
static void gather_source(Db *db, const Gathering *gathering, sqlite3_stmt *row)
{
    const UserPaths *user = gathering->user;
    History *history = gathering->history;
    const char *workspace = column_text(row, 2);
    const char *home = column_text(row, 3);
    gboolean has_calls = sqlite3_column_int(row, 8);
    gboolean is_placed = workspace && g_path_is_absolute(workspace);
    if (history->project && is_placed && !project_holds(user, workspace)) {
        history->elsewhere += has_calls;
        return;
    }
    add_problems(history, column_text(row, 6));
    add_problems(history, column_text(row, 7));
    if (history->project && !is_placed) {
        history->unplaced += has_calls;
        return;
    }
    g_autofree char *folder =
        g_canonicalize_filename(is_placed ? workspace : user->workspace, NULL);
    g_autofree char *root = project_find_root(user, folder);
    Source source = {
        .id = sqlite3_column_int64(row, 0),
        .harness = g_intern_string(column_text(row, 1)),
        .workspace = folder,
        .map = {.workspace = root, .home = home && g_path_is_absolute(home) ? home : user->home},
        .recorded_from_us = sqlite3_column_int64(row, 4),
        .recorded_to_us = sqlite3_column_int64(row, 5),
    };
    gather_calls(db, gathering, &source);
}

static void gather_sources(Db *db, const Gathering *gathering, const GPtrArray *paths,
                           gboolean recordings)
{
    ARRAY_EACH (const char, path, paths) {
        sqlite3_stmt *row =
            db_query(db,
                     "SELECT id, harness, workspace, home, recorded_from, recorded_to, problems,"
                     " unfinished, EXISTS (SELECT 1 FROM past_calls WHERE source = id)"
                     " FROM sources WHERE path = ?1 AND (recorded_from NOT NULL) = ?2",
                     "ti", path, (gint64)recordings);
        while (db_next(db, row))
            gather_source(db, gathering, row);
    }
}

/* Every time zone begins its days at a quarter of an hour. */
static guint count_days(GHashTable *quarters)
{
    g_autoptr(GHashTable) days = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) all = g_hash_table_get_keys(quarters);
    for (const GList *link = all; link; link = link->next) {
        g_autoptr(GDateTime) time =
            g_date_time_new_from_unix_local((gint64)GPOINTER_TO_SIZE(link->data) * QUARTER_HOUR_S);
        if (time)
            g_hash_table_add(days, GINT_TO_POINTER(g_date_time_get_year(time) * 1000 +
                                                   g_date_time_get_day_of_year(time)));
    }
    return g_hash_table_size(days);
}

static int compare_calls(gconstpointer a, gconstpointer b)
{
    const CheckCall *left = *(CheckCall *const *)a;
    const CheckCall *right = *(CheckCall *const *)b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->input, right->input);
}

static int compare_tools(gconstpointer a, gconstpointer b)
{
    const OtherTool *left = *(OtherTool *const *)a;
    const OtherTool *right = *(OtherTool *const *)b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->name, right->name);
}

static void other_tool_free(gpointer data)
{
    g_free(((OtherTool *)data)->name);
    g_free(data);
}

static History *history_new(const HistorySpec *spec, const UserPaths *user)
{
    g_autofree char *own = spec->folder ? NULL : locate_describe_places();
    History *history = g_new(History, 1);
    *history = (History){
        .calls = g_ptr_array_new_with_free_func((GDestroyNotify)check_call_free),
        .others = g_ptr_array_new_with_free_func(other_tool_free),
        .places = own ? g_strconcat("Gatepost's traces, ", own, NULL) : g_strdup(spec->folder),
        .project = spec->folder ? NULL : g_strdup(user_paths_project(user)),
        .problems = g_ptr_array_new_with_free_func(g_free),
    };
    return history;
}

/* Returns an array that holds the History. `data` has only the first three members. */
static GPtrArray *gather(Db *db, gconstpointer data)
{
    Gathering gathering = *(const Gathering *)data;
    const char *folder = gathering.spec->folder;
    History *history = gathering.history = history_new(gathering.spec, gathering.user);
    g_autoptr(GPtrArray) transcripts =
        folder ? locate_transcripts_in(folder) : locate_transcripts();
    g_autoptr(GPtrArray) traces = trace_store_list(folder, history->problems);
    cache_refresh(db, gathering.profiles, transcripts, traces);

    g_autoptr(GHashTable) keys = gathering.keys = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) calls = gathering.calls =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) others = gathering.others = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) unpaired = gathering.unpaired =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) quarters = gathering.quarters = g_hash_table_new(NULL, NULL);
    gather_sources(db, &gathering, transcripts, FALSE);
    gather_sources(db, &gathering, traces, FALSE);
    gather_sources(db, &gathering, traces, TRUE);
    history->days = count_days(gathering.quarters);
    g_ptr_array_sort(history->calls, compare_calls);
    g_ptr_array_sort(history->others, compare_tools);

    GPtrArray *result = g_ptr_array_new_with_free_func((GDestroyNotify)history_free);
    g_ptr_array_add(result, history);
    return result;
}

History *history_gather(const HistorySpec *spec, GError **error)
{
    g_autoptr(GPtrArray) profiles = profile_load_builtins(error);
    g_autoptr(UserPaths) user = profiles ? user_paths_find(profiles->pdata[0], error) : NULL;
    Gathering gathering = {.spec = spec, .user = user, .profiles = profiles};
    g_autoptr(GPtrArray) result = user ? db_with_index(gather, &gathering, error) : NULL;
    g_autoptr(History) history = result ? g_ptr_array_steal_index(result, 0) : NULL;
    if (history && history->calls->len > CHECK_MAX_CALLS) {
        error_set(error, ERROR_INPUT,
                  "the history has over %d different calls; take a part of it, as with --since 30d",
                  CHECK_MAX_CALLS);
        return NULL;
    }
    return g_steal_pointer(&history);
}

void history_free(History *history)
{
    if (!history)
        return;
    g_ptr_array_unref(history->calls);
    g_ptr_array_unref(history->others);
    g_ptr_array_unref(history->problems);
    g_free(history->places);
    g_free(history->project);
    g_free(history);
}

double history_per_day(const History *history, guint count)
{
    return (double)count / MAX(history->days, 1);
}
