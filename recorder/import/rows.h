/* Reads a file of JSON Lines, a row at a time. A file of one indented object has that one row. */
#pragma once

#include "base/json.h"

#define ROWS_MAX_BYTES (1 << 30)

typedef struct Rows Rows;

/* A name that ends in .gz or .zst is decompressed. Failures are ERROR_INPUT. */
Rows *rows_open(const char *path, GError **error);
/* A place between two lines of a file. */
typedef struct {
    gint64 offset;
    guint line;                    /* how many lie before it */
    gboolean is_before_unfinished; /* the last line follows, and is cut short or being written */
} RowsPlace;

/* The next few megabytes of whole lines of a regular file, whatever its size. A file that is
 * compressed or indented is one slice. */
Rows *rows_open_slice(const char *path, RowsPlace from, GError **error);
/* Once its rows are read: sets where the next slice starts, and returns whether the file has one
 * yet. A last line that is unfinished belongs to that. The offset is 0 if the file is one slice. */
gboolean rows_find_rest(const Rows *rows, RowsPlace *rest);

void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* The next object, for the caller to free, or NULL at the end. Lines that hold none are skipped. */
cJSON *rows_next(Rows *rows);
void rows_rewind(Rows *rows);

/* A sentence on the lines that were skipped so far, or NULL if there were none. A slice does not
 * skip an unfinished last line, but leaves it for later. */
char *rows_problem(const Rows *rows);
/* The sentence on such a line. */
char *rows_describe_unfinished(const char *path, guint line);

/* The first group of the first match of `pattern` in the file's bytes, or NULL. Only the start of
 * a slice is searched. */
char *rows_search(const Rows *rows, const char *pattern);
