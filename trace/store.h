/* Where traces live unless the user says otherwise: $XDG_DATA_HOME/gatepost. */
#pragma once

#include "base/output.h"

#define TRACE_SUFFIX ".trace.zst"

/* An unused path for a recording, from the time and `label`; its folder exists. */
char *trace_store_new_path(const char *label, GError **error);
/* A new empty folder for the traces of one eval, named likewise. */
char *trace_store_new_folder(const char *label, GError **error);

/* The folder that holds the index and the folder of traces. It may not exist yet. */
char *trace_store_home(void);
/* The folder of traces itself. */
char *trace_store_folder(void);

/* Notes a trace that lies outside the folder of traces, so that trace_store_list finds it. Failure
 * is ignored: the recording matters more. */
void trace_store_remember(const char *path);
/* Deletes a temporary trace, and forgets it. */
void trace_store_remove(const char *path);
/* An OutputTest: whether the file is a trace that nobody is writing. */
const char *trace_store_test(const char *path);
/* Deletes a trace that was begun in vain. Anything else of that name stays. */
void trace_store_discard(const char *path);
/* The real paths, as char *, of the traces in and below `folder`; for NULL, of those in the folder
 * of traces and those that were remembered and still exist. Adds "PATH: why" to `skipped`, which
 * may be NULL, for each place where it did not look. */
GPtrArray *trace_store_list(const char *folder, GPtrArray *skipped);

typedef struct {
    gint64 before; /* seconds since 1970 */
    gboolean dry_run;
    OutputTest test_listing; /* for the list of results in an eval's folder */
    void (*found)(const char *path, gint64 bytes, void *data); /* hears of each trace first */
    void *data;
} PruneSpec;

/* Deletes the finished traces in the folder of traces that were last written before `before`, and
 * the eval folders that this empties. */
gboolean trace_store_prune(const PruneSpec *spec, GError **error);
