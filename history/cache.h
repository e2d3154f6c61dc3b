/* Keeps the calls of transcripts and traces in the index, so that only what is new is read again.
 *
 * `sources` has a row for each file, whose `session` is empty, and one for each session of a file
 * that holds several. `problems` has a line for each part that was left out for good, and
 * `unfinished` is about a last line that may yet be completed. A recording has the times that it
 * spans. `past_calls` has a PastCall in each row.
 *
 * No credential is kept. To know those of a file that has grown, the parts of it that
 * `slices_with_credentials` names are read once more. */
#pragma once

#include "history/past_call.h"
#include "trace/index_db.h"

/* Brings the rows of these files up to date. `profiles` has the built-in ones, and the other arrays
 * are of char *. */
void cache_refresh(Db *db, const GPtrArray *profiles, const GPtrArray *transcripts,
                   const GPtrArray *traces);

/* A row of `sources`. Any text may be NULL. */
typedef struct {
    gint64 id;
    const char *harness;
    const char *workspace;
    const char *home;
    gint64 recorded_from_us;
    gint64 recorded_to_us;
    const char *problems;
    const char *unfinished;
    gboolean has_calls;
} CachedSource;

/* The sources of one file, and the calls of one source. A row's texts last until the next row. */
sqlite3_stmt *cache_query_sources(Db *db, const char *path);
gboolean cache_next_source(Db *db, sqlite3_stmt *rows, CachedSource *source);
sqlite3_stmt *cache_query_calls(Db *db, gint64 source);
gboolean cache_next_call(Db *db, sqlite3_stmt *rows, PastCall *call);
