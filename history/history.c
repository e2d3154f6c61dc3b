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

static const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void count_call(const Gathering *gathering, const HistorySource *source,
                       const PastCall *past)
{
    CheckCall *call = mapping_make_call(past, source, gathering->user, gathering->profiles);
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

static void gather_calls(Db *db, const Gathering *gathering, gint64 id, const HistorySource *source)
{
    History *history = gathering->history;
    gboolean has_counted = FALSE;
    sqlite3_stmt *row =
        db_query(db,
                 "SELECT identity, key, has_own_id, time, action, input, directory, escalate"
                 " FROM past_calls WHERE source = ?1",
                 "i", id);
    while (history->calls->len <= CHECK_MAX_CALLS && db_next(db, row)) {
        PastCall call = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                         sqlite3_column_int(row, 2),   sqlite3_column_int64(row, 3),
                         sqlite3_column_int(row, 4),   column_text(row, 5),
                         column_text(row, 6),          sqlite3_column_int(row, 7)};
        gint64 time = call.time_us / G_USEC_PER_SEC;
        if (!repeats_add(gathering->repeats, source, &call))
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
        history->has_elsewhere |= has_calls;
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
    HistorySource source = {
        .harness = g_intern_string(column_text(row, 1)),
        .workspace = folder,
        .map = {.workspace = root, .home = home && g_path_is_absolute(home) ? home : user->home},
        .recorded_from_us = sqlite3_column_int64(row, 4),
        .recorded_to_us = sqlite3_column_int64(row, 5),
    };
    gather_calls(db, gathering, sqlite3_column_int64(row, 0), &source);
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
    g_auto(Gathering) gathering = *(const Gathering *)data;
    const char *folder = gathering.spec->folder;
    History *history = gathering.history = history_new(gathering.spec, gathering.user);
    g_autoptr(GPtrArray) transcripts =
        folder ? locate_transcripts_in(folder) : locate_transcripts();
    g_autoptr(GPtrArray) traces = trace_store_list(folder, history->problems);
    cache_refresh(db, gathering.profiles, transcripts, traces);

    gathering.repeats = repeats_new();
    gathering.calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gathering.others = g_hash_table_new(g_str_hash, g_str_equal);
    gathering.quarters = g_hash_table_new(NULL, NULL);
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
