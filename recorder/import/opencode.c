/* OpenCode's database: ~/.local/share/opencode/opencode.db. A session has messages and a message
 * has parts, each a row of JSON. A subagent has a session of its own. Recent releases also log
 * every change in the table `event`, which alone keeps the messages that the person has undone. */
#include "recorder/import/opencode.h"

#include <string.h>

#include "base/error.h"
#include "base/pattern.h"
#include "recorder/import/database.h"
#include "recorder/import/opencode_session.h"

typedef enum {
    QUERY_SESSIONS,
    /* The rest are about the session ?1. These two give a message's id, and a row of JSON. */
    QUERY_MESSAGES,
    QUERY_PARTS,
    QUERY_ROW_TIMES,
    /* A database may lack the tables for these. */
    QUERY_LOG_POSITION,
    QUERY_ANY_UNDONE,
    QUERY_UNDONE_MESSAGES,
    QUERY_UNDONE_PARTS,
    QUERY_ANY_OTHER_REPLY,
    QUERY_COUNT,
} Query;

#define FIRST_OPTIONAL_QUERY QUERY_LOG_POSITION

/* The columns of QUERY_SESSIONS. */
enum {
    SESSION_ID,
    SESSION_PARENT,
    SESSION_DIRECTORY,
    SESSION_VERSION,
    SESSION_PERMISSION,
    SESSION_CREATED,
    SESSION_UPDATED,
};

/* The last logged state of each row that has gone from `table`, in the order that they were made.
 */
#define UNDONE(table, type, key, message_id)                                                       \
    "SELECT json_extract(data, '$." key "." message_id "'), json_extract(data, '$." key "') "      \
    "FROM (SELECT json_extract(data, '$." key ".id') AS row_id, min(seq) AS first_seq, "           \
    "      max(seq) AS last_seq FROM event WHERE aggregate_id = ?1 AND type = '" type "' "         \
    "      AND json_valid(data) GROUP BY row_id) "                                                 \
    "CROSS JOIN event ON aggregate_id = ?1 AND seq = last_seq "                                    \
    "WHERE row_id NOT IN (SELECT id FROM " table " WHERE session_id = ?1) ORDER BY first_seq"

static const char *const queries[QUERY_COUNT] = {
    [QUERY_SESSIONS] = "SELECT id, parent_id, directory, version, permission, time_created, "
                       "time_updated FROM session WHERE id IS NOT NULL ORDER BY time_created, id",
    [QUERY_MESSAGES] = "SELECT id, data FROM message WHERE session_id = ?1",
    [QUERY_PARTS] = "SELECT message_id, data FROM part WHERE session_id = ?1 ORDER BY rowid",
    [QUERY_ROW_TIMES] = "SELECT printf('%d %d', count(*), total(time_updated % 1000000000)) FROM "
                        "(SELECT time_updated FROM message WHERE session_id = ?1 UNION ALL "
                        " SELECT time_updated FROM part WHERE session_id = ?1)",
    [QUERY_LOG_POSITION] = "SELECT seq FROM event_sequence WHERE aggregate_id = ?1",
    [QUERY_ANY_UNDONE] = "SELECT 1 FROM event WHERE aggregate_id = ?1 AND "
                         "type IN ('message.removed.1', 'message.part.removed.1')",
    [QUERY_UNDONE_MESSAGES] = UNDONE("message", "message.updated.1", "info", "id"),
    [QUERY_UNDONE_PARTS] = UNDONE("part", "message.part.updated.1", "part", "messageID"),
    [QUERY_ANY_OTHER_REPLY] =
        "SELECT 1 FROM session_message WHERE session_id = ?1 AND type = 'assistant'",
};

typedef struct {
    const char *path;
    Database *database;
    sqlite3_stmt *statements[QUERY_COUNT]; /* NULL for one that the database has no table for */
    /* Of the session in hand. */
    Transcript *transcript;
    guint damaged_rows;
    gboolean has_warning;
} Reader;

typedef gboolean RowReader(OpencodeSession *session, const char *message_id, const cJSON *row);

static void reader_clear(Reader *reader)
{
    for (Query query = 0; query < QUERY_COUNT; query++)
        sqlite3_finalize(reader->statements[query]);
    database_close(reader->database);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static const char *session_text(const Reader *reader, int column)
{
    return (const char *)sqlite3_column_text(reader->statements[QUERY_SESSIONS], column);
}

static gint64 session_number(const Reader *reader, int column)
{
    return sqlite3_column_int64(reader->statements[QUERY_SESSIONS], column);
}

static sqlite3_stmt *start_query(const Reader *reader, Query query)
{
    sqlite3_stmt *statement = reader->statements[query];
    if (statement) {
        sqlite3_reset(statement);
        sqlite3_bind_text(statement, 1, session_text(reader, SESSION_ID), -1, SQLITE_TRANSIENT);
    }
    return statement;
}

/* The first column of the first row, or NULL. It lasts until the query is started again. */
static const char *query_text(const Reader *reader, Query query)
{
    sqlite3_stmt *statement = start_query(reader, query);
    if (!statement || sqlite3_step(statement) != SQLITE_ROW)
        return NULL;
    return (const char *)sqlite3_column_text(statement, 0);
}

/* A session's own time stands still while its parts change. The log's position costs one look-up;
 * a session with no log costs the head of each row. */
static char *stamp_session(const Reader *reader)
{
    const char *position = query_text(reader, QUERY_LOG_POSITION);
    const char *state = position ? position : query_text(reader, QUERY_ROW_TIMES);
    return g_strdup_printf("%" G_GINT64_FORMAT " %s", session_number(reader, SESSION_UPDATED),
                           state ? state : "damaged");
}

static void warn(Reader *reader, const char *problem)
{
    g_autofree char *message = g_strdup_printf("%s: session %s: %s", reader->path,
                                               session_text(reader, SESSION_ID), problem);
    transcript_add_warning(reader->transcript, message);
    reader->has_warning = TRUE;
}

static void read_rows(Reader *reader, Query query, RowReader *read, OpencodeSession *session)
{
    sqlite3_stmt *statement = start_query(reader, query);
    int status = SQLITE_DONE;
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *message_id = (const char *)sqlite3_column_text(statement, 0);
        const char *text = (const char *)sqlite3_column_text(statement, 1);
        g_autoptr(cJSON) row = json_parse(text, sqlite3_column_bytes(statement, 1));
        if (!message_id || !read(session, message_id, row))
            reader->damaged_rows++;
    }
    if (status == SQLITE_DONE)
        return;
    g_autofree char *problem =
        g_strdup_printf("left out what cannot be read: %s", database_problem(reader->database));
    warn(reader, problem);
}

