/* Takes the calls out of one transcript on a thread of its own, while the caller reads the next.
 * Looking for credentials costs as much as reading does. */
#pragma once

#include "history/past_call.h"
#include "recorder/import/transcript.h"

typedef struct Extractor Extractor;

/* Where a transcript comes from. It is only handed back. */
typedef struct {
    gint64 source;
    gint64 offset;
} ExtractorOrigin;

/* What came of one transcript. All is borrowed. */
typedef struct {
    ExtractorOrigin origin;
    const GArray *calls;      /* of PastCall */
    gboolean has_credentials; /* it has one that is new in its file, and that later calls may use */
} Extracted;

/* It is called on the caller's thread. */
typedef void ExtractorOutput(const Extracted *extracted, void *data);

/* `profiles` has the built-in ones, and is borrowed. */
Extractor *extractor_new(const GPtrArray *profiles, ExtractorOutput *output, void *data);
/* Puts out the calls that are left. */
void extractor_finish(Extractor *extractor);

/* Puts out the calls of the previous transcript, and starts on this one, which must not change any
 * more. */
void extractor_add(Extractor *extractor, Transcript *transcript, ExtractorOrigin origin);
/* The transcripts that follow are of another session, and do not use the credentials seen so far.
 */
void extractor_forget(Extractor *extractor);
