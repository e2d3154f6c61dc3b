/* All that is known of one tool call. */
#pragma once

#include "gate/gate.h"
#include "harness/profile.h"
#include "wire/turn.h"

typedef struct {
    char *id;
    cJSON *event;        /* its `tool_call`; NULL while only witnesses have spoken of it */
    gboolean vouched;    /* a witness that speaks only of this recording has named it */
    gboolean returned;   /* its result was seen */
    gboolean heir;       /* an earlier call had the same id */
    gboolean doubted;    /* it is one of several, one of which was asked about */
    gint64 batch;        /* the same for calls that were made together */
    gint64 from_us;      /* the real times between which it may have run */
    gint64 until_us;     /* G_MAXINT64 while it may still be running */
    gint64 ended_us;     /* monotonic: when the wait for its witnesses began, or 0 */
    GArray *testimonies; /* of Testimony, whose texts are in `texts` */
    GStringChunk *texts;
    cJSON *review;
    cJSON *receipt; /* once it has had one */
} Call;

Call *call_new(const char *id);
void call_free(Call *call);

/* The `arguments` of a `tool_call` event: parsed where they are JSON, else text. */
cJSON *call_read_arguments(const WireCall *call);

/* `testimony` is copied. */
void call_testify(Call *call, const Testimony *testimony);
/* Adds what the profile's markers make of the result, as the witness "result". A forgeable marker
 * counts only if `checked`: another witness would say that the tool ran. */
void call_read_result(Call *call, const Profile *profile, const WireResult *result,
                      gboolean checked);

/* Strikes out the claims that it went unasked, also those still to come. */
void call_doubt_unasked(Call *call);

gboolean call_is_running(const Call *call);
Verdict call_verdict(const Call *call);
/* Whether the witnesses agree that it did not run. */
gboolean call_was_stopped(const Call *call);
/* The fields of its `gate` event. */
cJSON *call_receipt(const Call *call);

/* The last place where `text` quotes the longest of the call's arguments, or NULL. */
const char *call_find_quote(const Call *call, const char *text);
/* Whether its arguments hold `word`. */
gboolean call_mentions(const Call *call, const char *word);
