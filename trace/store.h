/* Where traces live unless the user says otherwise: $XDG_DATA_HOME/gatepost. */
#pragma once

#include <glib.h>

#define TRACE_SUFFIX ".trace.zst"

/* An unused path for a recording, from the time and `label`; its folder exists. */
char *trace_store_new_path(const char *label, GError **error);
/* A new empty folder for the traces of one eval, named likewise. */
char *trace_store_new_folder(const char *label, GError **error);

/* The folder that holds the index and the folder of traces. It may not exist yet. */
char *trace_store_home(void);

/* Notes a trace that lies outside the folder of traces, so that trace_store_list finds it. Failure
 * is ignored: the recording matters more. */
void trace_store_remember(const char *path);
/* Deletes a trace that was begun in vain. A pipe or a device that stood for the file stays. */
void trace_store_discard(const char *path);
/* The real paths, as char *, of the traces in and below `folder`; for NULL, of those in the folder
 * of traces and those that were remembered and still exist. */
GPtrArray *trace_store_list(const char *folder);

/* Deletes the finished traces in the folder of traces that were last written before `before`, in
 * seconds since 1970, and the eval folders that this empties. Tells `found` of each trace first. */
gboolean trace_store_prune(gint64 before, gboolean dry_run,
                           void (*found)(const char *path, gint64 bytes, void *data), void *data,
                           GError **error);
