/* Turns the sessions that harnesses have stored into traces, each once (docs/import.md). */
#pragma once

#include "recorder/import/sessions.h"

typedef enum {
    IMPORT_NEW,
    IMPORT_UPDATED, /* the session has gone on, so its trace was written again */
    IMPORT_UNCHANGED,
    IMPORT_FAILED,
    IMPORT_OUTCOME_COUNT,
} ImportOutcome;

/* What became of one session. All is borrowed. */
typedef struct {
    ImportOutcome outcome;
    const char *trace;            /* NULL if it failed */
    const GError *error;          /* why */
    const Transcript *transcript; /* these two for a trace that was written */
    const GPtrArray *warnings;    /* of char * */
} Imported;

typedef void ImportListener(const Imported *imported, void *data);

typedef struct Importer Importer;

/* `output` is a folder, the one trace to write, or NULL for the store. */
Importer *importer_new(const char *output, ImportListener *listener, void *data);
void importer_free(Importer *importer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Importer, importer_free)

/* Tells the listener of each session in the file. */
SessionsOutcome importer_add(Importer *importer, const char *path, GError **error);
