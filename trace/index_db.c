#include "trace/index_db.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "trace/store.h"

#define SCHEMA_VERSION 5
/* SQLite's name for a private database that is gone once it is closed. */
#define TEMPORARY_INDEX ""

/* A search goes through `trigrams`, which has lists of index_trigrams.h with a filter for each
 * entry, and reads the `texts` of those that pass. `call` is a TraceCall.name. The last three
 * tables are described in history/cache.h. */
static const char schema[] =
    "CREATE TABLE traces (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, origin TEXT,"
    "  state TEXT, started INTEGER, ended INTEGER, harness TEXT, workspace TEXT, events INTEGER,"
    "  summary TEXT, started_ms INTEGER);"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, trace INTEGER, seq INTEGER,"
    "  time INTEGER, kind TEXT, call_id TEXT, call TEXT);"
    "CREATE TABLE texts (entry INTEGER PRIMARY KEY, text TEXT);"
    "CREATE INDEX entries_of_trace ON entries (trace, kind, call, seq, time, call_id);"
    "CREATE TABLE trigrams (trace INTEGER, filters BLOB);"
    "CREATE INDEX trigrams_of_trace ON trigrams (trace);"
    "CREATE TABLE calls (trace INTEGER, call TEXT, tool TEXT, verdict TEXT DEFAULT 'unknown',"
    "  PRIMARY KEY (trace, call)) WITHOUT ROWID;"
    "CREATE TABLE paths (trace INTEGER, call TEXT, seq INTEGER, path TEXT,"
    "  PRIMARY KEY (trace, call, seq, path)) WITHOUT ROWID;"
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, path TEXT, session TEXT, stamp TEXT,"
    "  cursor TEXT, problems TEXT, unfinished TEXT, "
    "  harness TEXT, workspace TEXT, home TEXT,"
    "  recorded_from INTEGER, recorded_to INTEGER, UNIQUE (path, session));"
    "CREATE TABLE past_calls (source INTEGER, key INTEGER, identity INTEGER,"
    "  has_own_id INTEGER, time INTEGER,"
    "  action INTEGER, input TEXT, directory TEXT, escalate INTEGER,"
    "  PRIMARY KEY (source, key)) WITHOUT ROWID;"
    "CREATE TABLE slices_with_credentials (source INTEGER, start INTEGER,"
    "  PRIMARY KEY (source, start)) WITHOUT ROWID;"
    "CREATE TRIGGER forget_calls AFTER DELETE ON sources BEGIN"
    "  DELETE FROM slices_with_credentials WHERE source = old.id;"
    "  DELETE FROM past_calls WHERE source = old.id; END;"
    "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION);

static gboolean check(Db *db, int status)
{
    if (!db->status && status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        db->status = status;
        db->message = g_strdup(sqlite3_errmsg(db->sqlite));
    }
    return !db->status;
}

static void execute(Db *db, const char *sql)
{
    if (!db->status)
        check(db, sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL));
}

sqlite3_stmt *db_query(Db *db, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (db->status ||
        (!statement && !check(db, sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL))))
        return NULL;
    if (!g_hash_table_contains(db->statements, sql))
        g_hash_table_insert(db->statements, (gpointer)sql, statement);
    sqlite3_reset(statement);
    va_list args;
    va_start(args, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            sqlite3_bind_int64(statement, i + 1, va_arg(args, gint64));
        } else if (types[i] == 'b') {
            const GByteArray *bytes = va_arg(args, const GByteArray *);
            sqlite3_bind_blob64(statement, i + 1, bytes->data, bytes->len, SQLITE_TRANSIENT);
        } else {
            sqlite3_bind_text(statement, i + 1, va_arg(args, const char *), -1, SQLITE_TRANSIENT);
        }
    }
    va_end(args);
    return statement;
}

gboolean db_next(Db *db, sqlite3_stmt *statement)
{
    int status = db->status ? SQLITE_DONE : sqlite3_step(statement);
    return check(db, status) && status == SQLITE_ROW;
}

void db_commit(Db *db)
{
    execute(db, "COMMIT; BEGIN");
}

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

