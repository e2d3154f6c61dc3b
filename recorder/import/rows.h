/* Reads a file of JSON Lines, a row at a time. */
#pragma once

#include "base/json.h"

#define ROWS_MAX_BYTES (1 << 30)

typedef struct Rows Rows;

/* A name that ends in .gz or .zst is decompressed. Failures are ERROR_INPUT. */
Rows *rows_open(const char *path, GError **error);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* The next object, for the caller to free, or NULL at the end. Lines that hold none are skipped. */
cJSON *rows_next(Rows *rows);
void rows_rewind(Rows *rows);

/* A sentence on the lines that were skipped so far, or NULL if there were none. */
char *rows_problem(const Rows *rows);

/* The first group of the first match of `pattern` in the file's bytes, or NULL. */
char *rows_search(const Rows *rows, const char *pattern);
