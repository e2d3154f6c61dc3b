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
/* The folder of traces, likewise. */
char *trace_store_traces(void);
