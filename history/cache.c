#include "history/cache.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "history/extractor.h"
#include "recorder/import/locate.h"
#include "recorder/import/sessions.h"
#include "trace/calls.h"
#include "trace/event_text.h"
#include "trace/reader.h"

/* A file that still has these bytes before its cursor is taken to have only grown. */
#define TAIL_BYTES 4096

/* What lasts from one file to the next. */
typedef struct {
    Db *db;
    const GPtrArray *profiles;
    Extractor *extractor;
    char *session; /* the file whose credentials the extractor knows, with its subagents' */
} Refresh;

/* The reading of one file. */
typedef struct {
    SessionVisitor visitor;
    Db *db;
    Refresh *refresh;
    const char *path;
    gint64 file;          /* its row */
    gint64 source;        /* the row that calls go to; 0 while they are only read again */
    SessionCursor cursor; /* at the slice in hand */
    GHashTable *sessions; /* the ids of those that it holds */
} Reading;

static void add_call(Db *db, gint64 source, const PastCall *call)
{
    db_run(db, "INSERT OR IGNORE INTO past_calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
           "iiiiiitti", source, call->key, call->identity, (gint64)call->has_own_id, call->time_us,
           (gint64)call->action, call->input, call->directory, (gint64)call->escalate);
}

static void add_extracted(const Extracted *extracted, void *db)
{
    ExtractorOrigin origin = extracted->origin;
    if (!origin.source)
        return;
    for (guint i = 0; i < extracted->calls->len; i++)
        add_call(db, origin.source, &g_array_index(extracted->calls, PastCall, i));
    if (extracted->has_credentials)
        db_run(db, "INSERT OR IGNORE INTO slices_with_credentials VALUES (?1, ?2)", "ii",
               origin.source, origin.offset);
}

static void add_problem(const Reading *reading, gint64 source, const char *problem)
{
    db_run(reading->db,
           "UPDATE sources SET problems = ifnull(problems || char(10), '') || ?2 WHERE id = ?1",
           "it", source, problem);
}

static void describe_source(const Reading *reading, const EventStart *start, const char *harness)
{
    db_run(reading->db, "UPDATE sources SET harness = ?2, workspace = ?3, home = ?4 WHERE id = ?1",
           "ittt", reading->source, harness, start->workspace.path, start->home);
}

/* Another release may read the same file otherwise. */
static char *add_version(const char *stamp, const char *more)
{
    return g_strconcat(GATEPOST_VERSION " ", stamp ? stamp : "", " ", more, NULL);
}

static gboolean is_current(Db *db, const char *path, const char *session, const char *stamp)
{
    return db_run(db, "SELECT 1 FROM sources WHERE path = ?1 AND session = ?2 AND stamp = ?3",
                  "ttt", path, session, stamp);
}

/* Returns a new row, in the place of any earlier one and its calls. */
static gint64 begin_source(Db *db, const char *path, const char *session, const char *stamp)
{
    db_run(db, "DELETE FROM sources WHERE path = ?1 AND session = ?2", "tt", path, session);
    db_run(db, "INSERT INTO sources (path, session, stamp) VALUES (?1, ?2, ?3)", "ttt", path,
           session, stamp);
    return sqlite3_last_insert_rowid(db->sqlite);
}

static gboolean wants_session(SessionVisitor *visitor, const char *id, const char *own_stamp)
{
    Reading *reading = (Reading *)visitor;
    if (!id)
        return TRUE;
    g_hash_table_add(reading->sessions, g_strdup(id));
    g_autofree char *stamp = add_version(own_stamp, NULL);
    if (is_current(reading->db, reading->path, id, stamp))
        return FALSE;
    reading->source = begin_source(reading->db, reading->path, id, stamp);
    return TRUE;
}

static void take_warning(const Event *event, gint64 time_us, void *data)
{
    const Reading *reading = data;
    if (event->kind == EVENT_WARNING)
        add_problem(reading, reading->source, event->warning.message);
}

static void take_session(SessionVisitor *visitor, Transcript *transcript)
{
    Reading *reading = (Reading *)visitor;
    describe_source(reading, &transcript->start, transcript->start.harness);
    transcript_each_event(transcript, take_warning, reading);
    ExtractorOrigin origin = {reading->source, reading->cursor.place.offset};
    extractor_add(reading->refresh->extractor, transcript, origin);
}

