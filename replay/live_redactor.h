/* Redacts the requests that a replay is sent, as the recorder did: with all that the earlier ones
 * have shown to be a credential, and at the cost of what each adds to its conversation. */
#pragma once

#include "replay/exchange_kind.h"

typedef struct LiveRedactor LiveRedactor;

LiveRedactor *live_redactor_new(void);
void live_redactor_free(LiveRedactor *redactor);

/* Give it every request. Returns `live` itself if its target and body hold no credential, and
 * otherwise a request that is borrowed until the next call. */
const LiveRequest *live_redactor_next(LiveRedactor *redactor, const LiveRequest *live);