/* `opencode run` gives its sessions these rules, as it has nobody to put a question to. */
static gboolean began_headless(const Reader *reader)
{
    const char *text = session_text(reader, SESSION_PERMISSION);
    g_autoptr(cJSON) rules = text ? json_parse(text, strlen(text)) : NULL;
    JSON_EACH (rule, rules) {
        if (json_is(rule, "permission", "question") && json_is(rule, "action", "deny"))
            return TRUE;
    }
    return FALSE;
}

static void read_start(const Reader *reader)
{
    Transcript *transcript = reader->transcript;
    EventStart *start = &transcript->start;
    start->harness = "opencode";
    start->frontend = began_headless(reader) ? "headless" : NULL;
    start->version = transcript_keep(transcript, session_text(reader, SESSION_VERSION));
    start->session_id = transcript_keep(transcript, session_text(reader, SESSION_ID));
    start->workspace.path = transcript_keep(transcript, session_text(reader, SESSION_DIRECTORY));
    /* The database may be a copy, so a workspace in a usual home says more than where it lies. */
    if (pattern_match("\\A/(home/|Users/|root(/|\\z))", start->workspace.path))
        return;
    g_autofree char *source = g_canonicalize_filename(reader->path, NULL);
    g_autofree char *home = pattern_capture("\\A(.+)/\\.local/share/opencode/", source);
    start->home = transcript_keep(transcript, home);
}

static void read_session(Reader *reader)
{
    read_start(reader);
    OpencodeSession *session = opencode_session_new(
        reader->transcript, session_number(reader, SESSION_CREATED),
        session_text(reader, SESSION_PARENT) ? PURPOSE_SUBAGENT : PURPOSE_MAIN);
    read_rows(reader, QUERY_MESSAGES, opencode_session_add_message, session);
    read_rows(reader, QUERY_PARTS, opencode_session_add_part, session);
    if (query_text(reader, QUERY_ANY_UNDONE)) {
        read_rows(reader, QUERY_UNDONE_MESSAGES, opencode_session_add_message, session);
        read_rows(reader, QUERY_UNDONE_PARTS, opencode_session_add_part, session);
    }
    opencode_session_close(session);
    if (reader->damaged_rows) {
        g_autofree char *problem = g_strdup_printf(
            "left out %u damaged row%s", reader->damaged_rows, reader->damaged_rows > 1 ? "s" : "");
        warn(reader, problem);
    }
    if (query_text(reader, QUERY_ANY_OTHER_REPLY))
        warn(reader, "left out the table session_message, which this Gatepost cannot read");
}

static gboolean visit_session(Reader *reader, SessionVisitor *visitor, GError **error)
{
    g_autofree char *stamp = stamp_session(reader);
    if (!visitor->wants(visitor, session_text(reader, SESSION_ID), stamp))
        return TRUE;
    g_autoptr(Transcript) transcript = transcript_new();
    reader->transcript = transcript;
    reader->damaged_rows = 0;
    reader->has_warning = FALSE;
    read_session(reader);
    if (!database_is_steady(reader->database))
        return error_set(error, ERROR_INPUT, "%s changed while it was being read; try again",
                         reader->path);
    if (reader->has_warning || transcript_first_time(transcript))
        visitor->take(visitor, transcript);
    return TRUE;
}

gboolean opencode_read(const char *path, SessionVisitor *visitor, GError **error)
{
    g_auto(Reader) reader = {.path = path, .database = database_open(path, error)};
    if (!reader.database)
        return FALSE;
    for (Query query = 0; query < QUERY_COUNT; query++) {
        reader.statements[query] = database_prepare(reader.database, queries[query]);
        if (!reader.statements[query] && query < FIRST_OPTIONAL_QUERY)
            return error_set(error, ERROR_INPUT, "%s is a database, but not OpenCode's: %s", path,
                             database_problem(reader.database));
    }
    int status;
    while ((status = sqlite3_step(reader.statements[QUERY_SESSIONS])) == SQLITE_ROW) {
        if (!visit_session(&reader, visitor, error))
            return FALSE;
    }
    return status == SQLITE_DONE || error_set(error, ERROR_INPUT, "cannot read %s: %s", path,
                                              database_problem(reader.database));
}