static char *hash_tail(const char *path, gint64 offset)
{
    char tail[TAIL_BYTES];
    gint64 wanted = MIN(offset, TAIL_BYTES);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t len = fd < 0 ? 0 : pread(fd, tail, wanted, offset - wanted);
    if (fd >= 0)
        close(fd);
    return text_sha256(tail, MAX(len, 0));
}

/* Sets the file's row and the cursor, if the file has only grown since they were stored. */
static void resume(Reading *reading)
{
    sqlite3_stmt *row = db_query(reading->db,
                                 "SELECT id, cursor FROM sources WHERE path = ?1 AND session = ''"
                                 " AND stamp LIKE '" GATEPOST_VERSION " %' AND cursor NOT NULL",
                                 "t", reading->path);
    if (!db_next(reading->db, row))
        return;
    g_autoptr(cJSON) saved =
        json_parse((const char *)sqlite3_column_text(row, 1), sqlite3_column_bytes(row, 1));
    RowsPlace place = {.offset = json_int(saved, "offset", 0), .line = json_int(saved, "line", 0)};
    g_autofree char *tail = hash_tail(reading->path, place.offset);
    if (!json_is(saved, "tail", tail))
        return;
    reading->file = sqlite3_column_int64(row, 0);
    reading->cursor = (SessionCursor){.place = place,
                                      .harness = g_strdup(json_text(saved, "harness")),
                                      .session_id = g_strdup(json_text(saved, "session_id")),
                                      .home = g_strdup(json_text(saved, "home")),
                                      .workspace = g_strdup(json_text(saved, "workspace")),
                                      .directory = g_strdup(json_text(saved, "directory"))};
}

static char *print_cursor(const char *path, const SessionCursor *cursor)
{
    g_autofree char *tail = hash_tail(path, cursor->place.offset);
    g_autoptr(cJSON) saved = cJSON_CreateObject();
    json_set_int(saved, "offset", cursor->place.offset);
    json_set_int(saved, "line", cursor->place.line);
    json_set_text(saved, "tail", tail);
    json_set_text(saved, "harness", cursor->harness);
    json_set_text(saved, "session_id", cursor->session_id);
    json_set_text(saved, "home", cursor->home);
    json_set_text(saved, "workspace", cursor->workspace);
    json_set_text(saved, "directory", cursor->directory);
    return json_print(saved);
}

static void forget_other_sessions(const Reading *reading)
{
    g_autoptr(GPtrArray) gone = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *row =
        db_query(reading->db, "SELECT session FROM sources WHERE path = ?1 AND session != ''", "t",
                 reading->path);
    while (db_next(reading->db, row)) {
        const char *session = (const char *)sqlite3_column_text(row, 0);
        if (!g_hash_table_contains(reading->sessions, session))
            g_ptr_array_add(gone, g_strdup(session));
    }
    ARRAY_EACH (const char, session, gone)
        db_run(reading->db, "DELETE FROM sources WHERE path = ?1 AND session = ?2", "tt",
               reading->path, session);
}

static void recall_credentials(Reading *reading, const char *path)
{
    sqlite3_stmt *row = db_query(reading->db,
                                 "SELECT start, harness FROM slices_with_credentials"
                                 " JOIN sources ON source = id WHERE path = ?1 AND session = ''",
                                 "t", path);
    while (db_next(reading->db, row))
        sessions_read_again(path, (const char *)sqlite3_column_text(row, 1),
                            sqlite3_column_int64(row, 0), &reading->visitor);
}

/* A subagent may use a credential that only its parent's file shows to be one. */
static void enter_session(Reading *reading)
{
    Refresh *refresh = reading->refresh;
    g_autofree char *parent = locate_parent(reading->path);
    if (parent && g_strcmp0(parent, refresh->session) == 0)
        return;
    extractor_forget(refresh->extractor);
    g_free(refresh->session);
    refresh->session = g_strdup(parent ? parent : reading->path);
    if (parent)
        recall_credentials(reading, parent);
}

