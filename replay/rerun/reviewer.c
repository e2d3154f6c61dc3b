#include "replay/rerun/reviewer.h"

#include "base/array.h"
#include "trace/inner_calls.h"

struct RecordedReviewer {
    const Run *run;
    NameMap *names;
    /* From a script's ReplayCall to its EventInnerCalls that may yet be reviewed. */
    GHashTable *unreviewed;
};

RecordedReviewer *recorded_reviewer_new(const Run *run, NameMap *names)
{
    RecordedReviewer *reviewer = g_new0(RecordedReviewer, 1);
    reviewer->run = run;
    reviewer->names = names;
    reviewer->unreviewed =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return reviewer;
}

void recorded_reviewer_free(RecordedReviewer *reviewer)
{
    g_hash_table_unref(reviewer->unreviewed);
    g_free(reviewer);
}

static void note_assumed(const RecordedReviewer *reviewer, const ReplayCall *call)
{
    recorder_add(reviewer->run->recorder, &(Event){.kind = EVENT_REPLAY,
                                                   .call_id = call ? call->call->id : NULL,
                                                   .replay.assumed = "allow"});
}

WireReview recorded_reviewer_judge(const RecordedReviewer *reviewer, const ReplayCall *call)
{
    EventReviewVerdict recorded = call ? call->receipt->reviewer.verdict : EVENT_REVIEW_NONE;
    if (recorded == EVENT_REVIEW_DENY ||
        (call && call->receipt->by == DECIDER_REVIEWER && call->receipt->verdict == VERDICT_DENIED))
        return WIRE_REVIEW_DENY;
    if (call && call->call->review != WIRE_REVIEW_NONE)
        return call->call->review;
    if (recorded != EVENT_REVIEW_ALLOW)
        note_assumed(reviewer, call);
    return WIRE_REVIEW_ALLOW;
}

/* A reviewer is shown the history, and then the call in question. */
static const ReplayCall *find_reviewed(RecordedReviewer *reviewer, const GPtrArray *waiting,
                                       const WireRequest *request)
{
    g_autofree char *input_text = replay_script_input_text(request);
    const ReplayCall *reviewed = NULL;
    const char *latest = NULL;
    ARRAY_EACH (const ReplayCall, call, waiting) {
        g_autoptr(WireCall) sent = name_map_rewrite_call(reviewer->names, call->call);
        g_autoptr(cJSON) arguments = tracked_call_read_arguments(sent);
        const char *at =
            tracked_call_find_quote(&(TrackedCall){.arguments = arguments}, input_text);
        if (!latest || (at && at >= latest)) {
            reviewed = call;
            latest = at;
        }
    }
    return reviewed;
}

/* In a script, the verdict is that of the call which the reviewer is asked about. */
gboolean recorded_reviewer_denies(RecordedReviewer *reviewer, const GPtrArray *waiting,
                                  const WireRequest *request)
{
    const ReplayCall *call = find_reviewed(reviewer, waiting, request);
    if (!call || !call->receipt->calls)
        return recorded_reviewer_judge(reviewer, call) == WIRE_REVIEW_DENY;
    if (!g_hash_table_contains(reviewer->unreviewed, call))
        g_hash_table_insert(reviewer->unreviewed, (gpointer)call,
                            inner_calls_copy(call->receipt->calls));
    g_autofree char *input_text = replay_script_input_text(request);
    const EventInnerCall *inner = inner_calls_take(g_hash_table_lookup(reviewer->unreviewed, call),
                                                   input_text, DECIDER_REVIEWER);
    if (inner && inner->by == DECIDER_REVIEWER)
        return inner->verdict == VERDICT_DENIED;
    note_assumed(reviewer, call);
    return FALSE;
}