static void prepare_schema(Db *db)
{
    sqlite3_stmt *row = db_query(db, "PRAGMA user_version", "");
    int version = db_next(db, row) ? sqlite3_column_int(row, 0) : 0;
    sqlite3_reset(row);
    row = db_query(db, "SELECT 1 FROM sqlite_master", "");
    gboolean is_empty = !db_next(db, row);
    sqlite3_reset(row);
    if (is_empty)
        execute(db, schema);
    else if (version != SCHEMA_VERSION)
        check(db, SQLITE_SCHEMA);
}

/* Rebuilding cannot help with these. */
static gboolean is_outside_fault(int status)
{
    return status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_BUSY;
}

static GPtrArray *attempt(const char *path, GPtrArray *(*work)(Db *db, gconstpointer data),
                          gconstpointer data, int *status, GError **error)
{
    /* SQLite would make the file readable by all; its journal inherits this mode. */
    if (*path)
        close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    Db db = {.statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    check(&db,
          sqlite3_open_v2(path, &db.sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    execute(&db,
            "PRAGMA secure_delete = ON; PRAGMA auto_vacuum = FULL; PRAGMA busy_timeout = 10000;"
            "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000; BEGIN");
    prepare_schema(&db);
    g_autoptr(GPtrArray) rows = work(&db, data);
    g_hash_table_unref(db.statements);
    execute(&db, "COMMIT");
    sqlite3_close(db.sqlite);
    *status = db.status;
    if (!db.status)
        return g_steal_pointer(&rows);
    error_set(error, ERROR_RUN, "cannot use the index %s: %s", *path ? path : "in a temporary file",
              db.message ? db.message : sqlite3_errstr(db.status));
    g_free(db.message);
    return NULL;
}

/* Damage can make an index look like anything, but not like a sound database with other tables. */
static const char *test_index(const char *path)
{
    sqlite3 *sqlite = NULL;
    sqlite3_stmt *row = NULL;
    sqlite3_open_v2(path, &sqlite, SQLITE_OPEN_READONLY, NULL);
    sqlite3_prepare_v2(sqlite,
                       "SELECT count(*) AND NOT total(name IN ('entries_of_trace', 'words_idx'))"
                       " FROM sqlite_master",
                       -1, &row, NULL);
    gboolean is_foreign = sqlite3_step(row) == SQLITE_ROW && sqlite3_column_int(row, 0);
    sqlite3_finalize(row);
    sqlite3_close(sqlite);
    return is_foreign ? "is another program's database" : NULL;
}

/* A link may lead to an index on another disk. It is followed only to a sound database. */
static gboolean remove_index(const char *path, int status, GError **error)
{
    char real[PATH_MAX];
    const char *file = status == SQLITE_SCHEMA && realpath(path, real) ? real : path;
    if (!output_remove(file, test_index, error))
        return FALSE;
    g_autofree char *journal = g_strconcat(file, "-journal", NULL);
    unlink(journal);
    return TRUE;
}

/* Takes what mkdir or access returned. */
static gboolean is_write_refused(int status)
{
    return status != 0 && (errno == EROFS || errno == EACCES || errno == EPERM);
}

GPtrArray *db_with_index(GPtrArray *(*work)(Db *db, gconstpointer data), gconstpointer data,
                         GError **error)
{
    g_autofree char *home = trace_store_home();
    g_autofree char *path = g_build_filename(home, "index.sqlite", NULL);
    int status = SQLITE_OK;
    if (is_write_refused(g_mkdir_with_parents(home, 0700)) ||
        is_write_refused(access(home, W_OK)) || is_write_refused(access(path, W_OK)))
        return attempt(TEMPORARY_INDEX, work, data, &status, error);
    /* SQLite's own locks would not cover deleting the file, so the folder is locked instead. */
    int lock = open(home, O_RDONLY | O_CLOEXEC);
    if (lock < 0) {
        error_set_errno(error, ERROR_RUN, "cannot keep an index in %s", home);
        return NULL;
    }
    flock(lock, LOCK_EX);
    GPtrArray *rows = attempt(path, work, data, &status, error);
    if (!rows && !is_outside_fault(status)) {
        g_clear_error(error);
        if (remove_index(path, status, error))
            rows = attempt(path, work, data, &status, error);
    }
    close(lock);
    return rows;
}
