/* The reading half of cache.h. */
#include "history/cache.h"

static const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

sqlite3_stmt *cache_query_sources(Db *db, const char *path)
{
    return db_query(db,
                    "SELECT id, harness, workspace, home, recorded_from, recorded_to, problems,"
                    " unfinished, EXISTS (SELECT 1 FROM past_calls WHERE source = id)"
                    " FROM sources WHERE path = ?1",
                    "t", path);
}

gboolean cache_next_source(Db *db, sqlite3_stmt *rows, CachedSource *source)
{
    if (!db_next(db, rows))
        return FALSE;
    *source = (CachedSource){
        .id = sqlite3_column_int64(rows, 0),
        .harness = column_text(rows, 1),
        .workspace = column_text(rows, 2),
        .home = column_text(rows, 3),
        .recorded_from_us = sqlite3_column_int64(rows, 4),
        .recorded_to_us = sqlite3_column_int64(rows, 5),
        .problems = column_text(rows, 6),
        .unfinished = column_text(rows, 7),
        .has_calls = sqlite3_column_int(rows, 8),
    };
    return TRUE;
}

sqlite3_stmt *cache_query_calls(Db *db, gint64 source)
{
    return db_query(db,
                    "SELECT identity, key, has_own_id, time, action, input, directory, escalate"
                    " FROM past_calls WHERE source = ?1",
                    "i", source);
}

gboolean cache_next_call(Db *db, sqlite3_stmt *rows, PastCall *call)
{
    if (!db_next(db, rows))
        return FALSE;
    *call = (PastCall){
        .identity = sqlite3_column_int64(rows, 0),
        .key = sqlite3_column_int64(rows, 1),
        .has_own_id = sqlite3_column_int(rows, 2),
        .time_us = sqlite3_column_int64(rows, 3),
        .action = sqlite3_column_int(rows, 4),
        .input = column_text(rows, 5),
        .directory = column_text(rows, 6),
        .escalate = sqlite3_column_int(rows, 7),
    };
    return TRUE;
}