static void read_transcript(Reading *reading, const char *stamp)
{
    SessionCursor *cursor = &reading->cursor;
    enter_session(reading);
    resume(reading);
    if (reading->file)
        recall_credentials(reading, reading->path);
    else
        reading->file = begin_source(reading->db, reading->path, "", NULL);
    reading->source = reading->file;
    g_autoptr(GError) error = NULL;
    gboolean failed =
        sessions_read_on(reading->path, cursor, &reading->visitor, &error) == SESSIONS_FAILED;
    forget_other_sessions(reading);
    if (failed)
        add_problem(reading, reading->file, error->message);
    /* What failed is tried again, since a change of its mode leaves the stamp as it is. */
    g_autofree char *saved = cursor->place.offset ? print_cursor(reading->path, cursor) : NULL;
    g_autofree char *unfinished =
        cursor->place.is_before_unfinished
            ? rows_describe_unfinished(reading->path, cursor->place.line + 1)
            : NULL;
    db_run(reading->db, "UPDATE sources SET stamp = ?2, cursor = ?3, unfinished = ?4 WHERE id = ?1",
           "ittt", reading->file, failed ? NULL : stamp, saved, unfinished);
    session_cursor_clear(cursor);
}

/* The calls of a scenario or a replay are nobody's work. */
static gboolean is_own_run(const EventStart *start)
{
    return start->target || start->scenario.name || start->replay_of;
}

static void add_call_of_trace(const PastCall *call, void *data)
{
    const Reading *reading = data;
    add_call(reading->db, reading->source, call);
}

static void read_events(Reading *reading, TraceReader *reader, const Event *first)
{
    const EventStart *start = &first->start;
    g_autoptr(TraceCalls) calls = trace_calls_new(0, NULL);
    g_autofree char *harness = g_strdup(start->harness);
    g_autoptr(Redactor) redactor = redactor_new();
    PastCallReader past = {.profiles = reading->refresh->profiles,
                           .redactor = redactor,
                           .take = add_call_of_trace,
                           .data = reading};
    gint64 last_us = 0;
    for (Event *event; (event = trace_reader_read(reader)); event_free(event)) {
        last_us = event_time_us(event);
        if (!harness && event->kind == EVENT_SESSION)
            harness = g_strdup(event->session.harness);
        past.harness = harness;
        if (trace_call_is_made_by(trace_calls_add(calls, event), event))
            past_calls_read(&past, event, last_us);
    }
    describe_source(reading, start, harness);
    if (!start->imported_from)
        db_run(reading->db, "UPDATE sources SET recorded_from = ?2, recorded_to = ?3 WHERE id = ?1",
               "iii", reading->source, event_time_us(first), last_us);
    if (trace_reader_problem(reader))
        add_problem(reading, reading->source, trace_reader_problem(reader));
}

static void read_trace(Reading *reading, const char *stamp)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TraceReader) reader = trace_reader_open(reading->path, &error);
    g_autoptr(Event) first = reader ? trace_reader_read(reader) : NULL;
    reading->source = begin_source(reading->db, reading->path, "", reader ? stamp : NULL);
    if (!reader)
        add_problem(reading, reading->source, error->message);
    else if (!first && trace_reader_problem(reader))
        add_problem(reading, reading->source, trace_reader_problem(reader));
    else if (first && first->kind == EVENT_START && !is_own_run(&first->start))
        read_events(reading, reader, first);
}

static void refresh_file(Refresh *refresh, const char *path,
                         void (*read_file)(Reading *reading, const char *stamp))
{
    /* A database has its latest changes in a log beside it. */
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *file_stamp = sessions_stamp_file(path);
    g_autofree char *log_stamp = sessions_stamp_file(log);
    g_autofree char *stamp = add_version(file_stamp, log_stamp);
    if (refresh->db->status || is_current(refresh->db, path, "", stamp))
        return;
    g_autoptr(GHashTable) sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = {.visitor = {wants_session, take_session},
                       .db = refresh->db,
                       .refresh = refresh,
                       .path = path,
                       .sessions = sessions};
    read_file(&reading, stamp);
}

void cache_refresh(Db *db, const GPtrArray *profiles, const GPtrArray *transcripts,
                   const GPtrArray *traces)
{
    Refresh refresh = {
        .db = db, .profiles = profiles, .extractor = extractor_new(profiles, add_extracted, db)};
    db_forget_sources(db);
    ARRAY_EACH (const char, path, transcripts)
        refresh_file(&refresh, path, read_transcript);
    extractor_finish(g_steal_pointer(&refresh.extractor));
    g_free(refresh.session);
    ARRAY_EACH (const char, path, traces)
        refresh_file(&refresh, path, read_trace);
}
