/* Where a replay hands on the placeholder that redaction left in a trace, so that a file may come
 * to hold it in place of a credential. */
#pragma once

#include "replay/recording.h"

/* A place in a recorded reply that holds it. Both members are borrowed. */
typedef struct {
    const RecordedExchange *exchange;
    const WireCall *call; /* NULL for the reply outside its calls */
} Redaction;

/* Whether the text, which may be NULL, holds it. */
gboolean redacted_in(const char *text);

/* Of Redaction: the calls of the whole recording that hold it. */
GPtrArray *redacted_calls(const Recording *recording);
/* Appends a Redaction for each place in one reply to `list`, which frees them with g_free. */
void redacted_add_reply(GPtrArray *list, const RecordedExchange *exchange);
/* An array of {exchange, call_id, tool}. */
cJSON *redacted_to_json(const GPtrArray *list);

/* Of `const char *`, borrowed: the path of each file that the `start` event holds with it. */
GPtrArray *redacted_files(const EventStart *start);
