/* A result folder: traces, and a results.json (or one for each shard) that lists them. */
#pragma once

#include "report/results.h"

/* Holds the traces of controls that failed. They are not results. */
#define FOLDER_CONTROLS "controls"
#define FOLDER_MAX_SHARDS 1000

/* An OutputTest: whether the file is a list that Gatepost wrote, and nobody has edited. */
const char *folder_test_listing(const char *path);
/* Whether the list of `results` may be written, and whether it would replace an earlier run's. */
gboolean folder_check(const Results *results, GError **error);
gboolean folder_holds_run(const Results *results);

/* Writes the list into `results->folder`, which is made at need, if folder_check allows it. */
gboolean folder_save(const Results *results, GError **error);
/* Marks the run as unfinished until folder_save, so that if it dies, neither an earlier run in the
 * same folder nor a part of this one is taken for it. */
gboolean folder_begin(Results *results, GError **error);

/* Loads and merges result folders (with the folders below them), saved output of `eval --json`, and
 * single traces, sorted. Every result is derived afresh from its traces. A missing shard or trace,
 * or an interrupted run, is among the `gaps`. `paths` ends with NULL. Failures are ERROR_INPUT; one
 * is that runs of one target had different policies. */
Results *folder_load(const char *const *paths, GError **error);

/* Whether the file holds the output of `eval --json`. */
gboolean folder_is_listing(const char *path);
