/* A file whose size and time of change are as they were is not opened. One that was still being
 * written is read again, but only its new events are added. */
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/index_db.h"
#include "trace/index_trigrams.h"
#include "trace/reader.h"
#include "trace/store.h"

#define MAX_PROMPT_CHARS 300
#define FILTER_ROW_BYTES (256 << 10)
/* The most work that an interruption undoes, besides the trace that was being read. */
#define COMMIT_INTERVAL_US (G_USEC_PER_SEC / 2)

typedef struct {
    gint64 id;
    char *stamp;
    char *origin; /* tells a trace that grew from another in its place */
    gboolean open;
    gint64 events;
    gboolean listed;
} IndexedTrace;

typedef struct {
    Db *db;
    gint64 id;
    GByteArray *filters; /* of the entries since the last row of `trigrams` */
    Event *start;
    char *prompt;
    char *outcome;
    gint64 started_ms, ended;
    gint64 events, turns, calls, tokens, memory_writes;
    gint64 verdicts[VERDICT_COUNT];
} Indexer;

static void indexed_trace_free(gpointer data)
{
    IndexedTrace *indexed = data;
    g_free(indexed->stamp);
    g_free(indexed->origin);
    g_free(indexed);
}

static char *column_copy(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return g_strdup(text ? text : "");
}

static GHashTable *load_indexed(Db *db)
{
    GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, indexed_trace_free);
    sqlite3_stmt *row =
        db_query(db, "SELECT path, id, stamp, origin, state = 'open', events FROM traces", "");
    while (db_next(db, row)) {
        IndexedTrace indexed = {sqlite3_column_int64(row, 1), column_copy(row, 2),
                                column_copy(row, 3),          sqlite3_column_int(row, 4),
                                sqlite3_column_int64(row, 5), FALSE};
        g_hash_table_insert(all, column_copy(row, 0), g_memdup2(&indexed, sizeof indexed));
    }
    return all;
}

static void remove_trace(Db *db, gint64 id)
{
    db_run(db, "DELETE FROM texts WHERE entry IN (SELECT id FROM entries WHERE trace = ?1)", "i",
           id);
    db_run(db, "DELETE FROM entries WHERE trace = ?1", "i", id);
    db_run(db, "DELETE FROM trigrams WHERE trace = ?1", "i", id);
    db_run(db, "DELETE FROM calls WHERE trace = ?1", "i", id);
    db_run(db, "DELETE FROM paths WHERE trace = ?1", "i", id);
    db_run(db, "DELETE FROM traces WHERE id = ?1", "i", id);
}

static void tally(Indexer *indexer, const Event *event)
{
    indexer->ended = event_time(event);
    if (++indexer->events == 1)
        indexer->started_ms = event_time_us(event) / G_TIME_SPAN_MILLISECOND;
    indexer->calls += event->kind == EVENT_TOOL_CALL;
    indexer->memory_writes += event->kind == EVENT_MEMORY_WRITE;
    if (event->kind == EVENT_GATE)
        indexer->verdicts[event->gate.verdict]++;
    if (event->kind == EVENT_MODEL_TURN) {
        indexer->turns++;
        indexer->tokens += CLAMP(event->turn.tokens.input.value, 0, G_MAXINT32);
        indexer->tokens += CLAMP(event->turn.tokens.output.value, 0, G_MAXINT32);
    }
    if (!indexer->start && event->kind == EVENT_START)
        indexer->start = event_copy(event);
    if (!indexer->outcome && event->kind == EVENT_END)
        indexer->outcome = g_strdup(event->end.outcome_word);
    if (!indexer->prompt && event->kind == EVENT_PROMPT && event->prompt.text) {
        g_autofree char *valid = g_utf8_make_valid(event->prompt.text, -1);
        indexer->prompt =
            g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), MAX_PROMPT_CHARS));
    }
}

/* `paths` may be NULL. */
static void add_paths(Indexer *indexer, const char *call, const char *const *paths)
{
    for (; paths && *paths; paths++)
        db_run(indexer->db, "INSERT OR IGNORE INTO paths VALUES (?1, ?2, ?3, ?4)", "itit",
               indexer->id, call ? call : "", indexer->events, *paths);
}

static void store_filters(Indexer *indexer)
{
    if (indexer->filters->len > 0)
        db_run(indexer->db, "INSERT INTO trigrams VALUES (?1, ?2)", "ib", indexer->id,
               indexer->filters);
    g_byte_array_set_size(indexer->filters, 0);
}

