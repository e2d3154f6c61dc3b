/* The index's database, private to trace/index*.c and history/. After the first failure every call
 * does nothing, so a piece of work is checked once, at its end. */
#pragma once

#include <sqlite3.h>

#include "base/json.h"
#include "trace/index_progress.h"

typedef struct {
    sqlite3 *sqlite;
    GHashTable *statements; /* by their SQL */
    int status;             /* of the first failure */
    char *message;
} Db;

/* Runs `work` in a transaction, with other processes locked out. If the index proves damaged, it
 * is deleted and `work` runs again on an empty one. Where it cannot be written, `work` gets a
 * temporary one. Returns the rows that `work` made. */
GPtrArray *db_with_index(GPtrArray *(*work)(Db *db, gconstpointer data), gconstpointer data,
                         GError **error);

/* `types` has a letter for each parameter, ?1 first: `t` for a text or NULL, `i` for a gint64,
 * `b` for a GByteArray. `sql` must outlive the Db. Step the statement with db_next. */
sqlite3_stmt *db_query(Db *db, const char *sql, const char *types, ...);
gboolean db_next(Db *db, sqlite3_stmt *statement);
#define db_run(db, ...) db_next(db, db_query(db, __VA_ARGS__))
/* Keeps what has been done so far, even if the process is then killed. */
void db_commit(Db *db);

/* Makes the index agree with the files, and leaves the ids of the traces that trace_store_list
 * gives for `folder` in the table `scope`. Empties `skipped`, and has that function fill it.
 * `progress` may be NULL. */
void db_refresh(Db *db, const char *folder, GPtrArray *skipped, IndexProgress progress);
/* Drops what history/ has kept of files that are gone. */
void db_forget_sources(Db *db);
