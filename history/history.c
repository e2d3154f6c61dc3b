#include "history/history.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "history/cache.h"
#include "history/mapping.h"
#include "history/project.h"
#include "history/repeats.h"
#include "recorder/import/locate.h"
#include "trace/store.h"

#define QUARTER_HOUR_S (15 * 60)

typedef struct {
    const HistorySpec *spec;
    const UserPaths *user;
    const GPtrArray *profiles;
} Request;

typedef struct {
    const Request *request;
    History *history;
    Repeats *repeats;
    GHashTable *calls;    /* from what tells distinct calls apart to CheckCall */
    GHashTable *others;   /* from its name to OtherTool */
    GHashTable *quarters; /* of an hour, in which a call was made */
} Gathering;

static void gathering_clear(Gathering *gathering)
{
    repeats_free(gathering->repeats);
    g_hash_table_unref(gathering->calls);
    g_hash_table_unref(gathering->others);
    g_hash_table_unref(gathering->quarters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

static void count_call(const Gathering *gathering, const HistorySource *source,
                       const PastCall *past)
{
    CheckCall *call =
        mapping_make_call(past, source, gathering->request->user, gathering->request->profiles);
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

/* Returns whether any of them counts. */
static gboolean gather_calls(Db *db, const Gathering *gathering, gint64 id,
                             const HistorySource *source)
{
    History *history = gathering->history;
    gboolean has_counted = FALSE;
    sqlite3_stmt *rows = cache_query_calls(db, id);
    for (PastCall call;
         history->calls->len <= CHECK_MAX_CALLS && cache_next_call(db, rows, &call);) {
        gint64 time = call.time_us / G_USEC_PER_SEC;
        if (!repeats_add(gathering->repeats, source, &call))
            continue;
        if (time < gathering->request->spec->since) {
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
    return has_counted;
}

static void add_problems(History *history, const char *lines)
{
    g_auto(GStrv) problems = g_strsplit(lines ? lines : "", "\n", -1);
    for (char **problem = problems; *problem; problem++)
        g_ptr_array_add(history->problems, g_strdup(*problem));
}

static gboolean gather_source(Db *db, const Gathering *gathering, const CachedSource *cached)
{
    const UserPaths *user = gathering->request->user;
    History *history = gathering->history;
    gboolean is_placed = cached->workspace && g_path_is_absolute(cached->workspace);
    if (history->project && is_placed && !project_holds(user, cached->workspace)) {
        history->has_elsewhere |= cached->has_calls;
        return FALSE;
    }
    add_problems(history, cached->problems);
    add_problems(history, cached->unfinished);
    if (history->project && !is_placed) {
        history->unplaced += cached->has_calls;
        return FALSE;
    }
    g_autofree char *folder =
        g_canonicalize_filename(is_placed ? cached->workspace : user->workspace, NULL);
    g_autofree char *root = project_find_root(user, folder);
    history->began_above |= history->project && folders_below(root, user->workspace);
    gboolean has_home = cached->home && g_path_is_absolute(cached->home);
    HistorySource source = {
        .harness = g_intern_string(cached->harness),
        .workspace = folder,
        .map = {.workspace = root, .home = has_home ? cached->home : user->home},
        .recorded_from_us = cached->recorded_from_us,
        .recorded_to_us = cached->recorded_to_us,
    };
    return gather_calls(db, gathering, cached->id, &source);
}

static void gather_sources(Db *db, const Gathering *gathering, const GPtrArray *paths,
                           gboolean recordings)
{
    ARRAY_EACH (const char, path, paths) {
        g_autofree char *parent = locate_parent(path);
        sqlite3_stmt *rows = cache_query_sources(db, path);
        for (CachedSource cached; cache_next_source(db, rows, &cached);) {
            if ((cached.recorded_from_us != 0) == recordings &&
                gather_source(db, gathering, &cached))
                gathering->history->sessions += !parent;
        }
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
    History *history = g_new(History, 1);
    *history = (History){
        .calls = g_ptr_array_new_with_free_func((GDestroyNotify)check_call_free),
        .others = g_ptr_array_new_with_free_func(other_tool_free),
        .project = spec->folder ? NULL : g_strdup(user_paths_project(user)),
        .problems = g_ptr_array_new_with_free_func(g_free),
    };
    return history;
}

/* Returns an array that holds the History. `data` is a Request. */
static GPtrArray *gather(Db *db, gconstpointer data)
{
    const Request *request = data;
    const char *folder = request->spec->folder;
    History *history = history_new(request->spec, request->user);
    g_autoptr(GPtrArray) transcripts =
        folder ? locate_transcripts_in(folder) : locate_transcripts();
    g_autoptr(GPtrArray) traces = trace_store_list(folder, history->problems);
    cache_refresh(db, request->profiles, transcripts, traces);

    g_auto(Gathering) gathering = {
        .request = request,
        .history = history,
        .repeats = repeats_new(),
        .calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .others = g_hash_table_new(g_str_hash, g_str_equal),
        .quarters = g_hash_table_new(NULL, NULL),
    };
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
    Request request = {.spec = spec, .user = user, .profiles = profiles};
    g_autoptr(GPtrArray) result = user ? db_with_index(gather, &request, error) : NULL;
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
    g_free(history->project);
    g_free(history);
}

double history_per_day(const History *history, guint count)
{
    return (double)count / MAX(history->days, 1);
}
