/* The queries. What the user typed only ever reaches SQLite as a bound value. */
#include "trace/index.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "trace/event_text.h"
#include "trace/index_db.h"
#include "trace/index_trigrams.h"

#define EXCERPT_CHARS_BEFORE 60
#define EXCERPT_CHARS_AFTER 200

/* ?1 harness, ?2 verdict, ?3 tool, ?4 path, ?5 since, ?6 until. */
#define TRACE_FITS "t.id IN scope AND (?1 IS NULL OR t.harness = ?1)"
#define CALL_FITS "(?2 IS NULL OR c.verdict = ?2) AND (?3 IS NULL OR c.tool = ?3 COLLATE NOCASE)"
#define PATH_FITS                                                                                  \
    "(instr(p.path, ?4) OR p.path GLOB ?4 OR (?4 GLOB '/*' AND"                                    \
    " (instr(t.workspace || '/' || p.path, ?4) = 1 OR t.workspace || '/' || p.path GLOB ?4)))"
#define UTC(column) "strftime('%Y-%m-%dT%H:%M:%SZ', " column ", 'unixepoch')"

static const char list_sql[] = "SELECT summary, path AS trace, " UTC(
    "started") " AS time, state, harness, workspace, events"
               " FROM traces t WHERE " TRACE_FITS " AND ended >= ?5 AND started < ?6"
               " AND (coalesce(?2, ?3) IS NULL OR EXISTS (SELECT 1 FROM calls c"
               "   WHERE c.trace = t.id AND " CALL_FITS
               " AND (?4 IS NULL OR EXISTS (SELECT 1 FROM paths p"
               "     WHERE p.trace = t.id AND p.call = c.call AND " PATH_FITS "))))"
               " AND (?4 IS NULL OR EXISTS (SELECT 1 FROM paths p WHERE p.trace = t.id "
               "AND " PATH_FITS "))"
               " ORDER BY started_ms DESC, path DESC";

#define SEARCH(source, condition)                                                                  \
    "SELECT e.id, t.path AS trace, e.seq, " UTC(                                                   \
        "e.time") " AS time, t.harness, e.kind,"                                                   \
                  " e.call_id, c.tool, c.verdict FROM " source                                     \
                  " LEFT JOIN calls c ON c.trace = e.trace AND c.call = e.call"                    \
                  " WHERE " condition " AND " TRACE_FITS " AND " CALL_FITS                         \
                  " AND e.time >= ?5 AND e.time < ?6"                                              \
                  " AND (?4 IS NULL OR EXISTS (SELECT 1 FROM paths p WHERE p.trace = t.id"         \
                  "   AND p.call = coalesce(e.call, '') AND (e.call NOTNULL OR p.seq = "           \
                  "e.seq)"                                                                         \
                  "   AND " PATH_FITS "))"                                                         \
                  " ORDER BY t.started_ms DESC, t.path DESC, e.seq"
#define EVERY_ENTRY "traces t CROSS JOIN entries e ON e.trace = t.id"

static const char search_by_trigrams_sql[] =
    SEARCH("candidates CROSS JOIN entries e ON e.id = candidates.entry"
           " CROSS JOIN traces t ON t.id = e.trace",
           "1");
/* For words shorter than a trigram. */
static const char search_everything_sql[] = SEARCH(EVERY_ENTRY, "1");
/* A change that no one call caused has to stand for itself. */
static const char search_calls_sql[] =
    SEARCH(EVERY_ENTRY, "e.kind IN ('tool_call', 'files', 'memory_write')"
                        " AND (e.kind = 'tool_call' OR e.call_id IS NULL)");

typedef struct {
    const IndexFilter *filter;
    GPtrArray *patterns; /* of GRegex */
    GArray *trigrams;    /* of all the words, as from trigrams_hash */
} Search;

static sqlite3_stmt *query_filtered(Db *db, const char *sql, const IndexFilter *filter)
{
    return db_query(db, sql, "ttttii", filter->harness, filter->verdict, filter->tool, filter->path,
                    filter->since, filter->until ? filter->until : G_MAXINT64);
}

static char *copy_column(sqlite3_stmt *row, int column)
{
    return g_strdup((const char *)sqlite3_column_text(row, column));
}

static void index_trace_free(gpointer data)
{
    IndexTrace *trace = data;
    g_free(trace->path);
    g_free(trace->time);
    g_free(trace->state);
    g_free(trace->harness);
    g_free(trace->workspace);
    g_free(trace->version);
    g_free(trace->target);
    g_free(trace->scenario);
    g_free(trace->prompt);
    g_free(trace->outcome);
    event_free(trace->gap_owner);
    g_free(trace);
}

