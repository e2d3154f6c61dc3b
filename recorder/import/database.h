/* Reads an SQLite database that another program owns and may be using. What is only in its -wal
 * file is seen too. No file is changed, made or removed, so the folder may be read-only. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct Database Database;

/* Failures are ERROR_INPUT, and name the file. */
Database *database_open(const char *path, GError **error);
/* After its statements are finalised. */
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* NULL if the database lacks a table or a column of the query. */
sqlite3_stmt *database_prepare(Database *database, const char *query);
/* SQLite's words for the latest failure. Borrowed. */
const char *database_problem(const Database *database);

/* Whether all that has been read is from one state of the database. It is not if the owner had it
 * closed at first, and has since written to it. */
gboolean database_is_steady(const Database *database);
