/* Even a read-only connection to a database in WAL mode makes a -wal and a -shm file, and writes to
 * the second (https://sqlite.org/wal.html). The way round that depends on which of them exist. */
#include "recorder/import/database.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"

#define BUSY_TIMEOUT_MS 5000
#define MAX_OPENS 3

struct Database {
    sqlite3 *connection;
    char *path; /* with no links, since the other two files lie beside the real one */
    gboolean is_locked;
    struct stat at_open;
};

typedef struct {
    const char *parameters; /* of the URI */
    const char *setup;
    gboolean locks;
} Access;

/* The owner has closed it, and the main file has everything. */
static const Access closed = {.parameters = "immutable=1", .setup = ""};
/* The owner is running or was killed. In the second case SQLite indexes the -wal in memory. */
static const Access shared = {.parameters = "readonly_shm=1", .setup = "", .locks = TRUE};
/* A copy that lacks the -shm. Only this locking mode does without one. */
static const Access copied = {.parameters = "mode=ro", .setup = "PRAGMA locking_mode = EXCLUSIVE"};

/* SQLite's own "unix" and "unix-none", but unable to make or remove the owner's files. The owner
 * may remove its -wal just after we saw it, and SQLite would then make another. */
static sqlite3_vfs locking_vfs;
static sqlite3_vfs lockless_vfs;

static int open_read_only(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                          int *out_flags)
{
    /* A file with no name is one of SQLite's temporary ones. */
    if (name)
        flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
    return sqlite3_vfs_find("unix")->xOpen(vfs, name, file, flags, out_flags);
}

static int refuse_to_delete(sqlite3_vfs *vfs, const char *name, int sync_folder)
{
    return SQLITE_READONLY;
}

static const char *find_vfs(gboolean locks)
{
    sqlite3_vfs *vfs = locks ? &locking_vfs : &lockless_vfs;
    if (!vfs->zName) {
        *vfs = *sqlite3_vfs_find(locks ? "unix" : "unix-none");
        vfs->zName = locks ? "read-only" : "read-only-lockless";
        vfs->xOpen = open_read_only;
        vfs->xDelete = refuse_to_delete;
        sqlite3_vfs_register(vfs, FALSE);
    }
    return vfs->zName;
}

static const Access *choose_access(const char *path)
{
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    g_autofree char *index = g_strconcat(path, "-shm", NULL);
    if (!g_file_test(log, G_FILE_TEST_IS_REGULAR))
        return &closed;
    return g_file_test(index, G_FILE_TEST_IS_REGULAR) ? &shared : &copied;
}

/* One transaction lasts until the close, so all queries see one state. It holds up no writer. */
static gboolean begin_reading(Database *database)
{
    const Access *access = choose_access(database->path);
    stat(database->path, &database->at_open);
    g_autofree char *escaped = g_uri_escape_string(database->path, "/", FALSE);
    g_autofree char *uri = g_strdup_printf("file://%s?%s", escaped, access->parameters);
    g_autofree char *setup =
        g_strconcat(access->setup, "; BEGIN; SELECT count(*) FROM sqlite_master", NULL);
    database->is_locked = access->locks;
    if (sqlite3_open_v2(uri, &database->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
                        find_vfs(access->locks)) != SQLITE_OK)
        return FALSE;
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, TRUE, NULL);
    /* A view in place of a table would be a program of the file's, which might never end. */
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, FALSE, NULL);
    sqlite3_busy_timeout(database->connection, BUSY_TIMEOUT_MS);
    return sqlite3_exec(database->connection, setup, NULL, NULL, NULL) == SQLITE_OK;
}

Database *database_open(const char *path, GError **error)
{
    g_autoptr(Database) database = g_new0(Database, 1);
    database->path = realpath(path, NULL);
    if (!database->path) {
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
        return NULL;
    }
    /* The owner may close it, and remove the other two files, between our look and our open. */
    for (int i = 0; i < MAX_OPENS; i++) {
        sqlite3_close(g_steal_pointer(&database->connection));
        if (begin_reading(database))
            return g_steal_pointer(&database);
    }
    error_set(error, ERROR_INPUT, "cannot read %s: %s", path, database_problem(database));
    return NULL;
}

void database_close(Database *database)
{
    if (!database)
        return;
    sqlite3_close(database->connection);
    free(database->path);
    g_free(database);
}

sqlite3_stmt *database_prepare(Database *database, const char *query)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database->connection, query, -1, &statement, NULL);
    return statement;
}

const char *database_problem(const Database *database)
{
    return sqlite3_errmsg(database->connection);
}

gboolean database_is_steady(const Database *database)
{
    const struct stat *then = &database->at_open;
    struct stat now;
    return database->is_locked ||
           (stat(database->path, &now) == 0 && now.st_size == then->st_size &&
            now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == then->st_mtim.tv_nsec);
}