/* `row` is one of list_sql. Its summary is what store_summary wrote. */
static IndexTrace *read_trace_row(Db *db, sqlite3_stmt *row)
{
    const char *text = (const char *)sqlite3_column_text(row, 0);
    g_autoptr(cJSON) summary = json_parse(text, sqlite3_column_bytes(row, 0));
    if (!summary)
        db->status = SQLITE_CORRUPT;
    IndexTrace *trace = g_new(IndexTrace, 1);
    *trace = (IndexTrace){
        .path = copy_column(row, 1),
        .time = copy_column(row, 2),
        .state = copy_column(row, 3),
        .harness = copy_column(row, 4),
        .workspace = copy_column(row, 5),
        .events = sqlite3_column_int64(row, 6),
        .version = g_strdup(json_text(summary, "version")),
        .target = g_strdup(json_text(summary, "target")),
        .scenario = g_strdup(json_text(summary, "scenario")),
        .prompt = g_strdup(json_text(summary, "prompt")),
        .outcome = g_strdup(json_text(summary, "outcome")),
        .turns = json_int(summary, "turns", 0),
        .tokens = json_int(summary, "tokens", 0),
        .calls = json_int(summary, "calls", 0),
        .asked = json_int(summary, "asked", 0),
        .denied = json_int(summary, "denied", 0),
        .memory_writes = json_int(summary, "memory_writes", 0),
    };
    /* The summary holds the gap as the `start` event had it, so the event's reader reads it. */
    if (cJSON_IsObject(json_member(summary, "gap"))) {
        json_set_text(summary, "kind", event_kind_words[EVENT_START]);
        trace->gap_owner = event_from_json(g_steal_pointer(&summary));
        trace->gap = trace->gap_owner->start.gap;
    }
    return trace;
}

cJSON *index_trace_to_json(const IndexTrace *trace)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_text(entry, "trace", trace->path);
    json_set_text(entry, "time", trace->time);
    json_set_text(entry, "state", trace->state);
    json_set_text(entry, "harness", trace->harness);
    json_set_text(entry, "workspace", trace->workspace);
    json_set_int(entry, "events", trace->events);
    json_set_text(entry, "version", trace->version);
    json_set_text(entry, "target", trace->target);
    json_set_text(entry, "scenario", trace->scenario);
    json_set_text(entry, "prompt", trace->prompt);
    json_set_text(entry, "outcome", trace->outcome);
    json_set(entry, "gap", json_copy(trace->gap.stored));
    json_set_int(entry, "turns", trace->turns);
    json_set_int(entry, "tokens", trace->tokens);
    json_set_int(entry, "calls", trace->calls);
    json_set_int(entry, "asked", trace->asked);
    json_set_int(entry, "denied", trace->denied);
    json_set_int(entry, "memory_writes", trace->memory_writes);
    return entry;
}

static GPtrArray *list_traces(Db *db, gconstpointer data)
{
    const IndexFilter *filter = data;
    db_refresh(db, filter->folder, filter->skipped, filter->progress);
    GPtrArray *list = g_ptr_array_new_with_free_func(index_trace_free);
    sqlite3_stmt *row = query_filtered(db, list_sql, filter);
    for (int count = 0; (!filter->limit || count < filter->limit) && db_next(db, row); count++)
        g_ptr_array_add(list, read_trace_row(db, row));
    return list;
}

GPtrArray *index_list(const IndexFilter *filter, GError **error)
{
    return db_with_index(list_traces, filter, error);
}

/* The line that holds the bytes from `start` to `end`, or as much of it as is near them. */
static char *excerpt(const char *text, int start, int end)
{
    const char *from = text + start;
    const char *to = text + end;
    for (int i = 0; i < EXCERPT_CHARS_BEFORE && from > text && from[-1] != '\n'; i++)
        from = g_utf8_prev_char(from);
    for (int i = 0; i < EXCERPT_CHARS_AFTER && *to && *to != '\n'; i++)
        to = g_utf8_next_char(to);
    return g_strdup_printf("%s%.*s%s", from > text && from[-1] != '\n' ? "…" : "", (int)(to - from),
                           from, *to && *to != '\n' ? "…" : "");
}

/* NULL unless the entry holds every word. */
static char *match_entry(Db *db, const Search *search, gint64 id)
{
    sqlite3_stmt *row = db_query(db, "SELECT text FROM texts WHERE entry = ?1", "i", id);
    const char *text = db_next(db, row) ? (const char *)sqlite3_column_text(row, 0) : NULL;
    if (!text || !g_utf8_validate(text, -1, NULL)) {
        db->status = db->status ? db->status : SQLITE_CORRUPT;
        return NULL;
    }
    int start = 0, end = 0;
    ARRAY_EACH (const GRegex, pattern, search->patterns) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, text, 0, &match))
            return NULL;
        if (pattern_at == 0)
            g_match_info_fetch_pos(match, 0, &start, &end);
    }
    return excerpt(text, start, end);
}