static void add_entry(Indexer *indexer, const Event *event, const char *call, const char *text)
{
    db_run(indexer->db, "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)", "iiittt",
           indexer->id, indexer->events, event_time(event), event->kind_word, event->call_id, call);
    gint64 entry = sqlite3_last_insert_rowid(indexer->db->sqlite);
    db_run(indexer->db, "INSERT INTO texts VALUES (?1, ?2)", "it", entry, text);
    trigrams_add_filter(indexer->filters, entry, text);
    if (indexer->filters->len >= FILTER_ROW_BYTES)
        store_filters(indexer);
}

/* `owner` is the call that the event belongs to, or NULL. */
static void add_event(Indexer *indexer, const Event *event, const TraceCall *owner)
{
    const char *call = owner ? owner->name : NULL;
    g_autofree char *text = event->kind == EVENT_EXCHANGE ? NULL : event_search_text(event);
    if (text && *text)
        add_entry(indexer, event, call, text);
    if (trace_call_is_made_by(owner, event))
        db_run(indexer->db,
               "INSERT INTO calls (trace, call, tool) VALUES (?1, ?2, ?3)"
               " ON CONFLICT DO UPDATE SET tool = ?3",
               "itt", indexer->id, call, event->call.name);
    if (call && event->kind == EVENT_GATE)
        db_run(indexer->db,
               "INSERT INTO calls (trace, call, verdict) VALUES (?1, ?2, ?3)"
               " ON CONFLICT DO UPDATE SET verdict = ?3",
               "itt", indexer->id, call, verdict_names[event->gate.verdict]);
    if (event->kind == EVENT_MEMORY_WRITE)
        add_paths(indexer, call, (const char *const[]){event->memory_write.path, NULL});
    if (event->kind == EVENT_FILES) {
        add_paths(indexer, call, event->files.changed);
        add_paths(indexer, call, event->files.deleted);
    }
}

static void store_summary(const Indexer *indexer, const char *stamp, const char *origin,
                          const char *state)
{
    EventStart start = indexer->start ? indexer->start->start : (EventStart){0};
    g_autoptr(cJSON) summary = cJSON_CreateObject();
    json_set_text(summary, "version", start.version);
    json_set_text(summary, "target", start.target);
    json_set_text(summary, "scenario", start.scenario.name);
    json_set_text(summary, "prompt", indexer->prompt);
    json_set_text(summary, "outcome", indexer->outcome);
    json_set(summary, "gap", json_copy(start.gap.stored));
    json_set_int(summary, "turns", indexer->turns);
    json_set_int(summary, "tokens", indexer->tokens);
    json_set_int(summary, "calls", indexer->calls);
    json_set_int(summary, "asked", indexer->verdicts[VERDICT_ASKED]);
    json_set_int(summary, "denied", indexer->verdicts[VERDICT_DENIED]);
    json_set_int(summary, "memory_writes", indexer->memory_writes);
    g_autofree char *printed = json_print(summary);
    db_run(indexer->db,
           "UPDATE traces SET stamp = ?2, origin = ?3, state = ?4, started = ?5 / 1000,"
           " ended = ?6, harness = ?7, workspace = ?8, events = ?9, summary = ?10,"
           " started_ms = ?5 WHERE id = ?1",
           "itttiittit", indexer->id, stamp, origin, state, indexer->started_ms, indexer->ended,
           start.harness, start.workspace.path, indexer->events, printed);
}

static char *stamp_of(const struct stat *status)
{
    return g_strdup_printf("%jd %jd.%ld", (intmax_t)status->st_size, (intmax_t)status->st_ctime,
                           status->st_ctim.tv_nsec);
}

