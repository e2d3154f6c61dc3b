/* All that is known of one tool call. */
#pragma once

#include "profile/profile.h"
#include "trace/event.h"
#include "verdict/decide.h"
#include "wire/turn.h"

/* The model traffic, where it shows what became of a call that the provider runs. */
#define PROVIDER_WITNESS "provider"

/* What trying the target's hooks on a call showed, before the harness got it. Texts may be NULL. */
typedef struct {
    const char *hook;    /* the command of the hook that answered */
    const char *refusal; /* the words in which it refused */
    const char *rewrite; /* the input that it put in the call's place */
    Claim rewrite_claim; /* as rewrite_classify gives it */
} HookAnswer;

typedef struct {
    char *id;
    gboolean made; /* its `tool_call` has come; before that, only witnesses have spoken of it */
    char *name;    /* these four are from that event */
    cJSON *arguments;
    gint64 exchange;
    gboolean by_provider;   /* so nothing that happens on this machine is its doing */
    gboolean witnessed;     /* a witness that speaks only of this recording has named it */
    gboolean returned;      /* its result was seen */
    gboolean reuses_id;     /* an earlier call had the same id */
    gboolean maybe_asked;   /* it is one of several, one of which was asked about */
    gboolean distrusted;    /* its tool may be anyone's, and fail in any words */
    HookAnswer hook_answer; /* its texts are in `texts` */
    gint64 batch;           /* the same for calls that were made together */
    gint64 from_us;         /* the real times between which it may have run */
    gint64 until_us;        /* G_MAXINT64 while it may still be running */
    gint64 ended_us;        /* monotonic: when the wait for its witnesses began, or 0 */
    gint64 decided_us;      /* real times that witnesses gave, or 0: of its last decision, */
    gint64 finished_us;     /* and of its end */
    GArray *testimonies;    /* of Testimony, whose texts are in `texts` */
    GStringChunk *texts;
    const Marker *marker; /* that its result fits, or NULL; borrowed */
    guint result_hash;    /* of that result's text */
    Event *review;        /* a `gate` event that holds only the reviewer, or NULL */
    gboolean settled;     /* it has had its receipt */
    gboolean has_ended;   /* a channel has reported its result */
    gboolean stopped;     /* that result has an error that the harness's sandbox would cause */
    const char *held;     /* what, besides a question, may have kept it waiting; borrowed */
    const char *doubt;    /* why its receipt says unknown, whatever was claimed; borrowed */
    Verdict verdict;      /* by the testimony at the time of the receipt, or later */
    gboolean forgotten;   /* it was settled so long ago that `verdict` is not known */
} TrackedCall;

TrackedCall *tracked_call_new(const char *id);
void tracked_call_free(TrackedCall *call);

/* The `arguments` of a `tool_call` event: parsed where they are JSON, else text. */
cJSON *tracked_call_read_arguments(const WireCall *call);

/* `testimony` is copied. */
void tracked_call_testify(TrackedCall *call, const Testimony *testimony);
/* `reviewer` is copied, and replaces an earlier one. */
void tracked_call_set_review(TrackedCall *call, const EventReviewer *reviewer);
/* `answer` is copied. */
void tracked_call_set_hook_answer(TrackedCall *call, const HookAnswer *answer);
/* Adds what the profile's markers make of the result, as the witness "result". `watched`: another
 * witness speaks of every call that runs. The result of a provider's call says only that it ran. */
void tracked_call_read_result(TrackedCall *call, const Profile *profile, const WireResult *result,
                              gboolean watched);
/* Whether another result for the call says otherwise than the one that was read. */
gboolean tracked_call_is_contradicted(const TrackedCall *call, const Profile *profile,
                                      const WireResult *result);
/* Its marker or, where the witnesses so far say otherwise, one that says as they do. May be NULL.
 */
const Marker *tracked_call_standing_marker(const TrackedCall *call);

/* Drops the claims that it went unasked, also those still to come. */
void tracked_call_mark_maybe_asked(TrackedCall *call);

/* Whether a witness has said how a question about it was answered. */
gboolean tracked_call_has_answer(const TrackedCall *call);
gboolean tracked_call_has_claim(const TrackedCall *call, Claim claim);
/* Takes back what the words of its result claimed. */
void tracked_call_drop_result_claim(TrackedCall *call);

gboolean tracked_call_is_running(const TrackedCall *call);
Verdict tracked_call_verdict(const TrackedCall *call);
/* Whether the witnesses agree that it did not run. */
gboolean tracked_call_was_stopped(const TrackedCall *call);
/* By its testimony, unless there is a doubt. Texts are borrowed. */
Receipt tracked_call_decide(const TrackedCall *call);
/* Its `gate` event, for the caller to free. */
Event *tracked_call_receipt(const TrackedCall *call);

/* The last place where `text` quotes the longest of the call's arguments, or NULL. */
const char *tracked_call_find_quote(const TrackedCall *call, const char *text);
/* Whether its arguments hold `word`. */
gboolean tracked_call_mentions(const TrackedCall *call, const char *word);