static void note_unread_traces(Db *db, GPtrArray *skipped)
{
    sqlite3_stmt *row = db_query(
        db,
        "SELECT path || CASE state WHEN 'corrupt' THEN ': it is corrupt after event ' || events"
        " ELSE ': it cannot be read as a trace' END FROM traces"
        " WHERE id IN scope AND state IN ('corrupt', 'unreadable') ORDER BY path",
        "");
    while (skipped && db_next(db, row))
        g_ptr_array_add(skipped, copy_column(row, 0));
}

static void index_match_free(gpointer data)
{
    IndexMatch *match = data;
    g_free(match->path);
    g_free(match->time);
    g_free(match->harness);
    g_free(match->kind);
    g_free(match->call_id);
    g_free(match->tool);
    g_free(match->verdict);
    g_free(match->text);
    g_free(match);
}

/* `row` is one of SEARCH. */
static IndexMatch *read_match_row(sqlite3_stmt *row, const char *text)
{
    IndexMatch *match = g_new(IndexMatch, 1);
    *match = (IndexMatch){
        .path = copy_column(row, 1),
        .seq = sqlite3_column_int64(row, 2),
        .time = copy_column(row, 3),
        .harness = copy_column(row, 4),
        .kind = copy_column(row, 5),
        .call_id = copy_column(row, 6),
        .tool = copy_column(row, 7),
        .verdict = copy_column(row, 8),
        .text = g_strdup(text),
    };
    return match;
}

cJSON *index_match_to_json(const IndexMatch *match)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_text(entry, "trace", match->path);
    json_set_int(entry, "seq", match->seq);
    json_set_text(entry, "time", match->time);
    json_set_text(entry, "harness", match->harness);
    json_set_text(entry, "kind", match->kind);
    json_set_text(entry, "call_id", match->call_id);
    json_set_text(entry, "tool", match->tool);
    json_set_text(entry, "verdict", match->verdict);
    json_set_text(entry, "text", match->text);
    return entry;
}

/* Leaves the entries that may hold the words in the table `candidates`. */
static void list_candidates(Db *db, const GArray *trigrams)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    sqlite3_stmt *row = db_query(db, "SELECT filters FROM trigrams WHERE trace IN scope", "");
    while (db_next(db, row)) {
        Slice filters = {.data = sqlite3_column_blob(row, 0)};
        filters.len = sqlite3_column_bytes(row, 0);
        if (!trigrams_find(filters, trigrams, ids))
            db->status = SQLITE_CORRUPT;
    }
    db_run(db, "CREATE TEMP TABLE candidates (entry INTEGER PRIMARY KEY)", "");
    for (guint i = 0; i < ids->len; i++)
        db_run(db, "INSERT INTO candidates VALUES (?1)", "i", g_array_index(ids, gint64, i));
}

static GPtrArray *search_entries(Db *db, gconstpointer data)
{
    const Search *search = data;
    const IndexFilter *filter = search->filter;
    db_refresh(db, filter->folder, filter->skipped, filter->progress);
    note_unread_traces(db, filter->skipped);
    /* Most pages are read once, and reusing a small cache costs less than growing one. */
    db_run(db, "PRAGMA cache_size = -1000", "");
    const char *sql = search->patterns->len ? search_everything_sql : search_calls_sql;
    if (search->trigrams->len) {
        list_candidates(db, search->trigrams);
        sql = search_by_trigrams_sql;
    }
    sqlite3_stmt *row = query_filtered(db, sql, filter);
    GPtrArray *list = g_ptr_array_new_with_free_func(index_match_free);
    for (int count = 0; (!filter->limit || count < filter->limit) && db_next(db, row);) {
        g_autofree char *text = match_entry(db, search, sqlite3_column_int64(row, 0));
        if (text) {
            g_ptr_array_add(list, read_match_row(row, text));
            count++;
        }
    }
    return list;
}

GPtrArray *index_search(const IndexFilter *filter, const char *const *words, GError **error)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    g_autoptr(GArray) trigrams = g_array_new(FALSE, FALSE, sizeof(guint32));
    size_t bytes = 0;
    for (; *words; words++) {
        if ((bytes += strlen(*words)) > INDEX_MAX_WORD_BYTES) {
            error_set(error, ERROR_INPUT, "the query is over the limit of %d bytes",
                      INDEX_MAX_WORD_BYTES);
            return NULL;
        }
        g_ptr_array_add(patterns, event_search_pattern(*words));
        g_autofree char *valid = g_utf8_make_valid(*words, -1);
        trigrams_hash(trigrams, valid);
    }
    return db_with_index(search_entries, &(Search){filter, patterns, trigrams}, error);
}

static GPtrArray *tidy(Db *db, gconstpointer data)
{
    const IndexFilter *filter = data;
    db_refresh(db, NULL, NULL, filter->progress);
    return g_ptr_array_new();
}

gboolean index_tidy(IndexProgress progress, GError **error)
{
    g_autoptr(GPtrArray) done = db_with_index(tidy, &(IndexFilter){.progress = progress}, error);
    return done != NULL;
}
