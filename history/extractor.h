/* Takes the calls out of one transcript on a thread of its own, while the caller reads the next.
 * Looking for credentials costs as much as reading does. */
#pragma once

#include "history/past_call.h"
#include "recorder/import/transcript.h"

typedef struct Extractor Extractor;

/* What came of one transcript. All is borrowed. */
typedef struct {
    gint64 source;            /* as extractor_add was told */
    const GArray *calls;      /* of PastCall */
    gboolean has_credentials; /* the file so far holds one, which its later calls may use */
} Extracted;

/* It is called on the caller's thread. */
typedef void ExtractorOutput(const Extracted *extracted, void *data);

/* `profiles` has the built-in ones, and is borrowed. */
Extractor *extractor_new(const GPtrArray *profiles, ExtractorOutput *output, void *data);
/* Puts out the calls that are left. */
void extractor_finish(Extractor *extractor);

/* Puts out the calls of the previous transcript, and starts on this one, which must not change any
 * more. Unless it `continues` the same file, the credentials that were seen so far are forgotten.
 */
void extractor_add(Extractor *extractor, Transcript *transcript, gint64 source, gboolean continues);
