/* One call may be stored several times: in a transcript, in a fork of it, in its import and in a
 * recording. This tells whether it has been seen. */
#pragma once

#include "history/past_call.h"
#include "history/source.h"

typedef struct Repeats Repeats;

Repeats *repeats_new(void);
void repeats_free(Repeats *repeats);

/* Notes the call, and returns whether it is new. The calls of recordings must come last. */
gboolean repeats_add(Repeats *repeats, const HistorySource *source, const PastCall *call);