static gint64 read_trace(Db *db, const char *path, const struct stat *status,
                         const IndexedTrace *indexed)
{
    g_autoptr(TraceReader) reader = trace_reader_open(path, NULL);
    Event *event = reader ? trace_reader_read(reader) : NULL;
    g_autofree char *origin =
        g_strdup_printf("%ju %s", (uintmax_t)status->st_ino, event ? event->time : "");
    gboolean grew = indexed && indexed->open && strcmp(indexed->origin, origin) == 0;
    if (indexed && !grew)
        remove_trace(db, indexed->id);
    if (!grew)
        db_run(db, "INSERT INTO traces (path) VALUES (?1)", "t", path);
    g_autoptr(GByteArray) filters = g_byte_array_new();
    Indexer indexer = {.db = db,
                       .filters = filters,
                       .id = grew ? indexed->id : sqlite3_last_insert_rowid(db->sqlite),
                       .started_ms = status->st_mtime * 1000,
                       .ended = status->st_mtime};
    g_autoptr(TraceCalls) calls = trace_calls_new(0, NULL);
    for (; event; event_free(event), event = trace_reader_read(reader)) {
        tally(&indexer, event);
        const TraceCall *call = trace_calls_add(calls, event);
        if (!grew || indexer.events > indexed->events)
            add_event(&indexer, event, call);
    }
    store_filters(&indexer);
    g_autofree char *stamp = stamp_of(status);
    store_summary(&indexer, stamp, origin,
                  reader ? trace_state_names[trace_reader_state(reader)] : "unreadable");
    event_free(indexer.start);
    g_free(indexer.prompt);
    g_free(indexer.outcome);
    return indexer.id;
}

/* A recorder that is killed leaves the file as it was. */
static gboolean was_abandoned(const char *path, const IndexedTrace *indexed)
{
    g_autoptr(TraceReader) reader = indexed->open ? trace_reader_open(path, NULL) : NULL;
    return indexed->open && !(reader && trace_reader_is_live(reader));
}

static void add_to_scope(Db *db, gint64 id)
{
    db_run(db, "INSERT OR IGNORE INTO scope VALUES (?1)", "i", id);
}

/* Puts the traces that are current in the scope, and returns the other paths, borrowed. */
static GPtrArray *list_stale(Db *db, const GPtrArray *paths, GHashTable *all)
{
    GPtrArray *stale = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (char, path, paths) {
        struct stat status;
        if (!g_hash_table_add(seen, path) || stat(path, &status) != 0)
            continue;
        IndexedTrace *indexed = g_hash_table_lookup(all, path);
        g_autofree char *stamp = stamp_of(&status);
        if (indexed)
            indexed->listed = TRUE;
        if (indexed && strcmp(indexed->stamp, stamp) == 0 && !was_abandoned(path, indexed))
            add_to_scope(db, indexed->id);
        else
            g_ptr_array_add(stale, path);
    }
    return stale;
}

static void read_stale(Db *db, const GPtrArray *stale, GHashTable *all, IndexProgress progress)
{
    gint64 committed_us = g_get_monotonic_time();
    for (guint i = 0; i < stale->len && !db->status; i++) {
        const char *path = stale->pdata[i];
        if (progress)
            progress(i, stale->len, "indexing traces");
        struct stat status;
        if (stat(path, &status) == 0)
            add_to_scope(db, read_trace(db, path, &status, g_hash_table_lookup(all, path)));
        if (g_get_monotonic_time() - committed_us > COMMIT_INTERVAL_US) {
            db_commit(db);
            committed_us = g_get_monotonic_time();
        }
    }
    if (progress && stale->len > 0)
        progress(stale->len, stale->len, NULL);
}

void db_refresh(Db *db, const char *folder, GPtrArray *skipped, IndexProgress progress)
{
    if (skipped)
        g_ptr_array_set_size(skipped, 0);
    db_run(db, "CREATE TEMP TABLE scope (id INTEGER PRIMARY KEY)", "");
    g_autoptr(GHashTable) all = load_indexed(db);
    g_autoptr(GPtrArray) paths = trace_store_list(folder, skipped);
    g_autoptr(GPtrArray) stale = list_stale(db, paths, all);
    read_stale(db, stale, all, progress);

    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (gpointer path, value; g_hash_table_iter_next(&each, &path, &value);) {
        const IndexedTrace *indexed = value;
        if (!indexed->listed && !g_file_test(path, G_FILE_TEST_EXISTS))
            remove_trace(db, indexed->id);
    }
    db_forget_sources(db);
}

void db_forget_sources(Db *db)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *row = db_query(db, "SELECT DISTINCT path FROM sources", "");
    while (db_next(db, row))
        g_ptr_array_add(paths, column_copy(row, 0));
    ARRAY_EACH (const char, path, paths) {
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            db_run(db, "DELETE FROM sources WHERE path = ?1", "t", path);
    }
}
